"""What a right answer rests on, in the words that several queries share."""

from collections.abc import Iterable, Mapping, Sequence

from cwplang.diagnostics import listed
from cwplang.engine.verdict import Contradiction, Verdict
from cwplang.queries.result import Result
from cwplang.render.numbers import least_level, loss, number
from cwplang.render.prose import Block, Paragraph, caution, lines

CONFIDENCE = "A confidence is the share of your stake that you would risk on it, not the chance that it is right."
_TIES = "Equal distances are ordered by their distance once the judgments are reconciled."
_NEAR_TIES = "Distances that look equal, but rank apart, differ beyond the digits shown."


def contradiction_notice(contradictions: Sequence[Contradiction]) -> list[Block]:
    if not contradictions:
        return []
    where = lines(span for each in contradictions for span in each.spans)
    if all(each.reconciled for each in contradictions):
        used = "It uses them as `reconcile` revises them"
    elif any(each.verdict is Verdict.PARTIAL_LOSS for each in contradictions):
        used = "It uses them as stated, except that those which clash only under a condition are revised"
    else:
        used = "It uses them as stated, so no distribution is free of loss"
    rests = f"This answer rests on judgments that contradict each other, worst on {where}"
    return [caution(f"{rests}. {used}. `check` shows why.")]


def learning_notice(result: Result) -> list[Block]:
    """Few cases can leave a narrow range, which a decision must not be taken to rest on safely."""
    if result.query not in ("rank", "choose", "ask", "value", "sweep") or not result.step:
        return []
    model = result.step.model
    groups = {model.beliefs.group_of[variable] for variable in model.decision_variables}
    if not any(any(update.counts) and model.beliefs.group_of[update.variable.id] in groups for update in model.updates):
        return []
    learned = "Probabilities learned from cases are for the next case"
    return [caution(f"{learned}, and leave out sampling error: more cases could move them.")]


def level_notice(level: float, asked: float | None) -> list[Block]:
    if asked is not None:
        return [Paragraph(f"Over the distributions that lose at most {number(level)} on your judgments.")]
    reason = "Your judgments hold the condition impossible"
    return [caution(f"{reason}, so this is at the least level that allows it, {loss(level)}.")] if level else []


def lookalikes(
    parted: Iterable[tuple[float, float]], shown: Mapping[float, str], contradictions: Sequence[Contradiction]
) -> list[str]:
    """Why some of these pairs of distances, which rank apart, look the same."""
    is_untied = any(each.verdict is Verdict.SURE_LOSS for each in contradictions)
    return sorted({_TIES if a == b and is_untied else _NEAR_TIES for a, b in parted if shown[a] == shown[b]})


def too_low(least: float) -> str:
    return f"No distribution has so small a loss. The least level with an answer is {least_level(least)}."


def compromise(result: Result) -> str:
    """To end a headline with."""
    is_revised = any(each.reconciled for each in result.contradictions)
    return " This is a compromise among judgments that contradict each other." * is_revised


def other_stakes(best: Sequence[str], with_range: Sequence[str] | None) -> str:
    """To end a headline with."""
    if not with_range or not set(best).isdisjoint(with_range):
        return ""
    return f" This turns on how stakes are scaled: with `stakes range`, {listed(with_range, 'or', 4)} comes first."
