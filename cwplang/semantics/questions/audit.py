"""`audit` blocks: an expert's answers, before and after cases."""

import numpy as np

from cwplang.diagnostics import Code, Note, Problem, Span
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.names import spelled
from cwplang.model.table import ALWAYS, Event
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context, Place, RunBlock
from cwplang.semantics.expressions.coercion import as_event, only_variable
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.semantics.judgments import claims
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.values import About
from cwplang.syntax import tree


def audit(context: Context, node: tree.Audit, run: RunBlock) -> None:
    asking = Asking(context, "audit", (), node.span)
    if node.variable:
        variable = asking.evaluator.variable(node.variable)
    else:
        variable = only_variable(context, node.span, "`audit` is about one variable", "name it: audit disease { ... }")
    replies: dict[tuple[tuple[int, ...], int], plan.Reply] = {}
    with context.inside(place=Place.AUDIT, audited=variable, replies=replies):
        run(context, node.block.statements)
    asking.require(bool(replies), "its block has no answers", "list them, as in `after flu: P(flu) = 0.36`")
    asking.add(plan.Audit(variable, tuple(replies.values())))


def reply(context: Context, node: tree.After | tree.Judgment) -> None:
    evaluator, variable = Evaluator(context), context.audited
    assert variable
    cases, answer = (node.cases, node.answer) if isinstance(node, tree.After) else ((), node.claim)
    seen = tuple(_position(variable, as_event(context, evaluator.defined(case)), case.span) for case in cases)
    has_clauses = isinstance(node, tree.Judgment) and node.clauses
    if has_clauses or not isinstance(answer, tree.Comparison) or answer.operators != ("=",):
        raise _not_a_reply(variable, node.span)
    lower, upper = claims.compared(evaluator, answer, Condition())
    term = lower.term
    if lower.about is not About.PROBABILITY or not lower.is_plain or term.given is not ALWAYS or term.pattern[0] != "P":
        raise _not_a_reply(variable, node.span)
    table = term.quantity.joined()
    value = _position(variable, table.where(lambda each: each == 1), answer.span)
    if table.where(lambda each: each not in (0, 1)).mask.any():
        raise _not_a_reply(variable, node.span)
    new = plan.Reply(seen, value, (lower.number + upper.number) / 2, context.origin(node.span))
    if (earlier := context.replies.setdefault((seen, value), new)).probability != new.probability:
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
