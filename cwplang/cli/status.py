"""Exit statuses."""

from collections.abc import Iterable
from enum import IntEnum

from cwplang.diagnostics import Code, Diagnostic

_ABOUT_CALL = (Code.UNREADABLE_FILE, Code.WRONG_ARGUMENTS)
"""Unless they point into the model."""


class Status(IntEnum):
    ANSWERED = 0
    MODEL_ERROR = 1
    WRONG_CALL = 2
    UNVERIFIED = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def status_of(diagnostics: Iterable[Diagnostic]) -> Status:
    """The gravest status that the diagnostics call for."""

    def one(error: Diagnostic) -> Status:
        if error.code is Code.UNVERIFIED:
            return Status.UNVERIFIED
        is_about_call = error.code is Code.BAD_OVERRIDE or (error.code in _ABOUT_CALL and not error.span)
        return Status.WRONG_CALL if is_about_call else Status.MODEL_ERROR

    return min((one(each) for each in diagnostics if each.is_error), default=Status.ANSWERED)
