"""The `given`, `at`, `@`, `by` and `regardless of` that follow a judgment or a query."""

from collections.abc import Sequence

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Note, Problem, listed
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.judgments.claims import out_of_unit_range
from cwplang.syntax import tree


class Clauses:
    def __init__(self, reader: Reader, clauses: Sequence[tree.Clause], allowed: Sequence[str], owner: str) -> None:
        self._reader = reader
        self.nodes: dict[str, tree.Clause] = {}
        for clause in clauses:
            if clause.keyword not in allowed:
                advice = f"it takes {listed(f'`{each}`' for each in allowed)}" if allowed else "remove this"
                if clause.keyword == "at" and "@" in allowed:
                    advice = "a confidence follows `@`"
                if clause.keyword == "@" and owner == "an assumption":
                    advice = "a fact never gives, so it has no confidence: drop either `assume` or the `@`"
                raise Problem(Code.MISPLACED, clause.span, f"{owner} takes no `{clause.keyword}`", advice)
            if earlier := self.nodes.get(clause.keyword):
                notes = [Note(earlier.span, "the first is here")]
                raise Problem(Code.MISPLACED, clause.span, f"this is a second `{clause.keyword}`", "keep one", notes)
            self.nodes[clause.keyword] = clause
        self.given = reader.condition(self.arguments("given"))

    def arguments(self, keyword: str) -> tuple[tree.Expression, ...]:
        return self.nodes[keyword].arguments if keyword in self.nodes else ()

    def confidence(self) -> fmpq | None:
        for node in self.arguments("@"):
            if not 0 <= (number := self._reader.rational(node)) <= 1:
                raise out_of_unit_range(Code.CONFIDENCE_RANGE, "a confidence", number, node.span)
            return number
        return None

    def level(self) -> fmpq | None:
        for node in self.arguments("at"):
            if (number := self._reader.rational(node)) < 0:
                raise Problem(Code.OUT_OF_RANGE, node.span, "a level is a loss, and can't be negative", "use 0 or more")
            if number and max(number, 1 / number) > limits.LEVEL:
                message = "a level other than 0 must lie between 1e-300 and 1e300"
                raise Problem(Code.LIMIT, node.span, message, "most are between 0 and 1, as in `at 0.1`")
            return number
        return None
