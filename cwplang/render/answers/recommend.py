"""`recommend`, in words that need no knowledge of the method."""

from itertools import islice

from cwplang.diagnostics import listed, plural
from cwplang.queries.recommend import RecommendResult
from cwplang.render.answers.caveats import basis, compromise, level_notice, unproved
from cwplang.render.answers.options import Options, decision_of
from cwplang.render.answers.plans import in_one_line, strategies
from cwplang.render.answers.what_if import are_all_points, what_would_change_it
from cwplang.render.numbers import between, number
from cwplang.render.prose import Answer, Block, Paragraph, aside, sentence, table
from cwplang.render.units import amount, counted_in

_MOST_PLANS = 20
_GROUNDS = {
    "the pool": "the experts' pooled judgments",
    "the reconciled model": "your judgments, eased until they fit,",
}


def describe(result: RecommendResult) -> Answer:
    options = Options(result)
    action = _action(result, options)
    own_plan, other_plans = _plans(result, options)
    blocks = level_notice(result.level, None) + own_plan
    if not _is_only_option(result):
        blocks.append(Paragraph(f"How sure? {_how_sure(result, options)}"))
    if by_expert := _by_expert(result, options):
        blocks.append(Paragraph(f"Do the experts agree? {by_expert}"))
    if not result.proved:
        blocks.append(unproved("The ranges and the risk may be too large, and options are kept unless ruled out."))
    blocks += [*_payoffs(result, options), *_passed_over(result, options), *what_would_change_it(result, options)]
    blocks += other_plans
    headline = sentence(result.given, action) + compromise(result)
    return Answer(f"{_asked(result.title)} {headline}" if result.title else headline, [*blocks, aside(_legend(result))])


def _plans(result: RecommendResult, options: Options) -> tuple[list[Block], list[Block]]:
    """What goes under the headline, if that has no room for the choice's plan; and the plans of the other options."""
    plans = {options.label(name): rules for name, rules in options.plans.items()}
    is_chosen = len(result.choice) == 1 and result.choice[0] in options.plans
    if all(map(in_one_line, plans.values())):
        rows = [[label, in_one_line(rules)] for label, rules in plans.items()]
        return [], table(["option", "its later choices"], rows, _MOST_PLANS) if len(rows) > is_chosen else []
    shown = list(islice(strategies(plans, {options.label(e): decision_of(e) for e in options.plans}), _MOST_PLANS))
    own = shown.pop(0) if is_chosen else []
    others = [block for each in shown for block in each]
    if len(plans) > _MOST_PLANS:
        others.append(aside(f"The JSON result has {plural(len(plans) - _MOST_PLANS, 'more plan')}."))
    return [] if is_chosen and in_one_line(options.plans[result.choice[0]]) else own, others


def _is_only_option(result: RecommendResult) -> bool:
    """A strategy may be the only one left because it beats all the others."""
    return len(result.expectations) == 1 and not result.expectations[0].rules


def _asked(title: str) -> str:
    return title if title[-1] in "?.!:？。" else f"{title}:"


def _action(result: RecommendResult, options: Options) -> str:
    if _is_only_option(result):
        return f"{options.quoted(result.choice)} is the only option."
    if len(result.choice) > 1:
        why = "they tie" if result.proved else "the search could not tell them apart"
        return f"Choose {options.quoted(result.choice)}: {why}."
    (name,) = result.choice
    if not (rules := result.plans.get(name, ())):
        return f"Choose {options.quoted(result.choice)}."
    if not (plan := in_one_line(rules)):
        return f"Choose {options.quoted(result.choice)}, and then follow its plan."
    return f'Choose "{decision_of(name)}". Then, {plan}.'


def _how_sure(result: RecommendResult, options: Options) -> str:
    grounds, choice = _GROUNDS.get(basis(result), "your judgments"), result.choice[0]
    subject = "It is" if len(result.choice) == 1 else "They are"
    if not result.regret and are_all_points(result):
        numbers = "the experts' averages" if result.pooled else "your numbers"
        return f"{subject} best if {numbers} are exactly right. Each is a single estimate; see below for its room for error."
    if not result.regret:
        settled = f"It is settled, if {grounds} are right: nothing that they allow makes another option better."
        return settled + (" The ranges below overlap, but case by case it is never behind." if _overlap(result) else "")
    name, rivals = options.quoted((choice,)), _rivals(result, options)
    if result.proved and choice in result.plans and {*map(decision_of, result.contenders)} == {decision_of(choice)}:
        opening = f"The first step is settled, if {grounds} are right, but its later choices are not."
        name = "this plan"
    elif choice not in result.contenders:
        opening = f"It is a hedge: whatever is true within {grounds.rstrip(',')}, {rivals} does better, but which is not known."
    elif result.proved:
        opening = f"It is not settled: {grounds} leave room for {rivals} to be better."
    else:
        opening = f"It is not proved: the search could not rule out that {rivals} is better."
    if not result.proved:
        others = ""
    else:
        others = "; no other choice risks less" if len(result.choice) > 1 else "; any other choice risks more"
    return f"{opening} Choosing {name} gives up at most {_cost(result)}{others}."


def _rivals(result: RecommendResult, options: Options) -> str:
    """Those that are shown go by name, and the others are counted."""
    rivals = {*result.contenders} - {result.choice[0]}
    named = tuple(each.name for each in options.shown if each.name in rivals)
    if len(named) == len(rivals):
        return options.quoted(named)
    return listed(
        [*(options.quoted((each,)) for each in named[:2]), plural(len(rivals) - len(named[:2]), "other")], "or"
    )


def _overlap(result: RecommendResult) -> bool:
    """Whether another option's range reaches into the choice's."""
    least = min(each.lower or 0 for each in result.expectations if each.name in result.choice)
    return any((each.upper or 0) > least for each in Options(result).shown if each.name not in result.choice)


def _by_expert(result: RecommendResult, options: Options) -> str:
    """Who would choose what, with the experts who would choose as the pool does first."""
    camps: dict[tuple[str, ...], list[str]] = {result.choice: []}
    for expert, choice in result.views.items():
        camps.setdefault(choice, []).append(expert)
    if len(camps) == 1:
        return "On the choice, yes: each of them would make it on their own judgments." if result.views else ""
    said = (f"{listed(who, most=4)} would choose {options.quoted(choice)}" for choice, who in camps.items() if who)
    return f"{'No' if sum(map(bool, camps.values())) > 1 else 'Not with the average'}. On their own judgments, {'; '.join(said)}."


def _passed_over(result: RecommendResult, options: Options) -> list[Block]:
    """Why an option with a higher expected payoff is not the choice."""
    if not (payoffs := result.payoffs):
        return []
    richest = max((each.name for each in options.shown), key=lambda name: sum(payoffs[name]))
    if richest in result.contenders or sum(payoffs[richest]) <= max(sum(payoffs[name]) for name in result.choice):
        return []
    name = options.quoted((richest,))
    return [aside(f"{name} pays more on average, but is worth less to you once your attitude to risk is counted.")]


def _cost(result: RecommendResult) -> str:
    if result.regret_in_money is None:
        is_judged = any(each.input.startswith("U(") for each in result.what_if)
        scale = ", on a scale from 0 for the worst outcome to 1 for the best" if is_judged else ""
        return f"{number(result.regret, 3)} in expected utility{scale}"
    if result.payoffs:
        return f"the worth of a sure {amount(result.unit, number(result.regret_in_money, 3))}"
    return f"{amount(result.unit, number(result.regret_in_money))} in expected payoff"


def _payoffs(result: RecommendResult, options: Options) -> list[Block]:
    def verdict(name: str) -> str:
        return "the choice" if name in result.choice else "could be best" if name in result.contenders else "not best"

    rows = (
        [
            options.label(each.name),
            between(*(result.payoffs[each.name] if result.payoffs else (each.lower or 0, each.upper or 0))),
            between(*each.certain) if result.payoffs and each.certain else "",
            between(each.lower or 0, each.upper or 0) if result.payoffs and not each.certain else "",
            verdict(each.name),
        ]
        for each in options.shown
    )
    money = (counted_in(result.unit, heading) for heading in ("expected payoff", "worth as a sure amount"))
    blocks = table(["option", *money, "expected utility", "verdict"], rows)
    if rest := len(result.expectations) - len(options.shown):
        could = len(set(result.contenders) - {each.name for each in options.shown})
        others = plural(rest, "other option or plan", "other options or plans")
        blocks.append(aside(f"Not shown: {others}, of which {f'{could:,}' if could else 'none'} could be best."))
    return blocks


def _legend(result: RecommendResult) -> str:
    notes = ["An expected payoff averages the outcomes by how likely they are; one outcome can be far worse or better."]
    if any(each.lower != each.upper for each in result.expectations):
        notes.append("It is a range because the judgments leave room.")
    if result.payoffs:
        notes.append("The choice goes by utility: what each outcome is worth to you, which allows for risk.")
    names = [each.input for each in result.what_if]
    if any(name.startswith("P(") for name in names):
        conditional = ", and P(a | b) its probability if b holds" if any(" | " in name for name in names) else ""
        notes.append(f"P(a) is the probability of a{conditional}.")
    if any(name.startswith("U(") for name in names):
        notes.append("U(x) is the utility of x, from 0 for the worst outcome to 1 for the best.")
    if len(names) > 1:
        notes.append("Each number is varied alone, and the other judgments give way only if they must.")
    return " ".join(notes)
