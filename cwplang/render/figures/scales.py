"""Number axes, written as the text writes its numbers, and logarithmic where that is the only way to see them all."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil, floor, log10

from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.ticker import FixedLocator, Formatter, MaxNLocator, NullLocator

from cwplang.render.figures.labels import wrapped
from cwplang.render.numbers import apart, number

_WIDEST_RATIO = 500
"""Past this, the least value on a straight scale can't be told from 0."""
_MOST_DECADES = 6
"""That have a tick."""
_WIDEST_SPAN = 120
"""In decades. Matplotlib's transform overflows not far past twice this."""
_LONGEST_IN_FULL = 1e9
_STEPS = (1, 2, 5, 10)
_TICKS_WIDTH = 34
"""In characters, on an axis that long names have left short."""


def written(values: Sequence[float]) -> list[str]:
    """As in the text, except that where some would be very long, they take an exponent."""

    def with_exponent(value: float, digits: int) -> str:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}" if abs(value) >= 1000 else number(value, digits)

    text = apart(values, with_exponent if any(abs(value) >= _LONGEST_IN_FULL for value in values) else number)
    return [text[value] for value in values]


def between(lower: float, upper: float) -> str:
    return " to ".join(dict.fromkeys(written((lower, upper))))


class Numbers(Formatter):
    """`shown` turns a place on the axis into the number that it stands for."""

    def __init__(self, shown: Callable[[float], float] = float) -> None:
        self._shown = shown

    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(self._shown(x))

    def format_ticks(self, values: list[float]) -> list[str]:
        labels = written(shown := list(map(self._shown, values)))
        # The text takes numbers that differ only by rounding for one. Ticks are exact, and must all differ.
        return labels if len(set(labels)) == len(labels) else [f"{each:.15g}" for each in shown]


def round_numbers(low: float, high: float, count: int = 5) -> list[float]:
    """About so many, from `low` to `high`."""
    slack = 1e-6 * (high - low)
    ticks = MaxNLocator(count, steps=_STEPS).tick_values(low, high)
    return [float(tick) for tick in ticks if low - slack <= tick <= high + slack]


def straight(axis: Axis, low: float, high: float) -> None:
    """Ticks between two numbers: the longer their labels, the fewer."""
    fitting = (count for count in (6, 4) if len("".join(written(round_numbers(low, high, count)))) < _TICKS_WIDTH)
    axis.set_major_locator(MaxNLocator(6 if isinstance(axis, YAxis) else next(fitting, 2), steps=_STEPS))
    axis.set_major_formatter(Numbers())


def scale(axes: Axes, name: str, label: str, ranges: Iterable[Sequence[float]]) -> None:
    """Sets the axis `x` or `y` to show the ranges, each given by its ends or by all its values."""
    ranges = list(ranges)
    ends = [end for each in ranges for end in each] or [0.0]
    low, high = min(ends), max(ends)
    sizes = [size for each in ranges if (size := max(map(abs, each)))]
    axis = axes.xaxis if name == "x" else axes.yaxis
    if low >= 0 and sizes and max(sizes) > _WIDEST_RATIO * min(sizes):
        first, last = floor(log10(min(end for end in ends if end))), ceil(log10(high))
        first = max(first, last - _WIDEST_SPAN)
        stride = ceil((last - first) / _MOST_DECADES)
        decades = [10.0**power for power in range(last, first - stride, -stride)]
        # The straight stretch below the first decade gives 0 a place.
        set_scale = axes.set_xscale if name == "x" else axes.set_yscale
        set_scale("symlog", linthresh=decades[-1], linscale=0.6 * stride)
        axis.set_major_locator(FixedLocator([0, *reversed(decades)]))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(Numbers())
        limits = low / 1.3**stride or -0.3 * decades[-1], decades[0] * 1.3**stride
        label += " (logarithmic scale)"
    else:
        margin = 0.04 * (high - low) if high - low > 1e-12 * abs(high) else 0.1 * abs(high) or 1
        limits = low - margin if high else low - margin / 25, high + margin
        straight(axis, *limits)
    axes.set(**{f"{name}lim": limits, f"{name}label": wrapped(label, 56)})
