"""`weighting`: how probability is weighted, with parameters that are stated or fitted to measured weights."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Diagnostic, Problem, Severity, Span, closest, listed, plural
from cwplang.model.rational import Floats
from cwplang.model.real import Real, rational
from cwplang.model.weighting import FAMILIES, Weighting
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.judgments.claims import out_of_unit_range
from cwplang.semantics.names import unknown_name
from cwplang.syntax import tree

_LARGEST = 100
"""A parameter lies within this factor of 1."""


def declare(context: Context, node: tree.Weighting) -> None:
    reader, name = Checker(context), node.family.text
    if name not in FAMILIES:
        advice = f"the families are {listed(FAMILIES)}"
        raise unknown_name(node.family.span, f"{name} is not a family of weighting", closest(name, FAMILIES), advice)
    family = FAMILIES[name]
    if node.points:
        context.draft.weighting = _fitted(context, name, reader.points(node.points), node.span)
        return
    if len(node.parameters) > len(family.parameters):
        message = f"{name} takes only {listed(family.parameters)}"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, message, "a decimal takes a point: 0.65")
    values = [reader.rational(each) for each in node.parameters]
    for parameter, value, each in zip(family.parameters, values, node.parameters):
        least = family.least_gamma if parameter == "γ" else 0
        if value <= 0 or value * 100 < round(least * 100):
            message = f"with this {parameter}, {name} does not rise with the probability, so it has no inverse"
            advice = f"use a {parameter} {'of at least' if least else 'above'} {least:g}"
            raise Problem(Code.BAD_WEIGHTING, each.span, message, advice)
        if not fmpq(1, _LARGEST) <= value <= _LARGEST:
            message = f"with this {parameter}, {name} is too nearly flat to invert"
            raise Problem(
                Code.BAD_WEIGHTING, each.span, message, f"use a {parameter} from 0.01 to 100; most are near 0.6"
            )
    context.draft.weighting = Weighting(name, (*map(float, values), *[1.0] * (len(family.parameters) - len(values))))


def _fitted(context: Context, family: str, pairs: list[tuple[fmpq, Real, Span]], span: Span) -> Weighting:
    for probability, weight, place in pairs:
        for what, value in ("a probability", probability), ("a weight", weight):
            if not 0 <= value <= 1:
                raise out_of_unit_range(Code.PROBABILITY_RANGE, what, value, place)
    fitted, miss = _least_squares(family, [(pair[0], rational(pair[1])) for pair in pairs], span)
    parameters = listed(f"{name} = {value:.4g}" for name, value in zip(FAMILIES[family].parameters, fitted.parameters))
    message = f"the fit has {parameters}, and misses no point by more than {miss:.2g}"
    same = f"weighting {family}({', '.join(f'{value:.6g}' for value in fitted.parameters)})"
    context.report(
        Diagnostic(Code.WEIGHTING_FIT, span, message, f"to keep this fit, write {same}", severity=Severity.NOTE)
    )
    return fitted


def _least_squares(name: str, points: Sequence[tuple[fmpq, fmpq]], span: Span) -> tuple[Weighting, float]:
    """The best fit, and its largest miss."""
    from scipy.optimize import least_squares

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

    floor, ceiling = np.log([max(family.least_gamma, 1 / _LARGEST), 1 / _LARGEST][:count]), np.log([_LARGEST] * count)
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
