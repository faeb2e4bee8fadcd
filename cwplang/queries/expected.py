"""The ranges of the expected payoffs that stand beside a ranking."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from cwplang.diagnostics.diagnostic import Problem
from cwplang.engine.groups import Engine
from cwplang.graph import build
from cwplang.model.bound import Condition, Term
from cwplang.model.model import Model
from cwplang.model.network import Searched
from cwplang.model.nodes import PICKS, held_by
from cwplang.model.plan import Asked, Choose
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ZERO
from cwplang.queries.result import Interval, interval
from cwplang.search.budget import Budget
from cwplang.solvers import solver_for
from cwplang.solvers.interface import Unverified

_SHARE = 0.2
"""Of a query's budget."""
_MOST_WORK = 3_000_000
"""Decisions, times the square of the bounds linked to them. Each end takes a program that starts far from its optimum."""


def expected_payoffs(engine: Engine, model: Model, given: Condition, rows: Sequence[int]) -> dict[int, Interval]:
    """Of some decisions, in money, at the least level. One is left out if it can't be had quickly, or no float holds it."""
    groups = model.beliefs.groups_about(model.compared(given))
    if size := sum(len(each.bounds) ** 2 for each in groups if not each.intervals):
        rows = rows[: int(_MOST_WORK * max(engine.control.effort, 1)) // size]
    trees = [at for at in rows if held_by(model.decisions[at].formula) & PICKS]
    found: dict[int, Interval] = {}
    with suppress(Unverified, Problem):
        found |= _of_plain(engine, model, given, [at for at in rows if at not in trees])
        # Under a utility, the best later choices are not those that pay most.
        found |= _with_best_choices(engine, model, trees) if trees and not model.utility else {}
    return found


def _of_plain(engine: Engine, model: Model, given: Condition, rows: Sequence[int]) -> dict[int, Interval]:
    decisions = tuple(model.decisions[at]._replace(utility=model.decisions[at].payoff) for at in rows)
    searched = Searched(tuple(each.formula for each in decisions), model.searched.given) if model.searched else None
    searched = None if not searched or searched.is_linear else searched
    in_money = replace(model, decisions=decisions, utility=None, searched=searched)
    solver = solver_for(engine, in_money, budget=Budget(engine.control, _SHARE))
    found = solver.choices(Choose((), ZERO, given, None)) if rows else None
    return {at: interval(*ends) for at, ends in zip(rows, found.expectations)} if found and found.is_proved else {}


def _with_best_choices(engine: Engine, model: Model, trees: Sequence[int]) -> dict[int, Interval]:
    assert model.searched
    formulas = (build.expectation(model.decisions[at].formula, model.searched.given) for at in trees)
    terms = [Asked(Term(Quantity()), model.beliefs, formula=each) for each in formulas]
    found = solver_for(engine, model, budget=Budget(engine.control, _SHARE)).ranges(terms, None, None)
    return {at: interval(*each.ends) for at, each in zip(trees, found) if each.ends and each.is_settled}
