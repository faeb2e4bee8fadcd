"""Amounts and headings in the `unit` of a model, if it has one."""


def amount(unit: str | None, number: str) -> str:
    if unit and unit.partition(" ")[0] in ("$", "£", "¥", "₹") and not number.startswith("-"):
        return f"{unit[0]}{number}{unit[1:]}"
    return f"{number} {unit}" if unit else number


def counted_in(unit: str | None, heading: str) -> str:
    return f"{heading} ({unit})" if unit else heading
