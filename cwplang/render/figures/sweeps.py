"""`sweep`: each decision's distance along one number, or a map of the best decisions over two."""

from collections.abc import Iterator, Sequence
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray

from cwplang.queries.sweep import Cell, SweepResult
from cwplang.render.answers.sweep import present
from cwplang.render.figures import rows
from cwplang.render.figures.labels import distinct, under, wrapped
from cwplang.render.figures.regions import Atlas
from cwplang.render.figures.scales import scale, written
from cwplang.render.figures.sheet import GREY, INK, MUTED, Sheet, colour_of, letters, marker_of

_LINES = 2.7
"""The height of the distances' panel, in inches."""
_MOST_COLOURED = 6
_MOST_MARKS = 15
_MOST_PATCHES = 6


class _Heart(NamedTuple):
    """The cell that lies deepest in a patch of like cells."""

    kind: int
    x: int
    y: int
    room: float
    """For a label, in characters."""


def distances(result: SweepResult) -> Sheet | None:
    if len(result.axes) != 1:
        return None
    (name,) = result.axes
    cells = sorted(result.cells, key=lambda cell: cell.values[name])
    xs = [cell.values[name] for cell in cells]
    winners = list(dict.fromkeys(each for cell in cells for each in cell.best))
    others = (each for cell in cells for each, distance in cell.distances.items() if distance is not None)
    contenders, lanes = list(dict.fromkeys([*winners, *others])), winners[: rows.MOST_ROWS]
    if not winners:
        return None
    lane_height = rows.height(lanes)
    sheet = Sheet(under(result.given, f"The ranking as {name} changes"), _LINES + lane_height + rows.AXIS + 0.4)
    axes, below = sheet.subplots(2, sharex=True, height_ratios=[_LINES, lane_height])
    scale(below, "x", name, ([x] for x in xs))
    drawn = {each: [_distance(cell, each) for cell in cells] for each in contenders}
    scale(axes, "y", "distance", [[0], *([y for y in line if not isnan(y)] or [0] for line in drawn.values())])
    axes.grid()

    coloured = contenders[:_MOST_COLOURED] if len(winners) <= _MOST_COLOURED else []
    stride = len(xs) // _MOST_MARKS + 1
    for each, label in zip(coloured, distinct(coloured, 60)):
        colour, marker = colour_of(result, each), marker_of(result, each)
        # Hollow marks, because lines lie on top of each other wherever several decisions are at distance 0.
        (sheet.key[label],) = axes.plot(xs, drawn[each], color=colour, marker=marker, mfc="none", markevery=stride)
    if rest := [list(zip(xs, drawn[each])) for each in contenders[len(coloured) :]]:
        lines = LineCollection(rest, colors=GREY, linewidths=0.7, zorder=1.8)
        sheet.key["other decisions" if coloured else "a decision"] = axes.add_collection(lines, autolim=False)

    rows.label(below, lanes)
    below.set_title("where each is best", pad=3, size=9)
    for row, each in enumerate(lanes):
        colour, marker = colour_of(result, each), marker_of(result, each)
        places = [row if each in cell.best else nan for cell in cells]
        below.plot(xs, places, color=colour, marker=marker, markersize=5 if stride < 4 else 2.5, linewidth=2.5)
        for stretch in _beyond_the_cells(result, xs, each):
            below.plot(stretch, [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
    if xs[0] <= result.now[name] <= xs[-1]:
        for panel in axes, below:
            sheet.key[present(result)] = panel.axvline(result.now[name], color=INK, linestyle=":", linewidth=1.2)
    else:
        sheet.notes.append(_off_the_chart(result))
    sheet.notes.append(
        "Distances are known only at the values tried; lines between them are a guide. A gap means never best."
    )
    sheet.notes += ["A distance that the search left open is a gap too."] if any(cell.ranges for cell in cells) else []
    rows.note_the_rest(sheet, len(winners), "decisions that are best somewhere")
    return sheet


def _beyond_the_cells(result: SweepResult, xs: Sequence[float], name: str) -> Iterator[tuple[float, float]]:
    """Where a decision is best, from each change that was narrowed down to the next change or value tried."""
    known = sorted({*xs, *(end for each in result.changes or () for end in each.between)})
    for change in (each for each in result.changes or () if each.at is not None):
        at = known.index(change.between.lower)
        if name in change.before and at:
            yield known[at - 1], known[at]
        if name in change.after and known[at + 1 :]:
            yield known[at], known[at + 1]


def _distance(cell: Cell, name: str) -> float:
    distance = cell.distances.get(name)
    return nan if distance is None else distance


def best(result: SweepResult) -> Sheet | None:
    if len(result.axes) != 2:
        return None
    across, up = result.axes
    columns, levels = ({value: at for at, value in enumerate(sorted(set(each)))} for each in result.axes.values())
    kinds = {names: at for at, names in enumerate(dict.fromkeys(cell.best for cell in result.cells))}
    grid = np.zeros((len(levels), len(columns)), int)
    for cell in result.cells:
        grid[levels[cell.values[up]], columns[cell.values[across]]] = kinds[cell.best]

    sheet = Sheet(
        under(result.given, f"The best decision as {across} and {up} change"), min(1 + 0.5 * len(levels), 4.6)
    )
    hearts = _hearts(grid)
    rooms = [min(heart.room for heart in hearts if heart.kind == kind) for kind in kinds.values()]
    atlas = Atlas(sheet, result, list(kinds), rooms)
    axes = sheet.subplots()
    edges = (np.arange(len(each) + 1) - 0.5 for each in (columns, levels))
    axes.pcolormesh(*edges, grid, cmap=ListedColormap(atlas.fills), vmin=-0.5, vmax=len(kinds) - 0.5)
    _borders(axes, grid)
    for heart in hearts:
        atlas.write(axes, heart.kind, heart.x, heart.y)
    _mark_present(sheet, axes, result)
    _ticks(axes.xaxis, across, list(columns))
    _ticks(axes.yaxis, up, list(levels))
    axes.spines[:].set_visible(True)
    sheet.notes.append(
        "Each cell is a pair of values that was tried. The cells are evenly spaced, whatever their values."
    )
    return sheet


def _mark_present(sheet: Sheet, axes: Axes, result: SweepResult) -> None:
    tried = (sorted(set(values)) for values in result.axes.values())
    x, y = (np.interp(now, each, range(len(each)), nan, nan) for now, each in zip(result.now.values(), tried))
    if isnan(x) or isnan(y):
        sheet.notes.append(_off_the_chart(result))
    else:
        axes.axvline(x, color=INK, linestyle=":", linewidth=1.2)
        sheet.key[present(result)] = axes.axhline(y, color=INK, linestyle=":", linewidth=1.2)


def _off_the_chart(result: SweepResult) -> str:
    return f"Not on the chart: {present(result)}."


def _map_width() -> int:
    """In bold characters."""
    return letters(11) - 10


def _borders(axes: Axes, grid: NDArray[np.int_]) -> None:
    upright = [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(grid, axis=1))]
    level = [[(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(grid, axis=0))]
    axes.add_collection(LineCollection(upright + level, colors=MUTED, linewidths=0.8), autolim=False)


def _hearts(grid: NDArray[np.int_]) -> list[_Heart]:
    """Those of each kind's largest patches."""
    from scipy import ndimage

    hearts, (height, width) = [], grid.shape
    for kind in range(grid.max() + 1):
        patches, _ = ndimage.label(grid == kind, np.ones((3, 3)))
        depth = ndimage.distance_transform_edt(np.pad(patches, 1), (1 / height, 1 / width))[1:-1, 1:-1]
        for patch in np.argsort(-np.bincount(patches.ravel())[1:], kind="stable")[:_MOST_PATCHES] + 1:
            cells = np.argwhere(patches == patch)
            off_centre = np.linalg.norm((cells - cells.mean(axis=0)) / grid.shape, axis=1)
            y, x = cells[np.argmax(depth[patches == patch] - off_centre / 10)]
            nearest_other = np.abs(np.flatnonzero(np.pad(patches[y], 1) != patch) - 1 - x).min()
            hearts.append(_Heart(kind, x, y, (2 * nearest_other - 1) / width * _map_width()))
    return hearts


def _ticks(axis: Axis, name: str, values: list[float]) -> None:
    text = dict(zip(values, written(values)))
    room = 16 if isinstance(axis, YAxis) else max(_map_width() // (max(map(len, text.values())) + 3), 1)
    places = range(0, len(values), -(-len(values) // room))
    axis.set_ticks(places, [text[values[at]] for at in places])
    axis.set_label_text(wrapped(name, 44))
