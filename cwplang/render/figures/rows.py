"""Charts with a row for each thing: its name on the left, its marks, and its numbers in words on the right."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cwplang.render.figures.labels import breadth, distinct
from cwplang.render.figures.sheet import BLUE, LINE, MUTED, Sheet, is_narrow

MOST_ROWS = 50
AXIS = 0.65
"""The height of an axis with its ticks and label, in inches."""

_NAME_WIDTH = 33
_MOST_WRAPPED = 12
_BESIDE, _ABOVE = 9, 40
"""On a phone: the longest name that stands beside its row, and the width of one above it."""
_CLEARANCE = 0.26
"""From a row's middle to a name above it, as a share of the row's height."""
_NARROW_REMARK = 17


def height(names: Sequence[str]) -> float:
    """In inches."""
    if _go_above(names):
        return (len(names) + 0.2) * (0.1 + 1.75 * LINE * _lines(names))
    gap = 0.17 if is_narrow() else 0.12 if len(names) <= _MOST_WRAPPED else 0.03
    return len(names) * (LINE * _lines(names) + gap)


def label(axes: Axes, names: Sequence[str], remarks: Sequence[str] = ()) -> None:
    """The first row is at the top, with y = 0. Marks should keep within a quarter of a row of their own y."""
    if _go_above(names):
        axes.set(yticks=[], ylim=(len(names) - 0.6, -0.8))
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        for row, name in enumerate(distinct(names, _ABOVE, _lines(names))):
            place = axes.get_yaxis_transform()
            axes.text(0, row - _CLEARANCE, name, transform=place, va="bottom", bbox=backing, in_layout=False)
    else:
        axes.set_yticks(range(len(names)), distinct(names, _NAME_WIDTH, _lines(names)))
        axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for row, text in enumerate(remarks):
        remark(axes, row, text)


def remark(axes: Axes, y: float, text: str) -> None:
    """To the right of the axes."""
    if is_narrow() and "\n" not in text:
        # It holds numbers, so it is folded only at spaces, and never cut.
        text = textwrap.fill(
            text, max(_NARROW_REMARK, len(text) * 2 // 3), break_long_words=False, break_on_hyphens=False
        )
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


def _go_above(names: Sequence[str]) -> bool:
    return is_narrow() and any(breadth(name) > _BESIDE for name in names)


def _lines(names: Sequence[str]) -> int:
    width = _ABOVE if is_narrow() else _NAME_WIDTH
    return 2 if len(names) <= _MOST_WRAPPED and any(breadth(name) > width for name in names) else 1
