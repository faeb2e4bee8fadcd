"""Each query's result in words that a client can read, the conclusion first. A module per query has its `describe`."""

from importlib import import_module

from cwplang.queries.result import Result
from cwplang.render.answers.caveats import contradiction_notice, estimates_notice, learning_notice, supposing, whose
from cwplang.render.prose import Answer


def describe(result: Result) -> Answer:
    headline, blocks = import_module(f"{__name__}.{result.query}").describe(result)
    notice = contradiction_notice(result.contradictions) if result.query not in ("reconcile", "panel") else []
    learning = learning_notice(result)
    # A recommendation is long, and its reader may never reach its end.
    blocks = [*learning, *blocks] if result.query == "recommend" else [*blocks, *learning]
    return Answer(
        supposing(result.impossible) + whose(result) + headline, [*notice, *blocks, *estimates_notice(result)]
    )


def title(result: Result) -> str:
    """Which query this answers, as in `rank (line 15)`."""
    place = [f"line {result.line}"] if result.span and not result.span.source.is_typed else []
    place += [result.where] if result.where else []
    return result.query + (f" ({', '.join(place)})" if place else "")
