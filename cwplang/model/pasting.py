"""Bounds written back as judgments, rounded outward so that the text never claims more than the number."""

from collections.abc import Iterable
from itertools import groupby

from flint import fmpq

from cwplang.model.bound import Bound, Side
from cwplang.model.names import spelled
from cwplang.model.rational import ONE, read_decimal, write_decimal


def outward(number: fmpq, side: Side, near: fmpq | None = None) -> str:
    """Six digits, or as many more as keep the rounding under a hundredth of the way from the number to `near`."""
    for digits in range(6, 30):
        text = write_decimal(number, digits, side.outward)
        if near is None or near == number or 100 * abs(read_decimal(text) - number) <= abs(near - number):
            break
    return text


def weight(confidence: fmpq | None) -> str:
    return "" if confidence is None or confidence == ONE else f" @ {write_decimal(confidence, rounding='down')}"


def judgments(bounds: Iterable[Bound], revised: dict[Bound, Bound], speaker: str | None) -> list[str]:
    """One statement's bounds, after revision. Those of an `independent` can be other experts' than its speaker's."""
    return [
        f"expert {spelled(expert)} {{ {line} }}" if expert and expert != speaker else line
        for expert, own in groupby(bounds, lambda bound: bound.expert)
        for line in _lines(own, revised)
    ]


def _lines(bounds: Iterable[Bound], revised: dict[Bound, Bound]) -> list[str]:
    """A term's lower and upper bound share a line."""
    lines: list[str] = []
    waiting: tuple[Bound, str] | None = None
    for bound in bounds:
        new = revised.get(bound, bound)
        if new.comparison and new.figure != ONE:
            lines.append(new.compared(outward(new.figure, Side.LOWER, ONE)) + weight(bound.confidence))
            waiting = None
            continue
        number = outward(new.number, bound.side, bound.number)
        prefix = ("assume " if bound.confidence is None else "") + bound.term.text
        if waiting and waiting[0].term is bound.term and waiting[0].side is not bound.side:
            ends = (waiting[1], number) if bound.side is Side.UPPER else (number, waiting[1])
            stated = f"= {number}" if ends[0] == ends[1] else f"in [{ends[0]}, {ends[1]}]"
            lines[-1] = f"{prefix} {stated}{weight(bound.confidence)}"
            waiting = None
        else:
            lines.append(f"{prefix} {bound.side.operator} {number}{weight(bound.confidence)}")
            waiting = bound, number
    return lines
