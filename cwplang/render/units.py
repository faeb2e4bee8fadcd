"""Amounts and headings in the `unit` of a model, if it has one."""


def amount(unit: str | None, number: str) -> str:
    return f"{number} {unit}" if unit else number


def counted_in(unit: str | None, heading: str) -> str:
    return f"{heading} ({unit})" if unit else heading
