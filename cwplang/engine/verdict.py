"""Whether a group's judgments can all hold."""

from enum import StrEnum
from typing import NamedTuple

from cwplang.diagnostics import Span


class Verdict(StrEnum):
    COHERENT = "coherent"
    PARTIAL_LOSS = "partial_loss"
    SURE_LOSS = "sure_loss"


class Contradiction(NamedTuple):
    """A group, used by an answer, whose judgments can't all hold."""

    verdict: Verdict
    lines: tuple[int, ...]
    """Those of its worst clash."""
    reconciled: bool
    """Whether the answer used the group as revised, or as stated."""
    spans: tuple[Span, ...]
