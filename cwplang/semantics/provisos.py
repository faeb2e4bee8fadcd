"""Makes sure that a value is defined where it is used. `1 / n` is an error only if n can be 0 where its value matters."""

from collections.abc import Iterable

from cwplang.diagnostics import Code, Note, Problem
from cwplang.graph import lower
from cwplang.model.nodes import FALSE
from cwplang.model.table import Event
from cwplang.semantics import utilities
from cwplang.semantics.context import Context
from cwplang.semantics.strategies import strategies
from cwplang.semantics.values import Gap, Proviso


def require(context: Context, provisos: Iterable[Proviso]) -> None:
    """Raises the Problem of the first proviso that fails."""
    for each in provisos:
        if not isinstance(each, Gap):
            amounts = utilities.amounts_of(context, each.amount, each.span, each.event)
            utilities.require_suitable(context, each.curve, [(amounts, each.span)], each.span)
        elif event := _possible_part(context, each):
            raise _problem(context, each, event)


def still_open(context: Context, provisos: Iterable[Proviso]) -> tuple[Proviso, ...]:
    """Those that a later use of a named value must still meet. A list of cases has to be right where it is written."""
    remaining = tuple(each for each in provisos if not isinstance(each, Gap) or _possible_part(context, each))
    require(context, (each for each in remaining if isinstance(each, Gap) and each.code is Code.CASE_COVERAGE))
    return remaining


def _possible_part(context: Context, gap: Gap) -> Event | None:
    """The gap under a strategy that lets a possible state fall in it, if there is one."""
    if gap.event is FALSE:
        return None
    events = dict.fromkeys(each.value for each in strategies(gap.event, gap.span, context.inputs.checkpoint))
    return next(filter(context.possibility.meets, map(lower.event, events)), None)


def _problem(context: Context, gap: Gap, event: Event) -> Problem:
    state = context.names.describe_state(context.possibility.example(event))
    message = gap.message + (f" when {state}" if state else "")
    advice = gap.help if state else "change the numbers that go into it"
    if gap.used_at:
        return Problem(gap.code, gap.used_at, message, advice, [Note(gap.span, "the value comes from here")])
    return Problem(gap.code, gap.span, message, advice)
