"""`ask`: a tornado of thresholds. Each term's range is split into the parts in which each decision can be best."""

from itertools import accumulate

from matplotlib.axes import Axes

from cwplang.queries.ask import AskResult, Question
from cwplang.render.answers.ask import thresholds, worth_showing
from cwplang.render.figures import rows
from cwplang.render.figures.labels import distinct
from cwplang.render.figures.scales import between, straight
from cwplang.render.figures.sheet import FAINT, INK, LINE, Sheet, colour_of, is_narrow
from cwplang.render.numbers import number

_MOST_RULES = 8
_PANEL = 0.62
"""The height of a panel's title and ticks, in inches."""
_TALLEST = 8.5
"""What fits on a page."""


def ask(result: AskResult) -> Sheet | None:
    if not (questions := worth_showing(result)):
        return None
    lanes = [sorted(each.decisions, key=each.decisions.__getitem__)[: rows.MOST_ROWS] for each in questions]
    count = max(sum(height <= _TALLEST for height in accumulate(rows.height(lane) + _PANEL for lane in lanes)), 1)
    shown, lanes = questions[:count], lanes[:count]
    terms = distinct((each.term for each in shown), 60)
    heights = list(map(rows.height, lanes))
    title = "Where the best decision changes" + (f", at level {number(result.at)}" if result.at is not None else "")
    sheet = Sheet(title, sum(heights) + (_PANEL + is_narrow() * LINE) * len(shown))
    panels = sheet.subplots(len(shown), squeeze=False, height_ratios=heights)
    for (axes,), question, term, lane in zip(panels, shown, terms, lanes):
        axes.set_title(f"{term}: {number(question.left, 3)} left", weight="bold", size=9, pad=3)
        _panel(sheet, axes, question, {name: colour_of(result, name) for name in lane})
    sheet.notes.append(
        "Each bar is the part of a term's range in which that decision can be best. Left: how many decisions could "
        "still be best, on average, once the term is known."
    )
    if len(shown) < len(questions):
        sheet.notes.append(f"There is room for only {len(shown)} of the {len(questions):,} terms.")
    rows.note_the_rest(sheet, len(shown[0].decisions), "decisions")
    return sheet


def _panel(sheet: Sheet, axes: Axes, question: Question, colours: dict[str, str]) -> None:
    parts = [question.decisions[name] for name in colours]
    rows.label(axes, list(colours), [between(*part) for part in parts])
    width = max(question.upper - question.lower, 1e-11 * abs(question.upper))
    axes.set_xlim(limits := (question.lower - width / 50, question.upper + width / 50))
    straight(axes.xaxis, *limits)
    axes.grid(False, axis="x")
    for row, (part, colour) in enumerate(zip(parts, colours.values())):
        axes.plot([question.lower, question.upper], [row, row], color=FAINT, linewidth=6, solid_capstyle="butt")
        rows.interval(axes, row, *part, colour)
    inner = thresholds(question)
    for threshold in sorted(inner) if len(inner) <= _MOST_RULES else ():
        sheet.key["a threshold"] = axes.axvline(threshold, color=INK, linestyle=":", linewidth=1, zorder=1)
