"""The blank figure that all kinds are drawn on, and its style."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from cwplang.queries.result import Result
from cwplang.render.answers.caveats import rests_on, supposing
from cwplang.render.figures import encode, fonts, quietly
from cwplang.render.figures.labels import breadth, wrapped

WIDTH = 7.5
"""In inches: that of a page's text."""
LINE = 0.16
"""The height of a line of text, in inches."""

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. None carries a meaning alone.
COLOURS = BLUE, ORANGE, GREEN, PURPLE, SKY, RED, YELLOW = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#f0e442",
)
MARKERS = "os^DvPX"
INK, MUTED, GREY, FAINT = "#1d232a", "#59636e", "#a3abb3", "#e6e9ec"

_KEY_WIDTH = 114
"""In characters."""
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "font.sans-serif": [fonts.MAIN, "Verdana"],
    "font.size": 9,
    "grid.color": FAINT,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "cwp",
    "text.color": INK,
    # A name such as "$x$" is not mathematics.
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings in place of the user's, for as long as the block lasts."""
    with quietly(), style.context(["default", _STYLE]):
        yield


def tint(colour: str, strength: float) -> str:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


class Sheet(Figure):
    """A figure that pyplot knows nothing of, and that keeps its style wherever it is saved."""

    def __init__(self, title: str, height: float) -> None:
        """`height` is that of the axes with their labels. The title, the key and the notes add their own."""
        super().__init__(figsize=(WIDTH, height), label=title, layout="constrained")
        self.notes: list[str] = []
        """How to read the figure, and what it leaves out."""
        self.key: dict[str, Artist] = {}
        """What each kind of mark means."""

    def finish(self, result: Result) -> None:
        """Sets the title, the key and the notes around the axes, and fixes the layout so that every copy is the same."""
        if caveat := rests_on(result.contradictions):
            self.notes.append(caveat)
        if result.impossible:
            self.notes.append(supposing(result.impossible).strip())
        inches, margin = self.dpi_scale_trans, 0.12
        title = self.text(
            0, 0, wrapped(str(self.get_label()), 72, 3), size=11, weight="bold", va="top", transform=inches
        )
        note = wrapped(" ".join(self.notes), 128, 8)
        notes = self.text(margin, margin, note, size=8, color=MUTED, va="bottom", linespacing=1.35, transform=inches)
        below = margin + self._height(notes)
        if self.key:
            widths = [breadth(meaning) + 8 for meaning in self.key]
            legend = self.legend(
                list(self.key.values()),
                list(self.key),
                ncols=len(widths) if sum(widths) <= _KEY_WIDTH else max(int(_KEY_WIDTH / max(widths)), 1),
                loc="lower left",
                bbox_to_anchor=(margin, below + margin / 2),
                bbox_transform=inches,
                borderaxespad=0,
                borderpad=0,
                columnspacing=1.5,
            )
            legend.set_in_layout(False)
            below += margin / 2 + self._height(legend)
        fonts.cover(self.findobj(Text))

        inner = self.get_figheight()
        height = below + inner + self._height(title) + 1.5 * margin
        self.set_figheight(height)
        title.set_position((margin, height - margin))
        room = (margin / 2 / WIDTH, below / height, 1 - margin / WIDTH, inner / height)
        ConstrainedLayoutEngine(rect=room, h_pad=0.08, w_pad=0.06, hspace=0, wspace=0).execute(self)
        self.set_layout_engine(None)
        for axes in self.axes:
            # The layout solver's last digits vary from run to run, and an SVG's ids are hashes of them.
            left, bottom, width, height = (round(each, 6) for each in axes.get_position(original=True).bounds)
            axes.set_position((left, bottom, width, height))

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with house_style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been imported."""
        return encode(self, "png")

    def _height(self, artist: Artist) -> float:
        return float(artist.get_window_extent().height / self.dpi)
