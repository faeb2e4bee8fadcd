"""`tornado`: a row for each input, with the term's range when the input is at each of its ends."""

from collections.abc import Sequence

from cwplang.queries.tornado import Swing, TornadoResult
from cwplang.render.answers.tornado import AT_LIMITS, how_set, varied
from cwplang.render.figures import rows
from cwplang.render.figures.labels import shortened
from cwplang.render.figures.scales import between, scale
from cwplang.render.figures.sheet import BLUE, GREY, INK, ORANGE, Sheet, tint

_MOST_ROWS = 25
_OFFSET = 0.11
"""Of each range from the middle of its row, in rows."""


def tornado(result: TornadoResult) -> Sheet | None:
    return _drawn(result, varied(result), f"What moves {shortened(result.term, 80)}", how_set(result))


def singles(result: TornadoResult) -> Sheet | None:
    title = f"How far each single number could move {shortened(result.term, 80)}"
    return _drawn(result, result.singles, title, f"{AT_LIMITS.capitalize()}.")


def _drawn(result: TornadoResult, swings: Sequence[Swing], title: str, note: str) -> Sheet | None:
    bars = [(each, each.low, each.high) for each in swings if each.low and each.high][:_MOST_ROWS]
    if not bars:
        return None
    names = [each.input for each, *_ in bars]
    sheet = Sheet(title, rows.height(names) + 0.1 * len(names) + rows.AXIS)
    axes = sheet.subplots()
    rows.label(axes, names, [f"set to {between(*each.ends).replace(' to ', ', then ')}" for each, *_ in bars])
    for row, (_, low, high) in enumerate(bars):
        start, end = sorted((sum(low) / 2, sum(high) / 2))
        sheet.key["the gap between their middles"] = axes.barh(row, end - start, 0.5, start, color=tint(GREY, 0.8))[0]
        sheet.key["input at its lower end"] = rows.interval(axes, row - _OFFSET, *low, BLUE, 1.6)
        sheet.key["at its upper end"] = upper = rows.interval(axes, row + _OFFSET, *high, ORANGE, 1.6)
        upper.set(marker="D", markersize=4)
    if now := result.now:
        sheet.key["now" if now.lower == now.upper else "the middle of its range now"] = axes.axvline(
            sum(now) / 2, color=INK, linestyle=":", linewidth=1
        )
    scale(axes, "x", result.term, [(*low, *high) for _, low, high in bars])
    sheet.notes.append(note)
    if len(bars) < len(swings):
        sheet.notes.append(f"Only {len(bars)} of the {len(swings):,} inputs are shown.")
    if not result.proved:
        sheet.notes.append("The search ended before its proof did, so some ranges may be too wide.")
    return sheet
