"""`recommend`, in words that need no knowledge of the method."""

from collections.abc import Iterator, Sequence

from cwplang.diagnostics import listed, plural
from cwplang.queries.choose import Expectation
from cwplang.queries.recommend import RecommendResult
from cwplang.queries.what_if import Part, WhatIf
from cwplang.render.answers.caveats import basis, compromise, level_notice, unproved
from cwplang.render.answers.rank import MOST_SPELT_OUT, strategy
from cwplang.render.numbers import apart, between, number
from cwplang.render.prose import Answer, Block, Paragraph, aside, caution, sentence, table
from cwplang.render.units import amount, counted_in

INPUT = "input"
"""The first heading of the table that the figure also shows."""

_MOST_OPTIONS = 8
_MOST_PARTS = 6
_LONGEST_PLAN = 240
_NEGLIGIBLE = 1e-6
"""A share of the regret that is only the room left by a repair."""


def describe(result: RecommendResult) -> Answer:
    headline = sentence(result.given, _action(result)) + compromise(result)
    blocks = [*level_notice(result.level, None), Paragraph(_how_sure(result)), *_options(result)]
    if not result.proved:
        blocks.append(unproved("The regret is a ceiling, and the options named are those that it could not rule out."))
    blocks += _what_would_change_it(result)
    return Answer(f"{result.title} {headline}" if result.title else headline, [*blocks, aside(_legend(result))])


def by_urgency(result: RecommendResult) -> list[WhatIf]:
    """The inputs: first those along which the choice changes within the present range, and last those where it never does."""
    return sorted(result.what_if, key=lambda each: (len(_within(each)) == 1, len(each.parts) == 1))


def choice_text(names: Sequence[str]) -> str:
    return listed(names, "or", 3) or "not worked out"


def _action(result: RecommendResult) -> str:
    if len(result.expectations) == 1:
        return f"{result.choice[0]} is the only option."
    if len(result.choice) > 1:
        why = "they tie" if result.proved else "the search could not tell them apart"
        return f"Choose {listed(result.choice, 'or', 4)}: {why}."
    (name,) = result.choice
    plan = "; ".join(result.plans.get(name, ()))
    return f"Choose {_decision_of(name)}, and then: {plan}." if 0 < len(plan) <= _LONGEST_PLAN else f"Choose {name}."


def _how_sure(result: RecommendResult) -> str:
    grounds = {
        "the pool": "the experts' pooled judgments",
        "the reconciled model": "your judgments, once they are reconciled,",
    }.get(basis(result), "your judgments")
    if not result.regret:
        return f"This is settled: nothing that {grounds} allow would make another option better."
    rivals = listed((name for name in result.contenders if name not in result.choice[:1]), "or", 4)
    if result.regret_in_money is None:
        cost = f"{number(result.regret, 3)} in expected utility"
    elif result.payoffs:
        cost = f"the worth of a sure {amount(result.unit, number(result.regret_in_money, 3))}"
    else:
        cost = f"{amount(result.unit, number(result.regret_in_money))} in expected payoff"
    name = result.choice[0]
    opening = f"This is not settled: {grounds} leave room for {rivals} to be better than {name}."
    if name not in result.contenders:
        opening = (
            f"This is a hedge: within what {grounds} allow, {rivals} is always better than {name}, but never by much."
        )
    others = (
        "no other choice risks less" if len(result.choice) > 1 or not result.proved else "any other choice risks more"
    )
    return f"{opening} At worst, choosing {name} gives up {cost}; {others}."


def _options(result: RecommendResult) -> list[Block]:
    def remark(name: str) -> str:
        if name in result.choice:
            return "the choice"
        return "could be best" if name in result.contenders else "not best"

    shown = _worth_showing(result)
    rows = (
        [
            each.name,
            between(*(result.payoffs[each.name] if result.payoffs else (each.lower or 0, each.upper or 0))),
            between(*each.certain) if result.payoffs and each.certain else "",
            remark(each.name),
        ]
        for each in shown
    )
    money = (counted_in(result.unit, heading) for heading in ("expected payoff", "worth as a sure amount"))
    blocks = table(["option", *money, "verdict"], rows)
    if rest := len(result.expectations) - len(shown):
        could = len(set(result.contenders) - {each.name for each in shown})
        verb = "is" if rest == 1 else "are"
        tail = f"; {could:,} of them could be best" if could else ", and can't be best"
        blocks.append(aside(f"{plural(rest, 'other option')} {verb} not shown{tail}."))
    plans = {each.name: each.rules for each in shown if each.rules}
    return blocks + [block for name, rules in plans.items() for block in strategy(name, rules)]


def _worth_showing(result: RecommendResult) -> list[Expectation]:
    """The choice, then what could be best, then the rest; of those, only the best strategy of a decision not yet shown."""
    choice, contenders = set(result.choice), set(result.contenders)
    ordered = sorted(
        result.expectations,
        key=lambda each: (each.name not in choice, each.name not in contenders, -(each.lower or 0) - (each.upper or 0)),
    )
    shown, decisions = [], set()
    for each in ordered:
        if not each.rules or each.name in choice or each.name in contenders or _decision_of(each.name) not in decisions:
            shown.append(each)
            decisions.add(_decision_of(each.name))
    return shown[:_MOST_OPTIONS]


def _what_would_change_it(result: RecommendResult) -> Iterator[Block]:
    inputs = by_urgency(result)
    if inputs and len(result.expectations) > 1:
        yield Paragraph(_next_step(result))
        rows = ([each.input, between(*each.stated), _in_words(each.parts)] for each in inputs)
        yield from table([INPUT, "now", "the choice if it were known"], rows)
        shown = {each.name for each in _worth_showing(result)}
        for name in [name for name in result.plans if name not in shown][:MOST_SPELT_OUT]:
            yield from strategy(name, result.plans[name])
    if result.left_out:
        yield aside(f"Left out, since their ends move the choice's lead less: {listed(result.left_out, most=4)}.")
    if result.untried or any(not part.choice for each in inputs for part in each.parts):
        untried = f"These inputs were not tried: {listed(result.untried, most=4)}." if result.untried else ""
        what = untried or "At some values the choice was not worked out."
        yield caution(f"{what} To go on, raise the effort: `--effort 10`.")


def _next_step(result: RecommendResult) -> str:
    """The question whose answer would leave the least regret."""
    which = "input tried" if result.untried or result.left_out else "input"
    if not result.regret:
        if any(len({part.choice for part in each.parts} - {()}) > 1 for each in result.what_if):
            return "It would take another belief to change it. Here is where, for each input in turn."
        return f"No one {which} changed the choice, at any of the values tried for it."
    useful = [each for each in result.what_if if each.regret_left is not None and each.regret_left < result.regret]
    if not (turning := [each for each in useful if len(_within(each)) > 1] or useful):
        return f"No one {which} would settle it, even if it were known exactly."
    best = min(turning, key=lambda each: round((each.regret_left or 0) / result.regret, 6))
    left, parts = (best.regret_left or 0) / result.regret, _within(best)
    if len(parts) > 1:
        answers = f"Choose {_in_words(parts)}."
    else:
        answers = f"The choice is {choice_text(parts[0].choice)} for any answer within its present range."
    if left < _NEGLIGIBLE and all(part.choice for part in parts):
        return f"To settle it, find out {best.input}. {answers}"
    if left > 0.95:
        return f"No one {which} would settle it, even if it were known exactly."
    return (
        f"No one {which} would settle it, but the most useful to find out is {best.input}: knowing it would cut "
        f"that risk by about {min(round(100 * (1 - left)), 99)}%. {answers}"
    )


def _within(input: WhatIf) -> list[Part]:
    """The parts that its present range reaches into."""
    low, high = input.stated
    inside = [part for part in input.parts if part.from_ < high and low < part.to]
    return inside or [part for part in input.parts if part.from_ <= low <= part.to][:1]


def _in_words(parts: Sequence[Part]) -> str:
    if len(parts) == 1:
        return f"{choice_text(parts[0].choice)} from {between(parts[0].from_, parts[0].to)}"
    text = apart(end for part in parts for end in (part.from_, part.to))
    places = [f"from {text[part.from_]} to {text[part.to]}" for part in parts]
    places[0], places[-1] = f"below {text[parts[0].to]}", f"above {text[parts[-1].from_]}"
    said = [f"{choice_text(part.choice)} {place}" for part, place in zip(parts, places)]
    if len(said) > _MOST_PARTS:
        said[_MOST_PARTS - 2 : -1] = [f"{len(said) - _MOST_PARTS + 1:,} more"]
    return "; ".join(said)


def _legend(result: RecommendResult) -> str:
    notes = ["An expected payoff is the average of what could happen, weighted by how likely each outcome is."]
    if any(each.lower != each.upper for each in result.expectations):
        notes.append("It has a range because the judgments do.")
    if result.payoffs:
        notes.append("The choice goes by your utility, which also counts how much the payoff can vary.")
    if any(each.input.startswith("P(") for each in result.what_if):
        has_condition = any(" | " in each.input for each in result.what_if)
        notes.append(
            f"P(a) is the probability of a{', and P(a | b) its probability if b holds' if has_condition else ''}."
        )
    if result.what_if:
        notes.append("When an input is given a value, the other judgments give way as little as they can.")
    return " ".join(notes)


def _decision_of(strategy_name: str) -> str:
    """A strategy's name without its picks, which stand in its last pair of brackets."""
    depth = 0
    for at in reversed(range(len(strategy_name) if strategy_name.endswith("]") else 0)):
        depth += {"]": 1, "[": -1}.get(strategy_name[at], 0)
        if not depth:
            return strategy_name[:at] or strategy_name
    return strategy_name
