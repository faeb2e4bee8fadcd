"""The options of a recommendation: which to show, and what to call them."""

from collections import Counter
from itertools import chain

from cwplang.diagnostics import listed
from cwplang.queries.choose import Expectation
from cwplang.queries.recommend import RecommendResult

_MOST_SHOWN, _MOST_LISTED, _MOST_OF_ONE_DECISION = 8, 4, 3


class Options:
    """A strategy's own name, a list of picks, tells a client nothing. It goes by its decision, and later ones by a number."""

    def __init__(self, result: RecommendResult) -> None:
        self.shown = _worth_showing(result)
        turned_to = (name for each in result.what_if for part in each.parts for name in part.choice)
        rules = {each.name: each.rules for each in self.shown} | result.plans
        named = chain((each.name for each in self.shown), turned_to, *result.views.values())
        self.plans = {name: rules[name] for name in named if rules.get(name)}
        """What each strategy that is named does."""
        counts = Counter[str]()
        self._labels = {}
        for name in self.plans:
            counts[decision := decision_of(name)] += 1
            self._labels[name] = f"{decision} (plan {counts[decision]})" if counts[decision] > 1 else decision

    def label(self, name: str) -> str:
        return self._labels.get(name, name)

    def either(self, names: tuple[str, ...]) -> str:
        return listed(map(self.label, names), "or", _MOST_LISTED) or "not worked out"

    def quoted(self, names: tuple[str, ...]) -> str:
        """For a sentence, in which a name such as `nothing` would read as a word."""
        return listed((f'"{self.label(name)}"' for name in names), "or", _MOST_LISTED) or "what is not worked out"


def decision_of(strategy: str) -> str:
    """A strategy's name without its picks, which stand in its last pair of brackets."""
    depth = 0
    for at in reversed(range(len(strategy) if strategy.endswith("]") else 0)):
        depth += {"]": 1, "[": -1}.get(strategy[at], 0)
        if not depth:
            return strategy[:at] or strategy
    return strategy


def _worth_showing(result: RecommendResult) -> list[Expectation]:
    """The choice, then what could be best, then the rest. A decision's many strategies don't crowd out the others."""
    choice, contenders = set(result.choice), set(result.contenders)
    ordered = sorted(
        result.expectations,
        key=lambda each: (each.name not in choice, each.name not in contenders, -(each.lower or 0) - (each.upper or 0)),
    )
    shown, counts = [], Counter[str]()
    for each in ordered:
        most = _MOST_SHOWN if each.name in choice else _MOST_OF_ONE_DECISION if each.name in contenders else 1
        if not each.rules or counts[decision_of(each.name)] < most:
            shown.append(each)
            counts[decision_of(each.name)] += 1
    return shown[:_MOST_SHOWN] if len(shown) > 1 else ordered[:2]
