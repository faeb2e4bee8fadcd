"""Charts with a row for each thing: its name on the left, its marks, and its numbers in words on the right."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cwplang.render.figures.labels import breadth, distinct
from cwplang.render.figures.sheet import BLUE, LINE, MUTED, Sheet

MOST_ROWS = 50
AXIS = 0.65
"""The height of an axis with its ticks and label, in inches."""

_NAME_WIDTH = 33
_MOST_WRAPPED = 12


def height(names: Sequence[str]) -> float:
    """In inches."""
    return len(names) * (LINE * _lines(names) + (0.12 if len(names) <= _MOST_WRAPPED else 0.03))


def label(axes: Axes, names: Sequence[str], remarks: Sequence[str] = ()) -> None:
    """The first row is at the top, with y = 0."""
    axes.set_yticks(range(len(names)), distinct(names, _NAME_WIDTH, _lines(names)))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for row, text in enumerate(remarks):
        remark(axes, row, text)


def remark(axes: Axes, y: float, text: str) -> None:
    """To the right of the axes."""
    axes.annotate(text, (1, y), (8, 0), axes.get_yaxis_transform(), "offset points", va="center", size=8.5, color=MUTED)


def interval(axes: Axes, row: float, low: float, high: float, colour: str = BLUE, width: float = 6) -> Line2D:
    """A bar with a stop at each end, which also shows a range of no width."""
    (line,) = axes.plot(
        [low, high],
        [row, row],
        color=colour,
        linewidth=width,
        solid_capstyle="butt",
        marker="|",
        markersize=max(width + 4, 9),
        markeredgewidth=1.8,
    )
    return line


def note_the_rest(sheet: Sheet, count: int, nouns: str) -> None:
    if count > MOST_ROWS:
        sheet.notes.append(f"Only {MOST_ROWS} of the {count:,} {nouns} are shown.")


def _lines(names: Sequence[str]) -> int:
    return 2 if len(names) <= _MOST_WRAPPED and any(breadth(name) > _NAME_WIDTH for name in names) else 1
