"""Points and weights that give curves their means under an even spread."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.graph.curves import Smooth
from cwplang.model.continuous import Continuous
from cwplang.model.names import spelled
from cwplang.model.rational import ONE, ZERO, Floats, write_decimal

_WEIGHTS = tuple(fmpq(each, 840) for each in (41, 216, 27, 272, 27, 216, 41))
"""Newton and Cotes's, for seven equally spaced points. They are rational, so a polynomial up to degree 7 gets its exact mean."""
_SHARES = tuple(fmpq(at, len(_WEIGHTS) - 1) for at in range(len(_WEIGHTS)))
_ERROR = 1e-10
"""Of one panel, as a share of the whole integral."""
_MOST_PANELS = 1500


class _Panel(NamedTuple):
    low: fmpq
    high: fmpq
    integrals: Floats
    """Of the variable itself, and of each curve."""
    errors: Floats


def quadrature(curves: Sequence[Smooth], variable: Continuous, marks: Sequence[fmpq]) -> list[tuple[fmpq, fmpq]]:
    """Values from the first mark to the last, through the others, each with its weight on the variable's scale."""
    # A curve that is undefined at a mark stands in a branch that is not taken here.
    defined = [curve for curve in curves if np.isfinite(curve.at(np.array(list(map(float, marks))))).all()]
    whole, found = variable.length(marks[0], marks[-1]), [(marks[0], ZERO)]
    for low, high, *_ in _panels(defined, variable, marks):
        part = variable.length(low, high) / whole
        own = [(variable.between(low, high, share), part * weight) for share, weight in zip(_SHARES, _WEIGHTS)]
        found[-1:] = [(low, found[-1][1] + own[0][1]), *own[1:]]
    total = sum((weight for _, weight in found), ZERO)
    return [(value, weight / total) for value, weight in found]


def _panels(curves: Sequence[Smooth], variable: Continuous, marks: Sequence[fmpq]) -> list[_Panel]:
    """Each is halved until that changes no integral."""
    weights = np.array(list(map(float, _WEIGHTS)))

    def halves(low: fmpq, high: fmpq) -> list[tuple[fmpq, fmpq]]:
        return list(pairwise((low, variable.between(low, high, ONE / 2), high)))

    def integrals(stretches: Sequence[tuple[fmpq, fmpq]]) -> Floats:
        """A row for each stretch."""
        values = np.array([float(variable.between(*ends, share)) for ends in stretches for share in _SHARES])
        heights = np.nan_to_num([values, *(curve.at(values) for curve in curves)], posinf=0, neginf=0)
        lengths = np.array([float(variable.length(*ends)) for ends in stretches])
        return np.asarray(heights.reshape(len(heights), len(stretches), len(weights)) @ weights * lengths).T

    def panels(stretches: Sequence[tuple[fmpq, fmpq]]) -> list[_Panel]:
        own, finer = integrals(stretches), integrals([half for ends in stretches for half in halves(*ends)])
        errors = np.abs(own - (finer[::2] + finer[1::2]))
        return [_Panel(*ends, *numbers) for ends, *numbers in zip(stretches, own, errors)]

    found, waiting = list[_Panel](), list(pairwise(marks))
    with np.errstate(all="ignore"):
        while len(found) + len(waiting) <= _MOST_PANELS:
            found += panels(waiting)
            allowed = _ERROR * np.sum([np.abs(each.integrals) for each in found], axis=0)
            waiting = [half for each in found if (each.errors > allowed).any() for half in halves(*each[:2])]
            if not waiting:
                return sorted(found, key=lambda each: each.low)
            found = [each for each in found if not (each.errors > allowed).any()]
    stretch = f"from {write_decimal(marks[0])} to {write_decimal(marks[-1])}"
    message = f"a curve of {spelled(variable.name)} changes too sharply, {stretch}, for its mean to be found"
    raise Problem(Code.LIMIT, None, message, "narrow the variable's limits, or simplify the formula")
