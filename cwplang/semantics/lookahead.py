"""The least that loops and includes will spend, so that one far past a limit is refused at once, and not minutes in."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from cwplang import limits
from cwplang.diagnostics import Problem, Source
from cwplang.semantics.context import Context, Place
from cwplang.semantics.expressions import domains
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.refusals import require_few_decisions
from cwplang.syntax import tree


class _Cost(NamedTuple):
    rounds: int = 0
    bounds: int = 0
    decisions: int = 0
    rows: int = 0


def require_room(context: Context, node: tree.Loop | tree.Include) -> None:
    cost = _Lookahead(context).of([node], frozenset())
    context.budget.require_rounds(cost.rounds, node.span)
    if context.frame.place is not Place.AUDIT:
        context.budget.require_bounds(cost.bounds, node.span)
    context.budget.require_rows(cost.rows, node.span)
    require_few_decisions(len(context.draft.alternatives) + cost.decisions, node.span)


class _Lookahead:
    """What can't be told without running counts as nothing. `unsettled` holds the names that are yet to be bound."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._files: dict[Source, _Cost] = {}
        self._depth = 0

    def of(self, statements: Iterable[tree.Statement], unsettled: Set[str]) -> _Cost:
        return _Cost(*map(sum, zip(*(self._statement(each, unsettled) for each in statements))))

    def _statement(self, node: tree.Statement, unsettled: Set[str]) -> _Cost:
        match node:
            case tree.Loop(_, name, domain, condition, block) if not isinstance(domain, tree.File):
                count = domains.least_count(Checker(self._context), domain, unsettled)
                if condition or not count:
                    return _Cost(count)
                body = self.of(block.statements, unsettled | {name.text, *tree.declared_names(node)})
                return _Cost(*(count * each for each in body._replace(rounds=body.rounds + 1)))
            case tree.Include(_, file):
                return self._included(file)
            case tree.Expert(block=block):
                return self.of(block.statements, unsettled)
            case tree.Judgment(_, tree.Comparison(operators=signs)):
                return _Cost(bounds=len(signs) + signs.count("="))
            case tree.Judgment(_, claim):
                return _Cost(bounds=1 + isinstance(claim, tree.Membership | tree.Tolerance))
            case tree.Decision():
                return _Cost(decisions=1)
            case tree.Chance(names=names):
                return _Cost(rows=len(names))
            case tree.Unknown():
                return _Cost(rows=1)
        return _Cost()

    def _included(self, file: tree.File) -> _Cost:
        """A file that can't be read, or that includes itself, is reported as such when its turn comes."""
        try:
            source = self._context.inputs.loader.model(file.path, file.span)
        except Problem:
            return _Cost()
        if source not in self._files and self._depth < limits.NESTING:
            self._files[source] = _Cost()
            self._depth += 1
            cost = self.of(self._context.symbols.parsed(source).statements, {tree.ANY_NAME})
            self._depth -= 1
            self._files[source] = cost._replace(rounds=cost.rounds + 1)
        return self._files.get(source, _Cost())
