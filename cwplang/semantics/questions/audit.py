"""`audit` blocks: an expert's answers, before and after cases."""

import numpy as np

from cwplang.diagnostics import Code, Note, Problem, Span
from cwplang.graph import lower
from cwplang.model import plan, real
from cwplang.model.names import spelled
from cwplang.model.nodes import TRUE
from cwplang.model.table import Event
from cwplang.model.variable import Variable
from cwplang.semantics.context import Audited, Context, Place, RunBlock
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import only_variable
from cwplang.semantics.judgments import claims
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.values import Given
from cwplang.syntax import tree


def audit(context: Context, node: tree.Audit, run: RunBlock) -> None:
    asking = Asking(context, "audit", (), node.span)
    if node.variable:
        variable = asking.reader.variable(node.variable)
    else:
        variable = only_variable(context, node.span, "`audit` is about one variable", "name it: audit disease { ... }")
    replies: dict[tuple[tuple[int, ...], int], plan.Reply] = {}
    with context.inside(context.frame._replace(place=Place.AUDIT, audited=Audited(variable, replies))):
        run(context, node.block.statements)
    asking.require(bool(replies), "its block has no answers", "list them, as in `after flu: P(flu) = 0.36`")
    asking.add(plan.Audit(variable, tuple(replies.values())))


def reply(context: Context, node: tree.After | tree.Judgment) -> None:
    assert context.frame.audited
    reader, (variable, replies) = Checker(context), context.frame.audited
    cases, answer = (node.cases, node.answer) if isinstance(node, tree.After) else ((), node.claim)
    seen = tuple(_position(variable, lower.event(reader.event(case)), case.span) for case in cases)
    has_clauses = isinstance(node, tree.Judgment) and node.clauses
    if has_clauses or not isinstance(answer, tree.Comparison) or answer.operators != ("=",):
        raise _not_a_reply(variable, node.span)
    form, _, number, *_ = claims.compared(reader, answer, Given())[0]
    if not form.is_probability or form.parts[0].function != "P" or form.given.event is not TRUE:
        raise _not_a_reply(variable, node.span)
    value = _position(variable, lower.table(form.quantity).where(bool), answer.span)
    new = plan.Reply(seen, value, real.rational(number), context.origin(node.span))
    if (earlier := replies.setdefault((seen, value), new)).probability != new.probability:
        notes = [Note(earlier.origin.span, "first answered here")]
        raise Problem(Code.DECLARED_TWICE, node.span, "this question already has another answer", "keep one", notes)


def _position(variable: Variable, event: Event, span: Span) -> int:
    if event.scope != (variable.id,) or np.count_nonzero(event.mask) != 1:
        message = f"in an audit, each case and each answer is about one value of {spelled(variable.name)}"
        raise Problem(Code.WRONG_KIND, span, message, f"name one, such as `{variable.describe(0)}`")
    return int(event.mask.argmax())


def _not_a_reply(variable: Variable, span: Span) -> Problem:
    advice = f"write it as in P({variable.describe(0)}) = 0.2, with no interval, condition or confidence"
    return Problem(Code.NOT_A_JUDGMENT, span, "an audited answer is one number for one value", advice)
