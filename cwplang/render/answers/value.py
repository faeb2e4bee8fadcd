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
    if result.reached:
        blocks.append(_may_be_wide(result.reached))
    elif result.upper:
        blocks.append(Paragraph(_price(result.lower, result.upper, each_case(result), result.unit)))
    if result.gross and result.gross != (result.lower, result.upper):
        offered = "That is on top of the later choice that can already see it. " if result.upper else ""
        gross = amount(result.unit, between(*result.gross))
        blocks.append(Paragraph(f"{offered}Against never seeing it, it is worth {gross}."))
        if result.gross_reached:
            blocks.append(_may_be_wide(result.gross_reached))
    return Answer(sentence(result.given, headline), blocks)


def _may_be_wide(reached: Interval) -> Block:
    return unproved(f"That range is sure, but may be wide: settings reach {between(*reached)}.")


def _price(lower: float, upper: float, case: str, unit: str | None) -> str:
    low, high = (amount(unit, each) for each in ends(lower, upper))
    if low == high:
        return f"Pay up to {low} for it."
    if not lower:
        return f"Pay no more than {high} for it. Under some {case} that you allow it would change nothing."
    return f"Below {low} it is worth buying, and above {high} it is not. In between, your judgments leave it open."
