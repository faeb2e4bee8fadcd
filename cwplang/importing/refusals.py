"""The errors that the readers of all formats share."""

from collections.abc import Iterable

from cwplang import limits
from cwplang.diagnostics import Code, Note, Problem, Span, closest, excerpt


def bad_import(span: Span, message: str, advice: str) -> Problem:
    return Problem(Code.BAD_IMPORT, span, message, advice)


def given_twice(what: str, span: Span, first: Span) -> Problem:
    advice = "delete or correct one of the two"
    return Problem(Code.BAD_IMPORT, span, f"{what} is given twice", advice, [Note(first, "first given here")])


def not_found(span: Span, message: str, name: str, known: Iterable[str], advice: str) -> Problem:
    """The advice follows a guess at which of the known names was meant, if there is one."""
    meant = closest(name, (each for each in known if len(each) <= 100))
    return bad_import(span, message, f"did you mean {excerpt(meant)}? If not, {advice}" if meant else advice)


def require_short_name(name: str, span: Span) -> None:
    if len(name) > limits.IMPORTED_NAME:
        message = f"the name {excerpt(name)} is past the limit of {limits.IMPORTED_NAME:,} characters"
        raise Problem(Code.LIMIT, span, message, "shorten it")
