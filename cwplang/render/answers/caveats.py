"""What a right answer rests on, in the words that several queries share."""

from collections.abc import Iterable, Mapping, Sequence

from cwplang.diagnostics import listed
from cwplang.engine.verdict import Contradiction, Verdict
from cwplang.model.beliefs import Settling
from cwplang.queries.result import Impossible, Result
from cwplang.render.numbers import least_level, loss, number
from cwplang.render.prose import Block, Paragraph, aside, caution, lines

LEVEL = "A level says how far your judgments give way: not at all at 0, and to the inputs' limits at 1."
CONFIDENCE = "A confidence is the share of your stake that you would risk on it, not the chance that it is right."
_TIES = "Equal distances are ordered by their distance once the judgments are reconciled."
_RECONCILED_TIES = "Equal distances in the reconciled model are ordered by their distance as stated."
_NEAR_TIES = "Distances that look equal, but rank apart, differ beyond the digits shown."


def contradiction_notice(contradictions: Sequence[Contradiction]) -> list[Block]:
    """What an answer has made of contradictions, of rounding, and of experts who disagree."""
    real = [each for each in contradictions if not each.averaged and not each.rounding]
    blocks: list[Block] = [_contradiction(real)] if real else []
    if rounded := [each for each in contradictions if each.rounding]:
        blocks.append(aside(f"The numbers on {_cited(rounded)} don't quite fit together, but that is only rounding."))
    return blocks + disagreement_notice(contradictions)


def disagreement_notice(contradictions: Sequence[Contradiction]) -> list[Block]:
    if not (between := [each for each in contradictions if each.averaged]):
        return []
    names = listed(dict.fromkeys(expert for each in between for expert in each.experts), most=4)
    return [
        caution(
            f"This answer averages experts who disagree, most of all {names} ({_cited(between)}). `panel` shows how."
        )
    ]


def basis(result: Result) -> str:
    """What an answer measures distributions against."""
    if result.pooled:
        return "the pool"
    is_revised = any(each.reconciled and not each.rounding for each in result.contradictions)
    return "the reconciled model" if is_revised else "your judgments"


def rests_on(contradictions: Sequence[Contradiction]) -> str:
    """The notice in a few words, or none."""
    kinds = {
        "experts who disagree" if each.averaged else "judgments that contradict each other"
        for each in contradictions
        if not each.rounding
    }
    return f"This rests on {' and on '.join(sorted(kinds))}." if kinds else ""


def _contradiction(found: Sequence[Contradiction]) -> Paragraph:
    if all(each.reconciled for each in found):
        used = "It uses them as reconciled"
    elif any(each.verdict is Verdict.PARTIAL_LOSS for each in found):
        used = "It uses them as stated, except that those which clash only under a condition are reconciled"
    else:
        used = "It uses them as stated, so no distribution is free of loss"
    return caution(
        f"This answer rests on judgments that contradict each other, worst on {_cited(found)}. {used}. `check` shows why."
    )


def _cited(contradictions: Sequence[Contradiction]) -> str:
    return lines(span for each in contradictions for span in each.spans)


def whose(result: Result) -> str:
    """To open a headline or a figure's title with, if only some of the experts were asked."""
    return f"By {listed(result.by)} alone: " if result.by else ""


def supposing(impossible: Sequence[Impossible]) -> str:
    """To open a headline with."""
    if not impossible:
        return ""
    ruled_out = listed((f"{each.condition} ({lines(ref.span for ref in each.bounds)})" for each in impossible), most=3)
    return f"Your judgments rule out {ruled_out}, so an answer given that supposes what you hold impossible. "


def learning_notice(result: Result) -> list[Block]:
    """Few cases can leave a narrow range, which a decision must not be taken to rest on safely."""
    if not result.learned or result.query == "panel":
        return []
    learned = "Probabilities learned from cases are for the next case"
    return [caution(f"{learned}, and leave out sampling error: more cases could move them.")]


def estimates_notice(result: Result) -> list[Block]:
    """Whoever has written an unknown's limits may take an answer to cover them."""
    if not result.held:
        return []
    names, is_one = listed(result.held, most=4), len(result.held) == 1
    held = f"{names} at {'its best estimate' if is_one else 'their best estimates'}"
    limits = f"{'its' if is_one else 'their'} limits"
    return [aside(f"This holds {held}. To cover {limits}, drop `near` (or `base`); `tornado` tries one at a time.")]


def level_notice(level: float, asked: float | None) -> list[Block]:
    if asked is not None:
        return [Paragraph(f"Over the distributions that lose at most {number(level)} on your judgments.")]
    return [caution(f"This is at the least level that allows the condition, {loss(level)}.")] if level else []


def lookalikes(
    parted: Iterable[tuple[float, float]], shown: Mapping[float, str], contradictions: Sequence[Contradiction]
) -> list[str]:
    """Why some of these pairs of distances, which rank apart, look the same."""
    sure = [each for each in contradictions if each.verdict is Verdict.SURE_LOSS and not each.experts]
    ties = _RECONCILED_TIES if all(each.reconciled for each in sure) else _TIES
    return sorted({ties if a == b and sure else _NEAR_TIES for a, b in parted if shown[a] == shown[b]})


def too_low(least: float) -> str:
    return f"No distribution has so small a loss. The least level with an answer is {least_level(least)}."


def settles_by_least_loss(result: Result) -> bool:
    return result.settle is Settling.LEAST_LOSS


def compromise(result: Result) -> str:
    """To end a headline with, where least loss has squeezed the judgments to a point."""
    if settles_by_least_loss(result) and any(each.reconciled and not each.rounding for each in result.contradictions):
        return " This is a compromise among judgments that contradict each other."
    return ""


def unproved(what: str) -> Block:
    """For an answer whose search ran out of effort."""
    return caution(
        f"The search ended before its proof did. {what} To go on, raise the effort: `--effort 10`, or `:effort 10` at the prompt."
    )


def untried(inputs: Sequence[str]) -> Block:
    names = listed(inputs, most=4)
    return caution(f"The work allowed ran out before trying {names}. To go on, raise the effort: `--effort 10`.")


def open_shapes(names: Sequence[str]) -> str:
    """What to do about continuous variables whose judgments leave a range that no input accounts for."""
    lie = "lies between its" if len(names) == 1 else "lie between their"
    return (
        f"Where {listed(names, most=4)} {lie} quantiles is not an input, and also leaves a range. Judge another quantile "
        "or the mean, or assume an even spread."
    )


def each_case(result: Result) -> str:
    """What an answer ranges over."""
    return "setting" if result.over_settings else "distribution"


def share_of_the_way(level: float) -> str:
    return f"{number(100 * level, 2 if 0.1 <= level < 0.99 else 3)}% of the way to its limit"
