"""One layer of a group's bounds: the least loss, and the bounds that it leaves untested.

The first layer has all the bounds and a total mass of 1. Each later one has those whose conditions had probability 0
in the layer before, with their conditions' masses summing to 1.
"""

from collections.abc import Iterator
from functools import cached_property

from cwplang.lp import evidence
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.model.bound import Bound
from cwplang.model.rational import ONE
from cwplang.model.table import ALWAYS, Event


class Layer:
    def __init__(self, cone: Cone, is_first: bool = True) -> None:
        self.cone = cone
        self.is_first = is_first
        self.masses = {event.key: cone.mass(event) for event in (bet.bound.given for bet in cone.bets)}
        self.norm = cone.given(ALWAYS) if is_first else Row(self._total_mass(), Sense.EQUAL, ONE, name="given")
        self.program = cone.program([self.norm])
        self.least = self.program.minimum(cone.loss)

    @cached_property
    def book(self) -> Optimum:
        """The least loss again, exactly. Its prices are a best Dutch book that has no bet to spare."""
        return evidence.with_fewest_prices(self.program, self.cone.loss, (bet.row for bet in self.cone.bets))

    @property
    def staked(self) -> list[Bound]:
        """The judgments in a best Dutch book. Some may be to spare."""
        return self.cone.judgments_priced_at(self.least)

    @cached_property
    def untested(self) -> list[Bound]:
        """For a layer without loss."""
        program = self.program
        self.cone.cap(program, self.least.value)
        return self.untested_in(program, self.least, exactly=False)

    def untested_in(self, program: Program, witness: Optimum, *, exactly: bool) -> list[Bound]:
        """The bounds whose condition has no mass anywhere in a program's feasible set, of which `witness` is a point."""
        unseen = {key: form for key, form in self.masses.items() if key != ALWAYS.key}
        impossible = set(evidence.never_positive(program, unseen, witness, exactly=exactly))
        return [bet.bound for bet in self.cone.bets if bet.bound.given.key in impossible]

    def below(self, untested: list[Bound]) -> "Layer":
        return Layer(Cone(self.cone.beliefs.holding(untested), (), self.cone.control), is_first=False)

    def _total_mass(self) -> LinearForm:
        possibility = self.cone.beliefs.possibility
        distinct: list[Event] = []
        for event in {bet.bound.given.key: bet.bound.given for bet in self.cone.bets}.values():
            # Assumptions can make two conditions the same event.
            if not possibility.assumptions or all(
                possibility.meets(event, ~other) or possibility.meets(~event, other) for other in distinct
            ):
                distinct.append(event)
        return LinearForm.total(self.masses[event.key] for event in distinct)


def layers(cone: Cone) -> Iterator[Layer]:
    """The layers down to the first that has a loss."""
    layer = Layer(cone)
    yield layer
    while not layer.least.value and layer.untested:
        layer = layer.below(layer.untested)
        yield layer


def losing_layer(cone: Cone) -> Layer | None:
    """The first layer with a loss, if the bounds are not coherent."""
    return next((layer for layer in layers(cone) if layer.least.value), None)
