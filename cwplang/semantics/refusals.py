"""The errors for a model that outgrows a limit, wherever more than one place can find that it has."""

from collections.abc import Iterable
from dataclasses import replace

from cwplang import limits
from cwplang.diagnostics import Code, Note, Problem, Span, listed
from cwplang.model.names import spelled
from cwplang.model.table import TooManyCells, TooManyDigits
from cwplang.model.variable import Variable


def as_problem(error: Exception, variables: Iterable[Variable], span: Span | None) -> Problem:
    """What to tell the analyst of an exception that the work on a statement raised."""
    if isinstance(error, Problem):
        return error if error.diagnostic.span or not span else Problem.about(replace(error.diagnostic, span=span))
    if isinstance(error, TooManyCells):
        return too_many_cells(error, variables, span)
    if isinstance(error, OverflowError):
        return too_many_digits(error, span)
    message = "this is past the limit on nesting: it has thousands of `if` or `^`, one inside another"
    return Problem(Code.LIMIT, span, message, "name the inner parts with `let`, or list the cases in `[ ]`")


def too_many_cells(
    error: TooManyCells, variables: Iterable[Variable], span: Span | None, links: Iterable[Span] = ()
) -> Problem:
    names = listed((spelled(variable.name) for variable in variables if variable.id in error.scope), most=24)
    cells = _counted(error.cells)
    message = f"this needs one joint table of {cells} cells, past the limit of {limits.CELLS:,}, over {names}"
    if error.cells <= limits.CELLS:
        message = f"this needs one joint table of {len(error.scope)} variables, more than a table can have: {names}"
    notes = [Note(link, "links some of them") for link in links]
    if notes:
        message += f"; they are linked by line {listed(sorted({note.span.line for note in notes}), most=30)}"
    advice = "mention fewer variables at once: sums, `and`, `or` and small counts of many are fine, but other functions join them"
    return Problem(Code.LIMIT, span, message, advice, notes[:3])


def too_many_digits(error: OverflowError, span: Span | None) -> Problem:
    if not isinstance(error, TooManyDigits):
        message = f"this number is past the limit of {limits.DIGITS:,} digits"
        return Problem(Code.LIMIT, span, message, "use smaller numbers, or other units")
    message = f"the numbers in one table here pass the limit of {limits.TABLE_DIGITS:,} digits in all"
    return Problem(Code.LIMIT, span, message, "use shorter numbers, or give the variables fewer values")


def require_few_decisions(
    count: int, span: Span, advice: str = "offer fewer options, or see fewer variables before each choice"
) -> None:
    if count > limits.DECISIONS:
        message = f"this makes {_counted(count)} decisions or strategies, past the limit of {limits.DECISIONS:,}"
        raise Problem(Code.LIMIT, span, message, advice)


def _counted(count: int) -> str:
    return f"{count:,}" if count < 10**15 else "over 10^15"
