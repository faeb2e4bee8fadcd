"""`mbr`: the marginal Bayes risk, with its facets and its nested intervals. These are Nau's figures 6 and 1."""

import numpy as np
from matplotlib.axes import Axes

from cwplang.model.bound import Side
from cwplang.model.rational import Floats
from cwplang.queries.mbr import MbrResult
from cwplang.render.curve import window
from cwplang.render.figures import rows
from cwplang.render.figures.labels import wrapped
from cwplang.render.figures.scales import Numbers, between, round_numbers, straight, written
from cwplang.render.figures.sheet import BLUE, COLOURS, GREY, INK, MARKERS, Sheet, is_narrow, tint
from cwplang.render.numbers import number

_MOST_FACETS = 60
_MOST_NAMED = 12


def mbr(result: MbrResult) -> Sheet | None:
    # A single point is no curve, and corners that floats can't tell apart would make a false one.
    if not 1 < len(result.points) == len({x for x, _ in result.points}):
        return None
    # Heights are drawn as losses, downward from 0: next to 1, a float has too few digits left to place a tick.
    xs, risks = np.array(result.points).T
    losses, view = 1 - risks, window(result.points)
    is_close_up = (view.left, view.right) != (xs[0], xs[-1])
    # Only the part in view is drawn: a corner a billion widths away is more than a renderer can place.
    across = np.array([view.left, *xs[(view.left < xs) & (xs < view.right)], view.right])
    down = np.interp(across, xs, losses)
    deepest = 1.05 * down.max() if 0 < down.max() < 0.9 else max(down.max(), 1)
    sheet = Sheet(f"The marginal Bayes risk of {result.term}", 3.7)
    axes = sheet.subplots()
    axes.set(xlim=(view.left, view.right), ylim=(deepest, -0.07 * deepest), ylabel="Bayes risk: 1 less the loss")
    axes.set_xlabel(wrapped(result.term, 70))
    straight(axes.xaxis, view.left, view.right)
    axes.set_yticks(round_numbers(0, deepest))
    axes.yaxis.set_major_formatter(Numbers(lambda loss: 1 - loss))

    axes.fill_between(across, down, deepest, color=tint(BLUE, 0.1), linewidth=0)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(across, down, color=INK, linewidth=1.8, zorder=3, clip_on=False)
    _nested_intervals(sheet, axes, result, xs, losses, down.max())
    _facets(sheet, axes, result, xs, losses)
    if is_close_up:
        sheet.notes.append(f"This is a close-up: the whole curve runs from {between(xs[0], xs[-1])}.")
    return sheet


def _nested_intervals(sheet: Sheet, axes: Axes, result: MbrResult, xs: Floats, losses: Floats, deepest: float) -> None:
    """The curve cut at a few round levels, each labelled with what `bounds ... at` answers there."""
    least, gap = result.least_loss, (0.11 if is_narrow() else 0.07) * axes.get_ylim()[0]
    cuts = {least: result.top}
    rising, falling = xs <= result.top[0], xs >= result.top[1]
    if deepest - least > gap:
        for level in round_numbers(least, deepest):
            if max(cuts) + gap < level < deepest - gap / 2:
                low = np.interp(level, losses[rising][::-1], xs[rising][::-1])
                cuts[level] = float(low), float(np.interp(level, losses[falling], xs[falling]))
    for level, ends in cuts.items():
        shown = np.clip(ends, *axes.get_xlim())
        # An interval that runs out of a close-up has no stop at that end.
        (line,) = axes.plot(shown, [level] * 2, "|-", color=BLUE, lw=1.2, ms=7, markevery=shown == ends, zorder=2)
        rows.remark(axes, level, ("\n" if is_narrow() else " ").join([f"at {number(level)}:", between(*ends)]))
    sheet.key["the interval at a level"] = line


def _facets(sheet: Sheet, axes: Axes, result: MbrResult, xs: Floats, losses: Floats) -> None:
    """Each sloping stretch's own line, up to the bound at which it costs nothing."""
    if not result.facets or len(result.facets) > _MOST_FACETS:
        return
    left, right = axes.get_xlim()
    bounds = written([facet.bound for facet in result.facets])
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
        axes.plot(ends[marked], heights[marked], marker, color=colour, zorder=4)
        meaning = f"{facet.side.operator} {bounds[at]} @ {number(facet.confidence)}"
        sheet.key[meaning if is_named else "a facet's line"] = line
    sheet.notes.append(
        "Each sloping stretch is one bound: its line, carried on, reaches a Bayes risk of 1 at that bound."
    )
