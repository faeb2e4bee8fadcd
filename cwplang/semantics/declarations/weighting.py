"""Fitting a weighting function to measured weights, by least squares."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from flint import fmpq
from scipy.optimize import least_squares

from cwplang.diagnostics import Code, Problem, Span, listed, plural
from cwplang.model.rational import Floats
from cwplang.model.weighting import FAMILIES, Weighting

_LEAST, _MOST = 0.01, 100.0


def fit(name: str, points: Sequence[tuple[fmpq, fmpq]], span: Span) -> tuple[Weighting, float]:
    """The best fit, and its largest miss."""
    family = FAMILIES[name]
    count, which = len(family.parameters), listed(family.parameters)
    if len({probability for probability, _ in points if 0 < probability < 1}) < count:
        advice = (
            f"measure the weight at {plural(count, 'probability', 'different probabilities')} or more between 0 and 1"
        )
        raise Problem(Code.BAD_WEIGHTING, span, f"these points don't determine {which}", advice)

    def misses(logs: Floats) -> list[float]:
        weighting = Weighting(name, np.exp(logs).tolist())
        return [float(weighting.weight(probability) - weight) for probability, weight in points]

    floor, ceiling = np.log([max(family.least_gamma, _LEAST), _LEAST][:count]), np.log([_MOST] * count)
    tries = (
        least_squares(misses, np.log(start), "3-point", (floor, ceiling), ftol=1e-15, xtol=1e-15, gtol=1e-15)
        for start in product((0.5, 1.5), repeat=count)
    )
    best = min(tries, key=lambda found: found.cost)
    is_at_edge = (np.minimum(best.x - floor, ceiling - best.x) < 1e-3).any()
    if is_at_edge or np.linalg.svd(best.jac, compute_uv=False).min() < 1e-6:
        message = f"these points don't determine {which}: no rising {name} curve fits them best"
        raise Problem(
            Code.BAD_WEIGHTING, span, message, "check that the weights rise with the probability, or try another family"
        )
    return Weighting(name, tuple(np.exp(best.x).tolist())), float(np.abs(best.fun).max())
