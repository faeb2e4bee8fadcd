"""The simplex of three states, with the decisions' regions and the Bayes risk's contours: Nau's figures 2 to 5."""

from collections.abc import Mapping
from math import sqrt

import numpy as np
from flint import fmpq
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.path import Path

from cwplang.diagnostics import listed
from cwplang.model.rational import ONE, Floats, write_decimal
from cwplang.queries.rank import RankResult
from cwplang.queries.reconcile import ReconcileResult
from cwplang.queries.result import Result
from cwplang.render.figures.fitting import SMALLEST
from cwplang.render.figures.labels import distinct, under
from cwplang.render.figures.placing import Room, along, depths, inside, reach_of
from cwplang.render.figures.regions import MOST_NAMED, Atlas
from cwplang.render.figures.scales import Numbers, between, round_numbers
from cwplang.render.figures.sheet import GREY, INK, MUTED, Sheet, colour_of, is_narrow, tint
from cwplang.render.numbers import apart, loss
from cwplang.solvers.polygons import Polygon, Simplex

_CORNERS = np.array([(0, 0), (1, 0), (0.5, sqrt(3) / 2)])
_SPECK = 0.02
"""A set narrower than this share of the frame gets a dot, or it would be missed."""
_LETTERS = 3.2
"""The longest name that is written in its region, for each inch of the frame."""
_SCALE = 0.2, 0.4, 0.6, 0.8


def rank(result: RankResult) -> Sheet | None:
    if not (found := result.simplex) or len(found.regions) > MOST_NAMED:
        return None
    text = apart((each.distance for each in result.decisions if each.distance is not None), loss)
    remarks = {each.name: "never best" if each.distance is None else text[each.distance] for each in result.decisions}
    sheet = _draw(
        under(result.given, "Where each decision is best, and where your judgments lie"), found, result, remarks
    )
    as_stated = " on your judgments as stated" if any(each.reconciled is not None for each in result.decisions) else ""
    sheet.notes.insert(0, f"Each decision comes with its distance: the least loss in its region{as_stated}.")
    drawn = {name for region in found.regions for name in region.names}
    if missing := [each.name for each in result.decisions if each.name not in drawn]:
        sheet.notes.append(
            f"Best nowhere{' in this view' if found.close_up else ''}: {listed(distinct(missing, 30), most=4)}."
        )
    return sheet


def reconcile(result: ReconcileResult) -> Sheet | None:
    if not (found := result.simplex):
        return None
    return _draw("The Bayes risk of each distribution", found, result, {})


def _draw(title: str, found: Simplex, result: Result, remarks: Mapping[str, str]) -> Sheet:
    sheet = Sheet(title, 3.7 if is_narrow() else 5.4)
    view = _View(sheet, found)
    if found.close_up:
        view.square(found.close_up)
    else:
        view.triangle()
    view.assumptions()
    is_pooled = any(each.experts for each in result.contradictions)
    view.reconciled(
        "the pool" if is_pooled else "the reconciled model" if result.contradictions else "what your judgments allow"
    )
    view.contours()
    view.regions(result, remarks)
    for state in () if found.close_up else range(3):
        view.scale(state)
    return sheet


class _View:
    """Draws on a frame about 1 wide: the triangle, or a close-up's square."""

    def __init__(self, sheet: Sheet, found: Simplex) -> None:
        self._sheet, self._found = sheet, found
        self._inches = 2.8 if is_narrow() else 4.4
        """About how wide the frame is."""
        self._axes: Axes = sheet.subplots()
        self._frame, self._core = self._place(found.frame), self._place(found.reconciled.polygon)
        self._allowed, self._room = self._place(found.allowed), Room()
        self._ranges = [between(float(min(each)), float(max(each))) for each in zip(*found.reconciled.polygon)]
        self._axes.add_patch(
            patches.Polygon(self._frame, fill=False, edgecolor=INK, linewidth=1, zorder=3.5, clip_on=False)
        )

    def triangle(self) -> None:
        overhang = 0.08 if is_narrow() else 0.17
        self._axes.set(xlim=(-overhang, 1 + overhang), ylim=(-0.19, 0.98), aspect="equal")
        self._axes.set_axis_off()
        names = distinct(self._found.states, 20, 3) if is_narrow() else distinct(self._found.states, 26, 2)
        # The lower corners' names stand below the scale, and run inward.
        places = (
            (-overhang, -0.08, "left", "top"),
            (1 + overhang, -0.08, "right", "top"),
            (0.5, 0.89, "center", "bottom"),
        )
        for (x, y, across, up), name, chance in zip(places, names, self._ranges):
            self._axes.text(x, y, f"{name}\n{chance}", ha=across, va=up, size=9.5)
        self._sheet.notes.append(
            "Each point is a distribution. A state is certain at its corner, and the scale that rises towards that "
            "corner gives its probability. Under its name is its probability in the shaded set."
        )

    def scale(self, state: int) -> None:
        """Along the side that ends at the state's corner. Each tick carries on a line of equal probability."""
        corner, start, other = _CORNERS[state], _CORNERS[state - 1], _CORNERS[state - 2]
        outward = (start - other) / self._inches
        for chance in _SCALE:
            foot, far = (chance * corner + (1 - chance) * end for end in (start, other))
            self._axes.plot(*np.transpose([foot, far]), color=GREY, linewidth=0.4, alpha=0.6, zorder=1.5)
            self._axes.plot(*np.transpose([foot, foot + 0.06 * outward]), color=INK, linewidth=0.8)
            spot, text = foot + outward * (0.25, 0.16), f"{chance:.0%}"
            if self._room.around(spot[None], reach_of(text, SMALLEST, self._inches)) > 0:
                self._axes.text(spot[0], spot[1], text, ha="center", va="center", size=SMALLEST, color=MUTED)

    def square(self, reaches: dict[int, fmpq]) -> None:
        self._axes.set(xlim=(0, 1), ylim=(0, 1), aspect=0.8)
        names = distinct(self._found.states, 28 if is_narrow() else 40)
        for axis, (state, reach) in zip((self._axes.xaxis, self._axes.yaxis), reaches.items()):
            size = float(reach)
            axis.set_ticks([tick / size for tick in round_numbers(0, size)])
            axis.set_major_formatter(Numbers(size.__mul__))
            axis.set_label_text(f"P({names[state]})\n{self._ranges[state]} in the shaded set")
        (rest,) = {0, 1, 2} - reaches.keys()
        self._sheet.notes.append(
            f"This is a close-up, since a state is rare. Each point is a distribution: {names[rest]} has the "
            "probability that is left."
        )

    def assumptions(self) -> None:
        if set(self._found.allowed) == set(self._found.frame):
            return
        # A hole is a ring that runs the other way round.
        rings = [Path([*ring, ring[0]], closed=True) for ring in (self._frame, self._allowed[::-1])]
        veil = patches.PathPatch(
            Path.make_compound_path(*rings), facecolor=(1, 1, 1, 0.6), edgecolor=GREY, linewidth=0, hatch="//", zorder=2
        )
        self._sheet.key["ruled out by the assumptions"] = self._axes.add_patch(veil)
        self._axes.add_patch(patches.Polygon(self._allowed, fill=False, edgecolor=MUTED, linewidth=1.2, zorder=3))

    def reconciled(self, meaning: str) -> None:
        # The regions must show through, since which of them the set reaches is the point of the figure.
        width = 1.5 if len(self._core) > 2 else 3.5
        shape = patches.Polygon(
            self._core, facecolor=(INK, 0.35), edgecolor=INK, linewidth=width, zorder=4, clip_on=False
        )
        self._sheet.key[meaning] = self._axes.add_patch(shape)
        if np.ptp(self._core, axis=0).max() < _SPECK:
            x, y = self._core.mean(axis=0)
            (self._sheet.key[meaning],) = self._axes.plot(
                x, y, "o", color=INK, mec="white", ms=7, zorder=7, clip_on=False
            )

    def contours(self) -> None:
        """Their labels follow one line, from the shaded set to the frame's furthest corner, as far as there is room."""
        centre = self._core.mean(axis=0)
        outward = max(self._frame - centre, key=np.linalg.norm)
        for level, polygon in self._found.contours:
            if set(polygon) == set(self._found.reconciled.polygon):
                continue
            corners, is_flat = self._place(polygon), len(polygon) < 3
            xs, ys = np.vstack([corners, corners[0]]).T
            (line,) = self._axes.plot(xs, ys, color=MUTED, linewidth=0.6, marker="." if is_flat else "", zorder=2.5)
            is_peak = len(polygon) == 1 and not self._found.close_up
            self._sheet.key["the peak, as stated" if is_peak else "the Bayes risk: 1 less the loss"] = line

            text = write_decimal(ONE - level, 4)
            spots, reach = corners if is_flat else along(corners, 24), reach_of(text, SMALLEST, self._inches)
            # Where a contour runs along the edge of what is allowed, others do too.
            is_own = is_flat | (depths(spots, self._allowed) > 0.02)
            spots = spots[is_own & (self._room.around(spots, reach) > 0.004) & (depths(spots, self._core) < -0.015)]
            if len(spots):
                spot = max(spots, key=lambda spot: (spot - centre) @ outward / np.linalg.norm(spot - centre))
                box = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.75}
                self._axes.text(spot[0], spot[1], text, ha="center", va="center", size=SMALLEST, color=MUTED, bbox=box)
                self._room.take(spot, reach)

    def regions(self, result: Result, remarks: Mapping[str, str]) -> None:
        regions = self._found.regions
        if not regions:
            self._axes.add_patch(patches.Polygon(self._frame, color=tint(GREY, 0.15), zorder=0))
        names = [region.names for region in regions]
        atlas = Atlas(
            self._sheet, result, names, [_LETTERS * self._inches] * len(names), [remarks[each[0]] for each in names]
        )
        shapes = [self._place(region.polygon) for region in regions]
        # The narrowest choose first, since they have the least choice.
        for at in sorted(range(len(shapes)), key=lambda at: depths(inside(shapes[at]), shapes[at]).max()):
            corners, reach = shapes[at], reach_of(atlas.labels[at], 9, self._inches)
            spots = inside(corners)
            if len(corners) > 2:
                self._axes.add_patch(patches.Polygon(corners, facecolor=atlas.fills[at], edgecolor="white", zorder=1))
            else:
                # A decision that is best only in a tie has a line or a point, and its label stands to one side.
                self._axes.plot(
                    *corners.T,
                    "s-",
                    color=colour_of(result, names[at][0]),
                    linewidth=2,
                    markersize=4,
                    zorder=4.5,
                    clip_on=False,
                )
                spots = np.vstack([spots + side * (reach + 0.012) for side in np.vstack([np.eye(2), -np.eye(2)])])
            size, depth = np.linalg.norm(reach), depths(spots, corners)
            # Most of all clear of other labels; then within the region; then off the shaded set, and not ruled out.
            merit = 2 * np.minimum(self._room.around(spots, reach), 0.01) + np.minimum(depth, size) + depth / 20
            merit += (
                np.minimum(-depths(spots, self._core), size) / 4 + np.minimum(depths(spots, self._allowed), size) / 4
            )
            spot = spots[np.argmax(merit)]
            atlas.write(self._axes, at, spot[0], spot[1])
            self._room.take(spot, reach)

    def _place(self, polygon: Polygon) -> Floats:
        if reaches := self._found.close_up:
            return np.array([[float(point[state] / reach) for state, reach in reaches.items()] for point in polygon])
        return np.asarray(np.array([list(map(float, point)) for point in polygon]) @ _CORNERS)
