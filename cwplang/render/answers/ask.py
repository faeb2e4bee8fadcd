"""`ask`, in words."""

from cwplang.diagnostics import listed, plural
from cwplang.queries.ask import AskResult, Question
from cwplang.render.answers.caveats import compromise, level_notice, too_low, unproved
from cwplang.render.numbers import apart, between, least_level, number
from cwplang.render.prose import Answer, Paragraph, aside, caution, table

_MOST_PARTS = 6


def describe(result: AskResult) -> Answer:
    pinned = f"Settle the contradiction first: a compromise pins {listed(result.pinned, most=4)}."
    if not result.questions:
        if result.least_level:
            return Answer(too_low(result.least_level))
        if any(each.averaged for each in result.contradictions):
            return Answer("The pool pins every term down, but only by averaging: ask the experts why they differ.")
        return Answer(pinned if result.pinned else "Nothing is left to ask: every term is pinned down.")
    first = result.questions[0]
    if len(first.decisions) == 1:
        best = next(iter(first.decisions))
        headline = f"No answer within the present ranges would change the decision: {best} is best throughout."
    elif not any(map(_narrows, result.questions)):
        headline = f"No one answer would narrow the choice among {listed(first.decisions)}."
    else:
        headline = f"Ask about {first.term}: {_parts_in_words(first, 'can be best ')}."
    if result.pinned:
        headline = f"{pinned} With that compromise, {headline[0].lower()}{headline[1:]}"
    else:
        headline += compromise(result)

    shown = worth_showing(result)
    rows = ([each.term, between(each.lower, each.upper), number(each.left, 3), _parts_in_words(each)] for each in shown)
    blocks = level_notice(result.at or 0, result.at) + table(["term", "range", "left", "can be best"], rows)
    if result.least_level:
        blocks.append(caution(f"Some terms have no range below level {least_level(result.least_level)}."))
    if idle := len(result.questions) - len(shown):
        others = plural(idle, "other term")
        blocks.append(Paragraph(f"Within the present ranges, no value of the {others} would rule a decision out."))
    if not all(each.proved for each in result.questions):
        blocks.append(unproved("Each part holds the true one, and some may be too wide."))
    blocks.append(aside("Left: how many decisions could still be best, on average, once the term is known exactly."))
    return Answer(headline, blocks)


def worth_showing(result: AskResult) -> list[Question]:
    """The questions whose answer could rule a decision out; failing those, all."""
    return list(filter(_narrows, result.questions)) or list(result.questions)


def thresholds(question: Question) -> set[float]:
    return {end for part in _parts(question) for end in part} - {question.lower, question.upper}


def _narrows(question: Question) -> bool:
    return any(part != (question.lower, question.upper) for part in _parts(question))


def _parts(question: Question) -> list[tuple[float, float]]:
    """Each decision's, with an end that is the range's own but for rounding put on it."""
    slack = 1e-7 * (question.upper - question.lower)
    return [
        (
            question.lower if low - question.lower <= slack else low,
            question.upper if question.upper - high <= slack else high,
        )
        for low, high in question.decisions.values()
    ]


def _parts_in_words(question: Question, verb: str = "") -> str:
    parts = sorted(zip(_parts(question), question.decisions))
    text = apart([question.lower, question.upper, *thresholds(question)])

    def where(low: float, high: float) -> str:
        if text[low] == text[high]:
            return f"at {text[low]}"
        if low == question.lower:
            return f"anywhere from {text[low]} to {text[high]}" if high == question.upper else f"below {text[high]}"
        return f"above {text[low]}" if high == question.upper else f"from {text[low]} to {text[high]}"

    said = [f"{name} {'' if at else verb}{where(*part)}" for at, (part, name) in enumerate(parts[:_MOST_PARTS])]
    return "; ".join(said + ([f"{len(parts) - _MOST_PARTS:,} more"] if len(parts) > _MOST_PARTS else []))
