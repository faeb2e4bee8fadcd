"""A Bayes risk curve drawn in characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cwplang.render.numbers import apart

Points = Sequence[tuple[float, float]]

_HEIGHT = 8
_SLIVER = 20


class Window(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


def window(points: Points) -> Window:
    """The part worth showing: all of the curve, unless its corners crowd into a sliver, as a rare event's do."""
    xs, heights = np.array(_near_the_peak(points)).T
    left, right = xs[0], xs[-1]
    if len(xs) > 2:
        reach = max(xs[-2] - xs[1], min(xs[-2] - left, right - xs[1]) * (len(xs) == 3))
        if 0 < _SLIVER * reach < right - left:
            left, right = max(left, xs[1] - reach), min(right, xs[-2] + reach)
    bottom = min(np.interp([left, right], xs, heights))
    is_whole = (left, right) == (xs[0], xs[-1]) or bottom == 1
    return Window(float(left), float(right), float(min(bottom, 0) if is_whole else bottom), 1.0)


def _near_the_peak(points: Points) -> Points:
    """If the peak lies in a sliver at one end, the corners far from it must not hold the view open."""
    peak = max(height for _, height in points)
    top, (first, _), (last, _) = [x for x, height in points if height == peak], points[0], points[-1]
    reach, end = min((top[-1] - first, first), (last - top[0], last))
    if not 0 < _SLIVER * reach < last - first:
        return points
    return [points[0], *(point for point in points[1:-1] if abs(point[0] - end) <= _SLIVER * reach), points[-1]]


def draw(points: Points, width: int, *, ascii_only: bool) -> list[str]:
    view = window(points)
    heights, across = apart((view.bottom, view.top)), apart((view.left, view.right))
    margin = max(map(len, heights.values()))
    columns = max(min(width - margin - 2, 64), 10)
    xs, rs = np.array(points).T
    levels = (np.interp(np.linspace(view.left, view.right, columns), xs, rs) - view.bottom) / (view.top - view.bottom)
    glyphs, wall, corner, floor = (" ....####", "|", "+", "-") if ascii_only else (" ▁▂▃▄▅▆▇█", "│", "└", "─")
    drawn = []
    for row in reversed(range(_HEIGHT)):
        label = heights[view.top] if row == _HEIGHT - 1 else "" if row else heights[view.bottom]
        cells = np.clip(np.floor((levels * _HEIGHT - row) * 8 + 1e-6), 0, 8).astype(int)
        drawn.append(f"{label:>{margin}} {wall}{''.join(glyphs[cell] for cell in cells)}")
    first, last = across[view.left], across[view.right]
    return [
        *drawn,
        f"{'':>{margin}} {corner}{floor * columns}",
        f"{'':>{margin}}  {first}{last:>{columns - len(first)}}",
    ]
