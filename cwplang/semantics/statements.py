"""Runs statements in order. One that fails is reported and skipped, and what it would have declared causes no more errors."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from cwplang import limits
from cwplang.diagnostics import MOST_ERRORS, Code, Problem, Span
from cwplang.model.table import TooManyCells, TooManyDigits
from cwplang.semantics import blocks, tables
from cwplang.semantics.context import Context, Place
from cwplang.semantics.declarations import definitions, utility, weighting
from cwplang.semantics.judgments import carnap, independence, lowering
from cwplang.semantics.names import Silenced
from cwplang.semantics.questions import audit, requests
from cwplang.semantics.refusals import too_many_cells, too_many_digits
from cwplang.syntax import tree


class Halt(Exception):
    """Nothing is gained by going on."""


def run(context: Context, statements: Iterable[tree.Statement]) -> None:
    for statement in statements:
        context.order += 1
        context.inputs.checkpoint()
        if isinstance(statement, tree.Question):
            context.is_utility_asked = True
            if context.skips_queries and context.resweeping != (statement.span, context.where):
                continue
            context.has_query = True
        elif context.has_query and not context.unasked and not isinstance(statement, _IDLE):
            context.unasked = context.origin(statement.span)
        if not guarded(context, statement.span, partial(_run_one, context, statement)):
            context.names.broken.update(tree.declared_names(statement))
        if isinstance(statement, tree.Question):
            context.unasked = None


def guarded(context: Context, span: Span | None, work: Callable[[], object]) -> bool:
    """Whether the work succeeded. If not, its error is on record."""
    try:
        work()
    except Silenced:
        return False
    except Problem as caught:
        problem = caught
    except TooManyCells as caught:
        problem = too_many_cells(caught, context.variables, span)
    except TooManyDigits:
        problem = too_many_digits(span)
    except RecursionError:
        message = "this is past the limit on nesting: it has thousands of `if` or `^`, one inside another"
        problem = Problem(Code.LIMIT, span, message, "name the inner parts with `let`, or list the cases in `[ ]`")
    else:
        return True
    context.report(problem.diagnostic)
    is_spent = context.rounds_spent > limits.LOOP_ROUNDS or (problem.diagnostic.code is Code.LIMIT and context.depth)
    if is_spent or context.error_count >= MOST_ERRORS:
        raise Halt
    return False


def _run_one(context: Context, statement: tree.Statement) -> None:
    handler, places = _STATEMENTS[type(statement)]
    if context.place not in places:
        keyword = re.split(r"\W", statement.span.source.text[statement.span.start : statement.span.start + 20])[0]
        advice = f"put it in {places[0].value}" if context.place is Place.TOP else "move it out of the block"
        where = f"{'at' if context.place is Place.TOP else 'in'} {context.place.value}"
        raise Problem(Code.MISPLACED, statement.span, f"`{keyword}` can't stand {where}", advice)
    handler(context, statement)


def _judgment(context: Context, node: tree.Judgment) -> None:
    (audit.reply if context.place is Place.AUDIT else lowering.judge)(context, node)


def _broken(_: Context, __: tree.Broken) -> None:
    raise Silenced


_IDLE = (tree.Let, tree.Variables, tree.Loop, tree.Include, tree.Expert)
"""By themselves, these say nothing that an answer would depend on."""

_ANYWHERE = tuple(Place)
_TOP = (Place.TOP,)
_TOP_OR_EXPERT = (Place.TOP, Place.EXPERT)

_STATEMENTS: dict[type, tuple[Callable[[Context, Any], None], tuple[Place, ...]]] = {
    tree.Broken: (_broken, _ANYWHERE),
    tree.Variables: (definitions.variables, _TOP_OR_EXPERT),
    tree.Let: (definitions.let, _ANYWHERE),
    tree.Decision: (definitions.decision, _TOP),
    tree.Setting: (definitions.setting, _TOP),
    tree.FromTable: (tables.from_table, _TOP),
    tree.Judgment: (_judgment, _ANYWHERE),
    tree.Assume: (lowering.assume, (Place.TOP, Place.CARNAP, Place.UTILITY)),
    tree.Independent: (independence.declare, _TOP_OR_EXPERT),
    tree.Carnap: (partial(carnap.declare, run=run), _TOP_OR_EXPERT),
    tree.Observe: (carnap.observe, _TOP),
    tree.Expert: (partial(blocks.expert, run=run), _TOP),
    tree.Loop: (partial(blocks.loop, run=run), _ANYWHERE),
    tree.Include: (partial(blocks.include, run=run), _ANYWHERE),
    tree.Query: (requests.query, _TOP),
    tree.Infer: (requests.infer, _TOP),
    tree.Sweep: (requests.sweep, _TOP),
    tree.Audit: (partial(audit.audit, run=run), _TOP),
    tree.After: (audit.reply, (Place.AUDIT,)),
    tree.UtilityFormula: (utility.formula, _TOP),
    tree.UtilityPoints: (utility.points, _TOP),
    tree.UtilityJudged: (partial(utility.judged, run=run), _TOP),
    tree.Weighting: (weighting.declare, _TOP_OR_EXPERT),
}
