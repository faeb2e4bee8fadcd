"""`explain`, in words."""

from cwplang.diagnostics import listed
from cwplang.queries.explain import ExplainResult, Obstacle
from cwplang.render.answers.caveats import basis
from cwplang.render.answers.rank import never_best, strategy
from cwplang.render.numbers import ends, loss, number
from cwplang.render.prose import Answer, Paragraph, Rows, aside, lines, sentence, table, who

_UNMOVED = ("a fact", "-", "the same")


def describe(result: ExplainResult) -> Answer:
    name = result.decision
    blocks = strategy(name, result.rules)
    rows: Rows = (
        [each.ref, *_said(each), each.reconciled or "", _would_be(each), number(each.stake), who(each.ref)]
        for each in result.against
    )
    blocks += table(["line", "you said", "which gives", "reconciled", "would be", "stake", "from"], rows)
    if result.witness:
        blocks.append(
            Paragraph(f"{name} is best under this distribution, which is as close to {basis(result)} as any:")
        )
        rows = ([name, value, number(p)] for name, values in result.witness.items() for value, p in values.items())
        blocks += table(["variable", "value", "probability"], rows)
    if result.against:
        blocks.append(aside("The larger a bound's stake, the more of the distance is due to it."))
    if result.holds_utility_fixed and result.distance is not None:
        blocks.append(
            aside("The utility is held fixed here. `rank` lets it give way too, so its distance can be smaller.")
        )
    return Answer(sentence(result.given, _headline(result)), blocks)


def _headline(result: ExplainResult) -> str:
    name = result.decision
    if result.distance is None:
        return never_best(name, result.mixture)
    if not result.distance:
        if (what := basis(result)) != "your judgments":
            return f"{name} can be best under a distribution that {what} allows."
        return f"{name} can be best without any of your judgments giving way."
    distance = loss(result.distance)
    if not result.rivals:
        return f"No decision is closer than {name}: its distance, {distance}, is the least loss of any distribution."
    # In a pool, one expert's bound can be staked and still hold, while another's gives.
    judged = [each for each in result.against if not each.is_fact]
    moved = [each for each in judged if _would_be(each) not in _UNMOVED] or judged
    must = lines(each.ref.span for each in moved)
    return f"For {name} to catch up with {listed(result.rivals)}, {must} must give way: its distance is {distance}."


def _said(obstacle: Obstacle) -> tuple[str, str]:
    """Her own words, and the bound that cases or a correction have made of them."""
    text = obstacle.ref.text
    return (obstacle.said, text) if obstacle.said and obstacle.said != text else (text, "")


def _would_be(obstacle: Obstacle) -> str:
    if obstacle.is_fact or obstacle.needed is None:
        return "a fact" if obstacle.is_fact else "-"
    stated, needed = ends(obstacle.stated, obstacle.needed)
    return "the same" if needed == stated else needed
