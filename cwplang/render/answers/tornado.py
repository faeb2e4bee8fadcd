"""`tornado`, in words."""

from collections.abc import Sequence

from cwplang.queries.result import Interval
from cwplang.queries.tornado import Swing, TornadoResult
from cwplang.render.answers.caveats import open_shapes, unproved, untried
from cwplang.render.numbers import between, number
from cwplang.render.prose import Answer, Bar, Block, Cell, Paragraph, aside, caution, table

AT_LIMITS = "each is set in turn to the least and the most that it could be"


def describe(result: TornadoResult) -> Answer:
    bars = varied(result)
    if not bars and not result.singles:
        if result.untried:
            return Answer(f"No input of {result.term} could be tried.", [untried(result.untried)])
        return Answer(f"No input bears on {result.term}: nothing that it depends on is judged against numbers.")
    blocks = _table(bars)
    if result.singles:
        blocks += [Paragraph(f"The other inputs are single numbers, so {AT_LIMITS}:"), *_table(result.singles)]
    if result.now:
        blocks.append(Paragraph(f"With no input set, {result.term} is {_range(result.now)}."))
    if result.open_shapes and any(e.lower != e.upper for bar in bars for e in (bar.low, bar.high) if e):
        blocks.insert(0, caution(open_shapes(result.open_shapes)))
    if result.untried:
        blocks.append(untried(result.untried))
    if not result.proved:
        blocks.append(unproved("Some ranges may be too wide. Their gaps come from the most extreme settings found."))
    legend = aside(f"{how_set(result)} The gap is between the middles of the two answers.")
    return Answer(_headline(result, bars), [*blocks, legend])


def varied(result: TornadoResult) -> list[Swing]:
    """The bars whose two ends differ."""
    return [each for each in result.bars if each.ends.lower != each.ends.upper]


def how_set(result: TornadoResult) -> str:
    if result.to_limits:
        return f"Every input is one number, so {AT_LIMITS}."
    return f"Each input {'that has a range ' if result.singles else ''}is set in turn to the two ends of its range."


def _headline(result: TornadoResult, bars: Sequence[Swing]) -> str:
    among = " ".join(
        word for word, holds in (("tried", result.untried), ("that have a range", result.singles)) if holds
    )
    if bars and bars[0].gap:
        runner_up = "".join(f", and next {each.input}" for each in bars[1:2] if each.gap)
        what = f"Of the inputs {among}, what" if among else "What"
        headline = f"{what} moves {result.term} most is {bars[0].input}{runner_up}."
    else:
        headline = f"{f'Of the inputs {among}, none' if among else 'No input'} moves {result.term} between its ends."
    if result.singles and result.singles[0].gap:
        headline += f" Of the single numbers, {result.singles[0].input} could move it most."
    return headline


def _table(bars: Sequence[Swing]) -> list[Block]:
    widest = max((each.gap or 0 for each in bars), default=0)
    has_room = all(found.lower == found.upper for each in bars for found in (each.low, each.high) if found)
    rows: list[list[Cell]] = [
        [
            each.input,
            between(*each.ends),
            _range(each.low),
            _range(each.high),
            "-" if each.gap is None else number(each.gap),
            Bar(each.gap / widest) if each.gap and has_room else "",
        ]
        for each in bars
    ]
    return table(["input", "ends", "at the lower", "at the upper", "gap", ""], rows)


def _range(found: Interval | None) -> str:
    return between(*found) if found else "undefined"
