"""`show`, in words."""

from cwplang.diagnostics import listed, plural
from cwplang.model.beliefs import Settling
from cwplang.model.bound import Stakes
from cwplang.queries.show import ShownContinuous, ShowResult
from cwplang.render.numbers import between, number
from cwplang.render.prose import Answer, Block, Paragraph, Rows, table, who

_MOST_COLUMNS = 6


def describe(result: ShowResult) -> Answer:
    values = {name: listed(each, most=20) for name, each in result.variables.items()}
    values |= {name: _continuous(each) for name, each in result.continuous.items()}
    counts = [(len(values), "variable"), (len(result.bounds), "bound"), (len(result.decisions), "decision")]
    counts[1:1] = [(len(result.unknowns), "unknown")] if result.unknowns else []
    headline = f"The model has {listed(plural(*count) for count in counts if count[0]) or 'nothing yet'}."
    if result.stakes != Stakes.LOSS:
        headline += f" Its stakes are scaled by {result.stakes}."
    if result.settle is Settling.LEAST_LOSS:
        headline += " It settles by least loss."
    chances = {each.name: listed(each.parents) or "nothing" for each in result.network if each.kind == "chance"}
    variables: Rows = ([name, each, chances.get(name, "")] for name, each in values.items())
    blocks = table(["variable", "values", "a chance that depends on"], variables)
    blocks += table(["unknown", "limits"], ([name, between(*ends)] for name, ends in result.unknowns.items()))
    blocks += table(["line", "assumption"], ([ref, ref.text] for ref in result.assumptions))
    blocks += table(["expert", "weight"], ([name, number(share)] for name, share in result.experts.items()))
    rows: Rows = (
        [
            each.ref,
            each.ref.text,
            "fact" if each.confidence is None else number(each.confidence),
            each.before or "",
            who(each.ref),
        ]
        for each in (*result.bounds, *result.utility_bounds)
    )
    blocks += table(["line", "bound", "confidence", "said as", "from"], rows)
    if result.utility:
        blocks.append(Paragraph(f"Payoffs are in money. Decisions are compared by `{result.utility}`."))
    return Answer(headline, blocks + _payoffs(result))


def _continuous(variable: ShownContinuous) -> str:
    remarks = [remark for remark, holds in (("logarithmic scale", variable.log), ("even", variable.even)) if holds]
    return ", ".join([f"any from {between(*variable.limits)}", *remarks])


def _payoffs(result: ShowResult) -> list[Block]:
    states, names = result.states, [decision.name for decision in result.decisions]
    if states and min(len(states), len(names)) <= _MOST_COLUMNS:
        payoffs = [[number(payoff, 6) for payoff in decision.payoffs or ()] for decision in result.decisions]
        if len(names) <= _MOST_COLUMNS and sum(map(len, names)) < sum(map(len, states)):
            return table(["payoff", *names], ([state, *row] for state, row in zip(states, zip(*payoffs))))
        return table(["payoff", *states], ([name, *row] for name, row in zip(names, payoffs)))
    ranges = table(["decision", "pays"], ([decision.name, between(*decision.range)] for decision in result.decisions))
    why = "The payoff table is too large to print here; these are its ranges."
    why = "The payoffs lie within these limits." if result.network or result.continuous else why
    return [Paragraph(why), *ranges] if ranges else []
