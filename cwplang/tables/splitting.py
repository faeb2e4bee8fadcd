"""Cutting a block of lines into cells all at once, which is quicker than the csv module's list for each row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cwplang.tables.grid import Batch, Row

Bytes = NDArray[np.uint8]
Marks = NDArray[np.bool_]
Places = NDArray[np.intp]

_QUOTE, _LINE_END = ord('"'), ord("\n")
_CUT, _DROP = "\x1f", "\x1e"
"""Written over the separators, and over the quotes that are no part of a cell."""


def split(block: str, separator: str, first: int, header: Row, columns: Sequence[int]) -> tuple[Batch, int] | None:
    """The batch, and the number of rows with the empty ones. None if anything in the block needs a closer look."""
    if not block.endswith("\n") or _CUT in block or _DROP in block:
        return None
    data = bytearray(block.encode())
    text = np.frombuffer(data, np.uint8)
    is_cut = (text == ord(separator)) | (text == _LINE_END)
    if '"' in block and not _unquote(text, is_cut):
        return None
    # Cell i ends at cuts[i], and row j has the cells from firsts[j] to lasts[j].
    cuts = is_cut.nonzero()[0]
    lasts = (text[cuts] == _LINE_END).nonzero()[0]
    firsts = np.append(0, lasts[:-1] + 1)
    text[cuts] = ord(_CUT)
    is_filled = _filled(text, np.append(0, cuts[lasts[:-1]] + 1))
    if is_filled is None:
        return None
    cells = data.translate(None, _DROP.encode()).decode().split(_CUT)

    width, widths, count = len(header.cells), lasts - firsts + 1, len(lasts)
    if is_filled.all() and (widths == width).all():
        return Batch(range(first, first + count), [cells[at:-1:width] for at in columns]), count
    is_wide = (widths > width) & is_filled
    last_named = firsts[is_wide] + header.extent - 1
    if (cuts[lasts[is_wide]] - cuts[last_named] != lasts[is_wide] - last_named).any():
        return None
    firsts, widths = firsts[is_filled], widths[is_filled]
    # What follows the last cut is empty, and stands for the cells that a short row lacks.
    places = (np.where(at < widths, firsts + at, -1).tolist() for at in columns)
    numbers = (is_filled.nonzero()[0] + first).tolist()
    return Batch(numbers, [list(map(cells.__getitem__, each)) for each in places]), count


def _unquote(text: Bytes, is_cut: Marks) -> bool:
    """Whether quotes only enclose whole cells, and are doubled inside them. If so, nothing inside is a cut."""
    is_quote = text == _QUOTE
    quotes = is_quote.nonzero()[0]
    opening, closing = quotes[::2], quotes[1::2]
    # Before the first byte comes, by wrapping round, the last line's end.
    is_doubled = is_quote[opening - 1]
    if len(quotes) % 2 or not (is_cut[opening - 1] | is_doubled).all() or not (is_cut | is_quote)[closing + 1].all():
        return False
    is_cut &= ~np.logical_xor.accumulate(is_quote)
    text[closing] = text[opening[~is_doubled]] = ord(_DROP)
    return True


def _filled(text: Bytes, starts: Places) -> Marks | None:
    """Which rows hold anything. None if one has only bytes that might be an odd kind of space."""
    is_visible = ((text > ord(" ")) & (text < 0x7F)) | ((text > 0xC2) & (text < 0xE1)) | ((text > 0xE3) & (text < 0xEF))
    is_filled: Marks = np.logical_or.reduceat(is_visible, starts)
    if is_filled.all():
        return is_filled
    is_blank = (text >= ord(_DROP)) & (text <= ord(" "))
    return is_filled if (is_filled | np.logical_and.reduceat(is_blank, starts)).all() else None
