"""`reconcile`, in words."""

from cwplang.diagnostics import listed, plural
from cwplang.queries.reconcile import MOST_BOUNDS_COMPARED, ReconcileResult, Revision
from cwplang.render.answers.caveats import disagreement_notice, settles_by_least_loss
from cwplang.render.answers.check import utility_band
from cwplang.render.numbers import apart, between
from cwplang.render.prose import MOST_ROWS, Answer, Block, Cell, Listing, Paragraph, Rows, aside, lines, table, who


def describe(result: ReconcileResult) -> Answer:
    blocks = disagreement_notice(result.contradictions)
    is_pooled = bool(blocks)
    if result.revisions:
        where = lines(revision.ref.span for revision in result.revisions)
        headline = f"{plural(len(result.revisions), 'bound')} must give, on {where}."
        if all(each.rounding for each in result.contradictions if not each.averaged):
            headline = f"It is only rounding: {plural(len(result.revisions), 'bound')} must give a little, on {where}."
        blocks += _revisions(result)
        blocks.append(Paragraph("Ready to paste, rounded outward:"))
        blocks.append(Listing(_pasted(result)))
        if settles_by_least_loss(result):
            blocks.append(Paragraph("What holds after that. Where a revision squeezed a range, it is a compromise:"))
        else:
            blocks.append(
                Paragraph("Until you revise them, answers let each of those bounds give twice as far, which allows:")
            )
    elif is_pooled:
        headline = "Nothing needs to give: each expert's judgments are coherent, and the pool averages them."
    else:
        headline = "Nothing needs to give: your judgments are coherent as they stand."
    rows: Rows = (
        [variable, value, between(*interval)]
        for variable, values in result.distribution.items()
        for value, interval in values.items()
    )
    blocks += utility_band(result.band) or table(["variable", "value", "probability"], rows)
    unknowns: Rows = ([name, between(*ends)] for name, ends in result.unknowns.items())
    return Answer(headline, blocks + table(["unknown", "range"], unknowns))


def _revisions(result: ReconcileResult) -> list[Block]:
    """With Nau's beside ours. He revises a comparison by another measure, so there each has a row of its own."""
    pairs: dict[object, list[Revision | None]] = {}
    for column, revisions in enumerate((result.revisions, result.least_loss or ())):
        for each in revisions:
            pairs.setdefault((each.ref, each.term, each.side, each.comparison), [None, None])[column] = each
    rows: list[tuple[int, list[Cell]]] = []
    for ours, naus in pairs.values():
        first = ours or naus
        assert first
        text = apart(number for each in (ours, naus) if each for number in (each.stated, each.revised))
        bound = (
            f"{first.ref.text}: its smaller side times" if first.comparison else f"{first.term} {first.side.operator}"
        )
        revised = [text[each.revised] if each else "" for each in (ours, naus)]
        rows.append((first.ref.line, [first.ref, bound, text[first.stated], *revised, who(first.ref)]))
    if result.least_loss:
        rows.sort(key=lambda row: row[0])
    before = "in effect" if any(each.is_derived for each in result.replacements) else "stated"
    blocks = table(["line", "bound", before, "revised", "least loss", "from"], (row for _, row in rows))
    if result.least_loss:
        blocks.append(aside("Least loss is Nau's estimate, which `settle least_loss` would use."))
    if result.too_large:
        blocks.append(
            aside(
                f"For Nau's estimate in a group of over {MOST_BOUNDS_COMPARED} bounds, write `settle least_loss` above."
            )
        )
    return blocks


def _pasted(result: ReconcileResult) -> list[str]:
    pasted = []
    for ref, judgments, is_derived in result.replacements[:MOST_ROWS]:
        place = lines([ref.span])
        if ref.text.startswith("carnap"):
            place = f"the whole block at {place}"
        elif ref.text.startswith("near"):
            place = f"`{ref.text[:40]}` on {place}: delete that, and put this below the line"
        elif ref.span.source.line(ref.line).partition("#")[0].strip() != ref.text:
            place = f"`{ref.text[:40]}` on {place}"
        context = listed(part for part in (who(ref), ("as what it amounts to" if is_derived else "")) if part)
        pasted.append(f"# in place of {place}" + (f" ({context})" if context else ""))
        pasted += judgments[:MOST_ROWS] + ("# ... the JSON result has the rest",) * (len(judgments) > MOST_ROWS)
    return pasted
