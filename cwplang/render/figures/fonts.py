"""Fonts for the scripts that matplotlib's own lacks, such as Chinese."""

from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

MAIN = "DejaVu Sans"
"""It comes with matplotlib."""


def cover(texts: Iterable[Text]) -> None:
    """Lets each text fall back on installed fonts that have its characters."""
    for text in texts:
        if not text.get_text().isascii():
            families = (_family_with(character) for character in text.get_text() if not character.isascii())
            if others := [family for family in dict.fromkeys(families) if family and family != MAIN]:
                text.set_fontfamily([MAIN, *others, "sans-serif"])


@cache
def _family_with(character: str) -> str | None:
    return next((name for name, path in _installed() if ord(character) in _characters(path)), None)


@cache
def _installed() -> list[tuple[str, str]]:
    """The upright fonts, ours first and then others without serifs. Last Resort has only a box for each character."""
    upright = (each for each in font_manager.fontManager.ttflist if each.style == "normal" and each.weight == 400)
    found = {(each.name, each.fname) for each in upright if not each.name.replace(" ", "").startswith("LastResort")}
    return sorted(found, key=lambda font: (font[0] != MAIN, "Sans" not in font[0], "Mono" in font[0], font))


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):
        # Matplotlib's list of fonts is a cache, which outlives a font that is removed.
        return frozenset()
