"""Each query's result in words that a client can read, the conclusion first. A module per query has its `describe`."""

from importlib import import_module

from cwplang.diagnostics import listed
from cwplang.queries.result import Result
from cwplang.render.answers.caveats import contradiction_notice, learning_notice, supposing
from cwplang.render.prose import Answer


def describe(result: Result) -> Answer:
    headline, blocks = import_module(f"{__name__}.{result.query}").describe(result)
    headline = f"By {listed(result.by)} alone: {headline}" if result.by else headline
    notice = contradiction_notice(result.contradictions) if result.query not in ("reconcile", "panel") else []
    return Answer(supposing(result.impossible) + headline, [*notice, *blocks, *learning_notice(result)])


def title(result: Result) -> str:
    """Which query this answers, as in `rank (line 15)`."""
    place = [f"line {result.line}"] if result.span and not result.span.source.is_typed else []
    place += [result.where] if result.where else []
    return result.query + (f" ({', '.join(place)})" if place else "")
