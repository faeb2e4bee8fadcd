"""Users' names, made fit for a figure. Widths are in ordinary letters."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, zip_longest

from rich.cells import cell_len

from cwplang.render.prose import printable


def breadth(text: str) -> float:
    """An estimate, in which a capital is wide and a Chinese character wider."""
    return sum(1.7 if each in "MWmw@%" else 1.25 if each.isupper() else min(cell_len(each), 1.8) for each in text)


def shortened(text: str, width: float) -> str:
    """Without its middle, if it is too long: names tend to differ at their ends."""
    text = _plain(text)
    if _start(text, width) == text:
        return text
    return f"{_start(text, 0.6 * width).rstrip()}…{_start(text[::-1], 0.4 * width - 1)[::-1].lstrip()}"


def wrapped(text: str, width: int, most_lines: int = 2) -> str:
    for room in range(width * most_lines, width, -2):
        lines, rest = [], shortened(text, room)
        while rest:
            line = _start(rest, width)
            if line != rest and " " in rest[1 : len(line) + 1]:
                line = rest[: rest.rindex(" ", 1, len(line) + 1)]
            lines.append(line)
            rest = rest[len(line) :].lstrip(" ")
        if len(lines) <= most_lines:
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
    return [f"{name[: width // 4]}…{name[start : len(name) - end]}{'…' if end else ''}" for name in names]


def _plain(text: str) -> str:
    """On one line, and without the characters that XML forbids."""
    return re.sub(r"[\t\n\ud800-\udfff\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], printable(text))


def _start(text: str, width: float) -> str:
    """As much as fits. A run of marks that take no room is cut too."""
    return text[: bisect_right(list(accumulate(map(breadth, text[: 4 * int(width)]))), width)]


def under(given: str | None, title: str) -> str:
    return f"{title}, given {given}" if given else title
