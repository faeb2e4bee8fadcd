"""`infer`, in words."""

from cwplang.queries.infer import InferResult
from cwplang.render.answers.caveats import CONFIDENCE, LEVEL, unproved
from cwplang.render.numbers import loss, number
from cwplang.render.prose import Answer, Block, aside


def describe(result: InferResult) -> Answer:
    if result.confidence is None:
        return _over_settings(result)
    if result.equality:
        return Answer(f"{result.judgment} does not follow: your judgments allow the two sides to be equal.")
    if not result.confidence:
        return Answer(f"{result.judgment} does not follow from your judgments.")
    return Answer(f"{result.judgment} follows with confidence {number(result.confidence)}.", [aside(CONFIDENCE)])


def _over_settings(result: InferResult) -> Answer:
    claim = result.judgment
    blocks: list[Block] = [aside(LEVEL)] if result.holds_to != 1 else []
    if result.holds_to == 1 and result.broken_at is None:
        headline = f"{claim} holds at every setting within the limits, whatever your judgments."
    elif result.holds_to:
        headline = f"{claim} holds at every setting that you allow, and up to level {loss(result.holds_to)}."
    elif result.holds_to == 0:
        headline = f"{claim} holds at every setting that you allow, but fails if any judgment gives at all."
    elif not result.proved and result.broken_at != 0 and result.distance == 0:
        headline = f"{claim} is not proved, though no setting that you allow was found to break it."
    elif result.distance is None:
        found = "holds at no setting" if result.proved else "was not found to hold at any setting"
        headline = f"{claim} {found} within the limits."
    elif result.distance == 0:
        headline = f"{claim} does not follow: it holds at some settings that you allow, and fails at others."
    else:
        headline = f"{claim} does not follow: it first holds at level {loss(result.distance)}."
    if not result.proved:
        broken = "" if result.broken_at is None else f" A setting breaks it at level {loss(result.broken_at)}."
        blocks.insert(0, unproved(f"It may hold further than is proved, or be met sooner.{broken}"))
    return Answer(headline, blocks)
