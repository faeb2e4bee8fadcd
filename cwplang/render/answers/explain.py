"""`explain`, in words."""

from cwplang.diagnostics import listed
from cwplang.queries.explain import ExplainResult, Move, Obstacle
from cwplang.render.answers.caveats import basis, each_case, share_of_the_way, unproved
from cwplang.render.answers.plans import strategy
from cwplang.render.answers.rank import distance_text, never_best
from cwplang.render.numbers import between, ends, loss, number
from cwplang.render.prose import Answer, Block, Paragraph, Rows, aside, lines, sentence, table, who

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
        how_close = "the closest that was found" if result.range else f"as close to {basis(result)} as any"
        blocks.append(Paragraph(f"{name} is best under this distribution, which is {how_close}:"))
        rows = ([name, value, number(p)] for name, values in result.witness.items() for value, p in values.items())
        blocks += table(["variable", "value", "probability"], rows)
    if result.inputs:
        blocks += _setting(result)
    if result.range:
        blocks.append(unproved(f"Its distance lies in {distance_text(None, result.range)}."))
    if result.against:
        blocks.append(aside("The larger a bound's stake, the more of the distance is due to it."))
    if result.holds_utility_fixed and result.distance is not None:
        blocks.append(
            aside("The utility is held fixed here. `rank` lets it give way too, so its distance can be smaller.")
        )
    return Answer(sentence(result.given, _headline(result)), blocks)


def _headline(result: ExplainResult) -> str:
    name = result.decision
    if result.range:
        if result.inputs or result.witness:
            return f"{name} is best under the {each_case(result)} below."
        return f"No {each_case(result)} was found where {name} is best."
    if result.distance is None:
        return never_best(name, result.mixture, over_settings=result.over_settings)
    if not result.distance:
        if (what := basis(result)) != "your judgments":
            return f"{name} can be best under a {each_case(result)} that {what} allows."
        return f"{name} can be best without any of your judgments giving way."
    distance = loss(result.distance)
    if not result.rivals:
        return f"No decision is closer than {name}: its distance, {distance}, is the least loss of any distribution."
    if result.inputs:
        inputs = [each.input for each in result.inputs if _has_moved(each)]
        which = f"{inputs[0]} goes" if len(inputs) == 1 else f"each of {listed(inputs, most=4)} goes up to"
        which = "every input goes" if len(inputs) == len(result.inputs) > 2 else which
        how = f"if {which} {share_of_the_way(result.distance)}" if result.in_shares else f"at distance {distance}"
        return f"{name} catches up with {listed(result.rivals)} {how}."
    # In a pool, one expert's bound can be staked and still hold, while another's gives.
    judged = [each for each in result.against if not each.is_fact]
    moved = [each for each in judged if _would_be(each) not in _UNMOVED] or judged
    must = lines(each.ref.span for each in moved)
    return f"For {name} to catch up with {listed(result.rivals)}, {must} must give way: its distance is {distance}."


def _said(obstacle: Obstacle) -> tuple[str, str]:
    """Her own words, and the bound that cases or a correction have made of them."""
    text = obstacle.ref.text
    return (obstacle.said, text) if obstacle.said and obstacle.said != text else (text, "")


def _setting(result: ExplainResult) -> list[Block]:
    """With digits enough to type into a spreadsheet and see the decisions tie."""
    inputs = sorted(result.inputs, key=lambda each: not _has_moved(each))
    rows: Rows = (
        [
            each.input,
            number(each.value, 6).replace(",", ""),
            between(*each.stated),
            ("up" if each.value > each.stated.upper else "down") if _has_moved(each) else "",
        ]
        for each in inputs
    )
    intro = Paragraph(f"{result.decision} is best under this setting, in which no input moves that need not:")
    return [intro, *table(["input", "value", "after the cases" if result.learned else "you said", "moves"], rows)]


def _has_moved(move: Move) -> bool:
    slack = 1e-12 * abs(move.value)
    return not move.stated.lower - slack <= move.value <= move.stated.upper + slack


def _would_be(obstacle: Obstacle) -> str:
    if obstacle.is_fact or obstacle.needed is None:
        return "a fact" if obstacle.is_fact else "-"
    stated, needed = ends(obstacle.stated, obstacle.needed)
    return "the same" if needed == stated else needed
