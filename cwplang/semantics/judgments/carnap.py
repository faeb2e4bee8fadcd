"""Learning from cases by Carnap's rule: p'(v) = (λ p(v) + n(v)) / (λ + N)."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import CONDITION_SLOT, Bound, Side, Term
from cwplang.model.model import Update
from cwplang.model.names import spelled
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ONE, ZERO, write_exactly
from cwplang.model.table import ALWAYS, Event
from cwplang.semantics.consistency import assumed_here, to_blame
from cwplang.semantics.context import CarnapBlock, Case, Context, Doubt, Place, RunBlock
from cwplang.semantics.expressions.coercion import as_event, only_variable
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.syntax import tree

_MOST_REPORTED = 20


def declare(context: Context, node: tree.Carnap, run: RunBlock) -> None:
    evaluator, origin = Evaluator(context), context.origin(node.span._replace(end=node.strength.span.end))
    if node.variable:
        variable = evaluator.variable(node.variable)
    else:
        variable = only_variable(
            context, origin.span, "`carnap` learns about one variable", "name it: carnap oil lambda = 4"
        )
    given, strength = evaluator.conjunction(node.conditions), evaluator.number(node.strength)
    if strength < 0:
        message = "λ is how many cases the prior is worth, and can't be negative"
        raise Problem(Code.BAD_PRIOR, node.strength.span, message, "use 0 or more")
    if variable.id in given.event.essence.scope:
        message = f"a block can't learn about {spelled(variable.name)} given {spelled(variable.name)}"
        raise Problem(Code.BAD_PRIOR, node.conditions[0].span, message, "condition on other variables")

    prior: list[Bound] = []
    with context.inside(place=Place.CARNAP, bounds=prior):
        run(context, node.block.statements)
    for bound in prior:
        if others := bound.variables - {variable.id}:
            stranger = spelled(context.variables[min(others)].name)
            message = f"this block's prior is about {spelled(variable.name)} alone, and this mentions {stranger}"
            raise Problem(Code.BAD_PRIOR, bound.origin.span, message, "put the condition on the block, after `given`")
    if node.conditions:
        context.doubts.append(Doubt(Bound(variable.chance(0).under(given), Side.LOWER, ZERO, ONE, origin)))
    context.blocks.append(CarnapBlock(variable, given, strength, tuple(prior), origin))


def observe(context: Context, node: tree.Observe) -> None:
    evaluator, cases = Evaluator(context), []
    for tally in node.tallies:
        event = as_event(context, evaluator.defined(tally.event))
        times = evaluator.number(tally.times) if tally.times else ONE
        if tally.times and times < 0:
            raise Problem(Code.OUT_OF_RANGE, tally.times.span, "a count can't be negative", "use 0 or more")
        cases.append(Case((event,), times, context.origin(tally.span)))
    for first, second, tally in zip(cases, cases[1:], node.tallies):
        if not tally.times and not set(first.events[0].scope) & set(second.events[0].scope):
            span = tally.span.through(second.origin.span)
            advice = "for one case in which both happened, join them with `and`"
            context.warn(Code.COMMA_FOR_AND, context.origin(span), "a comma here separates different cases", advice)
    record(context, cases)


def record(context: Context, cases: Sequence[Case]) -> None:
    """A case of several events must have at most one for each variable, so that only assumptions can rule it out."""
    possibility, reported = context.possibility, 0
    is_possible = cache(possibility.meets)
    is_bound = _about(possibility.parts, cases)
    for case in cases:
        context.inputs.checkpoint()
        if not case.times:
            continue
        if is_possible(*(case.events if len(case.events) == 1 else filter(is_bound, case.events))):
            context.cases.append(case)
        elif (reported := reported + 1) <= _MOST_REPORTED:
            message, advice = "no possible state is like this case", "correct the case, or the assumptions"
            notes = assumed_here(to_blame(context, _impossible(case)))
            problem = Problem(Code.IMPOSSIBLE_CONDITION, case.origin.span, message, advice, notes)
            context.report(problem.diagnostic, case.origin)


def _about(variables: Container[int], cases: Sequence[Case]) -> Callable[[Event], bool]:
    """Tells the events that mention any of the variables. A table's many cases share a few events."""
    events = set(chain.from_iterable(case.events for case in cases))
    return {event for event in events if any(each in variables for each in event.scope)}.__contains__


def _impossible(case: Case) -> Callable[[Possibility], bool]:
    return lambda possibility: not possibility.meets(*case.events)


def updates(context: Context, beliefs: Beliefs, *, strictly: bool) -> Iterator[Update]:
    """Each block after the cases so far. Unless `strictly`, one that has nothing to go on yet is left out."""
    for block in context.blocks:
        counts, skipped = [ZERO] * len(block.variable.values), ZERO
        for case, reading in zip(context.cases, readings(context, block)):
            if reading == OPEN:
                skipped += case.times
            elif reading is not None:
                counts[reading] += case.times
        if not block.strength and not any(counts):
            if strictly:
                message = "with λ = 0 and no cases counted, this block has nothing to go on"
                raise Problem(
                    Code.BAD_PRIOR, block.origin.span, message, "give λ above 0, or `observe` cases before asking"
                )
            continue
        key = block, *map(str, counts)
        if key not in context.derived:
            context.derived[key] = tuple(_updated(block, counts))
            context.doubts += [Doubt(bound, needs_condition=False) for bound in context.derived[key]]
        prior = [replace(bound, term=bound.term.under(block.given), expert=None) for bound in block.prior]
        alone = replace(beliefs, experts={})
        after = [replace(bound, expert=None) if bound.expert else bound for bound in context.derived[key]]
        yield Update(
            block.variable, block.given, block.strength, tuple(counts), skipped,
            alone.holding(prior), alone.holding(after), context.derived[key], block.origin, block.origin.expert,
        )  # fmt: skip


OPEN = -1
"""A case that may meet a block's condition, but leaves the condition or the variable open."""


def readings(context: Context, block: CarnapBlock) -> Iterator[int | None]:
    """For each case: the value that it counts for, or OPEN, or None if it can't meet the block's condition."""
    possibility, variable, given = context.possibility, block.variable, block.given.event
    bears = _about({variable.id, *given.scope, *possibility.parts}, context.cases)

    @cache
    def read(events: tuple[Event, ...]) -> int | None:
        if not possibility.meets(given, *events):
            return None
        value = possibility.example(variable.anything, *events)[variable.id]
        is_open = possibility.meets(~given, *events) or possibility.meets(~variable.equals(value), *events)
        return OPEN if is_open else value

    return (read(tuple(filter(bears, case.events))) for case in context.cases)


def _updated(block: CarnapBlock, counts: Sequence[fmpq]) -> Iterator[Bound]:
    """`E(X) >= 0` before the cases is `E(X) >= n·X / (λ + N)` after them, a prior's own condition being part of X."""
    total, variable = block.strength + sum(counts, ZERO), block.variable
    terms: dict[Term, Term] = {}
    for bound in block.prior:
        term, number = bound.term, bound.number
        if bound.given is not ALWAYS:
            term, number = _without_condition(term, number), ZERO
        table = term.quantity.joined()
        codes = np.broadcast_to(table.codes, len(counts)).tolist()
        seen = sum((count * table.values[code] for count, code in zip(counts, codes)), ZERO)
        yield replace(
            bound,
            term=terms.setdefault(term, term.under(block.given)),
            number=(block.strength * number + seen) / total,
            is_plain=bound.is_plain and bound.given is ALWAYS,
            before=bound.before or bound.text,
            sides=None,
            comparison=None if seen or number or bound.given is not ALWAYS else bound.comparison,
            written=None,
            via=block.origin,
        )
    for position, count in enumerate(counts):
        if count:
            term = variable.chance(position).under(block.given)
            yield Bound(term, Side.LOWER, count / total, ONE, block.origin, block.origin.expert, via=block.origin)


def _without_condition(term: Term, number: fmpq) -> Term:
    """`E((X - number) F)`, which has the sign of `E(X | F) - number`."""
    condition = f"all({term.condition.text})"
    inside = re.sub(rf"\b(?:(P)|E)\(([^{CONDITION_SLOT}]*){CONDITION_SLOT}\)", _as_quantity, term.pattern)
    pattern = f"E({condition} * ({inside} - {write_exactly(number)}){CONDITION_SLOT})"
    return Term(pattern, term.quantity.shifted(-number).only_in(term.given))


def _as_quantity(term: re.Match[str]) -> str:
    return f"{'all' if term[1] else ''}({term[2]})"
