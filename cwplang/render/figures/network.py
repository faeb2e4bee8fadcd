"""`show`: what depends on what, from the inputs at the top to the decisions at the bottom."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from matplotlib.patches import Patch

from cwplang.queries.dependence import Part
from cwplang.queries.show import ShowResult
from cwplang.render.figures.labels import distinct
from cwplang.render.figures.sheet import BLUE, GREEN, GREY, MUTED, ORANGE, PURPLE, Sheet, is_narrow, tint

_FOLDED_FROM = 24
"""With more parts, those whose names differ only in an index are drawn as one."""
_MOST_PARTS = 60
_ACROSS, _ACROSS_A_PHONE = 6, 3
_ROW = 0.72
"""In inches."""
_STYLES = {
    "unknown": ("an unknown", ORANGE, "square"),
    "variable": ("an ordinary variable", PURPLE, "round"),
    "chance": ("a chance", BLUE, "round"),
    "gate": ("a named event", GREY, "round"),
    "decision": ("a decision's payoff", GREEN, "square"),
}


def show(result: ShowResult) -> Sheet | None:
    parts = _folded(result.network) if len(result.network) > _FOLDED_FROM else list(result.network)
    if not any(each.parents for each in parts):
        return None
    rows = _rows(parts, _ACROSS_A_PHONE if is_narrow() else _ACROSS)
    places = {name: ((at + 0.5) / len(row), -depth) for depth, row in enumerate(rows) for at, name in enumerate(row)}
    sheet = Sheet("What depends on what", _ROW * len(rows))
    axes = sheet.subplots()
    axes.set(xlim=(0, 1), ylim=(0.5 - len(rows), 0.5))
    axes.set_axis_off()
    boxes, labels = {}, dict(zip(places, distinct(places, 14, 2)))
    for name, kind, _ in (each for each in parts if each.name in places):
        meaning, colour, shape = _STYLES[kind]
        style = {"boxstyle": f"{shape},pad=0.35", "facecolor": tint(colour, 0.18), "edgecolor": colour}
        text = axes.text(*places[name], labels[name], ha="center", va="center", bbox=style, zorder=3)
        boxes[name], sheet.key[meaning] = text.get_bbox_patch(), Patch(facecolor=tint(colour, 0.18), edgecolor=colour)
    for name, _, parents in (each for each in parts if each.name in places):
        for parent in (each for each in parents if each in places):
            # An arrow that passes a row bends, so as not to seem to end there.
            bend = 0.12 if places[parent][1] - places[name][1] > 1 else 0
            arrow = {"arrowstyle": "-|>", "color": MUTED, "linewidth": 0.7, "connectionstyle": f"arc3,rad={bend}"}
            arrow |= {"patchA": boxes[parent], "patchB": boxes[name], "shrinkA": 0, "shrinkB": 1}
            axes.annotate("", places[name], places[parent], arrowprops=arrow, zorder=4 if not bend else 2)
    if len(parts) < len(result.network):
        sheet.notes.append("Parts whose names differ only in an index are drawn as one, without the arrows among them.")
    if len(places) < len(parts):
        sheet.notes.append(f"Only the {len(places)} parts nearest the bottom are drawn, of {len(parts):,}.")
    return sheet


def _folded(parts: Sequence[Part]) -> list[Part]:
    families = Counter(each.name.partition("[")[0] for each in parts)
    names = {
        each.name: f"{base}[...] ×{families[base]:,}"
        if families[base := each.name.partition("[")[0]] > 1
        else each.name
        for each in parts
    }
    folded: dict[str, Part] = {}
    for part in parts:
        name = names[part.name]
        parents = (*folded.get(name, part._replace(parents=())).parents, *(names[each] for each in part.parents))
        folded[name] = Part(name, part.kind, tuple(each for each in dict.fromkeys(parents) if each != name))
    return list(folded.values())


def _rows(parts: Sequence[Part], most_across: int) -> list[list[str]]:
    """Each part lies just above its highest child, and near the middle of its children. Folding can make circles."""
    children: dict[str, list[str]] = defaultdict(list)
    for part in parts:
        for parent in part.parents:
            children[parent].append(part.name)
    rows: list[list[str]] = []
    across: dict[str, float] = {}
    waiting = [each.name for each in reversed(parts)]

    def under(name: str) -> float:
        places = [across[each] for each in children[name] if each in across]
        return sum(places) / len(places) if places else 0.5

    while waiting and len(across) < _MOST_PARTS:
        ready = [name for name in waiting if all(each in across for each in children[name])] or waiting[:1]
        count = -(-len(ready) // -(-len(ready) // most_across))
        rows.append(row := sorted(ready[:count], key=lambda name: (under(name), -ready.index(name))))
        across |= {name: (at + 0.5) / len(row) for at, name in enumerate(row)}
        waiting = [name for name in waiting if name not in across]
    return rows[::-1]
