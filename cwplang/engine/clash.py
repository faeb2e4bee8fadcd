"""Testing one person's bounds for coherence, with a prediction of how far they must ease if they fail."""

from collections.abc import Mapping
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.engine.layer import Layer, losing_layer
from cwplang.engine.verdict import Verdict
from cwplang.lp.cone import Cone
from cwplang.lp.form import LinearForm
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound
from cwplang.model.easing import FOREVER, Easing, rising_root
from cwplang.model.rational import clamped, from_float


class Clash(NamedTuple):
    """A Dutch book. It loses `gap`, and for each unit that a bound asks less it loses that bound's pull less."""

    gap: float
    pulls: Mapping[Bound, float]
    """For the judgments that are staked. They are exact for plain bounds, and a first approximation for the others."""
    layer: Layer | None = None
    """None if it was found without a program."""
    stakes: Mapping[Bound, float] = {}
    """For the same judgments, if it has a layer. A pull is a stake times the probability of the bound's condition."""

    @staticmethod
    def at(layer: Layer) -> "Clash":
        cone, least = layer.cone, layer.least
        bets = [bet for bet in cone.bets if bet.row in least.prices and bet.bound.confidence is not None]
        stakes = {bet.bound: least.prices[bet.row] * bet.factor for bet in bets}
        pulls = {bound: clamped(stake * least.of(exposure(cone, bound))) for bound, stake in stakes.items()}
        return Clash(clamped(least.value), pulls, layer, {bet.bound: clamped(least.prices[bet.row]) for bet in bets})

    @property
    def verdict(self) -> Verdict:
        return Verdict.PARTIAL_LOSS if self.layer and not self.layer.is_first else Verdict.SURE_LOSS

    @property
    def cited(self) -> list[Bound]:
        """The judgments that its loss needs."""
        return self.layer.cone.judgments_priced_at(self.layer.book) if self.layer else list(self.pulls)

    def shares(self, easings: Mapping[Bound, Easing], t: fmpq) -> dict[Bound, float]:
        """Each of these bounds' part in how fast the gap closes as they all ease from t."""
        rates = {b: pull * easings[b].relief_from(t)(0)[1] for b, pull in self.pulls.items() if b in easings}
        total = sum(rates.values())
        return {bound: rate / total for bound, rate in rates.items() if total}

    def predicted_t(self, easings: Mapping[Bound, Easing], t: fmpq, width: fmpq) -> fmpq:
        """The easing at which the book would stop losing, if it was found at t and only these bounds ease further.

        The step from t is worked out in floats, and no finer than a small part of this share of t.
        """
        moving = [(pull, easings[bound].relief_from(t)) for bound, pull in self.pulls.items() if bound in easings]

        def surplus(more: float) -> tuple[float, float]:
            reliefs = [(pull, *relief(more)) for pull, relief in moving]
            return sum(p * relief for p, relief, _ in reliefs) - self.gap, sum(p * slope for p, _, slope in reliefs)

        most = float(max((easings[bound].last_t for bound in self.pulls if bound in easings), default=t) - t)
        if most <= 0 or surplus(most)[0] < 0:
            return FOREVER
        return t + from_float(rising_root(surplus, 0, most, 0, resolution=float(t * width / 1000)))


def find_clash(beliefs: Beliefs, control: Control) -> Clash | None:
    """A Dutch book against one person's bounds, at whatever layer they first lose. None if they are coherent."""
    if intervals := beliefs.intervals:
        if not (found := intervals.excess()):
            return None
        judgments = [bound for bound in found[1] if bound.confidence is not None]
        forms = [beliefs.possibility.normal_form(bound.term) for bound in judgments]
        return Clash(clamped(found[0]), {b: clamped(1 / abs(form.unit)) for b, form in zip(judgments, forms) if form})
    if cumulative := beliefs.cumulative:
        if not (worst := cumulative.excess()):
            return None
        return Clash(clamped(worst[0]), {e.bound: clamped(1 / abs(e.unit)) for e in worst[1:] if e.bound.confidence})
    layer = losing_layer(Cone(beliefs, (), control)) if beliefs.bounds else None
    return Clash.at(layer) if layer else None


def exposure(cone: Cone, bound: Bound) -> LinearForm:
    """What a bound's figure multiplies. Under a distribution that makes this 0, no easing of the bound matters."""
    if bound.comparison:
        return cone.expect(bound.comparison.smaller.quantity, bound.given, plainly=True)
    return cone.mass(bound.given)
