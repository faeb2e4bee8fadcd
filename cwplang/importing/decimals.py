"""The numbers of an imported file. They stay decimals, so that sums and widened ends are exact and short to write."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span, excerpt
from cwplang.importing.refusals import bad_import

ZERO, HALF, ONE = Decimal(0), Decimal("0.5"), Decimal(1)

EXACT = Context(prec=8 * limits.IMPORTED_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)
"""The context that the whole import runs in: no sum or product of the numbers read is rounded."""
ROUNDED = Context(prec=10, Emin=MIN_EMIN, Emax=MAX_EMAX)
"""For what can't be written exactly: a quotient or a logarithm."""

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?0*([1-9][0-9]*|0))?")


def read(text: str, span: Span) -> Decimal:
    """A number of 0 or more. The span is the place to blame."""
    if not (found := _NUMBER.fullmatch(text)):
        raise bad_import(span, f"{excerpt(text)} is not a number", "write it as in 0.25 or 1e-3")
    most = limits.IMPORTED_DIGITS
    if len(text) > most or len(found[1] or "") > 4 or (found[1] and len(f"{Decimal(text):f}") > most):
        message = f"written out in full, {excerpt(text)} is past the limit of {most:,} digits"
        raise Problem(Code.LIMIT, span, message, "round it")
    if (number := Decimal(text)) < 0:
        raise bad_import(span, f"{excerpt(text)} is negative", "a probability, a rate or a time is 0 or more")
    return number


def written(number: Decimal) -> str:
    """In the language's spelling, with all its digits."""
    if not number:
        return "0"
    number = number.normalize()
    return f"{number:f}" if -5 < number.adjusted() < 16 else f"{number:e}".replace("+", "")


def widened(probability: Decimal, within: Decimal) -> tuple[Decimal, Decimal]:
    """The ends of the interval that reaches, each way, that share of the smaller of p and 1 - p."""
    reach = within * min(probability, ONE - probability)
    return probability - reach, probability + reach


def judged(probability: Decimal, within: Decimal) -> str:
    """What follows `P(...)` in a judgment: `= 0.3`, or `in [0.27, 0.33]`."""
    low, high = widened(probability, within)
    return f"= {written(low)}" if low == high else f"in [{written(low)}, {written(high)}]"
