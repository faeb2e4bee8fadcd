"""`infer`, in words."""

from cwplang.queries.infer import InferResult
from cwplang.render.answers.caveats import CONFIDENCE
from cwplang.render.numbers import number
from cwplang.render.prose import Answer, aside


def describe(result: InferResult) -> Answer:
    if result.equality:
        return Answer(f"{result.judgment} does not follow: your judgments allow the two sides to be equal.")
    if not result.confidence:
        return Answer(f"{result.judgment} does not follow from your judgments.")
    return Answer(f"{result.judgment} follows with confidence {number(result.confidence)}.", [aside(CONFIDENCE)])
