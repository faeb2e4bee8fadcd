"""Puts definitions in an order in which each follows those that it uses."""

from collections.abc import Callable, Mapping, Sequence

from cwplang.diagnostics import Span, excerpt
from cwplang.importing.refusals import bad_import


def in_dependency_order(uses: Mapping[str, Sequence[str]], place: Callable[[str], Span]) -> list[str]:
    """Keeps the given order where it can. A loop, since a chain of definitions may be as deep as it is long."""
    done: dict[str, None] = {}
    for start in uses:
        path, on_path = [(start, iter(uses[start]))], {start}
        while path:
            name, waiting = path[-1]
            used = next((each for each in waiting if each not in done), None)
            if used is None:
                done[name] = None
                on_path.remove(path.pop()[0])
            elif used in on_path:
                names = [each for each, _ in path]
                message = f"{excerpt(used)} depends on itself: {_circle([*names[names.index(used) :], used])}"
                raise bad_import(place(used), message, "remove one of these links")
            else:
                path.append((used, iter(uses[used])))
                on_path.add(used)
    return list(done)


def _circle(names: list[str]) -> str:
    shown = [excerpt(name) for name in names]
    if len(shown) > 8:
        shown[4:-2] = [f"{len(shown) - 6:,} more"]
    return " -> ".join(shown)
