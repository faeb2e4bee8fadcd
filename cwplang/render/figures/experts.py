"""`panel`'s heat map, and the band in which a judged utility lies."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from cwplang.queries.check import CheckResult
from cwplang.queries.panel import PanelResult
from cwplang.queries.reconcile import ReconcileResult
from cwplang.render.figures.fitting import SMALLEST
from cwplang.render.figures.labels import breadth, distinct
from cwplang.render.figures.scales import scale, straight
from cwplang.render.figures.sheet import BLUE, FAINT, GREY, INK, RED, Sheet, is_narrow, tint
from cwplang.render.numbers import number

_CELL, _NUMBERED_CELL = 0.14, 0.5
"""The least side of a cell, and of one that holds its number, in inches."""
_MOST_MARKED = 30
_SHADES = LinearSegmentedColormap.from_list("disagreement", [tint(BLUE, 0.15), BLUE, "#03263d"])


def panel(result: PanelResult) -> Sheet | None:
    if len(result.experts) < 2:
        return None
    whole = np.array(result.disagreement)
    name_width, widest = (12, 2.3) if is_narrow() else (22, 5.6)
    kept = np.sort(np.argsort(-whole.sum(axis=0), kind="stable")[: round(widest / _CELL)])
    gaps, count = whole[np.ix_(kept, kept)], len(kept)
    names = distinct((result.experts[at].name for at in kept), name_width)
    size, side = SMALLEST, min(0.55 * count + 0.5, widest)
    is_upright = count * (max(map(breadth, names)) + 2) > 11 * widest
    sheet = Sheet("Who disagrees with whom", side + 0.45 + is_upright * 0.008 * size * max(map(breadth, names)))
    axes = sheet.subplots()
    edges, worst = np.arange(count + 1) - 0.5, gaps.max() or 1
    # Agreement is white, so that the least disagreement still shows.
    mesh = axes.pcolormesh(edges, edges, np.ma.masked_equal(gaps, 0), cmap=_SHADES, vmin=0, vmax=worst)
    axes.hlines(edges, -0.5, count - 0.5, color=FAINT, linewidth=0.8, clip_on=False)
    axes.vlines(edges, -0.5, count - 0.5, color=FAINT, linewidth=0.8, clip_on=False)
    axes.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5), frame_on=False)
    axes.xaxis.tick_top()
    axes.set_xticks(range(count), names, size=size, rotation=90 * is_upright)
    axes.set_yticks(range(count), names, size=size)
    axes.tick_params(length=0)
    is_numbered = count * _NUMBERED_CELL <= widest
    if is_numbered:
        for (row, column), gap in np.ndenumerate(gaps):
            colour = "white" if gap > 0.42 * worst else INK
            axes.text(column, row, number(gap, 2), ha="center", va="center", size=size, color=colour)
    if gaps.any() and not (is_numbered and is_narrow()):
        bar = sheet.colorbar(mesh, label="incoherence", aspect=6 * side, pad=0.03)
        bar.ax.spines[:].set_visible(False)
        straight(bar.ax.yaxis, 0, worst)
    sheet.notes.append(
        "Each cell is the incoherence of two experts pooled equally: unshaded if their judgments can all hold. "
        "The diagonal is each expert alone."
    )
    if count < len(whole):
        sheet.notes.append(f"Only the {count} of the {len(whole):,} experts who disagree most are shown.")
    return sheet


def utility(result: CheckResult | ReconcileResult) -> Sheet | None:
    if not result.band:
        return None
    outcomes, lower, upper = np.array(result.band).T
    sheet = Sheet("The utility that your judgments allow", 3.7)
    axes = sheet.subplots()
    scale(axes, "x", "outcome", [outcomes])
    scale(axes, "y", "utility", [(0, 1)])
    axes.grid()
    axes.fill_between(outcomes, lower, upper, color=tint(BLUE, 0.2), linewidth=0)
    axes.plot(outcomes, lower, outcomes, upper, color=BLUE, linewidth=1.2)
    if len(outcomes) <= _MOST_MARKED:
        for outcome, *ends in result.band:
            (line,) = axes.plot([outcome] * 2, ends, "o-", color=BLUE, linewidth=2, markersize=4, zorder=3)
        sheet.key["the range at an outcome"] = line
    (sheet.key["risk-neutral"],) = axes.plot(outcomes[[0, -1]], [0, 1], "--", color=GREY, linewidth=1.2)
    for stretch in result.flat or () if isinstance(result, CheckResult) else ():
        sheet.key["forced flat: a breach of tradeoff consistency"] = axes.axvspan(
            *stretch, facecolor="none", edgecolor=tint(RED, 0.6), hatch="//", linewidth=0.8, zorder=1.5
        )
    sheet.notes.append(
        "Every utility of the reconciled model lies in the band, but not every curve in the band is one."
    )
    return sheet
