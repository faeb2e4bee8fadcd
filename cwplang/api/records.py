"""Each query's main table, as flat rows. They are cut from its JSON, so that the two can't differ."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cwplang.queries.reconcile import ReconcileResult
from cwplang.queries.result import Ref, real

Data = dict[str, Any]
Records = tuple[list[str], list[list[Any]]]
"""The columns' names, which an answer without rows has too, and the rows."""

_REF = ("file", "line", "text", "expert", "where")


def records(result: Data) -> Records:
    return _TABLES[result["query"]](result)


def judgment_records(result: ReconcileResult) -> Records:
    """The `revisions`, and among them the bounds that stand as they were stated."""
    revisions = {(each.ref, each.term, each.side): each for each in result.revisions}
    rows = []
    for bound in result.stated_bounds:
        ref, term, number = Ref.to(bound), bound.term.text, 1.0 if bound.comparison else real(bound.number)
        found = revisions.get((ref, term, bound.side))
        numbers = (found.stated, found.revised, found.comparison) if found else (number, number, None)
        confidence = None if bound.confidence is None else real(bound.confidence)
        rows.append([*(getattr(ref, key) for key in _REF), term, str(bound.side), confidence, *numbers])
    return [*_REF, "term", "side", "confidence", "stated", "revised", "comparison"], rows


def _flat(rows: Iterable[Data], *keys: str, ranges: Sequence[str] = ()) -> Records:
    """Each of `ranges` makes two columns."""
    columns = [*keys, *(f"{key}_{end}" for key in ranges for end in ("lower", "upper"))]
    return columns, [
        [*(row[key] for key in keys), *(end for key in ranges for end in row[key] or (None, None))] for row in rows
    ]


def _rank(result: Data) -> Records:
    reconciled = ["reconciled"] if any(row["reconciled"] is not None for row in result["decisions"]) else []
    return _flat(result["decisions"], "name", "rank", "distance", *reconciled, "status", "confidence")


def _bounds(result: Data) -> Records:
    has_experts = any(row["envelope"] for row in result["bounds"])
    is_unproved = not all(row["proved"] for row in result["bounds"])
    ranges = [key for key, is_shown in (("envelope", has_experts), ("reached", is_unproved)) if is_shown]
    return _flat(result["bounds"], "term", "lower", "upper", "level", "compromise", ranges=ranges)


def _reconcile(result: Data) -> Records:
    rows = [[name, value, *ends] for name, values in result["distribution"].items() for value, ends in values.items()]
    return ["variable", "value", "lower", "upper"], rows + [
        [name, None, *ends] for name, ends in result["unknowns"].items()
    ]


def _posterior(result: Data) -> Records:
    rows = (update | value for update in result["updates"] for value in update["values"])
    return _flat(rows, "variable", "given", "expert", "name", "count", ranges=("prior", "posterior"))


def _choose(result: Data) -> Records:
    columns, rows = _flat(result["expectations"], "name", "lower", "upper", ranges=("certain",))
    chosen = list(map(set, result["chosen"].values()))
    return [*columns, *result["chosen"]], [[*row, *(row[0] in names for names in chosen)] for row in rows]


def _ask(result: Data) -> Records:
    rows = (
        question | {"decision": name, "best": part}
        for question in result["questions"]
        for name, part in question["decisions"].items()
    )
    return _flat(rows, "term", "lower", "upper", "left", "decision", ranges=("best",))


def _infer(result: Data) -> Records:
    is_searched = result["confidence"] is None
    return _flat([result], "judgment", *(("holds_to", "distance", "proved") if is_searched else ("confidence",)))


def _explain(result: Data) -> Records:
    if result["over_settings"]:
        return _flat(result["inputs"], "input", "value", ranges=("stated", "limits"))
    return _flat(result["against"], *_REF, "stake", "stated", "needed")


def _sweep(result: Data) -> Records:
    rows = [
        [*cell["values"].values(), name, distance, name in cell["best"]]
        for cell in result["cells"]
        for name, distance in cell["distances"].items()
    ]
    return [*result["axes"], "decision", "distance", "best"], rows


def _recommend(result: Data) -> Records:
    rows = (each | part for each in result["what_if"] for part in each["parts"])
    return _flat(rows, "input", "from", "to", "choice", ranges=("stated",))


_TABLES: dict[str, Callable[[Data], Records]] = {
    "check": lambda result: _flat(result["dutch_book"], *_REF, "stake"),
    "reconcile": _reconcile,
    "rank": _rank,
    "bounds": _bounds,
    "mbr": lambda result: (["x", "risk"], result["points"]),
    "infer": _infer,
    "posterior": _posterior,
    "show": lambda result: _flat(result["bounds"], *_REF, "term", "side", "number", "confidence"),
    "explain": _explain,
    "choose": _choose,
    "ask": _ask,
    "value": lambda result: _flat([result], "of", "lower", "upper"),
    "sweep": _sweep,
    "recommend": _recommend,
    "tornado": lambda result: _flat(result["bars"], "input", "gap", ranges=("ends", "low", "high")),
    "panel": lambda result: _flat(result["experts"], "name", "weight", "incoherence", "without", "best_without"),
    "audit": lambda result: _flat(result["violations"], "kind", "lines"),
}
