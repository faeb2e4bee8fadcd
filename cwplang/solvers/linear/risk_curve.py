"""The least loss at each value of a term, corner by corner.

The least loss at each value x of the term is convex and piecewise linear. Between two points of it, minimising along the
chord's slope either finds a point below the chord, or proves that there is none. Where corners crowd together, a `Walk`
from that point finds its neighbours sooner.
"""

from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from cwplang.control import Control
from cwplang.diagnostics import Code, Problem
from cwplang.engine.groups import Engine
from cwplang.lp import tolerances
from cwplang.lp.cone import Cone
from cwplang.lp.constraints import Row, Sense
from cwplang.lp.form import LinearForm
from cwplang.lp.optimum import Optimum
from cwplang.lp.program import Program
from cwplang.lp.tolerances import are_close
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.rational import ONE, ZERO, from_float
from cwplang.solvers.interface import Contradictions, Corner

_MOST_CORNERS = 3_000
_SHARED_ROUNDS = 5
_STEEPEST = 100_000
_NOISE = from_float(tolerances.RESIDUAL)


class _Point(NamedTuple):
    x: fmpq
    loss: fmpq
    found_along: fmpq | None = None
    """For a point known only in floats, a slope along which it is the optimum."""


def risk_curve(engine: Engine, beliefs: Beliefs, term: Term) -> tuple[list[Corner], Contradictions]:
    grounds = engine.stated(beliefs, term.variables)
    _require_few_corners(grounds.beliefs, term, engine.control.effort)
    points = _Tracer(engine.cone(grounds.beliefs, [term]), term, engine.control).corners()
    return [Corner(x, loss, not slope) for x, loss, slope in points], grounds.contradictions


def _require_few_corners(beliefs: Beliefs, term: Term, effort: float) -> None:
    """If each value is judged by itself there is a corner for each, and every corner takes a program over them all."""
    values = sum(len(each.values) for each in term.quantity.tables)
    if (corners := min(values, len(beliefs.bounds) // 2)) > (most := int(_MOST_CORNERS * max(effort, 1))):
        message = f"the curve of {term.text} would have about {corners:,} corners, past the limit of {most:,}"
        advice = f"ask for a few levels, as in `bounds {term.text} at 0.1`; or raise the limit with `--effort`"
        raise Problem(Code.LIMIT, None, message, advice)


class _Tracer:
    def __init__(self, cone: Cone, term: Term, control: Control) -> None:
        # With two columns whose difference is x, each new slope changes only their costs.
        self._loss, self._x, self._control = cone.loss, LinearForm({cone.width: ONE, cone.width + 1: -ONE}), control
        defining = Row(cone.expect(term.quantity, term.given, plainly=True) - self._x, Sense.EQUAL)
        self._program = program = cone.program([cone.given(term.given), Row(self._x, Sense.OFF), defining], columns=2)
        # Rare events can put a corner within rounding of a chord.
        self._is_ill_conditioned = bool(program.constraints.matrix.is_ill_conditioned.any())
        self._ends = []
        for direction in (ONE, -ONE):
            x = direction * program.minimum(self._x * direction, exactly=True).value
            program.require(cone.height + 1, Sense.EQUAL, x)
            self._ends.append(_Point(x, program.minimum(cone.loss, exactly=True).value))
            program.require(cone.height + 1, Sense.OFF)

    def corners(self) -> list[_Point]:
        points = self._ends[: 1 if self._ends[0] == self._ends[1] else 2]
        # A few rounds here, and then a thread for each half of the stretches. Walks would gain nothing from threads.
        for _ in range(0 if self._program.can_walk and not self._is_ill_conditioned else _SHARED_ROUNDS):
            between = [self._below_chord(self._program, *pair) for pair in pairwise(points)]
            points = [point for pair in zip(points, [*between, None]) for point in pair if point]
        stretches = list(pairwise(points))
        halves = self._control.map(
            self._trace, [stretches[::2], stretches[1::2]] if len(stretches) > 8 else [stretches]
        )
        points += [point for half in halves for point in half]
        # What floats take for straight may be a corner, so it gets a second hearing.
        kept = _without_straight_runs(points)
        places = set(map(id, kept))
        slopes = [point.found_along for point in points if point.found_along and id(point) not in places]
        points = _without_straight_runs(kept + [self._lowest(slope) for slope in slopes])
        # Floats give a corner's place, but not a difference between two corners that is nearly nothing.
        while doubtful := {
            at + side for at, pair in enumerate(pairwise(points)) if _is_doubtful(*pair) for side in (0, 1)
        }:
            for at in doubtful:
                if slope := points[at].found_along:
                    points[at] = self._lowest(slope)
            # Along a tie, the exact optimum may be the stretch's other end, which leaves a corner to find again.
            ordered = sorted(points, key=lambda point: point.x)
            moved = {id(points[at]) for at in doubtful}
            near = [(a, b) for a, b in pairwise(ordered) if a.x < b.x and not moved.isdisjoint((id(a), id(b)))]
            points = _without_straight_runs(points + self._trace(near, exactly=True))
        return points

    def _trace(self, stretches: list[tuple[_Point, _Point]], *, exactly: bool = False) -> list[_Point]:
        """All the corners inside the stretches, each stretch's from the left so that the basis moves little."""
        program, found, waiting = self._program.fork(), [], stretches[::-1]
        failures = 0
        """Corners in a row with no neighbour walked to. A walk is tried less and less often as they mount."""
        while waiting:
            left, right = waiting.pop()
            if point := self._below_chord(program, left, right, exactly=exactly):
                is_due = failures.bit_count() <= 1
                run = self._run_through(program, point, left, right) if is_due else [point]
                failures = 0 if len(run) > 1 else failures + 1
                found += run
                waiting += [(run[-1], right), (left, run[0])]
        return found

    def _run_through(self, program: Program, start: _Point, left: _Point, right: _Point) -> list[_Point]:
        """A corner, and those between `left` and `right` that can be walked to from it. None is missing from among them."""
        slope = start.found_along
        if not (slope and (walk := program.walk_from(self._cost(slope)))):
            return [start]
        runs = {-1: [start], 1: [start]}
        for side, run in runs.items():
            for since, until, optimum in walk.stays(self._x * fmpq(-side)):
                arriving, leaving = (slope + side * from_float(turn) for turn in (since, until))
                point, last = self._point(optimum, (arriving + leaving) / 2), run[-1]
                if not (left.x < point.x < right.x and point.loss and point.found_along):
                    break
                if not _are_level(last, point, arriving):
                    break
                if side * (point.x - last.x) > _NOISE * abs(last.x):
                    run.append(point)
        return _without_straight_runs(runs[-1] + runs[1])

    def _below_chord(self, program: Program, left: _Point, right: _Point, *, exactly: bool = False) -> _Point | None:
        if not left.loss and not right.loss:
            return None
        slope = _slope(left, right)
        exactly = exactly or not slope or self._is_ill_conditioned or _is_steep(left, right)
        point = self._point(program.minimum(self._cost(slope), exactly=exactly), slope)
        return point if left.x < point.x < right.x and _is_below(point, left, right) else None

    def _lowest(self, slope: fmpq) -> _Point:
        """Exactly."""
        return self._point(self._program.minimum(self._cost(slope), exactly=True), slope)

    def _cost(self, slope: fmpq) -> LinearForm:
        return self._loss - self._x * slope

    def _point(self, optimum: Optimum, slope: fmpq) -> _Point:
        return _Point(optimum.of(self._x), optimum.of(self._loss), None if optimum.vertex else slope)


def _slope(left: _Point, right: _Point) -> fmpq:
    return (right.loss - left.loss) / (right.x - left.x)


def _are_level(one: _Point, other: _Point, slope: fmpq) -> bool:
    """Whether two points are equally low along a slope, but for rounding."""
    rise = other.loss - one.loss - slope * (other.x - one.x)
    return abs(rise) <= _NOISE * (one.loss + abs(slope * one.x))


def _without_straight_runs(points: list[_Point]) -> list[_Point]:
    """An optimum along a straight stretch need not be at its end."""
    kept: list[_Point] = []
    for point in sorted(points, key=lambda point: (point.x, point.found_along is not None)):
        if kept and point.x == kept[-1].x:
            continue
        while len(kept) > 1 and not _is_below(kept[-1], kept[-2], point):
            kept.pop()
        kept.append(point)
    return kept


def _is_below(point: _Point, left: _Point, right: _Point) -> bool:
    slope = _slope(left, right)
    chord = left.loss + slope * (point.x - left.x)
    is_rough = point.found_along or left.found_along or right.found_along
    noise = _NOISE * (chord + abs(slope * point.x)) if is_rough else ZERO
    return chord - point.loss > noise


def _is_steep(left: _Point, right: _Point) -> bool:
    """Whether the last digits of x are the first of the loss."""
    return abs((right.loss - left.loss) * left.x) > _STEEPEST * (right.x - left.x) * max(left.loss, right.loss)


def _is_doubtful(left: _Point, right: _Point) -> bool:
    """Whether rounding could show in the stretch's slope, or in the bound at which its line reaches 0."""
    if not (left.found_along or right.found_along):
        return False
    for point in left, right:
        if (
            point.found_along
            and point.loss
            and are_close(point.found_along * point.x + point.loss, point.found_along * point.x)
        ):
            return True
    if not left.loss and not right.loss:
        return are_close(left.x, right.x)
    if _is_steep(left, right):
        return True
    pairs = (left.x, right.x), (left.loss, right.loss), (left.x * right.loss, right.x * left.loss)
    return any(are_close(*pair) for pair in pairs)
