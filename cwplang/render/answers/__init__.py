"""Each query's result in words that a client can read, the conclusion first."""

from collections.abc import Callable
from typing import Any

from cwplang.diagnostics import listed
from cwplang.queries.result import Result
from cwplang.render.answers import advice, coherence, experts, inference, learning, ranking, showing
from cwplang.render.prose import Answer, Block, aside, contradiction_notice

_DESCRIBERS: dict[str, Callable[[Any], Answer]] = {
    "check": coherence.check,
    "reconcile": coherence.reconcile,
    "rank": ranking.rank,
    "bounds": inference.bounds,
    "mbr": inference.mbr,
    "infer": inference.infer,
    "posterior": learning.posterior,
    "show": showing.show,
    "explain": advice.explain,
    "choose": advice.choose,
    "ask": advice.ask,
    "value": advice.value,
    "sweep": advice.sweep,
    "panel": experts.panel,
    "audit": experts.audit,
}


def describe(result: Result) -> Answer:
    headline, blocks = _DESCRIBERS[result.query](result)
    headline = f"By {listed(result.by)} alone: {headline}" if result.by else headline
    return Answer(headline, [*contradiction_notice(result.contradictions), *blocks, *_learning_notice(result)])


def _learning_notice(result: Result) -> list[Block]:
    """Few cases can leave a narrow range, which a decision must not be taken to rest on safely."""
    if result.query not in ("rank", "choose", "ask", "value") or not result.step:
        return []
    model = result.step.model
    groups = {model.beliefs.group_of[variable] for variable in model.decision_variables}
    if not any(any(update.counts) and model.beliefs.group_of[update.variable.id] in groups for update in model.updates):
        return []
    return [
        aside(
            "Probabilities learned from cases are for the next case, and leave out sampling error: more cases could move them."
        )
    ]


def title(result: Result) -> str:
    """Which query this answers, as in `rank (line 15)`."""
    place = [f"line {result.line}"] if result.span and not result.span.source.is_typed else []
    place += [result.where] if result.where else []
    return result.query + (f" ({', '.join(place)})" if place else "")
