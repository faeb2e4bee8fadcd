"""The JSON document."""

from collections.abc import Iterable
from dataclasses import fields
from math import inf
from typing import Any

from cwplang.diagnostics import Diagnostic, Span
from cwplang.queries.result import Interval, Ref, Result

FORMAT = 1


def document(results: Iterable[Result], diagnostics: Iterable[Diagnostic]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "results": [result_data(result) for result in results],
        "diagnostics": [diagnostic_data(diagnostic) for diagnostic in diagnostics],
    }


def result_data(result: Result) -> dict[str, Any]:
    head = {"query": result.query, "file": result.span and result.span.source.name, "line": result.line}
    return head | _members((field.name, getattr(result, field.name)) for field in fields(result))


def diagnostic_data(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "severity": diagnostic.severity.value,
        "code": diagnostic.code.value,
        "message": diagnostic.full_message,
        "help": diagnostic.help,
        **_place(diagnostic.span),
        "where": diagnostic.where or None,
        "notes": [{"message": note.message, **_place(note.span)} for note in diagnostic.notes],
    }


def _place(span: Span | None) -> dict[str, Any]:
    return {"file": span and span.source.name, "line": span and span.line, "column": span and span.column}


def _members(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A REF's keys stand beside those of whatever holds it. A trailing underscore only keeps Python happy."""
    data: dict[str, Any] = {}
    for name, value in items:
        if isinstance(value, Ref):
            data |= _data(value)
        elif name not in ("span", "spans") and not name.startswith("_"):
            data[name.rstrip("_")] = _data(value)
    return data


def _data(value: Any) -> Any:
    if isinstance(value, tuple | list):
        if hasattr(value, "_fields") and not isinstance(value, Interval):
            return _members(zip(value._fields, value))
        return [_data(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _data(item) for key, item in value.items()}
    return str(value) if isinstance(value, str) else None if value == inf else value
