"""The inputs of some beliefs, and the beliefs that are left when one input is set, or one expert is followed."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.credal import exact_ratios
from cwplang.engine.groups import Engine
from cwplang.engine.pooling import Panel
from cwplang.engine.settlement import Settlement
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Side, Term
from cwplang.model.origin import Origin
from cwplang.model.pool import View
from cwplang.model.quantity import Quantity
from cwplang.model.variable import Limits


class Input(NamedTuple):
    """An unknown, or a term that is judged against numbers."""

    term: Term
    beliefs: Beliefs
    judgments: list[Bound]
    """Everyone's bounds on it, however they spell it."""
    copies: list[Bound]
    """Those that `regardless of` and `independent` have made from them."""

    @property
    def variables(self) -> set[int]:
        """Those whose groups change when it is set."""
        return self.term.variables.union(*(bound.variables for bound in (*self.judgments, *self.copies)))

    @property
    def in_own_groups(self) -> "Input":
        """The same input, in beliefs that hold nothing but those groups."""
        groups = self.beliefs.groups_about(self.variables)
        return self._replace(beliefs=self.beliefs.holding(bound for group in groups for bound in group.bounds))


def inputs_about(beliefs: Beliefs, variables: Iterable[int]) -> list[Input]:
    """The inputs in the groups of some variables: the unknowns as declared, then the terms as first judged."""
    groups = {beliefs.group_of[each] for each in variables}
    bounds = [b for b in beliefs.bounds if b.confidence is not None and _group_of(beliefs, b.term) in groups]
    keys: dict[str, Hashable] = {}

    def key_of(term: Term) -> Hashable:
        # Rounding outward gives the two sides of an irrational term different tables, but the same text.
        form = beliefs.possibility.normal_form(term)
        return form and keys.setdefault(term.text, form.key)

    terms = [
        each.term for each in beliefs.variables if isinstance(each, Limits) and beliefs.group_of[each.id] in groups
    ]
    judged = [b for b in bounds if b.is_plain and not (b.comparison or b.is_uniform or b.copy_of)]
    # Carnap's rule bounds both values of an event, and the false one first.
    terms += [b.term for b in sorted(judged, key=lambda b: bool(b.via) and b.term.text.startswith("P(not "))]
    found: dict[Hashable, Input] = {}
    for term in terms:
        if key := key_of(term):
            found.setdefault(key, Input(term, beliefs, [], []))
    for bound in bounds:
        if own := found.get(key_of(bound.term)):
            own.judgments.append(bound)
        if bound.copy_of and (original := found.get(key_of(bound.copy_of))) and original is not own:
            original.copies.append(bound)
    return list(found.values())


def limits_of(engine: Engine, input: Input) -> tuple[fmpq, fmpq] | None:
    """The least and the greatest value that the facts allow an input. None if they leave it no room."""
    term, beliefs, *_ = input
    if facts := [fact for group in beliefs.groups_about(term.variables) for fact in group.facts.bounds]:
        part, whole = term.quantity.only_in(term.given), Quantity.of(term.given)
        (ends,) = exact_ratios(engine, beliefs.facts.holding(facts), [part], whole)
    else:
        ends = beliefs.possibility.extremes(term.quantity, term.given)
    return ends if ends and ends[0] < ends[1] else None


def with_input_set(engine: Engine, input: Input, value: fmpq, origin: Origin) -> Beliefs:
    """The beliefs with the input assumed to be a value, and the other judgments of its group revised by the least repair.

    Where those contradict one another they are reconciled first, as for any answer. The least repair would shrink that
    range to a point, and an input that has nothing to do with it would seem to change the choice.
    """
    term, beliefs, judgments, copies = input
    dropped, variables = {*judgments, *copies}, input.variables

    def mended(bounds: list[Bound], repair: Callable[[Settlement | Panel], dict[Bound, Bound]]) -> list[Bound]:
        groups = beliefs.holding(bounds).groups_about(variables)
        revised = {old: new for group in groups for old, new in repair(engine.settled(group)).items()}
        return [revised.get(bound, bound) for bound in bounds]

    rest = mended([bound for bound in beliefs.bounds if bound not in dropped], lambda settled: settled.eased)
    assumed = [*(Bound(term, side, value, None, origin) for side in Side), *_copies_at(input, value)]
    return beliefs.holding(mended(rest + assumed, lambda settled: settled.to_paste))


def each_view(engine: Engine, beliefs: Beliefs, variables: Iterable[int], most: int) -> dict[str, Beliefs]:
    """The groups about some variables with all the weight given to each expert in turn. None of them if there are too many.

    A group in which she has no view stays as it is.
    """
    groups, views = beliefs.groups_about(variables), dict[str, dict[Beliefs, View]]()
    for group in groups:
        if isinstance(panel := engine.settled(group), Panel):
            for view in panel.pool.views:
                views.setdefault(view.expert, {})[group] = view

    def bounds(expert: str, group: Beliefs) -> Iterable[Bound]:
        if not (view := views[expert].get(group)):
            return group.bounds
        own = dict.fromkeys([*group.facts.bounds, *view.bounds])
        return (bound if bound.confidence is None else replace(bound, expert=expert) for bound in own)

    experts = views if len(views) <= most else ()
    return {each: beliefs.holding(bound for group in groups for bound in bounds(each, group)) for each in experts}


def _copies_at(input: Input, value: fmpq) -> Iterator[Bound]:
    """The copies move with the input, so that what was independent of it stays so. Each is held as firmly as before."""
    firmest = sorted(input.copies, key=lambda bound: bound.confidence or 0)
    for copy in {(bound.given.key, bound.expert): bound for bound in firmest}.values():
        term = input.term._replace(condition=copy.term.condition)
        if input.beliefs.possibility.normal_form(term):
            yield from (Bound(term, side, value, copy.confidence, copy.origin, copy.expert) for side in Side)


def _group_of(beliefs: Beliefs, term: Term) -> int | None:
    return next((beliefs.group_of[each] for each in term.variables), None)
