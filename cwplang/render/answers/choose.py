"""`choose`, in words."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from cwplang.diagnostics import listed, plural
from cwplang.model.rules import are_nested
from cwplang.queries.choose import ChooseResult
from cwplang.render.answers.caveats import compromise, each_case, level_notice, too_low, unproved
from cwplang.render.answers.options import decision_of
from cwplang.render.answers.plans import spelt_out, strategies
from cwplang.render.answers.rank import MOST_SPELT_OUT
from cwplang.render.numbers import apart, between, number
from cwplang.render.prose import Answer, Block, Paragraph, aside, sentence, table
from cwplang.render.units import counted_in

_LONGEST_NAME = 70
_MOST_STRATEGIES = 24


def describe(result: ChooseResult) -> Answer:
    if result.level < result.least_level:
        return Answer(too_low(result.least_level))
    short = _short_names(result)
    decisions = {short.get(each.name, each.name): decision_of(each.name) for each in result.expectations}
    result = _renamed(result, short) if short else result
    picks = [set(names) for names in result.chosen.values()]
    agreed = [each.name for each in result.expectations if all(each.name in names for names in picks)]
    anywhere = [each.name for each in result.expectations if any(each.name in names for names in picks)]
    rules = {each.name: each.rules for each in result.expectations}

    headline = _agreement(result.chosen, agreed, anywhere, rules) if agreed else _disagreement(result.chosen)
    headline += compromise(result)
    blocks = level_notice(result.level, result.at) + _criteria(result)
    folded = {name for name in rules if rules[name]} - set(anywhere)
    planned = [name for name in anywhere if rules[name]]
    crowded = planned[_MOST_STRATEGIES:]
    # A number says nothing of its strategy, so each that is shown is spelt out.
    spelt = planned[:_MOST_STRATEGIES] if short else (agreed or anywhere)[:MOST_SPELT_OUT]
    blocks += chain.from_iterable(strategies({name: rules[name] for name in spelt}, decisions))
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


def _short_names(result: ChooseResult) -> dict[str, str]:
    """Strategies with long or nested names go by numbers, the lowest for those that a criterion singles out."""
    rules = {each.name: each.rules for each in result.expectations}
    if not any(len(name) > _LONGEST_NAME or are_nested(own) for name, own in rules.items() if own):
        return {}
    order = dict.fromkeys(chain(*sorted(result.chosen.values(), key=len), rules))
    numbers = count(1)
    return {name: f"{decision_of(name)} (plan {next(numbers)})" if rules[name] else name for name in order}


def _renamed(result: ChooseResult, short: Mapping[str, str]) -> ChooseResult:
    by_name = {each.name: each for each in result.expectations}
    return replace(
        result,
        expectations=tuple(by_name[name]._replace(name=short[name]) for name in short),
        chosen={
            criterion: tuple(short[name] for name in short if name in names)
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
