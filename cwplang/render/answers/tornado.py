"""`tornado`, in words."""

from cwplang.queries.result import Interval
from cwplang.queries.tornado import TornadoResult
from cwplang.render.answers.caveats import unproved, untried
from cwplang.render.numbers import between, number
from cwplang.render.prose import Answer, Bar, Cell, Paragraph, aside, table


def describe(result: TornadoResult) -> Answer:
    if not result.bars and result.untried:
        return Answer(f"No input of {result.term} could be tried.", [untried(result.untried)])
    if not result.bars:
        return Answer(f"No input bears on {result.term}: nothing that it depends on is judged against numbers.")
    first, widest = result.bars[0], result.bars[0].gap
    if widest:
        runner_up = "".join(f", and next {each.input}" for each in result.bars[1:2] if each.gap)
        headline = f"What moves {result.term} most is {first.input}{runner_up}."
    else:
        headline = f"No input moves {result.term} between its ends."
    if result.untried:
        headline = f"Of the {len(result.bars):,} inputs tried: {headline[0].lower()}{headline[1:]}"
    has_room = all(found.lower == found.upper for each in result.bars for found in (each.low, each.high) if found)
    rows: list[list[Cell]] = [
        [
            each.input,
            between(*each.ends),
            _range(each.low),
            _range(each.high),
            "-" if each.gap is None else number(each.gap),
            Bar(each.gap / widest) if each.gap and widest and has_room else "",
        ]
        for each in result.bars
    ]
    blocks = table(["input", "ends", "at the lower", "at the upper", "gap", ""], rows)
    if result.now:
        blocks.append(Paragraph(f"With no input set, {result.term} is {_range(result.now)}."))
    if result.untried:
        blocks.append(untried(result.untried))
    if not result.proved:
        blocks.append(unproved("Some ranges may be too wide. Their gaps come from the most extreme settings found."))
    return Answer(headline, [*blocks, aside(f"{how_set(result)} The gap is between the middles of the two answers.")])


def how_set(result: TornadoResult) -> str:
    if result.to_limits:
        return "Every input is one number, so each is set in turn to the least and the most that it could be."
    has_points = any(each.ends.lower == each.ends.upper for each in result.bars)
    points = " One that is a single number has no gap, however much it matters." if has_points else ""
    return f"Each input is set in turn to the two ends of its range.{points}"


def _range(found: Interval | None) -> str:
    return between(*found) if found else "undefined"
