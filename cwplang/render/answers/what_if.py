"""What would change a recommendation, and which question would settle it, in words."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from math import floor, inf
from typing import NamedTuple

from cwplang.diagnostics import listed
from cwplang.queries.recommend import RecommendResult
from cwplang.queries.what_if import Part, WhatIf
from cwplang.render.answers.caveats import open_shapes, untried
from cwplang.render.answers.options import Options
from cwplang.render.numbers import apart, between, number
from cwplang.render.prose import Block, Paragraph, aside, caution, table

HEADINGS = ["input", "now", "the choice, if it were known"]

_MOST_PARTS = 6
_NEGLIGIBLE = 1e-6
"""A share of the regret that is only the room left by a repair."""
_WORTH_SAYING = 0.1
"""A share of the regret."""


def what_would_change_it(result: RecommendResult, options: Options) -> Iterator[Block]:
    if inputs := by_urgency(result):
        yield Paragraph(_question(result, options) if result.regret else _margin(result, options))
        yield from table(HEADINGS, ([e.input, between(*e.stated), _in_words(e.parts, options.either)] for e in inputs))
    elif result.regret and not result.untried:
        yield Paragraph("What would settle it? A number, or a range, for a probability that the payoffs depend on.")
    if result.left_out:
        yield aside(f"Left out, since they move the choice's lead less: {listed(result.left_out, most=4)}.")
    if result.untried:
        yield untried(result.untried)
    if any(not part.choice for each in inputs for part in each.parts):
        yield caution(
            "Where the choice is not worked out, what is assumed leaves no answer, or else the work allowed ran out. "
            "In that case `--effort 10` may find one."
        )


def by_urgency(result: RecommendResult) -> list[WhatIf]:
    """The inputs: first those along which the choice changes within the present range, then the nearest to a change."""

    def urgency(input: WhatIf) -> tuple[bool, float]:
        turn = _nearest_turn(input, result.choice)
        return not _turns(_within(input)), round(turn.share, 6) if turn else inf

    return sorted(result.what_if, key=urgency)


def are_all_points(result: RecommendResult) -> bool:
    return bool(result.what_if) and all(each.stated.lower == each.stated.upper for each in result.what_if)


class _Turn(NamedTuple):
    share: float
    """How far it is from the present range: of the way from there to the input's limit."""
    at: float
    is_above: bool
    choice: tuple[str, ...]


def _nearest_turn(input: WhatIf, choice: tuple[str, ...]) -> _Turn | None:
    (low, high), least, greatest = input.stated, input.parts[0].from_, input.parts[-1].to
    turns = []
    for part in input.parts:
        if part.choice and part.choice != choice:
            if part.to > high:
                turns.append(_Turn(max(part.from_ - high, 0) / (greatest - high), part.from_, True, part.choice))
            elif part.from_ < low:
                turns.append(_Turn(max(low - part.to, 0) / (low - least), part.to, False, part.choice))
    return min(turns, default=None)


def _margin(result: RecommendResult, options: Options) -> str:
    """It names the change that is nearest."""
    turns = [(each, turn) for each in by_urgency(result) if (turn := _nearest_turn(each, result.choice))]
    has_several = len(result.what_if) > 1
    if not turns:
        together = " Several together might." if has_several else ""
        return f"What would change it? No single {_input(result)} did, at any value tried.{together}"
    input, turn = turns[0]
    beyond = f"{'above' if turn.is_above else 'below'} {number(turn.at)}"
    nearest = f"If it were {beyond}, the choice would be {options.quoted(turn.choice)}."
    together = (
        " That is the nearest change for one number; several moving together could come sooner." if has_several else ""
    )
    return f"What would change it? {input.input} is {between(*input.stated)} now. {nearest}{together}"


def _question(result: RecommendResult, options: Options) -> str:
    """It names the input that, once known, would leave the least regret."""

    def share_left(input: WhatIf) -> float:
        is_known = input.regret_left is not None and all(part.choice for part in _within(input))
        return min((input.regret_left or 0) / result.regret, 1) if is_known else 1

    if are_all_points(result) and not result.open_shapes:
        return (
            "What would settle it? Another judgment: each number given is exact already, and the doubt lies in what "
            "they leave open."
        )
    best = min(result.what_if, key=lambda each: (round(share_left(each), 6), not _turns(_within(each))))
    parts, left = _within(best), share_left(best)
    # Beyond its present range the choice may change again, and "above" would then claim too much.
    within = "" if parts == list(best.parts) else f"Within its present range, {between(*best.stated)}, "
    choose = f"{within}choose" if within else "Choose"
    answers = f" {choose} {_in_words(parts, options.quoted, ' if it is')}." if _turns(parts) else ""
    if left < _NEGLIGIBLE:
        return f"What would settle it? Find out {best.input}.{answers}"
    if any(not each.averaged and not each.rounding for each in result.contradictions):
        then = f" After that, find out {best.input}.{answers}" if answers else ""
        return f"What would settle it? Start with the judgments that contradict each other.{then}"
    if result.open_shapes:
        turns = f" The choice also turns on {best.input}.{answers}" if answers else ""
        return f"What would settle it? No number given so far would. {open_shapes(result.open_shapes)}{turns}"
    opening = f"What would settle it? No single {_input(result)} would"
    if left < 1 - _WORTH_SAYING:
        cut = floor(100 * (1 - left) + 1e-3)
        return f"{opening}, but finding out {best.input} would cut that risk by about {min(cut, 99)}%.{answers}"
    if answers:
        return f"{opening}, but the choice turns on {best.input}.{answers}"
    return f"{opening}, and none changes the choice within its present range: several would have to be narrowed."


def _input(result: RecommendResult) -> str:
    return "number tried" if result.untried or result.left_out else "number"


def _turns(parts: Sequence[Part]) -> bool:
    return len({part.choice for part in parts} - {()}) > 1


def _within(input: WhatIf) -> list[Part]:
    """The parts that its present range reaches into."""
    low, high = input.stated
    inside = [part for part in input.parts if part.from_ < high and low < part.to]
    return inside or [part for part in input.parts if part.from_ <= low <= part.to]


def _in_words(parts: Sequence[Part], name: Callable[[tuple[str, ...]], str], link: str = "") -> str:
    runs = (list(run) for _, run in groupby(parts, lambda part: part.choice))
    parts = [run[0]._replace(to=run[-1].to) for run in runs]
    text = apart(end for part in parts for end in (part.from_, part.to))
    places = [f"from {text[part.from_]} to {text[part.to]}" for part in parts]
    if len(parts) > 1:
        places[0], places[-1] = f"below {text[parts[0].to]}", f"above {text[parts[-1].from_]}"
    said = [f"{name(part.choice)}{link} {place}" for part, place in zip(parts, places)]
    if len(said) > _MOST_PARTS:
        said[_MOST_PARTS - 2 : -1] = [f"{len(said) - _MOST_PARTS + 1:,} more"]
    return "; ".join(said)
