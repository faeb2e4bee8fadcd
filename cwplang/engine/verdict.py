"""Whether a group's judgments can all hold."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from cwplang.diagnostics import Span
from cwplang.model.bound import Bound


class Verdict(StrEnum):
    COHERENT = "coherent"
    PARTIAL_LOSS = "partial_loss"
    SURE_LOSS = "sure_loss"


class Contradiction(NamedTuple):
    """Judgments, used by an answer, that can't all hold."""

    verdict: Verdict
    lines: tuple[int, ...]
    """Those of its worst clash."""
    reconciled: bool
    """Whether the answer used the group as revised, or as stated."""
    spans: tuple[Span, ...]
    rounding: bool = False
    """Whether revisions that are no more than rounding would end it."""
    experts: tuple[str, ...] = ()
    """In a pool: the expert whose own view it is in or, if it is `averaged`, those who disagree most."""
    averaged: bool = False
    """Whether it lies between experts, whose views the answer averaged."""

    @staticmethod
    def among(bounds: Iterable[Bound], verdict: Verdict, *, reconciled: bool) -> "Contradiction":
        spans = tuple(dict.fromkeys(bound.origin.span for bound in bounds))
        return Contradiction(verdict, tuple(sorted({span.line for span in spans})), reconciled, spans)
