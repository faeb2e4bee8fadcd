"""One layer of a group's bounds: the least loss, and the bounds that it leaves untested.

The first layer has all the bounds and a total mass of 1. Each later one has those whose conditions had probability 0
in the layer before, with their conditions' masses summing to 1.
"""

from collections.abc import Iterator
from functools import cached_property

from cwplang.control import Control
from cwplang.lp import tolerances
from cwplang.lp.cone import Cone
from cwplang.lp.form import Form
from cwplang.lp.problem import Row, Sense
from cwplang.lp.program import Optimum, Program
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.rational import ONE, from_float
from cwplang.model.table import ALWAYS, Event


class Layer:
    def __init__(self, cone: Cone, is_first: bool = True) -> None:
        self.cone = cone
        self.is_first = is_first
        self.masses = {event.key: cone.mass(event) for event in (bet.bound.given for bet in cone.bets)}
        self.norm = cone.given(ALWAYS) if is_first else Row(self._total_mass(), Sense.EQUAL, ONE, name="given")
        self.program = cone.program([self.norm])
        self.least = self.program.minimum(cone.loss)

    @property
    def staked(self) -> list[Bound]:
        """The judgments in the best Dutch book."""
        prices = self.least.prices
        return [bet.bound for bet in self.cone.bets if bet.row in prices and bet.bound.confidence is not None]

    @cached_property
    def untested(self) -> list[Bound]:
        """For a layer without loss."""
        program = self.program
        self.cone.cap(program, self.least.value)
        return self.untested_in(program, self.least, exactly=False)

    def untested_in(self, program: Program, witness: Optimum, *, exactly: bool) -> list[Bound]:
        """The bounds whose condition has no mass anywhere in a program's feasible set, of which `witness` is a point."""
        unseen = {key: form for key, form in self.masses.items() if key != ALWAYS.key}
        floor = from_float(0)
        while unseen := {key: form for key, form in unseen.items() if not witness.of(form) > floor}:
            total = Form()
            for form in unseen.values():
                total.add(form, -ONE)
            witness = program.minimum(total, exactly=exactly)
            if not witness.value:
                break
            floor = -witness.value * from_float(0 if witness.vertex else tolerances.MARGIN)
        return [bet.bound for bet in self.cone.bets if bet.bound.given.key in unseen]

    def _total_mass(self) -> Form:
        possibility = self.cone.beliefs.possibility
        distinct: list[Event] = []
        for event in {bet.bound.given.key: bet.bound.given for bet in self.cone.bets}.values():
            # Assumptions can make two conditions the same event.
            if not possibility.assumptions or all(
                possibility.meets(event, ~other) or possibility.meets(~event, other) for other in distinct
            ):
                distinct.append(event)
        total = Form()
        for event in distinct:
            total.add(self.masses[event.key])
        return total


def layers_from(first: Layer, control: Control) -> Iterator[Layer]:
    """The layers down to the first that has a loss."""
    layer = first
    yield layer
    while not layer.least.value and layer.untested:
        layer = next_layer(layer.cone.beliefs.holding(layer.untested), control)
        yield layer


def next_layer(untested: Beliefs, control: Control) -> Layer:
    return Layer(Cone(untested, (), control), is_first=False)


def losing_layer(beliefs: Beliefs, control: Control) -> Layer | None:
    """The first layer with a loss, if the bounds are not coherent."""
    *_, last = layers_from(Layer(Cone(beliefs, (), control)), control)
    return last if last.least.value else None
