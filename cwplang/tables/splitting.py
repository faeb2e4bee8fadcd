"""Cutting a block of regular lines into cells at once, which is quicker than the csv module's list for each row."""

import numpy as np
from numpy.typing import NDArray

BLANK = " \t\xa0\0\x1a\ufeff"
"""What an empty row may hold besides its separators."""

_QUOTE, _LINE_END, _CUT = ord('"'), ord("\n"), "\x1f"


def split(block: str, separator: str, width: int) -> list[str] | None:
    """The cells, row after row. None unless each row has `width` of them, holds something, and is plainly quoted."""
    if not block.endswith("\n") or _CUT in block:
        return None
    data = bytearray(block.encode())
    text = np.frombuffer(data, np.uint8)
    is_cut = (text == ord(separator)) | (text == _LINE_END)
    if '"' in block and not _unmark_quoted(text, is_cut):
        return None
    cuts = is_cut.nonzero()[0]
    ends_row = text[cuts] == _LINE_END
    if len(cuts) != width * np.count_nonzero(ends_row) or not ends_row[width - 1 :: width].all():
        return None
    text[cuts] = ord(_CUT)
    if _may_have_empty_row(text, cuts[width - 1 :: width]):
        return None
    return data[:-1].translate(None, b'"').decode().split(_CUT)


def _unmark_quoted(text: NDArray[np.uint8], is_cut: NDArray[np.bool_]) -> bool:
    """Whether each pair of quotes encloses a whole cell. If so, what lies between them is no longer marked as a cut."""
    is_quote = text == _QUOTE
    quotes = is_quote.nonzero()[0]
    # Before the first byte comes, by wrapping round, the last line's end.
    if len(quotes) % 2 or not is_cut[quotes[::2] - 1].all() or not is_cut[quotes[1::2] + 1].all():
        return False
    is_cut &= ~np.logical_xor.accumulate(is_quote)
    return True


def _may_have_empty_row(text: NDArray[np.uint8], row_ends: NDArray[np.intp]) -> bool:
    """A row holds something for sure if it has a printable byte other than a quote, or one that starts a letter."""
    is_content = ((text > _QUOTE) & (text < 0x7F)) | ((text > 0xC2) & (text != 0xE2) & (text != 0xEF))
    return not np.logical_or.reduceat(is_content, np.append(0, row_ends[:-1] + 1)).all()
