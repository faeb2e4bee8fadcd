"""The blank figure that all kinds are drawn on, and its style."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import rcParams, style
from matplotlib.artist import Artist
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from cwplang.queries.result import Result
from cwplang.render.answers.caveats import rests_on, supposing, whose
from cwplang.render.figures import NARROW, WIDTH, encode, fitting, fonts, quietly
from cwplang.render.figures.labels import breadth, distinct, wrapped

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

_DECISIONS = BLUE, ORANGE, GREEN, PURPLE, RED, SKY, "#5e3c99", "#999933", "#882255", "#44aa99", "#8c510a", "#ee6677"
"""Theirs but for yellow, which is too pale for a line, and then six more."""
_MARGIN = 0.12
_LETTER = 0.0076
"""The width of an ordinary letter in inches, for each point of its size."""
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
def house_style(width: float = WIDTH) -> Iterator[None]:
    """Our settings in place of the user's, for as long as the block lasts. Sheets made in it are so many inches wide."""
    with quietly(), style.context(["default", _STYLE, {"figure.figsize": (width, width)}]):
        yield


def sheet_width() -> float:
    """That of the sheet being drawn, in inches."""
    return float(rcParams["figure.figsize"][0])


def is_narrow() -> bool:
    """Whether the sheet being drawn is for a phone."""
    return sheet_width() <= NARROW


def letters(size: float = 9) -> int:
    """How many ordinary letters of this size fit across the sheet being drawn."""
    return int((sheet_width() - 2 * _MARGIN) / (_LETTER * size))


def colour_of(result: Result, decision: str) -> str:
    """It goes by the order in which the decisions are declared, so it is the same in every figure of a model."""
    return _DECISIONS[result.place_of(decision) % len(_DECISIONS)]


def marker_of(result: Result, decision: str) -> str:
    """It tells apart decisions that have the same colour."""
    return MARKERS[result.place_of(decision) % len(MARKERS)]


def tint(colour: str, strength: float) -> str:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


class Sheet(Figure):
    """A figure that pyplot knows nothing of, and that keeps its style wherever it is saved."""

    def __init__(self, title: str, height: float) -> None:
        """`height` is that of the axes with their labels. The title, the key and the notes add their own."""
        super().__init__(figsize=(sheet_width(), height), label=title, layout="constrained")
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
        self.set_label(whose(result) + str(self.get_label()) + (f" ({result.where})" if result.where else ""))
        inches, width = self.dpi_scale_trans, self.get_figwidth()
        heading = wrapped(str(self.get_label()), letters(13), 6 if is_narrow() else 3)
        title = self.text(0, 0, heading, size=11, weight="bold", va="top", transform=inches)
        note = wrapped(" ".join(self.notes), letters(8.2), 20 if is_narrow() else 9)
        notes = self.text(
            _MARGIN, _MARGIN, note, size=fitting.SMALLEST, color=MUTED, va="bottom", linespacing=1.35, transform=inches
        )
        below = _MARGIN + self._height(notes)
        if self.key:
            below += _MARGIN / 2 + self._height(self._legend(below + _MARGIN / 2))
        fitting.enlarge(self)
        fonts.cover(self.findobj(Text))

        inner = self.get_figheight()
        height = below + inner + self._height(title) + 1.5 * _MARGIN
        self.set_figheight(height)
        title.set_position((_MARGIN, height - _MARGIN))
        room = (_MARGIN / 2 / width, below / height, 1 - _MARGIN / width, inner / height)
        layout = ConstrainedLayoutEngine(rect=room, h_pad=0.08, w_pad=0.06, hspace=0, wspace=0)
        layout.execute(self)
        if sum(map(fitting.fit_axes, self.axes)):
            layout.execute(self)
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

    def _legend(self, bottom: float) -> Artist:
        room = letters(fitting.SMALLEST)
        meanings = distinct(self.key, room - 11, 3)
        widths = [max(map(breadth, meaning.split("\n"))) + 7 for meaning in meanings]
        legend = self.legend(
            list(self.key.values()),
            meanings,
            ncols=len(widths) if sum(widths) <= room else max(int(room / max(widths)), 1),
            loc="lower left",
            bbox_to_anchor=(_MARGIN, bottom),
            bbox_transform=self.dpi_scale_trans,
            borderaxespad=0,
            borderpad=0,
            columnspacing=1.5,
        )
        legend.set_in_layout(False)
        return legend

    def _height(self, artist: Artist) -> float:
        return float(artist.get_window_extent().height / self.dpi)
