"""Keeping the text of any figure legible, whatever drew it and however wide it is."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator

from cwplang.render.figures.labels import breadth, wrapped

SMALLEST = 8.5
"""The least size of text, in points. A browser shows it at a little over 11 pixels."""

_NUMBER = re.compile(r"[-−+.,\de%]+")


def enlarge(figure: Figure) -> None:
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()), SMALLEST))


def fit_axes(axes: Axes) -> bool:
    """Once the axes have their width: folds their title and their label, and thins out numbers that would collide.

    Returns whether anything changed.
    """
    box, right = axes.bbox, axes.figure.bbox.x1
    middle, title = (box.x0 + box.x1) / 2, axes.get_title("left")
    titles = [each for each in axes.get_children() if isinstance(each, Text) and each.get_text() == title]
    changes = [_fold(each, right - box.x0) for each in titles]
    changes += [_fold(axes.xaxis.label, 2 * min(middle, right - middle)), _thin(axes.xaxis, axes.figure.dpi / 16)]
    return any(changes)


def flaws(figure: Figure) -> int:
    """How many texts run off the figure, and how many pairs of them overlap."""
    figure.draw_without_rendering()  # Keys and the axes' labels get their places only as they are drawn.
    boxes = [text.get_window_extent().padded(-1) for text in shown_texts(figure)]
    outside = sum(not all(figure.bbox.contains(*corner) for corner in box.corners()) for box in boxes)
    return outside + sum(one.overlaps(other) for one, other in combinations(boxes, 2))


def shown_texts(figure: Figure) -> list[Text]:
    """Axes keep ticks that they don't show, which are left out."""
    every_axis = figure.findobj(Axis)
    hidden = {text for axis in every_axis for text in axis.findobj(Text)}
    for axis in every_axis:
        if axis.axes.axison and axis.get_visible():
            hidden -= {axis.label, *(label for _, label in _ticks(axis))}
    texts = dict.fromkeys(figure.findobj(Text))
    return [text for text in texts if text not in hidden and text.get_visible() and text.get_text()]


def _fold(text: Text, room: float) -> bool:
    """`room` is in pixels."""
    if not text.get_text() or (width := text.get_window_extent().width) <= room:
        return False
    lines = text.get_text().split("\n")
    letters = int(0.9 * max(map(breadth, lines)) * room / width)
    text.set_text("\n".join(wrapped(line, max(letters, 8), 3) for line in lines))
    return True


def _thin(axis: Axis, gap: float) -> bool:
    """Keeps every second tick, or every third, until their labels are `gap` pixels apart. Names are all kept."""
    ticks = list(_ticks(axis))
    if not all(_NUMBER.fullmatch(label.get_text()) for _, label in ticks):
        return False
    boxes = sorted((label.get_window_extent() for _, label in ticks), key=lambda box: box.x0)
    strides = (n for n in range(1, len(ticks) + 1) if all(a.x1 + gap < b.x0 for a, b in pairwise(boxes[::n])))
    if (stride := next(strides, 1)) == 1:
        return False
    labels = [label.get_text() for _, label in ticks[::stride]]
    axis.set_major_locator(FixedLocator([place for place, _ in ticks[::stride]]))
    axis.set_major_formatter(FixedFormatter(labels))
    return True


def _ticks(axis: Axis) -> Iterator[tuple[float, Text]]:
    """The place and the label of each tick in view."""
    low, high = sorted(axis.get_view_interval())
    slack = 1e-10 * (high - low)
    for place, label in zip(axis.get_majorticklocs(), axis.get_majorticklabels()):
        if low - slack <= place <= high + slack:
            yield place, label
