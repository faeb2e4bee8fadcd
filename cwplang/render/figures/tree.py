"""`rank`: the plan of the closest decision that has later choices."""

from matplotlib.lines import Line2D

from cwplang.queries.rank import RankResult
from cwplang.render.answers.plans import MOST_LINES, lines_of, said
from cwplang.render.figures.labels import shortened, under
from cwplang.render.figures.sheet import BLUE, GREY, ORANGE, Sheet, letters

_ROW = 0.26
"""In inches."""
_INDENT = 3
"""In letters."""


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
    axes.plot(0, 0, "s", color=GREY)
    axes.text(1.5, 0, shortened(name, width - 4), va="center", weight="bold")
    above = {-1: 0}
    for row, (depth, choice) in enumerate(lines, 1):
        left, above[depth] = _INDENT * (depth + 1), row
        axes.plot(
            [left - _INDENT, left - _INDENT, left], [above[depth - 1], row, row], color=GREY, linewidth=1, zorder=1
        )
        marker, colour, meaning = (
            ("D", ORANGE, "a choice still open") if choice.open[1:] else ("s", BLUE, "a settled choice")
        )
        axes.plot(left, row, marker, color=colour)
        axes.text(left + 1.5, row, shortened(said(choice), max(width - left - 6, 8)), va="center")
        sheet.key[meaning] = Line2D([], [], linestyle="", marker=marker, color=colour)
    if len(whole) > MOST_LINES:
        sheet.notes.append(f"Only the first {MOST_LINES} choices are drawn.")
    return sheet
