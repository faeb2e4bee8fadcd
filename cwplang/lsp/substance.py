"""What a compiled model says, apart from its names: two that differ only in those have the same digest."""

from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cached_property
from hashlib import sha256

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Span
from cwplang.lsp.checking import Checked


def substance(checked: Checked) -> str:
    """A digest of every number, event and payoff in the model and its queries, and of what is wrong with it."""
    return _Digests().of(([diagnostic.code for diagnostic in checked.diagnostics], checked.model, checked.steps))


class _Digests:
    """It follows the model's fields whatever they are, so that a new kind of statement needs nothing here."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, str]] = {}
        """Queries share most of their models. Holding each object keeps its id from being used again."""

    def of(self, value: object) -> str:
        if value is None or isinstance(value, Enum | int | float | fmpq | range | np.generic):
            return str(value)
        if isinstance(value, str | Span) or callable(value):
            return ""
        if id(value) not in self._known:
            self._known[id(value)] = value, ""  # In case it holds itself.
            if isinstance(value, np.ndarray):
                data = repr(value.shape).encode() + value.tobytes()
            else:
                parts = map(self.of, _parts(value))
                data = ",".join(sorted(parts) if isinstance(value, set | frozenset) else parts).encode()
            self._known[id(value)] = value, type(value).__name__ + sha256(data).hexdigest()
        return self._known[id(value)][1]


def _parts(value: object) -> Iterable[object]:
    """A collection's items, or an object's fields without its caches."""
    if isinstance(value, Iterable):
        return value.values() if isinstance(value, Mapping) else value
    names = getattr(value, "__slots__", None) or getattr(value, "__dict__", ())
    return [
        getattr(value, name)
        for name in list(names)
        if not name.startswith("_") and not isinstance(getattr(type(value), name, None), cached_property)
    ]
