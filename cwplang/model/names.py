"""How names are written."""

import re

RESERVED = frozenset("and or xor not implies if then else in for true false given at by from to on step".split())  # noqa: SIM905


def spelled(name: str) -> str:
    """A name as a model must write it."""
    base = re.sub(r"\[\w+(, \w+)*\]$", "", name)
    return name if base.isidentifier() and base not in RESERVED else f'"{name}"'
