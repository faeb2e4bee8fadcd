"""`check`, in words."""

from collections.abc import Sequence

from cwplang import limits
from cwplang.diagnostics import listed
from cwplang.engine.conflicts import Kind
from cwplang.engine.verdict import Verdict
from cwplang.model.rational import from_float
from cwplang.model.wording import point_name
from cwplang.queries.check import MOST_CONFLICTS, CheckResult, Conflict
from cwplang.queries.crossings import Crossing
from cwplang.queries.judged import Band
from cwplang.render.answers.caveats import settles_by_least_loss
from cwplang.render.numbers import apart, between, loss, number
from cwplang.render.prose import Answer, Block, Paragraph, Rows, aside, lines, table, who

_MOST_BOUNDS = 30


def describe(result: CheckResult) -> Answer:
    headline, blocks = _coherence(result)
    headline = headline if result.band is None else headline.replace("judgments", "judgments about utility", 1)
    breaches: list[Block] = []
    for breach in result.breaches or ():
        breaches.append(Paragraph(f"These leave no rise from {between(*breach.stretch)}:"))
        breaches += table(["line", "bound"], [(ref, ref.text) for ref in breach.bounds], _MOST_BOUNDS)
    if result.breaches:
        stretches = listed(f"from {between(*breach.stretch)}" for breach in result.breaches)
        forced = lines(ref.span for breach in result.breaches for ref in breach.bounds)
        flat = f"A breach of tradeoff consistency: by {forced}, the utility is flat {stretches}."
        headline = flat if result.verdict is Verdict.COHERENT else f"{headline} {flat}"
    return Answer(headline, [*breaches, *blocks, *utility_band(result.band)])


def utility_band(band: Sequence[Band] | None) -> list[Block]:
    return table(
        ["outcome", "utility"], ([number(each.outcome, 6), between(each.lower, each.upper)] for each in band or ())
    )


def _coherence(result: CheckResult) -> Answer:
    if result.verdict is Verdict.COHERENT:
        if result.equalities:
            where = lines(ref.span for ref in result.equalities)
            return Answer(
                f"Coherent, but only with equality: your judgments leave no room for the `<` or `>` on {where}."
            )
        return Answer(
            "Coherent: your judgments can all hold at once." if result.judgments else "Coherent: nothing is judged yet."
        )
    if result.rounding:
        where = lines(ref.span for conflict in result.conflicts for ref in conflict.bounds)
        headline = f"Coherent but for rounding: the numbers on {where} don't quite fit together."
        return Answer(headline, [aside("Nothing needs doing. `reconcile` gives numbers that fit exactly.")])
    count = len(result.conflicts)
    if count == 1:
        where, is_alone = lines(ref.span for ref in result.conflicts[0].bounds), len(result.conflicts[0].bounds) == 1
        clash = f"{where} goes against what is assumed" if is_alone else f"the judgments on {where} can't all hold"
    else:
        clash = f"there are {'at least ' if count == MOST_CONFLICTS else ''}{count} separate conflicts"
    if result.verdict is Verdict.SURE_LOSS:
        headline = f"Contradictory: {clash}. The incoherence is {loss(result.incoherence)}."
    else:
        headline = f"Contradictory under a condition: {clash}, unless that condition never happens."

    blocks = [
        block for at, each in enumerate(result.conflicts, 1) for block in _conflict(each, at if count > 1 else None)
    ]
    if result.dutch_book:
        book = f"whatever happens, you lose at least {loss(result.incoherence)} for each 1 that may be staked"
        blocks.append(
            Paragraph(f"A Dutch book: if someone takes the bets behind these bounds at these stakes, {book}.")
        )
        rows: Rows = (
            [bet.ref, bet.ref.text + (" (a fact)" if bet.is_fact else ""), number(bet.stake), who(bet.ref)]
            for bet in result.dutch_book
        )
        blocks += table(["line", "bound", "stake", "from"], rows, _MOST_BOUNDS)
    is_between = any(len({ref.expert for ref in each.bounds} - {None}) > 1 for each in result.conflicts)
    if is_between and not settles_by_least_loss(result):
        blocks.append(
            aside("Experts may disagree: other queries average their views. `panel` shows what divides them.")
        )
    else:
        blocks.append(
            aside("Other queries still answer. `reconcile` gives the least change that ends the contradiction.")
        )
    return Answer(headline, blocks)


def mismatch(conflict: Conflict) -> str:
    """For a conflict that has a gap."""
    direction = "more" if conflict.kind is Kind.SUBADDITIVE else "less"
    return f"the parts add up to {number(conflict.gap or 0)} {direction} than their whole"


def out_of_order(crossing: Crossing) -> str:
    """`your median of x, 50, is above your 90% point, 40`"""
    name, earlier, later = crossing
    first, second = (
        (f"{point.expert}'s " if point.expert else "your ") + point_name(from_float(point.probability))
        for point in (earlier, later)
    )
    values = apart([earlier.value, later.value])
    if earlier.value == later.value:
        return f"{first} of {name} and {second} are both {values[later.value]}"
    return f"{first} of {name}, {values[earlier.value]}, is above {second}, {values[later.value]}"


def _conflict(conflict: Conflict, count: int | None) -> list[Block]:
    what = "without any one of these bounds, the others could hold"
    if len(conflict.bounds) > limits.PRUNED_BOUNDS:
        what = f"these {len(conflict.bounds):,} bounds can't all hold"
    if conflict.gap:
        what = f"{mismatch(conflict)} ({conflict.kind})"
    if conflict.crossing:
        what = out_of_order(conflict.crossing)
    if len(conflict.bounds) == 1:
        what = "this bound goes against what is assumed"
    if conflict.verdict is Verdict.PARTIAL_LOSS:
        what = f"these clash whenever their condition holds; {what}"
    if conflict.rounding:
        what += "; it is only rounding"
    blocks: list[Block] = [Paragraph(f"Conflict{f' {count}' if count else ''}: {what}.")]
    rows: Rows = [[ref, ref.text, who(ref)] for ref in (*conflict.bounds, *conflict.assumptions)]
    blocks += table(["line", "bound", "from"], rows, _MOST_BOUNDS)
    if conflict.lopsided and not conflict.rounding:
        blocks.append(
            aside(
                "One of these bounds is over a hundred times stiffer than another, so the incoherence and the distances "
                "measure little but the other. `stakes range` puts them on one scale."
            )
        )
    return blocks
