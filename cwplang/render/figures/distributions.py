"""`bounds` on continuous variables: the band that holds each one's distribution function, with each expert's."""

from math import ceil, floor, log10

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

from cwplang.queries.bands import MOST_BANDS, Band
from cwplang.queries.bounds import BoundsResult
from cwplang.render.answers.bounds import clauses
from cwplang.render.figures.labels import wrapped
from cwplang.render.figures.scales import Numbers, between, round_numbers, straight
from cwplang.render.figures.sheet import BLUE, COLOURS, GREY, Sheet, is_narrow, tint

_DASHES = ("--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
"""One for each expert, while there are few enough to name."""
_LEADING_DIGITS = ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7))
_MARGIN = 0.35
"""How much is shown beyond the judged values on each side, as a share of their span, when the limits are far away."""


def bounds(result: BoundsResult) -> Sheet | None:
    if not (bands := result.bands):
        return None
    columns = 1 if is_narrow() else min(len(bands), 2)
    rows = ceil(len(bands) / columns)
    title = f"The distribution of {_name(bands[0])}" if len(bands) == 1 else "The distributions"
    sheet = Sheet(title + clauses(result), 3.6 if len(bands) == 1 else 2.4 * rows)
    experts = list(dict.fromkeys(name for band in bands for name in band.experts))
    for at, band in enumerate(bands):
        axes = sheet.add_subplot(rows, columns, at + 1)
        _band(sheet, axes, band, experts)
        _value_axis(sheet, axes, band, is_alone=len(bands) == 1)
        axes.set(ylim=(-0.02, 1.02), ylabel="" if at % columns else "probability of lying below")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    if any(not band.is_even for band in bands):
        sheet.notes.append("Every distribution function that meets the judgments runs inside the band.")
    if result.distributions > MOST_BANDS:
        sheet.notes.append(f"These are the first {MOST_BANDS} of {result.distributions:,}.")
    sheet.notes[:] = dict.fromkeys(sheet.notes)
    return sheet


def _name(band: Band) -> str:
    return band.variable + (f" given {band.given}" if band.given else "")


def _band(sheet: Sheet, axes: Axes, band: Band, experts: list[str]) -> None:
    whose = "the pool" if band.experts else "the judgments"
    if np.allclose(*band.whole):
        (sheet.key[f"the distribution function of {whose}"],) = axes.plot(band.values, band.whole.upper, c=BLUE, lw=2.4)
    else:
        area = axes.fill_between(band.values, *band.whole, facecolor=tint(BLUE, 0.22), edgecolor=BLUE, linewidth=1.6)
        axes.plot(band.values, np.transpose(band.whole), c=BLUE, lw=1.6)
        sheet.key[f"the band of {whose}"] = area
    is_named = len(experts) <= len(_DASHES)
    for name, curves in band.experts.items():
        at = experts.index(name)
        colour, dashes = (COLOURS[1 + at], _DASHES[at]) if is_named else (GREY, "-")
        for curve in curves[:1] if np.allclose(*curves) else curves:
            (line,) = axes.plot(band.values, curve, c=colour, ls=dashes, lw=1.2 if is_named else 0.5, zorder=1.5)
        sheet.key[wrapped(name, 40, 1) if is_named else "one expert's"] = line


def _value_axis(sheet: Sheet, axes: Axes, band: Band, *, is_alone: bool) -> None:
    limits = low, high = band.values[0], band.values[-1]
    if len(band.judged) > 1:
        first, last = np.log(band.judged)[[0, -1]] if band.is_log else (band.judged[0], band.judged[-1])
        near = np.array([first - _MARGIN * (last - first), last + _MARGIN * (last - first)])
        whole = np.log(high / low) if band.is_log else high - low
        if 4 * (last - first) < whole:
            low, high = np.clip(np.exp(near) if band.is_log else near, *limits).tolist()
            runs = f"its limits are {between(*limits)}" if is_alone else "the limits lie further out"
            sheet.notes.append(f"This is a close-up of the judged values: {runs}.")
    if band.is_log:
        axes.set_xscale("log")
        axes.set_xticks(_log_ticks(low, high, 8 if is_alone and not is_narrow() else 4))
        axes.xaxis.set_major_formatter(Numbers())
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        straight(axes.xaxis, low, high)
    axes.set(
        xlim=(low, high), xlabel=wrapped(_name(band) + " (logarithmic scale)" * band.is_log, 70 if is_alone else 44)
    )


def _log_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers that are about evenly spread on a logarithmic axis."""
    decades = range(floor(log10(low)), ceil(log10(high)) + 1)
    for leads in _LEADING_DIGITS:
        ticks = [tick for power in decades for lead in leads if low <= (tick := float(f"{lead}e{power}")) <= high]
        if len(ticks) >= 3:
            return ticks[:: ceil(len(ticks) / most)]
    return round_numbers(low, high, most - 1)
