"""`value`, in words."""

from cwplang.diagnostics import listed
from cwplang.queries.result import Interval
from cwplang.queries.value import ValueResult
from cwplang.render.answers.caveats import compromise, each_case, level_notice, too_low, unproved
from cwplang.render.numbers import between, ends
from cwplang.render.prose import Answer, Block, Paragraph, sentence
from cwplang.render.units import amount


def describe(result: ValueResult) -> Answer:
    if result.lower is None or result.upper is None:
        return Answer(too_low(result.least_level))
    why = (
        "a later choice can already see it"
        if result.gross and result.gross.upper
        else "it would never change the decision"
    )
    worth = amount(result.unit, between(result.lower, result.upper)) if result.upper else f"nothing: {why}"
    headline = f"Seeing {listed(result.of) or 'the state'} before deciding is worth {worth}.{compromise(result)}"
    blocks: list[Block] = level_notice(result.level, result.at)
    if result.upper and not result.reached:
        blocks.append(Paragraph(_price(result.lower, result.upper, each_case(result), result.unit)))
    gross = None if result.gross == (result.lower, result.upper) else result.gross
    doubts = [_may_be_wide(result, "The first range" if gross else "That range", result.reached)]
    if gross:
        offered = "That is on top of the later choice that can already see it. " if result.upper else ""
        blocks.append(
            Paragraph(f"{offered}Against never seeing it, it is worth {amount(result.unit, between(*gross))}.")
        )
        doubts.append(_may_be_wide(result, "The range against never seeing it", result.gross_reached))
    if any(doubts):
        blocks.append(unproved(" ".join(filter(None, doubts))))
    return Answer(sentence(result.given, headline), blocks)


def _may_be_wide(result: ValueResult, what: str, reached: Interval | None) -> str:
    return f"{what} is sure, but may be wide: {each_case(result)}s reach {between(*reached)}." if reached else ""


def _price(lower: float, upper: float, case: str, unit: str | None) -> str:
    low, high = (amount(unit, each) for each in ends(lower, upper))
    if low == high:
        return f"Pay up to {low} for it."
    if not lower:
        return f"Pay no more than {high} for it. Under some {case} that you allow it would change nothing."
    return f"Below {low} it is worth buying, and above {high} it is not. In between, your judgments leave it open."
