"""`rank` and `choose`: a row for each decision."""

from math import inf

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cwplang.queries.choose import ChooseResult
from cwplang.queries.rank import Ranked, RankResult, Status
from cwplang.render.answers.caveats import basis
from cwplang.render.answers.rank import distance_text, worth_naming
from cwplang.render.figures import rows
from cwplang.render.figures.labels import under
from cwplang.render.figures.scales import between, scale
from cwplang.render.figures.sheet import FAINT, INK, MUTED, Sheet, colour_of, is_narrow
from cwplang.render.numbers import apart, loss, number
from cwplang.render.units import counted_in


def rank(result: RankResult) -> Sheet | None:
    whole, result = result, result.by_decision
    if len(result.decisions) == 1:
        return None
    dominated = [each for each in result.decisions if each.status is Status.DOMINATED]
    contenders = [each for each in result.decisions if each.status is not Status.DOMINATED]
    named = worth_naming(dominated)
    shown = (contenders + named)[: rows.MOST_ROWS]
    names = [each.name for each in shown]
    sheet = Sheet(under(result.given, "How far each decision is from being the best"), rows.height(names) + rows.AXIS)
    axes = sheet.subplots()
    text = apart((each.standing for each in shown if each.standing is not None), loss)
    rows.label(axes, names, [_remark(each, text) for each in shown])
    proved = [[end for end in each.range if end < inf] for each in shown if each.range]
    is_reconciled = any(each.reconciled is not None for each in shown)
    scale(
        axes,
        "x",
        "distance in the reconciled model" if is_reconciled else "distance",
        [[0], *([distance] for distance in text), *proved],
    )

    for row, each in enumerate(shown):
        if each.range:
            end = min(each.range.upper, axes.get_xlim()[1])
            sheet.key["the proved range of a distance"] = rows.interval(axes, row, each.range.lower, end, MUTED, 3)
        elif each.standing is not None:
            colour = decision_colour(whole, each.name)
            marker, meaning = ("D", "closest") if each.rank == 1 else ("o", "others")
            axes.plot([0, each.standing], [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
            axes.plot(each.standing, row, marker, color=colour, markersize=6.5)
            sheet.key[meaning] = Line2D([], [], linestyle="", marker=marker, color=MUTED)
    if result.incoherence and not is_reconciled:
        sheet.key["the incoherence: nothing can be closer"] = axes.axvline(result.incoherence, color=INK, ls=":", lw=1)
    sheet.notes.append(f"Shorter is better. At distance 0 a decision can be best within {basis(result)}.")
    rows.note_the_rest(sheet, len(contenders), "decisions that can be best")
    if hidden := len(dominated) - len(shown[len(contenders) :]):
        sheet.notes.append(f"Never best, and not shown: {hidden:,} more.")
    return sheet


def decision_colour(result: RankResult, decision: str) -> str:
    """One that is listed as its strategies has the colour of the strategy that stands for it."""
    strategies = [each.name for each in result.leading if each.decision == decision]
    return colour_of(result, min([decision, *strategies[:1]], key=result.place_of))


def _remark(decision: Ranked, text: dict[float, str]) -> str:
    if decision.standing is not None:
        return text[decision.standing]
    return distance_text(None, decision.range) if decision.range else "never best"


def choose(result: ChooseResult) -> Sheet | None:
    ranges = {
        each.name: (each.lower, each.upper)
        for each in result.expectations
        if each.lower is not None and each.upper is not None
    }
    if not ranges:
        return None
    chosen = {criterion: set(names) for criterion, names in result.chosen.items()}
    votes = {name: sum(name in names for names in chosen.values()) for name in ranges}
    strategies = {each.name for each in result.expectations if each.rules}
    worth_a_row = [name for name in ranges if votes[name] or name not in strategies]
    kept = sorted(worth_a_row, key=lambda name: (-votes[name], -ranges[name][0]))[: rows.MOST_ROWS]
    names = sorted(kept, key=lambda name: -ranges[name][0])

    what = "expected utility" if result.has_utility else "expected payoff"
    title = f"Each decision's {what}" + (f" at level {number(result.level)}" if result.level else "")
    sheet = Sheet(under(result.given, title), rows.height(names) + rows.AXIS + 0.6)
    axes, grid = sheet.subplots(1, 2, width_ratios=[11 if is_narrow() else 18, len(chosen)])
    rows.label(axes, names, [] if is_narrow() else [between(*ranges[name]) for name in names])
    scale(axes, "x", counted_in(None if result.has_utility else result.unit, what), (ranges[name] for name in names))
    for row, name in enumerate(names):
        rows.interval(axes, row, *ranges[name], colour_of(result, name), 6 if votes[name] else 2)
    sheet.key["the best of the lowest expectations"] = axes.axvline(
        max(low for low, _ in ranges.values()), color=INK, ls=":", lw=1
    )
    grid.set_ylim(axes.get_ylim())
    _ballot(grid, names, chosen)
    sheet.notes.append("A dot marks each decision that a criterion chooses.")
    rows.note_the_rest(sheet, len(ranges), "decisions")
    return sheet


def _ballot(grid: Axes, names: list[str], chosen: dict[str, set[str]]) -> None:
    grid.set(xlim=(-0.5, len(chosen) - 0.5), yticks=[], frame_on=False)
    grid.xaxis.tick_top()
    grid.set_xticks(range(len(chosen)), list(chosen), rotation=90, size=8.5)
    grid.tick_params(length=0)
    cells = [
        (column, row, name in picks) for column, picks in enumerate(chosen.values()) for row, name in enumerate(names)
    ]
    columns, places, are_chosen = zip(*cells)
    sizes, colours = zip(*((36, INK) if is_chosen else (8, FAINT) for is_chosen in are_chosen))
    grid.scatter(columns, places, s=sizes, c=colours, clip_on=False)
