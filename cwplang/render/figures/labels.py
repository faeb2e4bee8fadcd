"""Users' names, made fit for a figure. Widths are in ordinary letters."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import accumulate, groupby, zip_longest
from operator import itemgetter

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
    """A label for each name, and no two alike.

    Names that would be cut to the same label lose what they share instead. If that is not enough, they are numbered.
    """
    names = list(names)
    labels = {name: wrapped(name, width, most_lines) for name in names}
    for shorten in _differing_words, partial(_differences, width=width):
        for alike in _alike(labels):
            labels |= {name: wrapped(short, width, most_lines) for name, short in zip(alike, shorten(alike))}
    if _alike(labels):
        labels = {name: wrapped(f"{count}. {name}", width, most_lines) for count, name in enumerate(labels, 1)}
    return [labels[name] for name in names]


def _alike(labels: Mapping[str, str]) -> list[list[str]]:
    """The groups of names that share a label."""
    groups: dict[str, list[str]] = {}
    for name, label in labels.items():
        groups.setdefault(label, []).append(name)
    return [names for names in groups.values() if len(names) > 1]


def _differing_words(names: list[str]) -> list[str]:
    """Each name's first word, and those that the others don't all have in the same place."""
    words = [name.split(" ") for name in names]
    is_kept = [not at or len(set(column)) > 1 for at, column in enumerate(zip_longest(*words))]
    runs = (groupby(zip(is_kept, each), itemgetter(0)) for each in words)
    return ["".join(" ".join(word for _, word in run) if kept else "…" for kept, run in each) for each in runs]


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
