"""Whether several formulas can all reach a target, where each is linear in one small block of inputs and in all the rest.

A judged utility against probabilities is such, and so are criteria's weights against scores. Any one blend of the formulas
is then greatest at a corner of the block, so it has an exact maximum. The region is cut until each piece has a blend that
falls short, which takes far fewer pieces than affine forms would.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from cwplang.model.junction import connected
from cwplang.model.rational import Floats
from cwplang.model.table import Mask
from cwplang.search import points
from cwplang.search.ascent import Ascent
from cwplang.search.budget import Budget
from cwplang.search.circuit import Indices
from cwplang.search.goal import Found, Goal, Outcome
from cwplang.search.polytope import MOST_CORNERS, Polytope
from cwplang.search.region import TRIAL, Region
from cwplang.search.relaxation import Relaxation

_WIDEST_BLOCK = 40
_BLOCKS_TRIED = 3
_KEPT, _ADDED = 40, 20
"""How many points a piece's blend is chosen against, and how many of those each round replaces."""
_MOST_ROUNDS = 30
_ROUNDING = 1e-13
_CLOSE_ENOUGH = 0.5
"""A piece that must be cut is cut once an average of its points has this share of the least excess of any blend."""
_BLOCK_FIRST = 3
"""The rest is cut only where its points are spread so many times more widely than the block's."""


class _Piece(NamedTuple):
    block: Polytope
    low: Floats
    high: Floats
    """A box for the rest."""


def search(
    goal: Goal, region: Region, start: Found, target: Callable[[Found], float], budget: Budget
) -> Outcome | None:
    """As `branching.search`, but it proves no ceiling short of the target. None if the goal is not of this kind."""
    is_free = (region.high > region.low) & np.isin(np.arange(len(region.low)), goal.circuit.coordinates)
    for block in _blocks(region, is_free)[:_BLOCKS_TRIED] if goal.formula_count > 1 or region.links else ():
        is_own = np.isin(np.arange(len(is_free)), block)
        is_bilinear = goal.circuit.is_linear_in(np.column_stack([is_own, is_free & ~is_own])).all()
        if is_bilinear and (whole := _corners(region, block, budget)):
            return _Search(goal, region, block, start, target, budget).run(whole)
    return None


def _blocks(region: Region, is_wanted: Mask) -> list[Indices]:
    """The sets of free coordinates that rows and links tie together, the smallest first."""
    is_free, groups = region.high > region.low, [row for table in region.rows for row in table]
    if links := region.links:
        groups += np.split(links.columns, np.flatnonzero(np.diff(links.rows)) + 1)
    members: dict[int, list[int]] = defaultdict(list)
    for coordinate, leader in sorted(connected(each[is_free[each]].tolist() for each in groups).items()):
        members[leader].append(coordinate)
    return sorted(
        (np.array(each) for each in members.values() if len(each) <= _WIDEST_BLOCK and is_wanted[each].any()), key=len
    )


def _corners(region: Region, block: Indices, budget: Budget) -> Polytope | None:
    """The block's own polytope, with each coordinate measured from 0 to 1 along its side. None if it has too many corners."""
    polytope = Polytope.around_unit_cube(len(block))
    for normal, least in _faces(region, block):
        budget.spend(40, 10 * len(polytope.corners) ** 2)
        if not 0 < len((polytope := polytope.cut(normal, least)).corners) <= MOST_CORNERS:
            return None
    return polytope


def _faces(region: Region, block: Indices) -> Iterator[tuple[Floats, float]]:
    width = (region.high - region.low)[block]
    for row in (row for table in region.rows for row in table[np.isin(table, block).any(axis=1)]):
        normal, spare = np.isin(block, row) * width, 1 - region.low[row].sum()
        yield from ((normal, spare), (-normal, -spare))
    if links := region.links:
        short, is_own = links.least - links.times(region.low), np.isin(links.columns, block)
        for row in np.unique(links.rows[is_own]):
            own = is_own & (links.rows == row)
            normal = np.bincount(np.searchsorted(block, links.columns[own]), links.entries[own], len(block)) * width
            yield from ((normal, short[row]), (-normal, -short[row]))[: 1 + links.is_equality[row]]
    yield from ((-side, -1.0) for side in np.eye(len(block)))


class _Search:
    def __init__(
        self, goal: Goal, region: Region, block: Indices, start: Found, target: Callable[[Found], float], budget: Budget
    ) -> None:
        self._goal, self._region, self._block, self._budget = goal, region, block, budget
        self._best, self._target, self._ascent = start, target, Ascent(goal, region, budget)
        self._width, self._middle = (region.high - region.low)[block], (region.low + region.high) / 2
        self._rest = region.without(block)
        self._linked = Relaxation(self._rest, 1, budget) if self._rest.links else None
        self._blending = Relaxation(
            Region(np.zeros(_KEPT), np.ones(_KEPT), [np.arange(_KEPT)[None]]), goal.formula_count, budget
        )

        # The formulas at the block's low corner and one step along each side, as linear functions of the rest.
        self._middle[TRIAL] = goal.sign * target(start)
        batch = np.repeat(self._middle[:, None], len(block) + 1, axis=1)
        batch[block] = region.low[block, None] + np.column_stack([np.zeros(len(block)), np.diag(self._width)])
        slots, outputs = points.evaluate(goal.circuit, batch), np.eye(len(goal.circuit.outputs))[: goal.formula_count]
        by_slot = (
            points.sensitivities(goal.circuit, slots, np.outer(each, np.ones(batch.shape[1]))) for each in outputs
        )
        slopes = np.array([points.gradient(goal.circuit, each, len(batch)) for each in by_slot])
        slopes[:, block] = slopes[:, region.high == region.low] = 0
        values = slots[goal.circuit.outputs[: goal.formula_count]] - (
            0 if goal.has_divisor else goal.sign * target(start)
        )
        self._values, self._slopes = goal.sign * values, goal.sign * slopes

    def run(self, whole: Polytope) -> Outcome:
        numbers, formulas = count(1), self._goal.formula_count
        waiting = [(0.0, 0, _Piece(whole, self._rest.low, self._rest.high), np.full(formulas, 1 / formulas))]
        while waiting and self._best.value <= self._target(self._best):
            _, number, piece, weights = heapq.heappop(waiting)
            if (number and self._budget.left <= 0) or len(piece.block.corners) > MOST_CORNERS:
                return Outcome(self._best, np.inf, False)
            excess, weights, shares, places, rests = self._least_blend(piece, weights)
            if excess == np.inf:
                return Outcome(self._best, np.inf, False)
            if excess > 0:
                self._offer(shares @ places, shares @ rests)
                if not (halves := self._halves(piece, weights, shares, places, rests)):
                    return Outcome(self._best, np.inf, False)
                for half in halves:
                    heapq.heappush(waiting, (-excess, next(numbers), half, weights))
        is_settled = self._best.value <= self._target(self._best)
        return Outcome(self._best, self._target(self._best) if is_settled else np.inf, is_settled)

    def _halves(self, piece: _Piece, weights: Floats, shares: Floats, places: Floats, rests: Floats) -> list[_Piece]:
        """Cuts through the average of some points, across the spread that most makes it worse than they are."""
        place, rest = shares @ places, shares @ rests
        places, rests, products = places - place, rests - rest, self._slopes[..., 1:] - self._slopes[..., :1]
        effects = np.einsum("knb,mn,mk->mkb", products, rests, np.sqrt(np.outer(shares, weights))).reshape(
            -1, len(place)
        )
        sizes, directions = np.linalg.eig(effects.T @ effects @ (places.T * shares) @ places)
        normal = directions[:, sizes.real.argmax()].real
        errors = np.abs(np.einsum("knb,mn,mb,m->kn", products, rests, places, shares))
        at = int((weights @ errors).argmax())
        if not errors.any():
            return []
        spread = np.sqrt(shares @ rests[:, at] ** 2) / (self._rest.high - self._rest.low)[at]
        if spread > _BLOCK_FIRST * np.sqrt(shares @ (places @ normal) ** 2) / np.abs(normal).sum():
            is_cut = np.arange(len(rest)) == at
            return [
                piece._replace(high=np.where(is_cut, rest, piece.high)),
                piece._replace(low=np.where(is_cut, rest, piece.low)),
            ]
        self._budget.spend(200, 10 * len(piece.block.corners) ** 2)
        return [piece._replace(block=piece.block.cut(side, side @ place)) for side in (normal, -normal)]

    def _least_blend(self, piece: _Piece, weights: Floats) -> tuple[float, Floats, Floats, Floats, Floats]:
        """Seeks a blend that falls short throughout a piece, and stops once an average of points shows that there is none.

        Returns the least excess, its weights, and each point's share, place in the block, and other coordinates.
        The excess is infinite if no point of the piece is found to meet the links, and yet some may.
        """
        mixtures = np.column_stack([1 - piece.block.corners.sum(axis=1), piece.block.corners]).T
        values, slopes = self._values @ mixtures, self._slopes @ mixtures
        least, best, shares = np.inf, weights, np.zeros(_KEPT)
        corners, rests, scores = (
            np.zeros(_KEPT, np.int64),
            np.zeros((_KEPT, len(self._middle))),
            np.zeros((len(weights), _KEPT)),
        )
        ages = np.zeros(_KEPT)
        for turn in range(_MOST_ROUNDS):
            excesses, responses = self._responses(piece, weights @ values, np.tensordot(weights, slopes, 1))
            if excesses.max() < least:
                least, best = float(excesses.max()), weights
            if least <= 0:
                break
            if self._linked and np.isnan(responses[0]).all():
                least = -np.inf if self._linked.is_empty(piece.low, piece.high) else np.inf
                break
            ranked = np.argsort(-excesses)
            top = np.resize(ranked[~np.isnan(responses[0, ranked])][:_ADDED], _ADDED if turn else _KEPT)
            slots = np.lexsort((ages, shares > 0))[: len(top)]
            corners[slots], rests[slots], ages[slots] = top, responses[:, top].T, turn
            scores[:, slots] = values[:, top] + np.einsum("knm,mn->km", slopes[:, :, top], rests[slots] - self._middle)
            blend = self._blending.solve(
                np.zeros(len(weights)), scores, np.zeros(_KEPT), np.zeros(_KEPT), np.ones(_KEPT)
            )
            weights, shares = blend.weights, np.full(_KEPT, 1 / _KEPT) if blend.point is None else blend.point
            if (scores @ shares).min() > _CLOSE_ENOUGH * least:
                break
        return least, best, shares, piece.block.corners[corners], rests

    def _responses(self, piece: _Piece, values: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """For a linear function of the rest at each corner: an upper bound, and where it is greatest, or NaN."""
        rest, middle = self._rest, self._middle
        self._budget.spend(100, 20 * slopes.size)
        low, high = (np.broadcast_to(each[:, None], slopes.shape) for each in (piece.low, piece.high))
        found, net = rest.best_corner(slopes, low, high)
        rounding = _ROUNDING * (np.abs(values) + np.abs(middle) @ np.abs(slopes))
        if self._goal.has_divisor:
            # Where the divisor is 0 so is every formula, and with rounding added no piece around there would fall short.
            rounding *= -1
        values, middle = values + ((piece.low + piece.high) / 2 - middle) @ slopes, (piece.low + piece.high) / 2
        excesses = values + rest.greatest_gain(slopes, net, low, high) + rounding
        if self._linked:
            found[:] = np.nan
            for done, at in enumerate(np.argsort(-excesses)):
                if done and excesses[at] <= max(np.max(excesses[~np.isnan(found[0])], initial=0.0), 0.0):
                    break
                blend = self._linked.solve(values[at : at + 1], slopes[None, :, at], middle, piece.low, piece.high)
                net = rest.best_corner(blend.slopes, piece.low, piece.high)[1]
                excesses[at] = blend.value + rest.greatest_gain(blend.slopes, net, piece.low, piece.high) + rounding[at]
                found[:, at] = np.nan if blend.point is None else blend.point
        return excesses, found

    def _offer(self, place: Floats, rest: Floats) -> None:
        point = rest.copy()
        point[self._block] = self._region.low[self._block] + np.clip(place, 0, 1) * self._width
        if self._goal.evaluate(point[:, None], self._budget)[0].min() > self._best.value:
            self._best = max(self._best, self._ascent.from_point(point), key=lambda found: found.value)
