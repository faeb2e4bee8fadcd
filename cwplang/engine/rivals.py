"""The rows that make a decision best: `R_k·π >= z` for every entrant k, with its own row tight. See `Contest`.

The strategies of one `pick` need not have a row each. Their regret is a common part plus a part for each thing seen, so a
column for the least part at each sight, and a row for each option there, stand for all of them.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import prod
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.contest import Contest
from cwplang.lp.constraints import Row
from cwplang.lp.form import LinearForm
from cwplang.model.model import Decision
from cwplang.model.rational import ONE, ZERO

_SMALLEST_FAMILY = 64


class _Family(NamedTuple):
    members: dict[tuple[str, ...], int]
    """Each strategy's decision, by its rules."""
    row: int
    options: list[dict[str, int]]
    """At each sight, the row of each rule."""


class Rivals:
    """Rows and columns are numbered from the query's first. Column 0 is z."""

    def __init__(self, contest: Contest, decisions: Sequence[Decision] = ()) -> None:
        """Without `decisions`, row k is entrant k's."""
        self._contest = contest
        self.rows: list[Row] = []
        self.columns = 1
        self.tight: dict[int, list[int]] = {}
        """For each entrant, the rows that hold with equality where it is best."""
        self._families: list[_Family] = []
        self._sole: dict[int, int] = {}
        for _, run in groupby(enumerate(decisions), lambda each: each[1].origin):
            members = {decision.rules: index for index, decision in run if decision.rules}
            if len(members) >= _SMALLEST_FAMILY:
                self._factor(members)
        for entrant, decision in enumerate(contest.first):
            if entrant not in self.tight:
                self._sole[len(self.rows)] = decision
                self.tight[entrant] = [self._add(contest.regrets[entrant], 0, is_lazy=True)]

    def mixture(self, prices: Mapping[int, fmpq]) -> dict[int, fmpq]:
        """The weights on decisions that the rows' prices stand for."""
        weights = {self._sole[row]: price for row, price in prices.items() if row in self._sole}
        for family in self._families:
            for decision, share in _coupled(family, prices) if family.row in prices else ():
                weights[decision] = share * prices[family.row]
        total = sum(weights.values(), ZERO)
        return {decision: weights[decision] / total for decision in sorted(weights)}

    def _add(self, regret: LinearForm, least: int, *, is_lazy: bool = False) -> int:
        form = LinearForm(regret.entries | {self._contest.cone.width + least: -ONE}, regret.pieces)
        self.rows.append(Row(form, is_lazy=is_lazy))
        return len(self.rows) - 1

    def _factor(self, members: dict[tuple[str, ...], int]) -> None:
        """Does nothing unless the regrets are exactly such a sum, as they are not when picks are multiplied together."""
        contest, first = self._contest, next(iter(members))
        regret = {rules: contest.regrets[contest.entrant[decision]] for rules, decision in members.items()}
        choices = [list(dict.fromkeys(column)) for column in zip(*members)]
        if prod(map(len, choices)) != len(members) or any(form.pieces for form in regret.values()):
            return
        changes = [
            {rule: regret[(*first[:at], rule, *first[at + 1 :])] - regret[first] for rule in rules}
            for at, rules in enumerate(choices)
        ]
        for rules, form in regret.items():
            rebuilt = LinearForm().add(regret[first])
            for change, rule in zip(changes, rules):
                rebuilt.add(change[rule])
            if rebuilt.entries != form.entries:
                return

        common, options = LinearForm().add(regret[first]), []
        for change in changes:
            columns = {column for form in change.values() for column in form.entries}
            floor = LinearForm(
                {c: low for c in columns if (low := min(form.entries.get(c, ZERO) for form in change.values()))}
            )
            options.append({rule: self._add(form - floor, self.columns) for rule, form in change.items()})
            common.add(floor).add(LinearForm.column(contest.cone.width + self.columns))
            self.columns += 1
        family = _Family(members, self._add(common, 0), options)
        self._families.append(family)
        for rules, decision in members.items():
            self.tight.setdefault(
                contest.entrant[decision], [family.row, *(at[rule] for at, rule in zip(options, rules))]
            )


def _coupled(family: _Family, prices: Mapping[int, fmpq]) -> Iterator[tuple[int, fmpq]]:
    """A few strategies, with shares, that use each option at each sight in proportion to its price."""
    piles = []
    for options in family.options:
        priced = {rule: prices[row] for rule, row in options.items() if row in prices} or {next(iter(options)): ONE}
        total = sum(priced.values(), ZERO)
        piles.append([(rule, price / total) for rule, price in priced.items()])
    while all(piles):
        share = min(pile[-1][1] for pile in piles)
        yield family.members[tuple(pile[-1][0] for pile in piles)], share
        for pile in piles:
            rule, left = pile.pop()
            pile += [(rule, left - share)] if left > share else []
