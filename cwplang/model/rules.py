"""One step of a strategy, in words: `if closed: drill`, with the rules that follow that option in brackets."""

from collections.abc import Sequence


class _Nested(str):
    """Names may hold brackets too, so the text alone could not be taken apart again."""

    parts: tuple[str, Sequence[str]]


def rule_for(seen: str, option: str, later: Sequence[str]) -> str:
    step = f"if {seen}: {option}" if seen else option
    if not later:
        return step
    rule = _Nested(f"{step} ({'; '.join(later)})")
    rule.parts = step, later
    return rule


def parts_of(rule: str) -> tuple[str, Sequence[str]]:
    """Its own step, and the rules that follow."""
    return rule.parts if isinstance(rule, _Nested) else (rule, ())


def are_nested(rules: Sequence[str]) -> bool:
    return any(isinstance(each, _Nested) for each in rules)
