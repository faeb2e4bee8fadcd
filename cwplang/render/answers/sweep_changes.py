"""Where the best decisions change along a `sweep` of one number, in words."""

from itertools import pairwise

from cwplang.diagnostics import abridged
from cwplang.queries.sweep import SweepResult
from cwplang.render.numbers import apart
from cwplang.render.prose import Block, aside, table

MOST_RUNS = 6

_MOST_TIED = 4


def either(names: tuple[str, ...]) -> str:
    """It has no commas, since it stands in a list, and a strategy's name has its own."""
    return " or ".join(abridged(names, _MOST_TIED)) or "undecided"


def in_turn(result: SweepResult) -> str:
    """The best from each change to the next. There are some, and each has been found."""
    assert result.changes
    ((_, values),) = result.axes.items()
    bests = [result.changes[0].before, *(change.after for change in result.changes)]
    cuts = [min(values), *(change.between.lower for change in result.changes), max(values)]
    text = apart(cuts)
    parts = [
        f"{either(best)} {f'at {text[low]}' if low == high else f'from {text[low]} to {text[high]}'}"
        for best, (low, high) in zip(bests, pairwise(cuts))
    ]
    return "; then ".join(abridged(parts, MOST_RUNS))


def where_it_changes(result: SweepResult) -> list[Block]:
    if not result.changes:
        return []
    (name,), text = result.axes, apart(end for change in result.changes for end in change.between)
    rows = (
        [" to ".join(dict.fromkeys(map(text.__getitem__, between))), either(before), either(after)]
        for _, before, after, between in result.changes
    )
    blocks = table([f"as {name} passes", "the best changes from", "to"], rows)
    if any(change.at is None for change in result.changes):
        blocks.append(aside("A change that is given as a range lies within it. The values between gave no answer."))
    return blocks
