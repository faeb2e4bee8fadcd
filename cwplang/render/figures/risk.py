"""`mbr`: the marginal Bayes risk, with its facets and its nested intervals. These are Nau's figures 6 and 1."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from cwplang.model.bound import Side
from cwplang.model.rational import Floats
from cwplang.queries.mbr import MbrResult
from cwplang.render.curve import window
from cwplang.render.figures.labels import wrapped
from cwplang.render.figures.scales import Numbers, straight
from cwplang.render.figures.sheet import BLUE, COLOURS, GREY, INK, MARKERS, MUTED, Sheet, tint
from cwplang.render.numbers import apart, between, number

_MOST_FACETS = 60
_MOST_NAMED = 12


def mbr(result: MbrResult) -> Sheet | None:
    if len(result.points) < 2:
        return None
    # Heights are drawn as losses, downward from 0: next to 1, a float has too few digits left to place a tick.
    xs, risks = np.array(result.points).T
    losses, view = 1 - risks, window(result.points)
    deepest = 1 - view.bottom
    sheet = Sheet(f"The marginal Bayes risk of {result.term}", 3.7)
    axes = sheet.subplots()
    axes.set(xlim=(view.left, view.right), ylim=(deepest, -0.07 * deepest), ylabel="Bayes risk: 1 less the loss")
    axes.set_xlabel(wrapped(result.term, 70))
    straight(axes.xaxis, view.left, view.right)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, deepest)
    axes.set_yticks([tick for tick in ticks if 0 <= tick <= deepest * (1 + 1e-6)])
    axes.yaxis.set_major_formatter(Numbers(lambda loss: 1 - loss))

    # Only the part in view is drawn: a corner a billion widths away is more than a renderer can place.
    across = np.array([view.left, *xs[(view.left < xs) & (xs < view.right)], view.right])
    down = np.interp(across, xs, losses)
    axes.fill_between(across, down, deepest, color=tint(BLUE, 0.1), linewidth=0)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(across, down, color=INK, linewidth=1.8, zorder=3, clip_on=False)
    _nested_intervals(sheet, axes, result, xs, losses, min(down.max(), deepest))
    _facets(sheet, axes, result, xs, losses)
    if (view.left, view.right) != (xs[0], xs[-1]):
        sheet.notes.append(f"This is a close-up: the whole curve runs from {between(xs[0], xs[-1])}.")
    return sheet


def _nested_intervals(sheet: Sheet, axes: Axes, result: MbrResult, xs: Floats, losses: Floats, deepest: float) -> None:
    """The curve cut at a few round levels, each labelled with what `bounds ... at` answers there."""
    least, gap = result.least_loss, 0.07 * axes.get_ylim()[0]
    cuts = {least: result.top}
    rising, falling = xs <= result.top[0], xs >= result.top[1]
    if deepest - least > gap:
        for level in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(least, deepest):
            if max(cuts) + gap < level < deepest - gap / 2:
                low = np.interp(level, losses[rising][::-1], xs[rising][::-1])
                cuts[level] = float(low), float(np.interp(level, losses[falling], xs[falling]))
    for level, ends in cuts.items():
        (line,) = axes.plot(
            np.clip(ends, *axes.get_xlim()), [level] * 2, "|-", color=BLUE, linewidth=1.2, ms=7, zorder=2
        )
        axes.annotate(
            f"at {number(level)}: {between(*ends)}",
            (1, level),
            xycoords=axes.get_yaxis_transform(),
            xytext=(8, 0),
            textcoords="offset points",
            va="center",
            size=8.5,
            color=MUTED,
        )
    sheet.key["the interval at a level"] = line


def _facets(sheet: Sheet, axes: Axes, result: MbrResult, xs: Floats, losses: Floats) -> None:
    """Each sloping stretch's own line, up to the bound at which it costs nothing."""
    if not result.facets or len(result.facets) > _MOST_FACETS:
        return
    left, right = axes.get_xlim()
    text = apart(facet.bound for facet in result.facets)
    lower = [facet for facet in result.facets if facet.side is Side.LOWER]
    # The corner at each facet's foot: the lower bounds come first among the stretches, and the upper ones last.
    feet = [*range(len(lower)), *range(len(xs) - len(result.facets) + len(lower), len(xs))]
    for at, (facet, foot) in enumerate(zip(result.facets, feet)):
        is_named = len(result.facets) <= _MOST_NAMED
        colour, marker = (COLOURS[1 + at % 5], MARKERS[at % len(MARKERS)]) if is_named else (GREY, ".")
        ends = np.clip([xs[foot], facet.bound], left, right)
        heights = losses[foot] * (facet.bound - ends) / (facet.bound - xs[foot])
        marked = [1] if left <= facet.bound <= right else []
        (line,) = axes.plot(ends, heights, "--", color=colour, linewidth=1, marker=marker, markevery=marked, zorder=2.5)
        meaning = f"{facet.side.operator} {text[facet.bound]} @ {number(facet.confidence)}"
        sheet.key[meaning if is_named else "a facet's line"] = line
    sheet.notes.append(
        "Each sloping stretch is one bound: its line reaches a Bayes risk of 1 at that bound, and is the"
    )
    sheet.notes.append("steeper the more confident it is.")
