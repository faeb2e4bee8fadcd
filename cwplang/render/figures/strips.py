"""`recommend`: a strip for each input, divided by the choice at each value, with a mark where the input stands now."""

from collections import Counter
from collections.abc import Callable
from math import log1p

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from cwplang.queries.recommend import RecommendResult
from cwplang.queries.what_if import WhatIf
from cwplang.render.answers.options import Options
from cwplang.render.answers.what_if import by_urgency
from cwplang.render.figures.labels import breadth, distinct, under
from cwplang.render.figures.scales import between, written
from cwplang.render.figures.sheet import FAINT, GREY, INK, LINE, MUTED, Sheet, colour_of, is_narrow, letters, tint

Choice = tuple[str, ...]
Paint = tuple[str, str]
"""A colour and a hatching."""

_SIZE = 8.5
_MARK, _STRIP, _BELOW = 0.15, 0.22, 0.32
"""Heights in inches: of the room for the present range, of the strip, and of its numbers with the gap after them."""
_HATCHINGS = "", "//", "..", "\\\\", "xx"
_MOST_IN_KEY = 14
_WIDEST_RATIO = 100
"""A number that is so many times less than its upper limit can't be told from 0 on a straight scale."""


def recommend(result: RecommendResult) -> Sheet | None:
    if not (inputs := by_urgency(result)):
        return None
    options, paints = Options(result), _paints(result, inputs)
    lines = 2 if is_narrow() else 1
    names = distinct((each.input for each in inputs), letters(10) - (0 if is_narrow() else 40))
    pitch = lines * LINE + _MARK + _STRIP + _BELOW
    sheet = Sheet(under(result.given, "Where the choice changes"), pitch * len(inputs) + 0.05)
    axes = sheet.subplots()
    axes.set(xlim=(0, 1), ylim=(pitch * len(inputs) - 0.1, 0))
    axes.set_axis_off()
    boxes: dict[Choice, Rectangle] = {}
    for row, (input, name) in enumerate(zip(inputs, names)):
        top, (place, scale) = row * pitch, _scale(input)
        _write(axes, 0, top, name, weight="bold", size=9)
        now = f"now {between(*input.stated)}{scale}"
        _write(axes, 0 if is_narrow() else 1, top + (lines - 1) * LINE, now, ha="left" if is_narrow() else "right")
        top += lines * LINE + _MARK
        for part in input.parts:
            left, right = place(part.from_), place(part.to)
            colour, hatching = paints[part.choice]
            box = Rectangle((left, top), right - left, _STRIP, fc=colour, ec="white", hatch=hatching, lw=0)
            axes.add_patch(box)
            boxes.setdefault(part.choice, box)
            if _width(label := options.either(part.choice)) < right - left:
                _write(axes, (left + right) / 2, top + _STRIP / 2, label, ha="center", va="center")
        _numbers(axes, input, place, top)
        (mark,) = axes.plot(
            list(map(place, input.stated)), [top - _MARK / 2] * 2, color=INK, lw=2.5, marker="v", ms=5, clip_on=False
        )
    for choice in [each for each in paints if each in boxes][:_MOST_IN_KEY]:
        sheet.key[f"choose {options.either(choice)}" if choice else options.either(choice)] = boxes[choice]
    sheet.key["where it stands now"] = mark
    sheet.notes.append(
        "Each strip covers every value that a number could have, and shows the choice if that were known."
    )
    return sheet


def _paints(result: RecommendResult, inputs: list[WhatIf]) -> dict[Choice, Paint]:
    """Each decision has its own colour, paled to be written on. Those that share one are hatched differently."""
    paints: dict[Choice, Paint] = {}
    uses = Counter[str]()
    for choice in result.choice, *(part.choice for each in inputs for part in each.parts):
        if choice not in paints:
            colour = colour_of(result, choice[0]) if len(choice) == 1 else GREY if choice else FAINT
            paints[choice] = tint(colour, 0.45), _HATCHINGS[uses[colour] % len(_HATCHINGS)]
            uses[colour] += 1
    return paints


def _scale(input: WhatIf) -> tuple[Callable[[float], float], str]:
    """Where each value lies, from 0 to 1, and words to follow the present range if that is not in proportion."""
    low, high = input.parts[0].from_, input.parts[-1].to
    least = min(each for each in (input.stated.upper, *(part.to for part in input.parts)) if each > low)
    # It would squeeze a present range in the upper half, which is what the reader looks for.
    if low >= 0 and _WIDEST_RATIO * least < high and 2 * input.stated.lower < low + high:
        return lambda x: log1p((x - low) / least) / log1p((high - low) / least), " (logarithmic scale)"
    return lambda x: (x - low) / (high - low), ""


def _numbers(axes: Axes, input: WhatIf, place: Callable[[float], float], top: float) -> None:
    """A rule at each change. Under the strip stand the changes and then the limits, as far as there is room."""
    changes = sorted((part.to for part in input.parts[:-1]), key=lambda x: abs(place(x) - place(input.stated.lower)))
    values, taken = [*changes, input.parts[0].from_, input.parts[-1].to], list[tuple[float, float]]()
    axes.vlines(list(map(place, changes)), top, top + _STRIP + 0.04, color=INK, lw=1)
    for value, text in zip(values, written(values)):
        half = _width(text) / 2
        middle = min(max(place(value), half), 1 - half)
        if all(abs(middle - other) > half + room for other, room in taken):
            taken.append((middle, half))
            _write(axes, middle, top + _STRIP + 0.06, text, ha="center", color=INK if value in changes else MUTED)


def _width(text: str) -> float:
    """With a little room around it, as a share of a strip."""
    return (1.15 * breadth(text) + 1) / letters(_SIZE)


def _write(axes: Axes, x: float, y: float, text: str, **style: str | float) -> None:
    axes.text(x, y, text, None, **{"va": "top", "size": _SIZE, "in_layout": False, **style})
