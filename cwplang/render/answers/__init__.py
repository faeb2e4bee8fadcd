"""Each query's result in words that a client can read, the conclusion first."""

from collections.abc import Callable
from typing import Any

from cwplang.diagnostics import listed
from cwplang.queries.result import Result
from cwplang.render.answers import (
    choosing,
    coherence,
    experts,
    explaining,
    inference,
    information,
    learning,
    ranking,
    showing,
    sweeping,
)
from cwplang.render.answers.caveats import contradiction_notice, learning_notice, supposing
from cwplang.render.prose import Answer

_DESCRIBERS: dict[str, Callable[[Any], Answer]] = {
    "check": coherence.check,
    "reconcile": coherence.reconcile,
    "rank": ranking.rank,
    "bounds": inference.bounds,
    "mbr": inference.mbr,
    "infer": inference.infer,
    "posterior": learning.posterior,
    "show": showing.show,
    "explain": explaining.explain,
    "choose": choosing.choose,
    "ask": information.ask,
    "value": information.value,
    "sweep": sweeping.sweep,
    "panel": experts.panel,
    "audit": experts.audit,
}


def describe(result: Result) -> Answer:
    headline, blocks = _DESCRIBERS[result.query](result)
    headline = f"By {listed(result.by)} alone: {headline}" if result.by else headline
    notice = contradiction_notice(result.contradictions) if result.query != "reconcile" else []
    return Answer(supposing(result.impossible) + headline, [*notice, *blocks, *learning_notice(result)])


def title(result: Result) -> str:
    """Which query this answers, as in `rank (line 15)`."""
    place = [f"line {result.line}"] if result.span and not result.span.source.is_typed else []
    place += [result.where] if result.where else []
    return result.query + (f" ({', '.join(place)})" if place else "")
