"""Naming the parts of a map in which different decisions are best, so that no reader has to match colours."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from cwplang.diagnostics import listed
from cwplang.queries.result import Result
from cwplang.render.figures.labels import breadth, distinct
from cwplang.render.figures.sheet import GREY, Sheet, colour_of, tint

MOST_NAMED = 60
_MOST_SPELT_OUT = 8


class Atlas:
    """A few short names are written on the map. Otherwise the map has numbers, and the key has the names."""

    def __init__(
        self,
        sheet: Sheet,
        result: Result,
        regions: Sequence[Sequence[str]],
        rooms: Sequence[float],
        remarks: Sequence[str] = (),
    ) -> None:
        """Each region is given by the decisions that are best in it, and has room for so many characters. Ties are grey."""
        self.fills = [tint(colour_of(result, names[0]) if len(names) == 1 else GREY, 0.3) for names in regions]
        everyone = list(dict.fromkeys(name for names in regions for name in names))
        short = dict(zip(everyone, distinct(everyone, 60)))
        titles = [listed(map(short.__getitem__, names), "or", 6) if names else "undecided" for names in regions]
        remarks = remarks or [""] * len(regions)
        if len(regions) <= _MOST_SPELT_OUT and all(breadth(title) <= room for title, room in zip(titles, rooms)):
            self.labels = [f"{title}\n{remark}".strip() for title, remark in zip(titles, remarks)]
            return
        self.labels = [str(at + 1) * (at < MOST_NAMED) for at in range(len(regions))]
        for label, title, remark, fill in zip(self.labels[:MOST_NAMED], titles, remarks, self.fills):
            meaning = f"{label}: {title}" + (f" ({remark})" if remark else "")
            sheet.key[meaning] = Patch(facecolor=fill, edgecolor=GREY, linewidth=0.5)
        if len(regions) > MOST_NAMED:
            sheet.notes.append(f"Only {MOST_NAMED} of the {len(regions):,} regions are named.")

    def write(self, axes: Axes, region: int, x: float, y: float) -> None:
        box = {"boxstyle": "round,pad=0.1", "facecolor": self.fills[region], "linewidth": 0, "alpha": 0.85}
        axes.text(x, y, self.labels[region], ha="center", va="center", weight="bold", bbox=box, zorder=6)
