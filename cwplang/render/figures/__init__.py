"""Results as matplotlib figures. Importing this package does not import matplotlib: drawing does."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING

from cwplang.render import FIGURE_FORMATS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from cwplang.queries.result import Result

WIDTH, NARROW = 7.5, 3.75
"""In inches: the widths of a page's text, and of a phone."""

_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


def figure(result: Result) -> Figure | None:
    """The main figure of a result, if it has any."""
    return next((drawn for _, drawn in _drawn(result)), None)


def figures(result: Result, width: float = WIDTH) -> dict[str, Figure]:
    """All of a result's figures, by kind, the main one first. Each one's `get_label()` says what it shows."""
    return dict(_drawn(result, width))


def with_narrow(result: Result) -> Iterator[tuple[Figure, Figure | None]]:
    """Each figure, and the same drawn for a phone, unless its text would fit less well there."""
    narrow = figures(result, NARROW)
    from cwplang.render.figures.fitting import flaws
    from cwplang.render.figures.sheet import house_style

    for kind, wide in figures(result).items():
        with house_style():
            fits = kind in narrow and (not (count := flaws(narrow[kind])) or count <= flaws(wide))
        yield wide, narrow[kind] if fits else None


def encode(figure: Figure, format: str) -> bytes:
    """A figure as a file's content: the same each time, for the same fonts and version of matplotlib."""
    if format not in FIGURE_FORMATS:
        raise ValueError(f"{format!r} is not a format for figures: use one of {', '.join(FIGURE_FORMATS)}")
    stream = BytesIO()
    figure.savefig(stream, format=format, metadata=_UNDATED[format])
    return stream.getvalue()


@contextmanager
def quietly() -> Iterator[None]:
    """Matplotlib remarks on its font cache and on every glyph that it lacks. Neither is about the model."""
    log = logging.getLogger("matplotlib")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"Glyph \d+ |Matplotlib currently does not support")
            yield
    finally:
        log.setLevel(level)


def _drawn(result: Result, width: float = WIDTH) -> Iterator[tuple[str, Figure]]:
    with quietly():
        from cwplang.render.figures.kinds import KINDS
        from cwplang.render.figures.sheet import house_style

    for kind, draw in KINDS.get(result.query, {}).items():
        with house_style(width):
            if sheet := draw(result):
                sheet.finish(result)
        if sheet:
            yield kind, sheet
