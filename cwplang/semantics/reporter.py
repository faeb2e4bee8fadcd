"""The errors and warnings of the statements so far."""

from collections import Counter
from dataclasses import replace

from cwplang.diagnostics import Code, Diagnostic, Severity
from cwplang.model.origin import Origin

_REPEATS_SHOWN = 3


class Reporter:
    def __init__(self) -> None:
        self.error_count = 0
        self._reports: list[tuple[int, Diagnostic]] = []
        """Each with the order of its statement, since some are found late."""

    def report(self, diagnostic: Diagnostic, where: str, order: int) -> None:
        self.error_count += diagnostic.is_error
        self._reports.append((order, replace(diagnostic, where=diagnostic.where or where)))

    def warn(self, code: Code, origin: Origin, message: str, help: str) -> None:
        self.report(Diagnostic(code, origin.span, message, help, severity=Severity.WARNING), origin.where, origin.order)

    @property
    def error_codes(self) -> set[Code]:
        return {each.code for _, each in self._reports if each.is_error}

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """In the order of their statements. A loop makes the same mistake in every round, and a few rounds show it."""
        seen: Counter[object] = Counter()
        shown = []
        for _, diagnostic in sorted(self._reports, key=lambda report: report[0]):
            seen[diagnostic.span, diagnostic.code] += 1
            seen[diagnostic] += 1
            if seen[diagnostic.span, diagnostic.code] <= _REPEATS_SHOWN and seen[diagnostic] == 1:
                shown.append(diagnostic)
        return tuple(shown)
