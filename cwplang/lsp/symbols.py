"""The compiler's symbol table, with every declaration and use of each name on record."""

from collections.abc import Callable
from typing import NamedTuple
from unicodedata import normalize

from cwplang.diagnostics import Source, Span
from cwplang.lsp.nodes import word_of
from cwplang.semantics.inputs import Loader
from cwplang.semantics.scope import Scope
from cwplang.semantics.symbols import Declaration, Symbol, SymbolTable
from cwplang.syntax import tree
from cwplang.syntax.parser import Parsed, tokenize
from cwplang.vocabulary import Kind

__all__ = ["Occurrence", "Symbol", "Symbols"]


class Occurrence(NamedTuple):
    span: Span
    symbol: Symbol


class Symbols(SymbolTable):
    def __init__(self, source: Source, parsed: Parsed, loader: Loader, checkpoint: Callable[[], None]) -> None:
        super().__init__(loader, checkpoint)
        self.root, self.files, self._walked = source, {source: parsed}, {source}
        self.all: list[Symbol] = []
        self.occurrences: list[Occurrence] = []
        self._includes: list[tuple[Span, Source]] = []
        self._unresolved: list[tree.Name] = []
        self._block(parsed.statements, top := Scope[Symbol]())
        # An index can be written before its value is declared.
        for name in self._unresolved:
            self._use(name, self._meaning(name.text, top) or self._symbol(self._words, name.text, Kind.UNDECLARED))

    def at(self, source: Source, offset: int) -> Occurrence | None:
        """The name that a cursor is in, or just after."""
        return next(
            (o for o in self.occurrences if o.span.start <= offset <= o.span.end and o.span.source is source), None
        )

    def uses(self, symbol: Symbol) -> list[Span]:
        """Declarations included."""
        return [each.span for each in self.occurrences if each.symbol is symbol]

    def included_at(self, cursor: Span) -> list[Source]:
        return [
            file
            for span, file in self._includes
            if span.source is cursor.source and span.start <= cursor.start <= span.end
        ]

    def _include(self, source: Source, named_at: Span, scope: Scope[Symbol]) -> None:
        self._includes.append((named_at, source))
        super()._include(source, named_at, scope)

    def _broken(self, statement: tree.Broken, scope: Scope[Symbol]) -> None:
        """Without a tree, each word that is a known name is taken for it."""
        source, start, end = statement.span
        for at, token in enumerate(tokenize(Source("", source.text[start:end]))):
            span = Span(source, start + token.span.start, start + token.span.end)
            name = tree.Name(span, normalize("NFC", token.text.strip('"')))
            if at == 1 and name.text in statement.declares:
                self._declare(name, self._symbol(self._definitions, name.text, Kind.LET), statement.span)
            elif not source.text.startswith("(", span.end) and (symbol := self._meaning(name.text, scope)):
                self._use(name, symbol)

    def _new(self, name: str, kind: Kind, extent: Span | None = None, owner: Symbol | None = None) -> Symbol:
        self.all.append(super()._new(name, kind, extent, owner))
        return self.all[-1]

    def _declare(self, name: tree.Name, symbol: Symbol, context: Span) -> None:
        symbol.declarations.append(Declaration(word_of(name), context))
        # `states` declares `state` without writing it.
        if symbol.kind is not Kind.VARIABLE or name.span.start != context.start:
            self._use(name, symbol)

    def _use(self, name: tree.Name, symbol: Symbol | None) -> None:
        if symbol:
            self.occurrences.append(Occurrence(word_of(name), symbol))
        else:
            self._unresolved.append(name)
