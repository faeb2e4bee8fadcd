"""`bounds`, `reconcile` and `posterior`: a row for each range."""

import re
from collections.abc import Sequence

from cwplang.queries.bounds import BoundsResult, TermBounds
from cwplang.queries.posterior import BlockUpdate, PosteriorResult, ValueUpdate
from cwplang.queries.reconcile import ReconcileResult
from cwplang.render.answers.bounds import clauses
from cwplang.render.figures import rows
from cwplang.render.figures.scales import between, scale
from cwplang.render.figures.sheet import BLUE, GREY, INK, ORANGE, RED, Sheet

_MEASURES = {"P": "probability", "W": "decision weight", "U": "utility", "E": "expected value"}


def bounds(result: BoundsResult) -> Sheet | None:
    if all(each.lower is None for each in result.bounds):
        return None
    return _ranges(f"Lower and upper bounds{clauses(result)}", result.bounds)


def reconcile(result: ReconcileResult) -> Sheet | None:
    terms = [
        TermBounds(f"P({variable} = {value})", *interval, None)
        for variable, values in result.distribution.items()
        for value, interval in values.items()
    ]
    if result.band or not terms:
        return None
    return _ranges("The probabilities in the reconciled model", terms)


def _ranges(title: str, terms: Sequence[TermBounds]) -> Sheet:
    """Money and probabilities can't share an axis, so each measure has a panel."""
    panels: dict[str, list[TermBounds]] = {}
    for each in terms[: rows.MOST_ROWS]:
        panels.setdefault(_measure(each.term), []).append(each)
    heights = [rows.height([each.term for each in panel]) for panel in panels.values()]
    sheet = Sheet(title, sum(heights) + rows.AXIS * len(panels))
    grid = sheet.subplots(len(panels), squeeze=False, height_ratios=heights)
    for (axes,), (measure, panel) in zip(grid, panels.items()):
        rows.label(axes, [each.term for each in panel], list(map(_remark, panel)))
        drawn: list[Sequence[float]] = [] if measure.endswith("value") else [(0.0,)]
        for row, each in enumerate(panel):
            if each.envelope:
                sheet.key["the span of the experts' own answers"] = rows.interval(axes, row, *each.envelope, GREY, 1.5)
                drawn.append(each.envelope)
            if each.lower is not None and each.upper is not None:
                meaning, colour = _meaning(each.lower > each.upper, each.compromise)
                sheet.key[meaning] = rows.interval(axes, row, each.lower, each.upper, colour)
                drawn.append((each.lower, each.upper))
        scale(axes, "x", measure, drawn)
    if list(sheet.key) == ["the range"]:
        sheet.key.clear()
    rows.note_the_rest(sheet, len(terms), "terms")
    return sheet


def _measure(term: str) -> str:
    """`P(a | b)` is a probability, but `Price` and `P(a) / P(b)` are not."""
    outline, brackets = re.sub(r'"[^"]*"', "name", term), 1
    while brackets:
        outline, brackets = re.subn(r"\([^()]*\)", "\0", outline)
    call = re.fullmatch("(.)\0(?: given .*)?", outline)
    return _MEASURES.get(call[1], "value") if call else "value"


def _meaning(is_crossed: bool, is_compromise: bool) -> tuple[str, str]:
    if is_crossed:
        return "crossed: the lower bound is above the upper", RED
    return ("a compromise: squeezed by disagreement", ORANGE) if is_compromise else ("the range", BLUE)


def _remark(found: TermBounds) -> str:
    if found.lower is None or found.upper is None:
        return "no range"
    return (
        between(found.lower, found.upper)
        + (", crossed" if found.lower > found.upper else "")
        + (", compromise" if found.compromise else "")
    )


def posterior(result: PosteriorResult) -> Sheet:
    everything = [(update, value) for update in result.updates for value in update.values]
    shown = everything[: rows.MOST_ROWS]
    names = [_name(*each) for each in shown]
    sheet = Sheet(
        "The chance of the next case, before and after the data", rows.height(names) + 0.12 * len(names) + rows.AXIS
    )
    axes = sheet.subplots()
    rows.label(axes, names, [between(*value.posterior) for _, value in shown])
    drawn: list[Sequence[float]] = [(0.0,)]
    for row, (update, value) in enumerate(shown):
        sheet.key["prior"] = rows.interval(axes, row - 0.2, *value.prior, GREY, 2)
        sheet.key["posterior"] = rows.interval(axes, row + 0.15, *value.posterior, BLUE, 5)
        drawn += [value.prior, value.posterior]
        if update.count:
            drawn.append([frequency := value.count / update.count])
            (sheet.key["observed frequency"],) = axes.plot(
                frequency, row, "D", color=ORANGE, mec=INK, mew=0.6, ms=5.5, zorder=3
            )
        if row and update is not shown[row - 1][0]:
            axes.axhline(row - 0.5, color=GREY, linewidth=0.6)
    scale(axes, "x", "probability", drawn)
    sheet.notes.append("The numbers are the posterior's bounds on the next case. They are not credible intervals.")
    rows.note_the_rest(sheet, len(everything), "values")
    return sheet


def _name(update: BlockUpdate, value: ValueUpdate) -> str:
    whose = f"{update.expert}: " if update.expert else ""
    return f"{whose}{update.variable} = {value.name}" + (f" | {update.given}" if update.given else "")
