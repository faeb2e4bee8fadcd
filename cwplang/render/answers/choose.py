"""`choose`, in words."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from cwplang.diagnostics import listed, plural
from cwplang.queries.choose import ChooseResult
from cwplang.render.answers.caveats import compromise, each_case, level_notice, too_low, unproved
from cwplang.render.answers.options import decision_of
from cwplang.render.answers.rank import MOST_SPELT_OUT, spelt_out, strategy
from cwplang.render.numbers import apart, between, number
from cwplang.render.prose import Answer, Block, Paragraph, aside, sentence, table
from cwplang.render.units import counted_in

_LONGEST_NAME = 70
_MOST_STRATEGIES = 24


def describe(result: ChooseResult) -> Answer:
    if result.level < result.least_level:
        return Answer(too_low(result.least_level))
    result = _with_short_names(result)
    picks = [set(names) for names in result.chosen.values()]
    agreed = [each.name for each in result.expectations if all(each.name in names for names in picks)]
    anywhere = [each.name for each in result.expectations if any(each.name in names for names in picks)]
    rules = {each.name: each.rules for each in result.expectations}

    headline = _agreement(result.chosen, agreed, anywhere, rules) if agreed else _disagreement(result.chosen)
    headline += compromise(result)
    blocks = level_notice(result.level, result.at) + _criteria(result)
    for name in (agreed or anywhere)[:MOST_SPELT_OUT]:
        blocks += strategy(name, rules.get(name, ()))
    folded = {name for name in rules if rules[name]} - set(anywhere)
    crowded = [name for name in anywhere if rules[name]][_MOST_STRATEGIES:]
    blocks += _expectations(result, {*folded, *crowded})
    if crowded:
        blocks.append(Paragraph(f"The JSON result has {plural(len(crowded), 'more strategy', 'more strategies')}."))
    if folded:
        others = plural(len(folded), "other strategy", "other strategies")
        blocks.append(Paragraph(f"No criterion chooses the {others}."))
    if result.pruned:
        blocks.append(aside("A strategy is left out if it takes an option that another always beats at that point."))
    if not result.proved:
        blocks.append(unproved("The ranges may be too wide, and each criterion keeps all that it could not rule out."))
    return Answer(sentence(result.given, headline), blocks)


def _with_short_names(result: ChooseResult) -> ChooseResult:
    """A strategy of a large tree goes by a number, the lowest for those that a criterion singles out."""
    by_name = {each.name: each for each in result.expectations}
    if not any(each.rules and len(name) > _LONGEST_NAME for name, each in by_name.items()):
        return result
    order = dict.fromkeys(chain(*sorted(result.chosen.values(), key=len), by_name))
    strategies = (name for name in order if by_name[name].rules)
    short = {name: f"{decision_of(name)} (plan {at})" for at, name in enumerate(strategies, 1)}
    return replace(
        result,
        expectations=tuple(by_name[name]._replace(name=short.get(name, name)) for name in order),
        chosen={
            criterion: tuple(short.get(name, name) for name in order if name in names)
            for criterion, names in zip(result.chosen, map(set, result.chosen.values()))
        },
    )


def _agreement(
    chosen: Mapping[str, Sequence[str]], agreed: list[str], anywhere: list[str], rules: Mapping[str, Sequence[str]]
) -> str:
    if len(chosen) == 1:
        headline = f"By {next(iter(chosen))}, choose {listed(agreed, 'or')}."
    else:
        headline = f"{listed(agreed)} {'is' if len(agreed) == 1 else 'are'} chosen by every criterion."
    if len(agreed) == 1:
        headline += spelt_out(rules.get(agreed[0], ()))
    if wider := [criterion for criterion, names in chosen.items() if len(names) > len(agreed)]:
        settled = set(agreed)
        others = (name for name in anywhere if name not in settled)
        headline += f" Also allowed by {listed(wider, 'or')}: {listed(others, most=4)}."
    return headline


def _disagreement(chosen: Mapping[str, Sequence[str]]) -> str:
    """A shortlist that holds another criterion's whole choice takes no side, and may hold a decision that is never best."""
    sides: dict[tuple[str, ...], list[str]] = {}
    for criterion, names in chosen.items():
        if not any(set(other) < set(names) for other in chosen.values()):
            sides.setdefault(tuple(names), []).append(criterion)
    said = (f"{listed(by)} choose{'s' if len(by) == 1 else ''} {listed(names, 'or', 4)}" for names, by in sides.items())
    return f"The criteria disagree: {'; '.join(said)}."


def _criteria(result: ChooseResult) -> list[Block]:
    meanings = {
        "maximin": "the best of the lowest expectations",
        "maximax": "the best of the highest expectations",
        "hurwicz": f"the best blend of the two, optimism {number(result.optimism)}",
        "interval": "its highest reaches every lowest",
        "maximal": "no other is always better",
        "admissible": f"best under some {each_case(result)}",
        "regret": f"the least expected shortfall, {number(result.worst_regret or 0)} at worst",
    }
    rows = ([criterion, listed(names), meanings[criterion]] for criterion, names in result.chosen.items())
    return table(["criterion", "chooses", "meaning"], rows)


def _expectations(result: ChooseResult, folded: Collection[str]) -> list[Block]:
    shown = [each for each in result.expectations if each.name not in folded]
    shown.sort(key=lambda each: (each.lower or 0, each.certain or (0, 0)), reverse=True)
    text = apart(end for each in shown for end in (each.lower or 0, each.upper or 0))
    rows = (
        [
            each.name,
            text[each.lower or 0],
            text[each.upper or 0],
            between(*each.certain) if each.certain and result.has_utility else "",
        ]
        for each in shown
    )
    lowest = "lowest expected utility" if result.has_utility else counted_in(result.unit, "lowest expected payoff")
    return table(["decision", lowest, "highest", f"worth, in {result.unit or 'money'}"], rows)
