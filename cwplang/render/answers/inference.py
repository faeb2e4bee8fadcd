"""`bounds`, `mbr` and `infer`."""

from cwplang.diagnostics import listed
from cwplang.queries.bounds import BoundsResult, TermBounds
from cwplang.queries.infer import InferResult
from cwplang.queries.mbr import MbrResult
from cwplang.render.answers.caveats import CONFIDENCE, too_low
from cwplang.render.curve import window
from cwplang.render.numbers import apart, between, ends, loss, number
from cwplang.render.prose import MOST_ROWS, Answer, Block, Curve, Listing, Paragraph, aside, caution, table

_MOST_FACETS = 40


def bounds(result: BoundsResult) -> Answer:
    headline = f"{_sentence(result.bounds[0])}{clauses(result)}."
    blocks: list[Block] = []
    if len(result.bounds) == 1:
        if envelope := result.bounds[0].envelope:
            headline += f" The experts' own answers span {between(*envelope)}."
        if silent := result.bounds[0].silent:
            headline += f" {listed(silent, most=4)} did not answer."
    else:
        rows = (
            [
                each.term,
                *_ends(each),
                "compromise" * each.compromise,
                between(*each.envelope) if each.envelope else "",
                listed(each.silent, most=3),
            ]
            for each in result.bounds
        )
        blocks += table(["term", "lower", "upper", "", "experts span", "did not answer"], rows)

    if any(each.compromise for each in result.bounds):
        blocks.append(caution("A compromise is a range that disagreement has squeezed. Don't read it as precision."))
    if empty := [each.least_level or 0 for each in result.bounds if each.lower is None]:
        blocks.append(caution(too_low(max(empty))))
    for each in result.bounds[:MOST_ROWS]:
        if each.level and result.at is None:
            blocks.append(caution(f"{each.term} is at the least level that allows its condition, {loss(each.level)}."))
    if any(each.lower is not None and each.upper is not None and each.lower > each.upper for each in result.bounds):
        blocks.append(caution("A lower bound above its upper bound: from a contradiction, both can be inferred."))
    return Answer(headline, blocks + [aside(CONFIDENCE)] * (result.confidence is not None))


def clauses(result: BoundsResult) -> str:
    level = f" at level {number(result.at)}" if result.at is not None else ""
    return level + (f", with confidence {number(result.confidence)}" if result.confidence is not None else "")


def _ends(found: TermBounds) -> tuple[str, str]:
    return ("-", "-") if found.lower is None or found.upper is None else ends(found.lower, found.upper)


def _sentence(found: TermBounds) -> str:
    low, high = _ends(found)
    if found.lower is None:
        return f"{found.term} has no range"
    if found.upper is not None and found.lower > found.upper:
        return f"{found.term} is at least {low} and also at most {high}"
    text = f"{found.term} is {low}" if low == high else f"{found.term} lies between {low} and {high}"
    return text + " (a compromise)" * found.compromise


def mbr(result: MbrResult) -> Answer:
    top = between(*result.top)
    if result.least_loss:
        headline = (
            f"{result.term} fits your judgments best at {top}, though even there they lose {loss(result.least_loss)}."
        )
    else:
        headline = f"{result.term} fits all your judgments at {top}."
    blocks: list[Block] = [Curve(result.points)] if len(result.points) > 1 else []
    if blocks and window(result.points)[:2] != (result.points[0][0], result.points[-1][0]):
        whole = between(result.points[0][0], result.points[-1][0])
        blocks.append(aside(f"Only the part around the corners is drawn; the term runs from {whole}."))
    if not result.facets:
        return Answer(headline, [*blocks, aside("No judgment narrows it.")])
    if result.least_loss:
        shown = apart(facet.bound for facet in result.facets)
        rows = ([facet.side, shown[facet.bound], number(facet.confidence)] for facet in result.facets)
        blocks += table(["facet", "bound", "confidence"], rows, _MOST_FACETS)
    else:
        blocks.append(Paragraph("All that your judgments say about it, ready to paste:"))
        blocks.append(Listing([facet.judgment for facet in result.facets[:MOST_ROWS]]))
        if len(result.facets) > MOST_ROWS:
            blocks.append(aside(f"The JSON result lists all {len(result.facets):,} facets."))
    height = "The curve is 1 less the loss that each value costs you; each sloping stretch is one bound."
    return Answer(headline, [*blocks, aside(f"{height} {CONFIDENCE}")])


def infer(result: InferResult) -> Answer:
    if result.equality:
        return Answer(f"{result.judgment} does not follow: your judgments allow the two sides to be equal.")
    if not result.confidence:
        return Answer(f"{result.judgment} does not follow from your judgments.")
    return Answer(f"{result.judgment} follows with confidence {number(result.confidence)}.", [aside(CONFIDENCE)])
