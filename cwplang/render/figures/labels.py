"""Users' names, made fit for a figure. Widths are in cells, of which a Chinese character takes two."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from cwplang.render.prose import printable


def plain(text: str) -> str:
    """On one line, and without the characters that XML forbids."""
    return re.sub(r"[\t\n\ud800-\udfff\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], printable(text))


def shortened(text: str, width: int) -> str:
    """Without its middle, if it is too long: names tend to differ at their ends."""
    text = plain(text)
    if cell_len(text) <= width:
        return text
    head, tail = chop_cells(text[:width], width * 3 // 5)[0], chop_cells(text[::-1][:width], width * 2 // 5 - 1)[0]
    return f"{head.rstrip()}…{tail[::-1].lstrip()}"


def wrapped(text: str, width: int, most_lines: int = 2) -> str:
    for room in range(width * most_lines, width - 1, -2):
        lines = [""]
        for word in shortened(text, room).split(" "):
            if lines[-1] and cell_len(joined := f"{lines[-1]} {word}") <= width:
                lines[-1] = joined
            else:
                lines += chop_cells(word, width)
        if len(lines := [line for line in lines if line]) <= most_lines:
            return "\n".join(lines)
    return shortened(text, width)


def distinct(names: Iterable[str], width: int, most_lines: int = 1) -> list[str]:
    """A label for each name. Names that would be cut to the same label lose what they share instead."""
    names = list(names)
    labels = {name: wrapped(name, width, most_lines) for name in names}
    for label, count in Counter(labels.values()).items():
        if count > 1:
            alike = [name for name in labels if labels[name] == label]
            labels |= dict(zip(alike, (wrapped(each, width, most_lines) for each in _differences(alike, width))))
    return [labels[name] for name in names]


def _differences(names: list[str], width: int) -> list[str]:
    """Each name's start, and the part in which they differ with a little on each side."""

    def shared(texts: Iterable[str]) -> int:
        columns = zip_longest(*texts)
        return max(next(at for at, letters in enumerate(columns) if len(set(letters)) > 1) - width // 8, 0)

    start, end = shared(names), shared(name[::-1] for name in names)
    return [f"{name[: width // 4]}…{name[start : len(name) - end]}{'…' * bool(end)}" for name in names]


def under(given: str | None, title: str) -> str:
    return f"{title}, given {given}" if given else title
