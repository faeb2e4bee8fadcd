"""`rank`, in words."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from cwplang.diagnostics import listed, plural
from cwplang.queries.rank import Ranked, RankResult, Status
from cwplang.queries.result import Interval
from cwplang.render.answers.caveats import CONFIDENCE, basis, each_case, lookalikes, share_of_the_way, unproved
from cwplang.render.answers.plans import is_open, plan, spelt_out, strategy
from cwplang.render.numbers import apart, between, loss, number
from cwplang.render.prose import Answer, Block, Paragraph, Rows, aside, caution, sentence, table
from cwplang.render.units import counted_in

_MEANINGS = {
    Status.PREFERRED: "preferred: best under every {} that you allow.",
    Status.PREFERABLE: "preferable: best under some {} that you allow.",
    Status.QUALIFIED: (
        "qualified: best only if your judgments give way. The distance says how far: the share of your stake that you "
        "would expect to lose on them."
    ),
}

_CUT_SHORT = (
    "The plan stops short of its last choices, which are too many to rank one by one. The ranking above counts them all. "
    "To see more, raise `--effort`; or model a later stage by itself, and rank it `given` what has been seen."
)
_IN_SHARES = (
    "qualified: best only if the inputs move in its favour. The distance is how far they must all go, as a share of the "
    "way to their limits; `explain` lists them."
)

_RECONCILED = (
    "The order and the status go by the distance in the reconciled model, where the bounds that clash have given way. "
    "The other distance is from your judgments as stated."
)

_SMALL = 0.001

_MOST_DOMINATED = 10

MOST_SPELT_OUT = 5


def describe(result: RankResult) -> Answer:
    whole, result = result, result.by_decision
    placed = [each for each in result.decisions if each.standing is not None]
    shown = apart((each.standing or 0 for each in placed), loss)
    stated = apart((each.distance for each in placed if each.distance is not None), loss)
    undecided = [each for each in result.decisions if each.status is Status.UNDECIDED]
    dominated = [each for each in result.decisions if each.status is Status.DOMINATED]
    named = worth_naming(dominated)
    rows: Rows = (
        [
            str(each.rank or ("?" if each.range else "-")),
            each.name,
            between(*each.expected) if each.expected else "",
            distance_text(None, each.range) if each.distance is None else stated[each.distance],
            "" if each.reconciled is None else shown[each.reconciled],
            each.status,
        ]
        for each in (*placed, *undecided, *named)
    )
    blocks = table(
        ["#", "decision", counted_in(result.unit, "expected payoff"), "distance", "reconciled", "status"], rows
    )

    plans = [[] if result.lists_all else plan(whole.choices, each.decision) for each in placed[:MOST_SPELT_OUT]]
    blocks += [block for each, own in zip(placed, plans) for block in own or strategy(each.name, each.rules)]
    if any(plans) and not whole.all_choices:
        blocks.append(caution(_CUT_SHORT))
    blocks += [Paragraph(never_best(each.name, each.mixture, over_settings=result.over_settings)) for each in named]
    if folded := len(dominated) - len(named):
        noun = ("other strategy", "other strategies") if dominated[-1].rules else ("other decision", "")
        blocks.append(Paragraph(f"{plural(folded, *noun)} {'is' if folded == 1 else 'are'} dominated: never best."))
    if undecided:
        blocks.append(unproved("Each undecided distance lies in the range shown, whose upper end was reached."))
    elif any(each.ranges for each in whole.choices):
        blocks.append(unproved("A later choice that is marked open may be settled."))
    headline = _headline(result) if placed else "The search ended before it could rank any decision."
    if len(result.best) == 1 and len(whole.best) == 1 and not is_open(whole.choices, placed[0].decision):
        headline += spelt_out(placed[0].rules)
    runner_up = next((each for each in placed if each.standing), None)
    if result.in_shares and runner_up and not undecided and len(result.best) == 1:
        headline += f" {runner_up.name} wins if every input goes {share_of_the_way(runner_up.standing or 0)}."
    return Answer(sentence(result.given, headline), blocks + _legend(result, placed, shown))


def worth_naming(dominated: Sequence[Ranked]) -> list[Ranked]:
    """The rest, strategies among them, are only counted."""
    return [each for each in dominated if not each.rules][:_MOST_DOMINATED]


def distance_text(distance: float | None, proved: Interval | None) -> str:
    if proved:
        return (
            f"{loss(proved.lower)} or more" if proved.upper == inf else f"{loss(proved.lower)} to {loss(proved.upper)}"
        )
    return "-" if distance is None else loss(distance)


def never_best(name: str, mixture: dict[str, float] | None, *, over_settings: bool = False) -> str:
    if over_settings:
        return f"{name} is never best, at any setting within the limits."
    if not mixture:
        return f"{name} is never best, whatever your judgments."
    parts = [f"{number(weight, 3)} {other}" for other, weight in sorted(mixture.items(), key=lambda item: -item[1])]
    mix = (
        next(iter(mixture))
        if len(mixture) == 1
        else "the mix " + " + ".join(parts[:6] + (["..."] if len(parts) > 6 else []))
    )
    return f"{name} is never best: {mix} does better, whatever the probabilities."


def _headline(result: RankResult) -> str:
    first, best = result.decisions[0], result.best
    if len(result.decisions) == 1:
        return f"{first.name} is the only decision."
    preferred = [each for each in result.decisions if each.status is Status.PREFERRED]
    is_own = basis(result) == "your judgments"
    allow = "your judgments allow" if is_own else f"{basis(result)} allows"
    if preferred:
        verb = "is" if len(preferred) == 1 else "tie, and are"
        names = listed(each.name for each in preferred)
        allowed = "you allow" if is_own else allow
        return f"{names} {verb} best under every {each_case(result)} that {allowed}."
    if not first.standing:
        able = [each.name for each in result.decisions if each.standing == 0]
        if len(able) == 1:
            return f"{first.name} is the only decision that {allow} to be best."
        closest = (
            f" {listed(best)} {'is' if len(best) == 1 else 'are'} closest to what you stated."
            if len(best) < len(able)
            else ""
        )
        return f"{listed(able, 'or')}: {allow} {'either' if len(able) == 2 else 'any of them'}.{closest}"
    verb = "needs" if len(best) == 1 else "need"
    return f"No decision is best unless a judgment gives way, and {listed(best)} {verb} the least of that."


def _legend(result: RankResult, placed: list[Ranked], shown: dict[float, str]) -> list[Block]:
    statuses = {each.status for each in placed}
    meanings = _MEANINGS | ({Status.QUALIFIED: _IN_SHARES} if result.in_shares else {})
    notes = [meaning.format(each_case(result)) for status, meaning in meanings.items() if status in statuses]
    if confidences := [each.confidence for each in placed if each.confidence]:
        notes.insert(1, f"That follows with confidence {number(min(confidences))}. {CONFIDENCE}")
    if sum(each.standing == 0 for each in placed) > 1:
        notes.insert(1, "`recommend` chooses among them, and `ask` says which number would settle it.")
    if any(each.reconciled is not None for each in placed):
        notes.insert(0, _RECONCILED)
    parted = [(a.standing or 0, b.standing or 0) for a, b in pairwise(placed) if a.rank != b.rank]
    notes += lookalikes(parted, shown, result.contradictions)
    if any(0 < distance - min(shown) < _SMALL for distance in shown):
        notes.append(
            "With rare events, a tiny distance can mean a probability many times what you said: see `explain`."
        )
    if result.is_joint:
        notes.append("The probabilities and the utility give way together; each distance is right to 0.0001.")
    return [aside("\n".join(notes))] if notes else []
