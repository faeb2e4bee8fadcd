"""The settings of some inputs at each level, as regions."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine, Grounds
from cwplang.engine.verdict import Contradiction
from cwplang.lp.constraints import Sense
from cwplang.lp.form import LinearForm
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Condition, Side, Term
from cwplang.model.junction import connected
from cwplang.model.model import Model
from cwplang.model.origin import Origin
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, ZERO, Floats, from_float
from cwplang.model.real import as_float
from cwplang.model.table import ALWAYS, Event, Scope
from cwplang.model.utility import Judged
from cwplang.model.variable import Limits
from cwplang.network.blocks import Block, Polytope
from cwplang.network.coordinates import Coordinates
from cwplang.search.circuit import ROUNDING
from cwplang.search.region import LEVEL, Links, Region

_NEARLY_SURE = 0.999

Grounding = Callable[[Beliefs, Iterable[int]], Grounds]
"""One of the engine's ways to take the groups about some variables: reconciled, as stated, and so on."""

_LEAST_RISE = fmpq(1, 1000)
"""Of a judged utility, as a share of what a straight line would give the same stretch."""

_Linear = dict[int | None, fmpq]
"""Multiples of coordinates, and under None a constant."""


class Settings:
    def __init__(self, engine: Engine, model: Model, coordinates: Coordinates, grounding: Grounding) -> None:
        """It covers the inputs that have coordinates so far."""
        self._model, self._engine, self.known = model, engine, coordinates.count
        self._unknowns, self._rows = dict(coordinates.unknowns), dict(coordinates.rows)
        self.least_level, self.has_sure_loss = ZERO, False
        self._contradictions: dict[Contradiction, None] = {}
        self._blocks: list[tuple[Block, dict[Scope, Scope]]] = []
        """Each with the scopes here that it serves, and its own for them."""
        self.units: list[list[int]] = []
        """The coordinates of each block, which can be set without regard to the others."""
        self._count = coordinates.count
        self._links: list[tuple[_Linear, bool]] = []
        self._given = model.searched.loss_given if model.searched else ALWAYS
        self._scaled: tuple[_Linear, _Linear] | None = None
        """If the loss is given a condition: the loss, and the condition's probability."""
        self._regions: dict[float, Region] = {}

        beliefs = model.beliefs
        scopes = [*self._rows, *((each,) for each in self._unknowns)]
        if (rises := (len(beliefs.variables),)) in scopes and isinstance(model.utility, Judged):
            scopes.remove(rises)
            self._add(self._with_rising(model.utility, grounding(model.utility.beliefs, [0])), {rises: (0,)})
        block_of = connected([beliefs.group_of[each] for each in (*scope, *self._given.variables)] for scope in scopes)
        linked: dict[int, list[Scope]] = defaultdict(list)
        for scope in scopes:
            linked[block_of[beliefs.group_of[scope[0]]]].append(scope)
        for own in linked.values():
            engine.control.checkpoint()
            grounds = grounding(beliefs, self._given.variables.union(*own))
            self._add(grounds, {scope: scope for scope in own}, self._given)

        by_length: dict[int, list[range]] = defaultdict(list)
        for row in self._rows.values():
            by_length[len(row)].append(row)
        self._tables, self._matrix = list(map(np.array, by_length.values())), _as_matrix(self._links)

    @property
    def contradictions(self) -> tuple[Contradiction, ...]:
        return tuple(self._contradictions)

    def at(self, level: float) -> Region:
        """The settings whose loss is at most a level, which is taken to be no less than the least."""
        if level not in self._regions:
            self._regions = dict(list(self._regions.items())[:2])
            self._regions[level] = self._region(max(from_float(level), self.least_level))
        return self._regions[level]

    def _region(self, level: fmpq) -> Region:
        ends = [(ZERO, ZERO)] * self.known + [(ZERO, ONE)] * (self._count - self.known)
        ends[LEVEL], links = (level, level), self._matrix
        if self._scaled:
            loss, mass = self._scaled
            room = {key: level * mass.get(key, ZERO) - loss.get(key, ZERO) for key in mass | loss}
            links = _as_matrix([*self._links, (room, False)])
        for block, scopes in self._blocks:
            for scope, own in scopes.items():
                found = block.ends(own, level)
                if row := self._rows.get(scope):
                    ends[row.start : row.stop] = found
                else:
                    limits = self._limits(scope)
                    low, high = (limits.low + (limits.high - limits.low) * each for each in found[1])
                    ends[self._unknowns[scope[0]]] = low, high
        lows, highs = map(_floats, zip(*ends))
        for table in (each for each in self._tables if each.shape[1] > 2):
            # What a nearly sure value leaves to several others has few digits in floats, so it must err on the safe side.
            nearly_sure = table[highs[table] > np.maximum(lows[table], _NEARLY_SURE)]
            highs[nearly_sure] = np.minimum(highs[nearly_sure] + 2 * ROUNDING, 1)
        return Region(lows, highs, self._tables, links)

    def _add(self, grounds: Grounds, scopes: dict[Scope, Scope], given: Event = ALWAYS) -> None:
        block = Block(self._engine, grounds.beliefs, list(scopes.values()), given)
        self._blocks.append((block, scopes))
        self._contradictions.update(dict.fromkeys(grounds.contradictions))
        self.has_sure_loss |= grounds.has_sure_loss
        if grounds.has_sure_loss or given is not ALWAYS:
            cone = self._engine.cone(grounds.beliefs, [Term(Quantity(), Condition("", given))])
            self.least_level = max(self.least_level, CredalSet(cone, given, None).least_level)
        first = self._count
        if block.polytope:
            self._link(block.polytope, scopes, is_conditional=given is not ALWAYS)
        own = (each for scope in scopes for each in self._rows.get(scope) or [self._unknowns[scope[0]]])
        self.units.append([*own, *range(first, self._count)])

    def _with_rising(self, utility: Judged, grounds: Grounds) -> Grounds:
        """So that no decision is best only because the utility is flat."""
        rise, (first, *_, last), origin = utility.beliefs.variables[0], utility.outcomes, Origin(utility.span)
        floors = [_LEAST_RISE * (b - a) / (last - first) for a, b in zip(utility.outcomes, utility.outcomes[1:])]
        facts = [Bound(rise.chance(at), Side.LOWER, floor, None, origin) for at, floor in enumerate(floors)]
        beliefs = grounds.beliefs.holding([*grounds.beliefs.bounds, *facts])
        cone = self._engine.cone(beliefs, [rise.chance(0)])
        if not (least := cone.program([cone.given(ALWAYS)]).solve(cone.loss, exactly=True)):
            message = "what is assumed about the utility leaves a stretch flat, and `rank` needs every stretch to rise"
            raise Problem(Code.FALLING_UTILITY, utility.span, message, "see `check utility`, and drop an `assume`")
        self.least_level = max(self.least_level, least.value)
        return grounds._replace(beliefs=beliefs)

    def _link(self, polytope: Polytope, scopes: dict[Scope, Scope], *, is_conditional: bool) -> None:
        """Writes a block's rows in the coordinates. A column that is no input's own becomes a further coordinate."""
        columns: dict[int, _Linear] = {0: {None: ONE}, **{each: {} for each in polytope.impossible}}
        equations: list[tuple[LinearForm, _Linear]] = []
        known: list[tuple[LinearForm, _Linear]] = (
            [(polytope.loss, {LEVEL: ONE})] if len(polytope.loss.entries) == 1 and not is_conditional else []
        )
        for scope, own in scopes.items():
            known += zip(polytope.masses[own], self._cells(scope))
        for form, value in known:
            (column, factor), *others = form.entries.items() or [(0, ZERO)]
            if others or form.pieces or factor != ONE or column in columns:
                equations.append((form, value))
            else:
                columns[column] = value
        for column in range(polytope.width):
            if column not in columns:
                columns[column], self._count = {self._count: ONE}, self._count + 1

        def written(form: LinearForm, less: _Linear) -> _Linear:
            found: _Linear = defaultdict(fmpq, {key: -each for key, each in less.items()})
            for column, factor in form.terms(columns):
                for key, each in columns[column].items():
                    found[key] += factor * each
            return found

        self._links += [(written(row.form, {None: row.target}), row.sense is Sense.EQUAL) for row in polytope.rows]
        self._links += [(written(form, value), True) for form, value in equations]
        if is_conditional:
            self._scaled = written(polytope.loss, {}), written(polytope.given, {})
        else:
            self._links.append((written(-polytope.loss, {LEVEL: -ONE}), False))

    def _cells(self, scope: Scope) -> list[_Linear]:
        """The probability of each cell."""
        if row := self._rows.get(scope):
            return [{each: ONE} for each in row]
        limits, coordinate = self._limits(scope), self._unknowns[scope[0]]
        unit = ONE / (limits.high - limits.low)
        return [{None: limits.high * unit, coordinate: -unit}, {None: -limits.low * unit, coordinate: unit}]

    def _limits(self, scope: Scope) -> Limits:
        limits = self._model.beliefs.variables[scope[0]]
        assert isinstance(limits, Limits)
        return limits


def _as_matrix(rows: list[tuple[_Linear, bool]]) -> Links | None:
    """From each row that is at least 0, and whether it is an equality."""
    links = [(form, is_equality) for form, is_equality in rows if any(k is not None and v for k, v in form.items())]
    entries = [(at, k, v) for at, (form, _) in enumerate(links) for k, v in form.items() if k is not None and v]
    if not entries:
        return None
    numbers, columns, values = zip(*entries)
    least = _floats([-form.get(None, ZERO) for form, _ in links])
    return Links(np.array(numbers), np.array(columns), _floats(values), least, np.array([each for _, each in links]))


def _floats(numbers: Iterable[fmpq]) -> Floats:
    return np.array(list(map(as_float, numbers)))
