"""Learning from cases by Carnap's rule: p'(v) = (λ p(v) + n(v)) / (λ + N)."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Side, Term
from cwplang.model.model import Update
from cwplang.model.rational import ONE, ZERO, write_exactly
from cwplang.model.table import ALWAYS, Event
from cwplang.model.variable import Variable
from cwplang.model.wording import Wording
from cwplang.semantics.context import Context, Pending
from cwplang.semantics.draft import CarnapBlock, Case


def mentioning(variables: Container[int], cases: Sequence[Case]) -> Callable[[Event], bool]:
    """A test for the cases' events that mention any of the variables. A table's many cases share a few events."""
    events = set(chain.from_iterable(case.events for case in cases))
    return {event for event in events if any(each in variables for each in event.variables)}.__contains__


def updates(context: Context, beliefs: Beliefs, *, strictly: bool) -> Iterator[Update]:
    """Each block after the cases so far. Unless `strictly`, one that has nothing to go on yet is left out."""
    for block in context.draft.blocks:
        counts, skipped = [ZERO] * len(block.variable.values), ZERO
        for case, reading in zip(context.draft.cases, readings(context, block)):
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
        if key not in context.lowered.derived:
            context.lowered.derived[key] = tuple(_updated(block, counts))
            context.lowered.pending += [Pending(bound, needs_condition=False) for bound in context.lowered.derived[key]]
        variable, given = _learned(block)
        prior = [replace(bound, term=bound.term.under(given), expert=None) for bound in block.prior]
        alone = replace(beliefs, experts={})
        after = [replace(bound, expert=None) if bound.expert else bound for bound in context.lowered.derived[key]]
        yield Update(
            variable, given, block.strength, tuple(counts), skipped,
            alone.holding(prior), alone.holding(after), context.lowered.derived[key], block.origin, block.origin.expert,
        )  # fmt: skip


OPEN = -1
"""A case that may meet a block's condition, but leaves the condition or the variable open."""


def readings(context: Context, block: CarnapBlock) -> Iterator[int | None]:
    """For each case: the value that it counts for, or OPEN, or None if it can't meet the block's condition."""
    possibility, variable, given = context.possibility, block.variable, block.given.event
    bears = mentioning({variable.id, *given.variables, *possibility.parts}, context.draft.cases)

    @cache
    def read(events: tuple[Event, ...]) -> int | None:
        if not possibility.meets(given, *events):
            return None
        value = possibility.example(variable.anything, *events)[variable.id]
        is_open = possibility.meets(~given, *events) or possibility.meets(~variable.equals(value), *events)
        return OPEN if is_open else value

    return (read(tuple(filter(bears, case.events))) for case in context.draft.cases)


def _learned(block: CarnapBlock) -> tuple[Variable, Condition]:
    """What a block's bounds are about, and their condition."""
    return (block.row, Condition()) if block.row else (block.variable, block.given)


def _updated(block: CarnapBlock, counts: Sequence[fmpq]) -> Iterator[Bound]:
    """`E(X) >= 0` before the cases is `E(X) >= n·X / (λ + N)` after them, a prior's own condition being part of X."""
    total, (variable, given) = block.strength + sum(counts, ZERO), _learned(block)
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
            term=terms.setdefault(term, term.under(given)),
            number=(block.strength * number + seen) / total,
            is_plain=bound.is_plain and bound.given is ALWAYS,
            before=bound.before or bound.text,
            sides=None,
            comparison=None if seen or number or bound.given is not ALWAYS else bound.comparison,
            written=None,
            prior=(bound, block.strength / total) if bound.given is ALWAYS else None,
            via=block.origin,
        )
    for position, count in enumerate(counts):
        if count:
            term = variable.chance(position).under(given)
            yield Bound(term, Side.LOWER, count / total, ONE, block.origin, block.origin.expert, via=block.origin)


def _without_condition(term: Term, number: fmpq) -> Term:
    """`E((X - number) F)`, which has the sign of `E(X | F) - number`."""
    text = f"all({term.condition.text}) * ({term.wording.as_quantity()} - {write_exactly(number)})"
    return Term(term.quantity.shifted(-number).only_in(term.given), wording=Wording.of("E", text))
