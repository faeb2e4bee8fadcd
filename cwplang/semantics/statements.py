"""Runs statements in order. One that fails is reported and skipped, and what it would have declared causes no more errors."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from cwplang.diagnostics import Code, Problem
from cwplang.semantics import blocks, tables
from cwplang.semantics.context import Context, Place
from cwplang.semantics.declarations import captions, chances, continuous, definitions, unknowns, utility, weighting
from cwplang.semantics.judgments import independence, judging, learning
from cwplang.semantics.names import Silenced
from cwplang.semantics.questions import audit, gridded, ranking, requests
from cwplang.syntax import tree


def run(context: Context, statements: Iterable[tree.Statement]) -> None:
    agenda = context.agenda
    for statement in statements:
        agenda.order += 1
        context.inputs.checkpoint()
        is_idle = isinstance(statement, _IDLE) or context.frame.place is Place.AUDIT
        if is_question := isinstance(statement, tree.Question):
            context.draft.is_utility_asked = True
            if agenda.skips_queries and agenda.resweeping != (statement.span, context.frame.where):
                continue
            agenda.has_query = True
        elif agenda.has_query and not agenda.unasked and not is_idle:
            agenda.unasked = context.origin(statement.span)
        if not context.attempt(partial(_run_one, context, statement), statement.span):
            context.names.broken.update(tree.declared_names(statement))
        if is_question:
            agenda.unasked = None


def _run_one(context: Context, statement: tree.Statement) -> None:
    (handler, places), place = _STATEMENTS[type(statement)], context.frame.place
    if place not in places:
        keyword = re.split(r"\W", statement.span.source.text[statement.span.start : statement.span.start + 20])[0]
        advice = f"put it in {places[0].value}" if place is Place.TOP else "move it out of the block"
        where = f"{'at' if place is Place.TOP else 'in'} {place.value}"
        raise Problem(Code.MISPLACED, statement.span, f"`{keyword}` can't stand {where}", advice)
    handler(context, statement)


def _judgment(context: Context, node: tree.Judgment) -> None:
    (audit.reply if context.frame.place is Place.AUDIT else judging.judge)(context, node)


def _on_grids(handler: Callable[[Context, Any], None]) -> Callable[[Context, Any], None]:
    return lambda context, node: gridded.ask(context, node, lambda within: handler(within, node))


def _broken(_: Context, __: tree.Broken) -> None:
    raise Silenced


_IDLE = (
    tree.Let,
    tree.Variables,
    tree.Chance,
    tree.Continuous,
    tree.Unknown,
    tree.Loop,
    tree.Include,
    tree.Expert,
    tree.Caption,
)
"""By themselves, these say nothing that an answer would depend on."""

_ANYWHERE = tuple(Place)
_TOP = (Place.TOP,)
_TOP_OR_EXPERT = (Place.TOP, Place.EXPERT)

_STATEMENTS: dict[type, tuple[Callable[[Context, Any], None], tuple[Place, ...]]] = {
    tree.Broken: (_broken, _ANYWHERE),
    tree.Variables: (definitions.variables, _TOP_OR_EXPERT),
    tree.Chance: (chances.declare, _TOP),
    tree.Unknown: (unknowns.declare, _TOP),
    tree.Continuous: (continuous.declare, _TOP_OR_EXPERT),
    tree.Even: (continuous.even, _TOP),
    tree.Let: (definitions.let, _ANYWHERE),
    tree.Decision: (definitions.decision, _TOP),
    tree.Setting: (definitions.setting, _TOP),
    tree.Caption: (captions.declare, _TOP),
    tree.FromTable: (tables.from_table, _TOP),
    tree.Judgment: (_judgment, _ANYWHERE),
    tree.Assume: (judging.assume, (Place.TOP, Place.CARNAP, Place.UTILITY)),
    tree.Independent: (independence.declare, _TOP_OR_EXPERT),
    tree.Carnap: (partial(learning.carnap, run=run), _TOP_OR_EXPERT),
    tree.Observe: (learning.observe, _TOP),
    tree.Expert: (partial(blocks.expert, run=run), _TOP),
    tree.Loop: (partial(blocks.loop, run=run), _ANYWHERE),
    tree.Include: (partial(blocks.include, run=run), _ANYWHERE),
    tree.Query: (_on_grids(requests.query), _TOP),
    tree.Infer: (_on_grids(requests.infer), _TOP),
    tree.Sweep: (_on_grids(ranking.sweep), _TOP),
    tree.Audit: (partial(audit.audit, run=run), _TOP),
    tree.After: (audit.reply, (Place.AUDIT,)),
    tree.UtilityFormula: (utility.formula, _TOP),
    tree.UtilityPoints: (utility.points, _TOP),
    tree.UtilityJudged: (partial(utility.judged, run=run), _TOP),
    tree.Weighting: (weighting.declare, _TOP_OR_EXPERT),
}
