"""`explain`, `choose`, `ask`, `value` and `sweep`."""

from itertools import groupby

from cwplang.diagnostics import listed, plural
from cwplang.queries.ask import AskResult, Question
from cwplang.queries.choose import ChooseResult
from cwplang.queries.explain import ExplainResult
from cwplang.queries.result import Result
from cwplang.queries.sweep import Cell, SweepResult
from cwplang.queries.value import ValueResult
from cwplang.render.answers.ranking import beaten_by, distance_text, other_stakes, spelt_out
from cwplang.render.numbers import apart, between, ends, least_level, loss, number
from cwplang.render.prose import Answer, Block, Paragraph, Rows, aside, caution, lines, sentence, table, who

_CRITERIA = {
    "maximin": "the best worst case",
    "maximax": "the best best case",
    "hurwicz": "the best blend of the two",
    "interval": "its best case reaches every worst case",
    "maximal": "no other is always better",
    "admissible": "best under some distribution",
    "regret": "the least worst shortfall",
}
_MOST_COLUMNS = 5
_HEADING_ROOM = 40


def explain(result: ExplainResult) -> Answer:
    name = result.decision
    blocks: list[Block] = [Paragraph(f"{name} is: {'; '.join(result.rules)}.")] * bool(result.rules)
    if result.distance is None:
        return Answer(sentence(result.given, f"{name} is never best{beaten_by(result.mixture)}."), blocks)
    judged = [each for each in result.against if not each.is_fact]
    if not result.distance:
        headline = f"{name} can be best without any of your judgments giving way."
    else:
        behind = f" to catch up with {listed(result.rivals)}" if result.rivals else " to be best"
        must = lines(each.ref.span for each in judged)
        headline = f"For {name}{behind}, {must} must give way: its distance is {loss(result.distance)}."
    rows: Rows = (
        [
            each.ref,
            each.ref.text,
            "a fact" if each.is_fact else "-" if each.needed is None else ends(each.stated, each.needed)[1],
            number(each.stake),
            who(each.ref),
        ]
        for each in result.against
    )
    blocks += table(["line", "you said", "would be", "stake", "from"], rows)
    if result.witness:
        blocks.append(Paragraph(f"{name} is best under this distribution, which is as close to your judgments as any:"))
        rows = ([name, value, number(p)] for name, values in result.witness.items() for value, p in values.items())
        blocks += table(["variable", "value", "probability"], rows)
    notes = [aside("The larger a bound's stake, the more of the distance is due to it.")] * bool(result.against)
    if result.holds_utility_fixed:
        notes.append(
            aside("The utility is held fixed here. `rank` lets it give way too, so its distance can be smaller.")
        )
    return Answer(sentence(result.given, headline), blocks + notes)


def choose(result: ChooseResult) -> Answer:
    if result.level < result.least_level:
        return _too_low(result.least_level)
    picks = [set(names) for names in result.chosen.values()]
    agreed = [each.name for each in result.expectations if all(each.name in names for names in picks)]
    anywhere = [each.name for each in result.expectations if any(each.name in names for names in picks)]
    if len(picks) == 1:
        headline = f"By {next(iter(result.chosen))}, choose {listed(agreed, 'or')}."
    elif agreed:
        headline = f"{listed(agreed)} {'is' if len(agreed) == 1 else 'are'} chosen by every criterion."
        if others := len(anywhere) - len(agreed):
            headline += f" Some of them also allow {plural(others, 'other')}."
    else:
        headline = f"The criteria disagree: they choose among {listed(anywhere)}."

    def meaning(criterion: str) -> str:
        extra = {"hurwicz": f", optimism {number(result.optimism)}", "regret": f", {number(result.worst_regret or 0)}"}
        return _CRITERIA[criterion] + extra.get(criterion, "")

    blocks = table(
        ["criterion", "chooses", "meaning"], ([c, listed(names), meaning(c)] for c, names in result.chosen.items())
    )
    shown = sorted(result.expectations, key=lambda each: (each.lower or 0, each.certain or (0, 0)), reverse=True)
    rules = {each.name: each.rules for each in result.step.model.decisions} if result.step else {}
    blocks += [
        Paragraph(f"{name} is: {'; '.join(rules[name])}.") for name in (agreed or anywhere)[:5] if rules.get(name)
    ]
    headline += spelt_out(rules.get(agreed[0], ())) if len(agreed) == 1 else ""
    headline += _compromise(result) + other_stakes(anywhere, result.best_with_range_stakes)
    folded = {each.name for each in shown if rules.get(each.name)} - set(anywhere)
    shown = [each for each in shown if each.name not in folded]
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
    what = "utility" if result.has_utility else "payoff"
    blocks += table(["decision", f"lowest expected {what}", "highest", "worth, in money"], rows)
    if folded:
        blocks.append(
            Paragraph(f"No criterion chooses the {plural(len(folded), 'other strategy', 'other strategies')}.")
        )
    return Answer(sentence(result.given, headline), _level_notice(result.level, result.at) + blocks)


def ask(result: AskResult) -> Answer:
    pinned = f"Settle the contradiction first: a compromise pins {listed(result.pinned, most=4)}."
    if not result.questions:
        if result.least_level:
            return _too_low(result.least_level)
        return Answer(pinned if result.pinned else "Nothing is left to ask: every term is pinned down.")
    first = result.questions[0]
    useful = [each for each in result.questions if any(part != (each.lower, each.upper) for part in _rounded(each))]
    if len(first.decisions) == 1:
        headline = f"No answer would change the decision: {next(iter(first.decisions))} is best throughout."
    elif not useful:
        headline = f"No one answer would narrow the choice among {listed(first.decisions)}."
    else:
        headline = f"Ask about {first.term}: {_thresholds(first, 'can be best ')}."
    if result.pinned:
        headline = f"{pinned} With that compromise, {headline[0].lower()}{headline[1:]}"
    else:
        headline += _compromise(result)
    listed_questions = useful or result.questions
    rows = (
        [each.term, between(each.lower, each.upper), number(each.left, 3), _thresholds(each)]
        for each in listed_questions
    )
    notes = [aside("Left: how many decisions could still be best, on average, once the term is known exactly.")]
    if idle := len(result.questions) - len(listed_questions):
        notes.insert(0, Paragraph(f"No value of the {plural(idle, 'other term')} would rule a decision out."))
    skipped = [caution(f"Some terms have no range below level {least_level(result.least_level or 0)}.")] * bool(
        result.least_level
    )
    return Answer(
        headline,
        [
            *_level_notice(result.at or 0, result.at),
            *table(["term", "range", "left", "can be best"], rows),
            *skipped,
            *notes,
        ],
    )


def _rounded(question: Question) -> list[tuple[float, float]]:
    """Each decision's part, with an end that is the range's own but for rounding put on it."""
    slack = 1e-7 * (question.upper - question.lower)
    return [
        (
            question.lower if low - question.lower <= slack else low,
            question.upper if question.upper - high <= slack else high,
        )
        for low, high in question.decisions.values()
    ]


def _thresholds(question: Question, verb: str = "") -> str:
    parts = sorted(zip(_rounded(question), question.decisions))
    text = apart([question.lower, question.upper, *(end for part, _ in parts for end in part)])

    def where(low: float, high: float) -> str:
        if text[low] == text[high]:
            return f"at {text[low]}"
        if low == question.lower:
            return "anywhere" if high == question.upper else f"below {text[high]}"
        return f"above {text[low]}" if high == question.upper else f"from {text[low]} to {text[high]}"

    said = [f"{name} {'' if at else verb}{where(*part)}" for at, (part, name) in enumerate(parts[:6])]
    return "; ".join(said + [f"{len(parts) - 6:,} more"] * (len(parts) > 6))


def value(result: ValueResult) -> Answer:
    if result.lower is None or result.upper is None:
        return _too_low(result.least_level)
    seeing = f"Seeing {listed(result.of) or 'the state'} before deciding"
    left_out = f"{plural(result.strategies_left_out, 'strategy', 'strategies')} made by `pick` took no part."
    warning = caution(f"{left_out} One that already buys information can make this worth less.")
    strategies: list[Block] = [warning] if result.strategies_left_out else []
    if not result.upper:
        return Answer(
            sentence(result.given, f"{seeing} is worth nothing: it would never change the decision.")
            + _compromise(result),
            strategies,
        )
    low, high = ends(result.lower, result.upper)
    advice = f"Below {low} it is worth buying, and above {high} it is not. In between, your judgments leave it open."
    if low == high:
        advice = f"Pay up to {low} for it."
    elif not result.lower:
        advice = f"Pay no more than {high} for it. Under some distribution that you allow it would change nothing."
    headline = sentence(result.given, f"{seeing} is worth {between(result.lower, result.upper)}.") + _compromise(result)
    return Answer(headline, [*_level_notice(result.level, result.at), Paragraph(advice), *strategies])


def sweep(result: SweepResult) -> Answer:
    names = list(result.axes)
    text = {name: apart(values) for name, values in result.axes.items()}

    def changes(cells: list[Cell], name: str) -> list[str]:
        runs = [
            (best, [text[name][cell.values[name]] for cell in run])
            for best, run in groupby(cells, lambda cell: cell.best)
        ]
        return [f"{_best(best)} {f'at {at[0]}' if len(at) == 1 else f'from {at[0]} to {at[-1]}'}" for best, at in runs]

    winners = list(dict.fromkeys(cell.best for cell in result.cells))
    ever_best = list(dict.fromkeys(name for best in winners for name in best))
    if len(winners) == 1:
        headline = f"The best is {_best(winners[0])} at every value of {listed(names)} tried."
    elif len(names) == 1:
        headline = f"As {names[0]} changes, the best is {listed(changes(list(result.cells), names[0]), 'and then', 6)}."
    else:
        headline = f"The best changes with {listed(names)}: it is {listed(ever_best, 'or')}."

    if len(names) == 1:
        decisions = list(result.cells[0].distances)
        decisions = decisions if len(decisions) <= _MOST_COLUMNS else ever_best[:_MOST_COLUMNS]
        if sum(map(len, decisions)) > _HEADING_ROOM:
            decisions = []
        rows = (
            [
                text[names[0]][cell.values[names[0]]],
                _best(cell.best),
                *(distance_text(cell.distances.get(n), cell.ranges.get(n)) for n in decisions),
            ]
            for cell in result.cells
        )
        blocks = [
            *table([names[0], "best", *decisions], rows),
            *[aside("The other columns are distances, as in `rank`.")] * bool(decisions),
        ]
    else:
        width = len(result.axes[names[1]])
        grid = [list(result.cells[at : at + width]) for at in range(0, len(result.cells), width)]
        rows = ([text[names[0]][row[0].values[names[0]]], "; ".join(changes(row, names[1]))] for row in grid)
        blocks = table([names[0], f"best, as {names[1]} changes"], rows)
    return Answer(sentence(result.given, headline), blocks)


def _best(names: tuple[str, ...]) -> str:
    return listed(names, "or", 4) or "undecided"


def _compromise(result: Result) -> str:
    is_revised = any(each.reconciled for each in result.contradictions)
    return " This is a compromise among judgments that contradict each other." * is_revised


def _too_low(level: float) -> Answer:
    return Answer(f"No distribution has so small a loss. The least level with an answer is {least_level(level)}.")


def _level_notice(level: float, asked: float | None) -> list[Block]:
    if asked is not None:
        return [Paragraph(f"Over the distributions that lose at most {number(level)} on your judgments.")]
    reason = "Your judgments hold the condition impossible"
    return [caution(f"{reason}, so this is at the least level that allows it, {loss(level)}.")] if level else []
