"""`panel` and `audit`."""

from cwplang.diagnostics import listed, plural
from cwplang.queries.audit import AuditResult, Condition
from cwplang.queries.disputes import Dispute
from cwplang.queries.panel import PanelResult
from cwplang.render.numbers import between, ends, loss, number
from cwplang.render.prose import Answer, Bar, Block, Cell, Paragraph, Rows, aside, table

_MOST_PAIRS = 10
_EACH_END = 5
_MOST_VIOLATIONS = 20
_BREACHES = {
    Condition.RELATEDNESS: "one more case of a value should raise its probability",
    Condition.EXCHANGEABILITY: "the order of the cases should not matter",
    Condition.CAUSALITY: "only the number of cases, and of this value's, should matter",
}


def panel(result: PanelResult) -> Answer:
    names = [each.name for each in result.experts]
    pairs = [
        (gap, names[i], names[j])
        for i, row in enumerate(result.disagreement)
        for j, gap in enumerate(row)
        if i < j and gap
    ]
    pairs.sort(key=lambda pair: -pair[0])
    pivotal = [each.name for each in result.experts if each.best_without != result.best]
    if pairs:
        headline = f"{pairs[0][1]} and {pairs[0][2]} disagree{' most' * (len(pairs) > 1)}."
    elif result.incoherence:
        headline = (
            "No two experts disagree, but the pool as a whole is contradictory."
            if len(names) > 1
            else f"The judgments of {names[0]} contradict each other."
        )
    elif result.contradictions:
        headline = "The experts disagree under a condition: their judgments all hold only if it never happens."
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
    rows: list[list[Cell]] = [
        [name, between(*interval), stated[0] if (stated := dispute.experts[name].bounds) else "implied"]
        for interval, name in given
    ]
    if middle > 1:
        rows[_EACH_END:-_EACH_END] = [[f"({middle:,} more)", "", ""]]
    silent = [name for name, each in dispute.experts.items() if not each.range]
    return table(["expert", dispute.term, "line"], rows) + [aside(f"Left open by {listed(silent, most=6)}.")] * bool(
        silent
    )


def audit(result: AuditResult) -> Answer:
    if result.violations:
        kinds = listed(dict.fromkeys(each.kind for each in result.violations))
        headline = f"This updating is not Carnap's: it breaks {kinds}, in {plural(len(result.violations), 'place')}."
    else:
        headline = "These answers break none of Wakker's conditions."
    blocks: list[Block] = []
    for violation in result.violations[:_MOST_VIOLATIONS]:
        blocks.append(Paragraph(f"{violation.kind.capitalize()}: {_BREACHES[violation.kind]}."))
        blocks += table(["line", "answer"], [(ref, ref.text) for ref in violation.answers])
    if len(result.violations) > _MOST_VIOLATIONS:
        blocks.append(aside("The JSON result lists the rest."))

    if result.lambda_ is not None:
        strength = f"has λ = {number(result.lambda_)}: the prior is worth that many cases"
    else:
        strength = "ignores the cases" if result.never_learns else "has a λ that these answers don't determine"
    miss = (
        f"misses an answer by up to {number(result.residual, 2)}" if result.residual > 1e-9 else "matches every answer"
    )
    blocks.append(Paragraph(f"The closest Carnap rule {strength}. It {miss}."))
    blocks += table(
        [result.variable, "prior"],
        ([name, "not determined" if p is None else number(p)] for name, p in result.prior.items()),
    )
    if len(result.prior) < 3:
        blocks.append(aside("Causality was not tested: it needs a variable with three values or more."))
    return Answer(headline, blocks)
