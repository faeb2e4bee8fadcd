"""Naming the parts of a map in which different decisions are best, so that no reader has to match colours."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from rich.cells import cell_len

from cwplang.model.rational import Floats
from cwplang.render.figures.labels import distinct, plain
from cwplang.render.figures.sheet import COLOURS, GREY, INK, Sheet, tint

MOST_NAMED = 60
_MOST_SPELT_OUT = 8
_LONGEST_SPELT_OUT = 14


class Atlas:
    """A few short names are written on the map. Otherwise the map has numbers, and the key has the names."""

    def __init__(self, sheet: Sheet, names: Sequence[str], remarks: Sequence[str] = ()) -> None:
        self.fills = [tint(COLOURS[at % len(COLOURS)], 0.3) for at in range(len(names))]
        remarks = remarks or [""] * len(names)
        self._is_numbered = len(names) > _MOST_SPELT_OUT or any(cell_len(each) > _LONGEST_SPELT_OUT for each in names)
        if self._is_numbered:
            self._labels = [str(at) for at in range(1, len(names) + 1)][:MOST_NAMED]
            for label, name, remark, fill in zip(self._labels, distinct(names, 34), remarks, self.fills):
                meaning = f"{label}: {name}" + (f" ({remark})" if remark else "")
                sheet.key[meaning] = Patch(facecolor=fill, edgecolor=GREY, linewidth=0.5)
        else:
            self._labels = [f"{plain(name)}\n{remark}".strip() for name, remark in zip(names, remarks)]
        if len(names) > MOST_NAMED:
            sheet.notes.append(f"Only {MOST_NAMED} of the {len(names):,} regions are named.")

    def label(self, axes: Axes, region: int, x: float, y: float) -> None:
        if region < MOST_NAMED:
            size = 7.5 if len(self._labels) > 2 * _MOST_SPELT_OUT else 9
            box = {"boxstyle": "round,pad=0.15", "facecolor": self.fills[region], "linewidth": 0, "alpha": 0.9}
            axes.text(
                x,
                y,
                self._labels[region],
                ha="center",
                va="center",
                size=size,
                weight="bold",
                color=INK,
                bbox=box,
                zorder=6,
            )


def distances(points: Floats, corners: Floats) -> Floats:
    """From each point to the nearest side of a polygon."""
    sides = np.roll(corners, -1, axis=0) - corners
    offsets = points[:, None] - corners
    along = np.clip((offsets * sides).sum(axis=2) / np.maximum((sides * sides).sum(axis=1), 1e-30), 0, 1)
    return np.asarray(np.linalg.norm(offsets - along[..., None] * sides, axis=2).min(axis=1))
