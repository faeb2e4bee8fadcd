"""`rank`: the plan of the closest decision that has later choices, as branches that end in what to do."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.text import Text

from cwplang.queries.choices import Choice
from cwplang.queries.rank import RankResult
from cwplang.render.answers.plans import MOST_LINES, lines_of
from cwplang.render.figures.labels import breadth, distinct, shortened, under
from cwplang.render.figures.ranking import decision_colour
from cwplang.render.figures.sheet import (
    COLOURS,
    GREY,
    INK,
    MUTED,
    SKY,
    Sheet,
    is_narrow,
    letters,
    tint,
)

_ROW = 0.29
"""In inches."""
_WIDEST_INDENT = 6
"""In letters."""
_MOST_OPTIONS = 3


def rank(result: RankResult) -> Sheet | None:
    plans = (
        (name, lines_of(result.choices, name)) for name in dict.fromkeys(each.decision for each in result.decisions)
    )
    name, whole = next((each for each in plans if each[1]), ("", []))
    if not (lines := whole[:MOST_LINES]):
        return None
    sheet = Sheet(under(result.given, f"The plan for {name}"), _ROW * (len(lines) + 1) + 0.2)
    axes, width = sheet.subplots(), letters()
    axes.set(xlim=(-1, width), ylim=(len(lines) + 0.5, -0.5))
    axes.set_axis_off()
    colours = _colours(result, [option for _, choice in lines for option in choice.open], name)
    axes.text(0, 0, shortened(name, width - 4), va="center", weight="bold", bbox=_box(colours[name]))
    indent = min(3 if is_narrow() else _WIDEST_INDENT, width / 2.5 / (1 + max(depth for depth, _ in lines)))
    above = {-1: 0}
    for row, (depth, choice) in enumerate(lines, 1):
        stem, above[depth] = indent * depth + 1, row
        axes.plot([stem, stem, stem + indent - 1.5], [above[depth - 1] + 0.4, row, row], color=GREY, linewidth=1)
        _branch(axes, stem + indent - 1, row, choice, colours, int(width - stem - indent))
    if any(choice.open[1:] for _, choice in lines):
        sheet.notes.append("Where several options stand side by side, the judgments don't settle the choice.")
    if len(whole) > MOST_LINES:
        sheet.notes.append(f"Only the first {MOST_LINES} choices are drawn.")
    return sheet


def _colours(result: RankResult, options: list[str], root: str) -> dict[str, str]:
    """An option that is also a decision has that decision's colour, and the others take those that are left."""
    decisions = {each.decision for each in result.decisions}
    colours = {each: decision_colour(result, each) for each in (root, *options) if each in decisions}
    spare = cycle([each for each in COLOURS if each not in (SKY, *colours.values())] or [GREY])
    return colours | {each: next(spare) for each in dict.fromkeys(options) if each not in colours}


def _branch(axes: Axes, left: float, row: int, choice: Choice, colours: dict[str, str], room: int) -> None:
    """What is seen, and after it each option that can be best, within so many letters."""
    options, seen = choice.open[:_MOST_OPTIONS], f"if {choice.sees}:" if choice.sees else "then"
    more = f"or {len(choice.open) - len(options)} more" if choice.open[_MOST_OPTIONS:] else ""
    room -= 6 * len(options) - 3 + len(more)
    seen = shortened(seen, max(room // 2, room - int(sum(map(breadth, options))), 4))
    last = axes.text(left, row, seen, va="center", color=MUTED, in_layout=False)
    longest = max(int(room - breadth(seen)) // len(options), 3)
    fits = sum(map(breadth, options)) <= room - breadth(seen)
    for at, (option, label) in enumerate(zip(options, options if fits else distinct(options, longest))):
        last = _after(axes, last, "or", MUTED) if at else last
        last = _after(axes, last, label, INK)
        last.set_bbox(_box(colours[option]))
    if more:
        _after(axes, last, more, MUTED)


def _after(axes: Axes, text: Text, words: str, colour: str) -> Text:
    return axes.annotate(words, (1, 0.5), (7, 0), text, "offset points", va="center", color=colour, in_layout=False)


def _box(colour: str) -> dict[str, object]:
    return {"boxstyle": "round,pad=0.25", "facecolor": tint(colour, 0.45), "linewidth": 0}
