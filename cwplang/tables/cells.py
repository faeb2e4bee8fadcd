"""What a cell holds, and how its text is matched with a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from flint import fmpq

from cwplang.diagnostics import excerpt
from cwplang.model.rational import write_exactly

Cell = str | fmpq
"""A number only if it was stored as one, as in a workbook. Text may still spell one."""

_MISSING = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null"))
_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u00ad\u200b\u200e\u200f\u2060\ufeff"))
BLANKS = "".join([*filter(str.isspace, map(chr, range(0x3001))), *map(chr, _INVISIBLE)])
"""Text made only of these is an empty cell."""
_ERROR = re.compile(r"#{3,}|#[A-ZÀ-Ý¡¿_/0]+[!?]|Err:\d+")


def tidy(cell: Cell) -> Cell:
    """Without what a spreadsheet doesn't show: stray spaces, line breaks, and marks of no width."""
    if not isinstance(cell, str) or (cell.isalnum() and cell.isascii()):
        return cell
    return " ".join(unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).split())


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else write_exactly(cell)


def shown(cell: Cell) -> str:
    return excerpt(text_of(cell))


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.casefold() in _MISSING


def is_error(cell: Cell) -> bool:
    """Whether a formula failed here, in whatever language, or the column was too narrow for its number."""
    return isinstance(cell, str) and _ERROR.fullmatch(cell) is not None


def folded(text: str) -> str:
    """The same for `Deep slump.` and `deep_slump`."""
    return narrowed(text).casefold().replace("_", " ").removesuffix(".")


def narrowed(text: str) -> str:
    """With full-width letters and digits as plain ones. NFKC on all of it would also make 102 of 10²."""
    return (
        text
        if text.isascii()
        else re.sub(r"[\uff01-\uffe6]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    )


class Spellings:
    """Finds names as people type them into cells. An exact match comes first, so `a` and `A` can still differ."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            self._exact[name].append(position)
            self._loose[folded(name)].append(position)

    def find(self, text: str) -> Sequence[int]:
        """The positions of the names that the text could mean."""
        return self._exact.get(text) or self._loose.get(folded(text), ())
