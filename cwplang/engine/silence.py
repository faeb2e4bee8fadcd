"""Silence is not a vote: an expert who leaves a side of a term open takes the others' average for it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from flint import fmpq

from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Bound, Side
from cwplang.model.continuous import grids_among
from cwplang.model.normal_form import NormalForm
from cwplang.model.possibility import Possibility
from cwplang.model.rational import ZERO

TAKEN = "the others' average"
"""Stands in the origin of a bound that was taken, where a loop's values would."""

Question = tuple[Hashable, Side]
"""A term's normal form, and a side of that."""
Answers = dict[Question, tuple[Bound, NormalForm]]
"""One expert's tightest bound for each question that she answers."""


def answers(bounds: Iterable[Bound], possibility: Possibility) -> Answers:
    """Of bounds that are equally tight, the most confident counts."""
    found: Answers = {}
    for bound in bounds:
        if bound.confidence and (form := possibility.normal_form(bound.term)):
            question = form.key, form.side(bound)
            if question not in found or _tightness(bound, form) > _tightness(*found[question]):
                found[question] = bound, form
    return found


def continuous_in(bounds: Iterable[Bound], beliefs: Beliefs) -> set[int]:
    """The continuous variables that an expert judges. She chose where to cut them, and takes nothing about them."""
    mentioned = {variable for bound in bounds if bound.confidence for variable in bound.variables}
    return {grid.id for grid in grids_among(beliefs.variables, mentioned)}


def averages(answered: Mapping[str, Answers], shares: Mapping[str, fmpq]) -> dict[Question, Bound]:
    """What the silent take, for each question that some experts answer and some don't."""
    by_question: dict[Question, list[tuple[fmpq, Bound, NormalForm]]] = {}
    for expert, own in answered.items():
        for question, (bound, form) in own.items():
            by_question.setdefault(question, []).append((shares[expert], bound, form))
    return {question: _average(given) for question, given in by_question.items() if len(given) < len(answered)}


def _tightness(bound: Bound, form: NormalForm) -> tuple[fmpq, fmpq]:
    return form.side(bound).sign * form.number(bound), bound.confidence or ZERO


def _average(given: Sequence[tuple[fmpq, Bound, NormalForm]]) -> Bound:
    """In the words of the first who gave a bound, at the least of their confidences."""
    total = sum((share for share, _, _ in given), ZERO)
    number = sum((share * form.number(bound) for share, bound, form in given), ZERO) / total
    _, first, form = given[0]
    return replace(
        first,
        number=form.zero + form.unit * number,
        confidence=min(bound.confidence or ZERO for _, bound, _ in given),
        origin=first.origin._replace(where=TAKEN),
        expert=None,
        comparison=first.comparison if all(bound.comparison for _, bound, _ in given) else None,
        is_strict=False,
        written=None,
    )
