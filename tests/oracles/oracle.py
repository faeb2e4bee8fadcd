"""The language's meaning, written out over the full state space. It shares no code with the product.

Every program has a column per possible state, then a loss column per expert. `random_models` makes the models.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from scipy.optimize import linprog


class Highs:
    """For models with everyday numbers, in which anything below the tolerance is 0."""

    tolerance = 1e-9

    @staticmethod
    def minimum(cost, at_least, equal):
        rows = {}
        for kind, sign, given in ("ub", -1, at_least), ("eq", 1, equal):
            if given:
                rows[f"A_{kind}"] = sign * np.array([row for row, _ in given], float)
                rows[f"b_{kind}"] = sign * np.array([target for _, target in given], float)
        found = linprog(np.array(cost, float), **rows, method="highs-ds", options={"presolve": False})
        assert found.status in (0, 2), found.message
        if found.status == 2:
            return None
        simple = Fraction(found.fun).limit_denominator(100_000)
        return simple if abs(simple - found.fun) < 1e-12 else Fraction(found.fun)


class Oracle:
    def __init__(self, model, solver=Highs):
        self.model, self.solver = model, solver
        weights = model.experts or {None: 1}
        self.weights = {name: Fraction(weight, sum(weights.values())) for name, weight in weights.items()}
        self.always = model.always
        self.loss = np.array([*0 * self.always, *self.weights.values()], object)
        self.bet = cache(self._bet)
        self.reconciliation = cache(self._reconciliation)

    # Bets and programs

    def extremes(self, x, given):
        return min(x[given == 1]), max(x[given == 1])

    def scale(self, x, given):
        least, most = self.extremes(x, given)
        return most - least if self.model.stakes == "range" else -least

    def _bet(self, bound):
        """None if the bound says nothing. A fact's bet has no particular scale."""
        if self.extremes(bound.x, bound.given)[0] >= -self.solver.tolerance or bound.confidence == 0:
            return None
        return bound.x * bound.given * (bound.confidence or 1) / self.scale(bound.x, bound.given)

    def row(self, quantity):
        return np.array([*quantity, *[0] * len(self.weights)], object)

    def cone(self, bounds):
        """Each expert's loss covers her own bounds and those outside any expert."""
        rows = []
        for bound in bounds:
            if (bet := self.bet(bound)) is None:
                continue
            if bound.is_fact:
                rows.append((self.row(bet), 0))
                continue
            for expert in self.weights:
                if bound.expert in (None, expert):
                    rows.append(([*bet, *(int(name == expert) for name in self.weights)], 0))
        return rows

    def least_loss(self, bounds, given=None, at_least=(), equal=()):
        norm = self.row(self.always if given is None else given)
        return self.solver.minimum(
            self.loss,
            [*self.cone(bounds), *((self.row(x), 0) for x in at_least)],
            [(norm, 1), *((self.row(x), 0) for x in equal)],
        )

    def range_at(self, bounds, x, given, level):
        """With no level, the range that the facts allow."""
        rows = self.cone(bounds) + ([] if level is None else [(-self.loss, -level)])
        lower, upper = (self.solver.minimum(self.row(s * x * given), rows, [(self.row(given), 1)]) for s in (1, -1))
        return (None, None) if lower is None else (lower, -upper)

    # Groups and the reconciled model

    def groups(self, variables=None):
        """The bounds of each group, or of those that a query about these variables sees."""
        parts = [{name} for name in self.model.variables]
        for linked in (*self.model.judgments, *self.model.assumptions):
            joined = set().union(*(part for part in parts if part & linked.variables))
            parts = [part for part in parts if not part & joined] + [joined]
        return [
            tuple(bound for each in self.model.judgments if each.variables & part for bound in each.bounds)
            for part in parts
            if variables is None or part & variables
        ]

    def _reconciliation(self, group):
        """The group's incoherence, and the r of each bound that gives."""
        layer = [bound for bound in group if self.bet(bound) is not None]
        incoherence, norm, revisions = self.least_loss(layer), self.always, {}
        while any(not bound.is_fact for bound in layer):
            equal = [(self.row(norm), 1)]
            level = self.least_loss(layer, norm)
            if level is None:
                break
            rows = [*self.cone(layer), (-self.loss, -level)]
            losses = self._leximin([bound for bound in layer if not bound.is_fact], rows, equal)
            rows += [(self.row(self.bet(bound)), -loss) for bound, loss in losses.items()]
            for bound, loss in losses.items():
                if loss > self.solver.tolerance:
                    # Its loss is the same under all of them, so E(X | F) is least where P(F) is.
                    mass = self.solver.minimum(self.row(bound.given), rows, equal)
                    revisions[bound] = -loss / bound.confidence * self.scale(bound.x, bound.given) / mass
            reach = np.array([any(bound.given[state] for bound in layer) for state in range(len(norm))]) * 1
            untested = {
                given: not self._can_happen(np.array(given) * reach, rows, equal)
                for given in {tuple(bound.given) for bound in layer}
            }
            layer = [bound for bound in layer if untested[tuple(bound.given)]]
            norm = sum(np.array(given, object) for given, is_untested in untested.items() if is_untested)
        return incoherence, revisions

    def _can_happen(self, event, rows, equal):
        return -self.solver.minimum(self.row(-event), rows, equal) > self.solver.tolerance

    def _leximin(self, free, rows, equal):
        """Lowers a ceiling on the free bounds' losses, and fixes those that can't get below it."""
        losses = {}
        while free:
            held = [*rows, *((self.row(self.bet(bound)), -loss) for bound, loss in losses.items())]
            ceiling = self.solver.minimum(
                [*0 * self.loss, 1],
                [*(([*row, 0], target) for row, target in held), *(([*self.row(self.bet(b)), 1], 0) for b in free)],
                [([*row, 0], target) for row, target in equal],
            )
            if ceiling <= self.solver.tolerance:
                return losses | dict.fromkeys(free, 0)
            held += [(self.row(self.bet(bound)), -ceiling) for bound in free]
            for bound in free:
                if self.solver.minimum(self.row(-self.bet(bound)), held, equal) >= ceiling - self.solver.tolerance:
                    losses[bound] = ceiling
            assert losses.keys() & set(free)
            free = [bound for bound in free if bound not in losses]
        return losses

    def verdict(self, group):
        incoherence, revisions = self.reconciliation(group)
        return "sure_loss" if incoherence > self.solver.tolerance else "partial_loss" if revisions else "coherent"

    def revised(self, group):
        revisions = self.reconciliation(group)[1]
        return [replace(bound, x=bound.x - revisions[bound]) if bound in revisions else bound for bound in group]

    def reconciled(self, variables):
        return [bound for group in self.groups(variables) for bound in self.revised(group)]

    def stated(self, variables):
        """A group with sure loss as stated, and one with partial loss as revised."""
        groups = self.groups(variables)
        return [b for group in groups for b in (group if self.verdict(group) == "sure_loss" else self.revised(group))]

    # Queries

    def check(self):
        verdicts = {self.verdict(group) for group in self.groups()}
        verdict = next(each for each in ("sure_loss", "partial_loss", "coherent") if each in verdicts)
        return max(self.reconciliation(group)[0] for group in self.groups()), verdict

    def revisions(self):
        return {bound: r for group in self.groups() for bound, r in self.reconciliation(group)[1].items()}

    def bounds(self, term):
        """Lower, upper and level."""
        bounds = self.reconciled(term.variables)
        level = self.least_loss(bounds, term.given)
        return *self.range_at(bounds, term.x, term.given, level), level

    def bounds_at(self, term, level):
        return self.range_at(self.stated(term.variables), term.x, term.given, level)

    def bounds_with(self, term, confidence):
        bounds = self.stated(term.variables)
        lower, upper = (self._inferred_lower(bounds, sign * term.x, term.given, confidence) for sign in (1, -1))
        return lower, -upper

    def _inferred_lower(self, bounds, x, given, confidence):
        """The largest r with `L >= confidence * (r - E(x)) / scale` wherever P(given) = 1, up to the largest x."""
        least, most = self.extremes(x, given)
        above, rows = self.row((x - least) * given), self.cone(bounds)
        if self.model.stakes == "range":
            gain = self.solver.minimum(above + self.loss * (most - least) / confidence, rows, [(self.row(given), 1)])
        else:
            # The scale is r - least, which makes this a ratio: fix its denominator.
            gain = self.solver.minimum(above, rows, [(self.row(given) - self.loss / confidence, 1)])
        return most if gain is None else min(most, least + gain)

    def confidence(self, bounds, x, given):
        if self.extremes(x, given)[0] >= 0:
            return 1
        least = self.least_loss(bounds, -x * given / self.scale(x, given))
        return 1 if least is None else min(1, least)

    def infer(self, judgment):
        bounds = self.stated(judgment.variables)
        return min(self.confidence(bounds, bound.x, bound.given) for bound in judgment.bounds)

    def corners(self, term):
        """The corners of the marginal Bayes risk, from left to right."""
        bounds, x = self.stated(term.variables), self.row(term.x * term.given)
        rows, equal = self.cone(bounds), [(self.row(term.given), 1)]

        def between(left, right):
            """The leftmost point furthest below the chord, unless the loss runs straight."""
            slope = (right[1] - left[1]) / (right[0] - left[0])
            least = self.solver.minimum(self.loss - slope * x, rows, equal)
            if least >= left[1] - slope * left[0] - self.solver.tolerance:
                return []
            value = self.solver.minimum(x, [*rows, (slope * x - self.loss, -least)], equal)
            corner = value, least + slope * value
            return [*between(left, corner), corner, *between(corner, right)]

        left, right = (
            (end, self.least_loss(bounds, term.given, equal=[(term.x - end) * term.given]))
            for end in self.range_at(bounds, term.x, term.given, None)
        )
        points = [left, *between(left, right), right] if right[0] - left[0] > self.solver.tolerance else [left]
        return [(value, 1 - loss) for value, loss in points]

    def has_sure_loss(self, group):
        return self.verdict(group) == "sure_loss"

    def ordering(self, variables):
        """The bounds that order the decisions, and those that break their ties."""
        return self.stated(variables), self.reconciled(variables)

    def rank(self, condition=None):
        """Each decision's distances, rank, status and confidence, closest first."""
        decisions, given = self.model.decisions, self.always if condition is None else condition.x
        variables = set().union(*(each.variables for each in (*decisions.values(), condition) if each))
        first, second = self.ordering(variables)
        has_sure_loss = any(map(self.has_sure_loss, self.groups(variables)))
        rows, keys = {}, {}
        for name, payoff in decisions.items():
            gains = [(payoff.x - other.x) * given for rival, other in decisions.items() if rival != name]
            distance = self.least_loss(first, given, gains)
            rows[name] = {"name": name, "distance": distance, "rank": None, "status": "dominated"}
            rows[name] |= {"confidence": None, "reconciled": None}
            if distance is None:
                continue
            keys[name] = distance, self.least_loss(second, given, gains) if has_sure_loss else 0
            if has_sure_loss and self.model.settling == "evenly":
                rows[name] |= {"reconciled": distance, "distance": keys[name][1]}
            if distance > self.solver.tolerance:
                rows[name]["status"] = "qualified"
            elif (sure := min((self.confidence(first, x, given) for x in gains), default=1)) > self.solver.tolerance:
                rows[name] |= {"status": "preferred", "confidence": sure}
            else:
                rows[name]["status"] = "preferable"
        for name, key in keys.items():
            rows[name]["rank"] = 1 + sum(self._is_before(other, key) for other in keys.values())
        return sorted(rows.values(), key=lambda row: row["rank"] or len(rows) + 1)

    def _is_before(self, one, other):
        return next((a < b for a, b in zip(one, other) if abs(a - b) > self.solver.tolerance), False)
