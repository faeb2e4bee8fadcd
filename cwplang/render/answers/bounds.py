"""`bounds`, in words."""

from collections.abc import Sequence

from cwplang.diagnostics import listed, plural
from cwplang.model.bound import Side
from cwplang.model.names import spelled
from cwplang.queries.bounds import BoundsResult, TermBounds
from cwplang.queries.tails import DrivingLimit
from cwplang.render.answers.caveats import CONFIDENCE, too_low, unproved
from cwplang.render.numbers import between, ends, loss, number
from cwplang.render.prose import MOST_ROWS, Answer, Block, aside, caution, table

_MOST_UNPROVED = 5
_MOST_LIMITS = 3
_SAYS_NOTHING = (
    "From 0 to 1 says nothing: variables may depend on one another in any way that you have not ruled out. If each "
    "depends only on its causes, as in a tree or a network, declare them with `chance`, and they multiply out."
)
_FILLED = "Where an expert is silent, her view takes the others' average. Ask with `by` to see what she alone says."
_BEYOND = (
    "The pool reaches beyond every expert's own answer. Its variables are averaged separately, each by who is surest "
    "about it, so it joins one expert's number for one to another's for the next."
)


def describe(result: BoundsResult) -> Answer:
    headline = f"{_sentence(result.bounds[0])}{clauses(result)}."
    blocks: list[Block] = []
    if len(result.bounds) == 1:
        if envelope := result.bounds[0].envelope:
            whose = "views" if result.bounds[0].filled else "own answers"
            headline += f" The experts' {whose} span {between(*envelope)}."
        if silent := result.bounds[0].silent:
            headline += f" {listed(silent, most=4)} did not answer."
    else:
        rows = (
            [
                each.term,
                *_ends(each),
                "compromise" if each.compromise else "",
                between(*each.envelope) if each.envelope else "",
                listed(each.silent, most=3),
            ]
            for each in result.bounds
        )
        blocks += table(["term", "lower", "upper", "", "experts span", "did not answer"], rows)

    blocks += _limits(result.bounds)
    for each in [each for each in result.bounds if not each.proved][:_MOST_UNPROVED]:
        reached = between(*each.reached or (0, 0))
        blocks.append(unproved(f"The bounds on {each.term} are sure, but may be wide: settings reach {reached}."))
    if any(each.says_nothing for each in result.bounds):
        blocks.append(aside(_SAYS_NOTHING))
    if any(each.filled for each in result.bounds):
        blocks.append(aside(_FILLED))
    if result.pooled and result.confidence is None and any(map(_is_beyond_every_expert, result.bounds)):
        blocks.append(caution(_BEYOND))
    if any(each.compromise for each in result.bounds):
        blocks.append(caution("A compromise is a range that disagreement has squeezed. Don't read it as precision."))
    if empty := [each.least_level or 0 for each in result.bounds if each.lower is None]:
        blocks.append(caution(too_low(max(empty))))
    for each in result.bounds[:MOST_ROWS]:
        if each.level and result.at is None:
            blocks.append(caution(f"{each.term} is at the least level that allows its condition, {loss(each.level)}."))
    if any(each.lower is not None and each.upper is not None and each.lower > each.upper for each in result.bounds):
        blocks.append(caution("A lower bound above its upper bound: from a contradiction, both can be inferred."))
    return Answer(headline, blocks + ([aside(CONFIDENCE)] if result.confidence is not None else []))


def clauses(result: BoundsResult) -> str:
    level = f" at level {number(result.at)}" if result.at is not None else ""
    return level + (f", with confidence {number(result.confidence)}" if result.confidence is not None else "")


def _limits(found: Sequence[TermBounds]) -> list[Block]:
    """Says which limits of continuous variables drive the answers."""
    driven: dict[DrivingLimit, list[str]] = {}
    for each in found:
        for limit in each.limits:
            driven.setdefault(limit, []).append(each.term)
    sentences = [
        f"The {side} limit of {name}, {number(limit, 6)}, drives {'' if even else 'the range of '}{listed(terms, most=3)}."
        for (name, side, limit, even), terms in list(driven.items())[:_MOST_LIMITS]
    ]
    if len(driven) > _MOST_LIMITS:
        sentences.append(f"The same goes for {plural(len(driven) - _MOST_LIMITS, 'other limit')}.")
    for name, side, _, even in sorted(driven, key=lambda limit: -len(driven[limit]))[:1]:
        example = f"quantile({spelled(name)}, {'1%) >=' if side is Side.LOWER else '99%) <='} ..."
        tail = f"judge the tail further out, as in `{example}`."
        sentences.append(
            f"`even` spreads the tail's probability all the way out to the limit. Bring that in as far as is certain, or {tail}"
            if even
            else "No judgment says where in the tail its probability lies. To narrow the range, assume "
            f"`even {spelled(name)}`, or {tail}"
        )
    return [aside(" ".join(sentences))] if sentences else []


def _is_beyond_every_expert(found: TermBounds) -> bool:
    if not found.envelope or found.lower is None or found.upper is None or found.compromise:
        return False
    margin = 1e-6 * max(map(abs, found.envelope))
    return found.lower < found.envelope.lower - margin or found.upper > found.envelope.upper + margin


def _ends(found: TermBounds) -> tuple[str, str]:
    if found.lower is None or found.upper is None:
        return "-", "-"
    # The two agree to more digits than are shown, but a proved 0 is off by its allowance for rounding.
    return ends(*found.reached) if found.proved and found.reached else ends(found.lower, found.upper)


def _sentence(found: TermBounds) -> str:
    low, high = _ends(found)
    if found.lower is None:
        return f"{found.term} has no range"
    if found.upper is not None and found.lower > found.upper:
        return f"{found.term} is at least {low} and also at most {high}"
    text = f"{found.term} is {low}" if low == high else f"{found.term} lies between {low} and {high}"
    return text + (" (a compromise)" if found.compromise else "")
