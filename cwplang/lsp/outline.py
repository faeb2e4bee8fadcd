"""A file's declarations, blocks and queries, as a tree to jump about in."""

from collections.abc import Iterator, Sequence

from lsprotocol.types import DocumentSymbol, SymbolKind

from cwplang.diagnostics import Span
from cwplang.lsp.nodes import heading, shortened
from cwplang.lsp.positions import Positions
from cwplang.syntax import tree

_LONGEST = 60
_MOST_VALUES = 200


def outline(statements: Sequence[tree.Statement], positions: Positions) -> list[DocumentSymbol]:
    """Judgments are left out: they are most of a file."""

    def entry(
        name: Span, kind: SymbolKind, whole: Span, detail: Span | None = None, inner: Sequence[DocumentSymbol] = ()
    ) -> DocumentSymbol:
        return DocumentSymbol(
            name=shortened(name.text, _LONGEST),
            kind=kind,
            range=positions.range(whole),
            selection_range=positions.range(name),
            detail=detail and shortened(detail.text, _LONGEST),
            children=list(inner),
        )

    def entries(statement: tree.Statement) -> Iterator[DocumentSymbol]:
        match statement:
            case tree.Variables(span, names, values) | tree.Chance(span, names, values):
                labels = [each.span for each in values or () if isinstance(each, tree.Name)]
                members = [entry(label, SymbolKind.EnumMember, label) for label in labels[:_MOST_VALUES]]
                for name in names:
                    yield entry(name.span, SymbolKind.Enum, span if len(names) == 1 else name.span, None, members)
            case tree.Let(span, name, value):
                yield entry(name.span, SymbolKind.Constant, span, value.span)
            case tree.Unknown(span, name, ends) | tree.Continuous(span, name, ends):
                yield entry(name.span, SymbolKind.Variable, span, ends.span)
            case tree.Decision(span, name, payoff):
                yield entry(name.span, SymbolKind.Function, span, payoff.span)
            case tree.Expert() | tree.Loop() | tree.Carnap() | tree.UtilityJudged():
                inner = outline(statement.block.statements, positions)
                yield entry(heading(statement), SymbolKind.Namespace, statement.span, None, inner)
            case tree.Include(span) | tree.FromTable(span):
                yield entry(span, SymbolKind.File, span)
            case tree.UtilityFormula(span) | tree.UtilityPoints(span) | tree.Weighting(span):
                yield entry(span, SymbolKind.Operator, span)
            case tree.Query() | tree.Infer() | tree.Sweep() | tree.Audit():
                yield entry(heading(statement), SymbolKind.Event, statement.span)

    return [each for statement in statements for each in entries(statement)]
