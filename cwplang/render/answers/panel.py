"""`panel`, in words."""

from cwplang.diagnostics import listed
from cwplang.queries.disputes import Dispute
from cwplang.queries.panel import PanelResult
from cwplang.render.numbers import between, ends, loss, number
from cwplang.render.prose import Answer, Bar, Block, Cell, Rows, aside, lines, table

_MOST_PAIRS = 10

_EACH_END = 5


def describe(result: PanelResult) -> Answer:
    pairs, incoherent = result.quarrels, [each.name for each in result.experts if each.incoherence]
    pivotal = [each.name for each in result.experts if each.best_without != result.best]
    tied = sum(loss(gap) == loss(pairs[0][0]) for gap, *_ in pairs)
    if tied > 1:
        headline = f"{tied:,} pairs disagree most, such as {pairs[0][1]} and {pairs[0][2]}."
    elif pairs:
        headline = f"{pairs[0][1]} and {pairs[0][2]} disagree{' most' if len(pairs) > 1 else ''}."
    elif result.rounding:
        headline = "The experts agree, but for rounding."
    elif incoherent:
        headline = f"The judgments of {listed(incoherent, most=4)} contradict each other."
        headline += " No two experts disagree beyond that." if len(result.experts) > 1 else ""
    elif result.incoherence:
        headline = "No two experts disagree, but the pool as a whole is contradictory."
    elif result.contradictions:
        where = lines(span for each in result.contradictions for span in each.spans)
        headline = f"The experts disagree under a condition: {where} all hold only if it never happens."
    else:
        headline = "The experts agree: some distribution fits them all."
    if result.disputes:
        headline += f" The widest gap is on {_gap(result.disputes[0])}."
    if result.best:
        change = (
            f"leaving out {listed(pivotal, 'or')} changes that"
            if pivotal
            else "leaving out any one expert does not change that"
        )
        headline += f" The pool's best is {listed(result.best, 'or')}; {change}."

    rows: Rows = (
        [
            each.name,
            number(each.weight, 3),
            loss(each.incoherence),
            loss(each.without),
            listed(each.best_without, "or", 4),
        ]
        for each in result.experts
    )
    blocks = table(["expert", "weight", "alone", "pool without", "best without"], rows)
    rows = ([f"{one} and {other}", loss(gap), Bar(gap / pairs[0][0])] for gap, one, other in pairs)
    blocks += table(["pair", "disagreement", ""], rows, _MOST_PAIRS)
    meaning = (
        f"The numbers are incoherences: at 0, the judgments can all hold. The pool's is {loss(result.incoherence)}."
    )
    positions = [block for dispute in result.disputes for block in _positions(dispute)]
    if result.too_large_to_rank:
        why = "building the pool without each of so many experts would take minutes"
        blocks.append(
            aside(f"The decisions are not ranked here: {why}. `rank` ranks them, for all experts or `by` some.")
        )
    return Answer(headline, [*positions, *blocks, aside(meaning)])


def _gap(dispute: Dispute) -> str:
    low, high = (dispute.experts[name].range for name in (dispute.lowest, dispute.highest))
    assert low and high
    most, least = ends(low.upper, high.lower)
    return f"{dispute.term}: at most {most} for {dispute.lowest}, and at least {least} for {dispute.highest}"


def _positions(dispute: Dispute) -> list[Block]:
    """From the lowest range to the highest. Of a large panel, only the two ends."""
    given = sorted((each.range, name) for name, each in dispute.experts.items() if each.range)
    middle = max(len(given) - 2 * _EACH_END, 0)
    rows: list[list[Cell]] = []
    for interval, name in given:
        _, stated, share = dispute.experts[name]
        rows.append(
            [name, between(*interval), "" if share is None else number(share, 3), stated[0] if stated else "implied"]
        )
    if middle > 1:
        rows[_EACH_END:-_EACH_END] = [[f"({middle:,} more)", "", "", ""]]
    silent = [name for name, each in dispute.experts.items() if not each.range]
    return table(["expert", dispute.term, "share", "line"], rows) + (
        [aside(f"Left open by {listed(silent, most=6)}.")] if silent else []
    )
