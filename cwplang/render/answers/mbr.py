"""`mbr`, in words."""

from cwplang.queries.mbr import MbrResult
from cwplang.render.answers.caveats import CONFIDENCE, LEVEL, unproved
from cwplang.render.curve import window
from cwplang.render.numbers import apart, between, ends, loss, number
from cwplang.render.prose import MOST_ROWS, Answer, Block, Curve, Listing, Paragraph, aside, table

_MOST_FACETS = 40


def describe(result: MbrResult) -> Answer:
    top = between(*result.top)
    if result.least_loss:
        headline = (
            f"{result.term} fits your judgments best at {top}, though even there they lose {loss(result.least_loss)}."
        )
    else:
        headline = f"{result.term} fits {'the pool' if result.pooled else 'all your judgments'} at {top}."
    blocks: list[Block] = [Curve(result.points)] if len(result.points) > 1 else []
    if blocks and window(result.points)[:2] != (result.points[0][0], result.points[-1][0]):
        whole = between(result.points[0][0], result.points[-1][0])
        blocks.append(aside(f"Only the part around the corners is drawn; the term runs from {whole}."))
    if result.sampled:
        return Answer(headline, [*blocks, *_levels(result)])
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


def _levels(result: MbrResult) -> list[Block]:
    """The range at each level that widens it."""
    rows = []
    for height in sorted({height for _, height in result.points}, reverse=True):
        within = [x for x, each in result.points if each >= height]
        rows.append([number(1 - height), *ends(min(within), max(within))])
    blocks = [*table(["level", "lower", "upper"], rows), aside(LEVEL)]
    return blocks + ([] if result.proved else [unproved("Some of these ranges may be too wide.")])
