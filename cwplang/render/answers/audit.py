"""`audit`, in words."""

from cwplang.diagnostics import listed, plural
from cwplang.queries.audit import AuditResult, Condition
from cwplang.render.numbers import number
from cwplang.render.prose import Answer, Block, Paragraph, aside, table

_MOST_VIOLATIONS = 20

_BREACHES = {
    Condition.RELATEDNESS: "one more case of a value should raise its probability",
    Condition.EXCHANGEABILITY: "the order of the cases should not matter",
    Condition.CAUSALITY: "only the number of cases, and of this value's, should matter",
}


def describe(result: AuditResult) -> Answer:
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
