"""Makes sure that a value is defined where it is used. `1 / n` is an error only if n can be 0 where its value matters."""

from collections.abc import Iterable, Iterator
from typing import cast

from cwplang.diagnostics import Code, Diagnostic, Note, Problem
from cwplang.graph import build, lower
from cwplang.graph.grids import bent_by_unknown
from cwplang.graph.stages import tree_of
from cwplang.model.continuous import Grid, grids_among
from cwplang.model.network import Requirement
from cwplang.model.nodes import FALSE, PARAMETRIC, EventNode, Node, Numeric, variables_in
from cwplang.model.table import Event
from cwplang.semantics import utilities
from cwplang.semantics.context import Context
from cwplang.semantics.on_grids import able_to_tabulate
from cwplang.semantics.requirements import avoiding
from cwplang.semantics.strategies import strategies
from cwplang.semantics.values import Gap, Proviso


def require(context: Context, provisos: Iterable[Proviso]) -> None:
    """Raises the Problem of the first proviso that fails. One that turns on unknowns is left for a search to check."""
    for each in provisos:
        if not isinstance(each, Gap):
            amounts = utilities.amounts_of(context, each.amount, each.span, each.event)
            utilities.require_suitable(context, each.curve, [(amounts, each.span)], each.span)
            continue
        for part in _possible_parts(context, each):
            if isinstance(part, Problem):
                raise part
            context.draft.requirements.append(part)


def still_open(context: Context, provisos: Iterable[Proviso]) -> tuple[Proviso, ...]:
    """Those that a later use of a named value must still meet. A list of cases has to be right where it is written."""
    remaining = tuple(each for each in provisos if not isinstance(each, Gap) or any(_possible_parts(context, each)))
    require(context, (each for each in remaining if isinstance(each, Gap) and each.code is Code.CASE_COVERAGE))
    return remaining


def _possible_parts(context: Context, gap: Gap) -> Iterator[Problem | Requirement]:
    """Under each strategy, the error if a possible state falls in it, or what the settings must meet for none to."""
    if gap.event is FALSE:
        return
    for event in dict.fromkeys(_under_each_strategy(context, gap)):
        within = able_to_tabulate(context, event)
        event = within.grids.finite(event)
        for part in avoiding(event, _failure(context, gap)) if event.holds & PARAMETRIC else [event]:
            if isinstance(part, Requirement):
                _refuse_if_on_grids(part)
                yield part
            elif within.possibility.meets(lowered := lower.event(part)):
                yield _problem(within, gap, lowered)


def _refuse_if_on_grids(requirement: Requirement) -> None:
    """A requirement is checked later, on other grids than those that it was made with."""
    for variable in variables_in(Node(requirement.quantity, requirement.event)):
        if isinstance(variable, Grid):
            raise bent_by_unknown(variable.of)


def _under_each_strategy(context: Context, gap: Gap) -> Iterator[EventNode]:
    """With one pick after another, the ends of the tree will do."""
    if gap.event.has_picks and (tree := tree_of(build.indicator(gap.event))):
        ends = (option for fork in tree.every_fork() for option in fork.options if not option.forks)
        return (build.all_of((end.within, _as_event(end.fixed))) for end in ends)
    return (each.value for each in strategies(gap.event, gap.span, context.inputs))


def _as_event(indicator: Numeric) -> EventNode:
    return cast(EventNode, indicator.operands[0]) if isinstance(indicator, Node) else build.truth(bool(indicator))


def _problem(context: Context, gap: Gap, event: Event) -> Problem:
    state = context.names.describe_state(example := context.possibility.example(event))
    is_plain = state or gap.code is Code.PROBABILITY_RANGE
    advice = gap.help if is_plain else "change the numbers that go into it"
    if gap.code is Code.UNDEFINED_VALUE and grids_among(context.names.variables, example):
        advice = "keep clear of that value: move the limit, or guard it with room to spare, as in `if x > 1 then 1 / x else 1`"
    return _placed(gap, gap.message + (f" when {state}" if state else ""), advice)


def _failure(context: Context, gap: Gap) -> Diagnostic:
    advice = "narrow the unknowns' limits, or `assume` what keeps them apart; `min` and `max` can cap a formula"
    return Problem.about(_placed(gap, gap.message, advice).diagnostic, context.frame.where).diagnostic


def _placed(gap: Gap, message: str, advice: str) -> Problem:
    if gap.used_at:
        return Problem(gap.code, gap.used_at, message, advice, [Note(gap.span, "the value comes from here")])
    return Problem(gap.code, gap.span, message, advice)
