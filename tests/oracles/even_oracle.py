"""`settle evenly`, written out over the full state space from its definition. It shares no code with the product.

Easings are found by bisection in exact arithmetic. A pool has a whole distribution for each view, tied to the pooled one.
"""

from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from math import expm1, inf
from typing import NamedTuple

import numpy as np
from exact_oracle import Exact
from oracle import Highs, Oracle

_FAR = 60
"""The easing that stands in for an infinite one, for each unit of confidence."""


def extremes(bound):
    values = bound.x[bound.given == 1]
    return min(values), max(values)


def _grown(exponent):
    """`exp(exponent) - 1`; of a fraction, to 60 digits."""
    if not isinstance(exponent := min(exponent, 700), Fraction):
        return Fraction(expm1(exponent))
    with localcontext(prec=60):
        return Fraction((Decimal(exponent.numerator) / exponent.denominator).exp() - 1)


def eased(bound, t):
    least, most = extremes(bound)
    if bound.is_fact or least >= 0 or not t:
        return bound
    k = 1 + _grown(t / bound.confidence)
    if bound.smaller is not None:
        return replace(bound, x=bound.x + bound.smaller * (1 if t == inf else 1 - 1 / k))
    if most > 0:
        odds = -least / most / k
    elif t / bound.confidence - Fraction(1, 10) > 0:
        odds = 100 / _grown(t / bound.confidence - Fraction(1, 10))
    else:
        return bound
    return replace(bound, x=bound.x - least - (0 if t == inf else (most - least) * odds / (1 + odds)))


def is_coherent(bounds):
    """Whether the bounds can hold, and then those whose conditions that leaves impossible, and so on down."""
    layer, norm = [bound for bound in bounds if extremes(bound)[0] < 0], None
    while layer:
        rows = [(bound.x * bound.given, 0) for bound in layer]
        conditions = {tuple(bound.given) for bound in layer}
        norm = 0 * layer[0].given + 1 if norm is None else sum(map(np.array, conditions))
        most = {given: Exact.minimum(-np.array(given), rows, [(norm, 1)]) for given in conditions}
        if None in most.values():
            return False
        layer = [bound for bound in layer if not most[tuple(bound.given)]]
    return True


def easings(bounds, firm=(), is_precise=False):
    """The t of each bound that is revised. Among numbers far apart in size, one t can turn on the last digits of another."""
    number, width, step = (Fraction, 1e-32, Fraction(1, 10**9)) if is_precise else (float, 1e-11, 1e-6)
    fixed, found = {bound: bound for bound in bounds if bound.is_fact or bound in firm}, {}
    while not is_coherent([*fixed.values(), *(free := [bound for bound in bounds if bound not in fixed])]):

        def holds(amounts, fixed=fixed):
            return is_coherent([*fixed.values(), *(eased(bound, t) for bound, t in amounts.items())])

        low, high = number(0), number(_FAR)
        if holds(dict.fromkeys(free, _FAR)):
            while high - low > width * high:
                middle = (low + high) / 2
                low, high = (low, middle) if holds(dict.fromkeys(free, middle)) else (middle, high)
        else:
            low, high = _FAR, inf
        revised = [bound for bound in free if not holds(dict.fromkeys(free, high) | {bound: low * (1 - step)})]
        if not revised:
            revised = free
            for bound in free:
                if not holds(dict.fromkeys(fewer := [other for other in revised if other is not bound], low)):
                    revised = fewer
        fixed |= {bound: eased(bound, high) for bound in revised}
        found |= dict.fromkeys(revised, high)
    return found


def reconciled(bounds, amounts):
    return [eased(bound, 2 * amounts.get(bound, 0)) for bound in bounds]


class Pool(NamedTuple):
    views: dict
    """Each expert's share and bounds."""
    tied: tuple
    first_column: int


def _said(bound):
    """A bound as `E(N | given) >= number`, where N runs from 0 to 1. An upper bound is a lower one on `1 - N`."""
    least, most = extremes(bound)
    return (tuple((bound.x - least) / (most - least) * bound.given), tuple(bound.given)), -least / (most - least)


class EvenOracle(Oracle):
    """Wherever `Oracle` takes bounds, there may be pools among them."""

    def __init__(self, model, solver=Highs, is_precise=False):
        super().__init__(replace(model, experts={}), solver)
        self.nau, self.experts = Oracle(model, solver), model.experts
        self._spare = len(model.states) * len(model.experts) * len(self.groups())
        self._alike = 1e-24 if is_precise else 1e-9
        self.loss = np.array([*self.loss, *[0] * self._spare], object)
        self.easings, self.settled = cache(partial(easings, is_precise=is_precise)), cache(self._settled)

    def row(self, quantity, first=0):
        row = np.zeros(len(self.loss), object)
        row[first : first + len(quantity)] = quantity
        return row

    def cone(self, bounds, first=0):
        rows = []
        for bound in bounds:
            if isinstance(bound, Pool):
                rows += self._averaging(bound)
            elif (bet := self.bet(bound)) is not None:
                rows.append((self.row(bet, first) + (0 if bound.is_fact else self.loss), 0))
        return rows

    def _averaging(self, pool):
        count = len(self.always)
        views = {pool.first_column + count * at: view for at, view in enumerate(pool.views.values())}
        rows = [row for first, (_, bounds) in views.items() for row in self.cone(bounds, first)]
        equal = [
            self.row(state) - sum(share * self.row(state, first) for first, (share, _) in views.items())
            for state in np.eye(count, dtype=int)
        ]
        equal += [
            self.row(event, a) - self.row(event, b) for event in (self.always, *pool.tied) for a, b in pairwise(views)
        ]
        return rows + [(sign * row, 0) for row in equal for sign in (1, -1)]

    def shares(self, group):
        voices = {
            name: weight * max(bound.confidence for bound in group if bound.expert == name)
            for name, weight in self.experts.items()
            if any(bound.expert == name for bound in group)
        }
        return {name: voice / sum(voices.values()) for name, voice in voices.items()}

    def own(self, group):
        """The bounds of each person whose contradictions are settled."""
        if len(shares := self.shares(group)) < 2:
            return [group]
        return [tuple(bound for bound in group if bound.expert in (None, name)) for name in shares]

    def _settled(self, group):
        owns = [reconciled(own, self.easings(own)) for own in self.own(group)]
        if len(owns) == 1:
            return owns[0]
        shares, tightest = self.shares(group), {}
        for bound in group:
            if bound.expert and len(set(extremes(bound))) == 2:
                question, number = _said(bound)
                tightest.setdefault(question, {}).setdefault(bound.expert, []).append((number, bound.confidence, bound))
        views = {}
        for (name, share), own in zip(shares.items(), owns):
            taken = [self._average(each, shares) for each in tightest.values() if name not in each]
            views[name] = share, reconciled(whole := (*own, *taken), self.easings(whole, tuple(own)))
        return [self._tied(group, views)]

    def _average(self, stated, shares):
        best = {name: max(bounds, key=lambda each: each[:2]) for name, bounds in stated.items()}
        number = sum(shares[name] * each[0] for name, each in best.items()) / sum(map(shares.get, best))
        first = next(iter(best.values()))[2]
        least, most = extremes(first)
        return replace(
            first,
            x=first.x - least - number * (most - least),
            confidence=min(each[1] for each in best.values()),
            smaller=first.smaller if all(each[2].smaller is not None for each in best.values()) else None,
        )

    def _tied(self, group, views):
        def chances(bounds, given):
            return self.range_at(bounds, given, self.always, 0)

        def are_alike(one, other):
            return None not in other and all(
                abs(a - b) <= self._alike * max(a, b) + self.solver.tolerance for a, b in zip(one, other)
            )

        conditions = [np.array(each) for each in {tuple(bound.given) for bound in group} if not all(each)]
        ranges = [[chances(bounds, given) for _, bounds in views.values()] for given in conditions]
        tied = [(given, each[0]) for given, each in zip(conditions, ranges) if all(are_alike(each[0], r) for r in each)]
        first = len(self.always) * (1 + len(self.experts) * self.groups().index(group)) + 1
        pool = Pool(views, tuple(given for given, _ in tied), first)
        return pool if all(are_alike(ends, chances([pool], given)) for given, ends in tied) else pool._replace(tied=())

    def has_sure_loss(self, group):
        return len(self.own(group)) == 1 and self.least_loss(group) > self.solver.tolerance

    def reconciled(self, variables):
        return [bound for group in self.groups(variables) for bound in self.settled(group)]

    def stated(self, variables):
        return [
            b for group in self.groups(variables) for b in (group if self.has_sure_loss(group) else self.settled(group))
        ]

    def envelope(self, term):
        whole, ends = self.reconciled(term.variables), []
        for name in {name for pool in whole if isinstance(pool, Pool) for name in pool.views}:
            parts = (each.views[name][1] if isinstance(each, Pool) and name in each.views else [each] for each in whole)
            alone = [bound for part in parts for bound in part]
            ends += self.range_at(alone, term.x, term.given, self.least_loss(alone, term.given))
        return (min(ends), max(ends)) if ends else None

    def ordering(self, variables):
        return self.reconciled(variables), self.stated(variables)
