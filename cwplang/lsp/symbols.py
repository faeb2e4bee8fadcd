"""Which names in a model stand for the same thing.

This follows the compiler's scopes but reads only the tree, so it works in a half-written file and runs no loop. Names
that differ only in their index, as `order[q]` and `order[200]` do, are one symbol.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from cwplang.diagnostics import Problem, Source, Span
from cwplang.lsp.nodes import children, word_of
from cwplang.semantics.inputs import Loader
from cwplang.syntax import tree
from cwplang.syntax.parser import Parsed, parse, tokenize
from cwplang.vocabulary import Kind


class Declaration(NamedTuple):
    span: Span
    context: Span
    """What to show of it: most often the statement."""


@dataclass(eq=False)
class Symbol:
    name: str
    kind: Kind
    scope: Span | None = None
    """None for the rest of the model."""
    owner: "Symbol | None" = None
    """The variable that a value belongs to, or that a loop runs over."""
    declarations: list[Declaration] = field(default_factory=list)


class Occurrence(NamedTuple):
    span: Span
    symbol: Symbol


Scope = dict[str, Symbol]


class Symbols:
    def __init__(self, source: Source, parsed: Parsed, loader: Loader, checkpoint: Callable[[], None]) -> None:
        self.root = source
        self.files = {source: parsed}
        self.all: list[Symbol] = []
        self.occurrences: list[Occurrence] = []
        self._loader, self._checkpoint = loader, checkpoint
        self._definitions: Scope = {}
        self._experts: Scope = {}
        self._words: Scope = {}
        self._values: dict[str, dict[Symbol | None, Symbol]] = {}
        self._includes: list[tuple[Span, Source]] = []
        self._unresolved: list[tree.Name] = []
        self._block(parsed.statements, {}, None)
        for name in self._unresolved:
            self._use(name, self._meaning(name.text, {}) or self._symbol(self._words, name.text, Kind.UNDECLARED))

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

    # Statements

    def _block(self, statements: Sequence[tree.Statement], scope: Scope, extent: Span | None) -> None:
        for statement in statements:
            self._checkpoint()
            self._statement(statement, scope, extent)

    def _statement(self, statement: tree.Statement, scope: Scope, extent: Span | None) -> None:
        match statement:
            case tree.Variables():
                self._variables(statement, scope)
            case tree.Let(span, name, value):
                self._read([*name.indices, value], scope)
                if extent and (name.text not in scope or scope[name.text].scope != extent):
                    scope[name.text] = self._new(name.text, Kind.LET, extent)
                self._declare(name, scope.get(name.text) or self._symbol(self._definitions, name.text, Kind.LET), span)
            case tree.Decision(span, name, payoff):
                self._read([payoff], scope)
                self._label(name, self._definitions, Kind.DECISION, scope, span)
            case tree.Expert(span, name, weight, block):
                self._label(name, self._experts, Kind.EXPERT, scope, span._replace(end=block.span.start))
                self._read([weight, block], scope)
            case tree.Loop(span, name, domain, condition, block):
                self._read([condition, block], self._bind(name, domain, scope, span))
            case tree.UtilityFormula(span, parameter, body):
                self._read([body], self._bind(parameter, None, scope, span))
            case tree.Include(_, file):
                # The compiler reports a file that can't be read.
                with suppress(Problem):
                    source = self._loader.model(file.path, file.span)
                    self._includes.append((file.span, source))
                    if source not in self.files:
                        self.files[source] = parse(source)
                        self._block(self.files[source].statements, scope, extent)
            case tree.Query(_, "choose", criteria, clauses):
                self._read([*(each for each in criteria if not isinstance(each, tree.Name)), *clauses], scope)
            case tree.Weighting(_, _, parameters, points):
                self._read([*parameters, points], scope)
            case tree.Broken():
                self._broken(statement, scope)
            case tree.Setting():
                pass
            case _:
                self._read([statement], scope)

    def _variables(self, statement: tree.Variables, scope: Scope) -> None:
        span, names, values = statement
        if names[0].span.start == span.start:
            # `states` declares `state` without writing it.
            variable = self._symbol(self._definitions, "state", Kind.VARIABLE)
            variable.declarations.append(Declaration(names[0].span, span))
            owner: Symbol | None = variable
        else:
            *_, owner = [self._label(name, self._definitions, Kind.VARIABLE, scope, span) for name in names]
        for value in [values] if isinstance(values, tree.Range) else values or ():
            if isinstance(value, tree.Name) and value.text not in scope:
                owners = self._values.setdefault(value.text, {})
                if owner not in owners:
                    owners[owner] = self._new(value.text, Kind.VALUE, None, owner)
                self._declare(value, owners[owner], span)
                self._read(value.indices, scope)
            else:
                self._read([value], scope)

    def _label(self, label: tree.Label, table: Scope, kind: Kind, scope: Scope, context: Span) -> Symbol | None:
        """A label declares its own name, unless that is a loop's variable."""
        if isinstance(label, tree.Field) or (label.text in scope and not label.indices):
            self._read([label], scope)
            return None
        self._read(label.indices, scope)
        self._declare(label, symbol := self._symbol(table, label.text, kind), context)
        return symbol

    def _bind(self, name: tree.Name, domain: Any, scope: Scope, extent: Span) -> Scope:
        context = extent.through(domain.span) if domain else extent
        for item in domain.items if isinstance(domain, tree.Items) else [domain]:
            if item is not domain and isinstance(item, tree.Name) and not self._meaning(item.text, scope):
                self._declare(item, self._symbol(self._words, item.text, Kind.WORD), context)
            else:
                self._read([item], scope)
        owner = self._meaning(domain.text, scope) if isinstance(domain, tree.Name) else None
        self._declare(name, symbol := self._new(name.text, Kind.PARAMETER, extent, owner), context)
        return {**scope, name.text: symbol}

    def _broken(self, statement: tree.Broken, scope: Scope) -> None:
        """Without a tree, each word that is a known name is taken for it."""
        source, start, end = statement.span
        for at, token in enumerate(tokenize(Source("", source.text[start:end]))):
            span = Span(source, start + token.span.start, start + token.span.end)
            name = tree.Name(span, normalize("NFC", token.text.strip('"')))
            if at == 1 and name.text in statement.declares:
                self._declare(name, self._symbol(self._definitions, name.text, Kind.LET), statement.span)
            elif not source.text.startswith("(", span.end) and (symbol := self._meaning(name.text, scope)):
                self._use(name, symbol)

    # Expressions

    def _read(self, nodes: Sequence[Any], outer: Scope) -> None:
        """A loop, since a run of `else if` is as deep as it is long."""
        waiting = [(node, outer) for node in reversed(nodes)]
        while waiting:
            node, scope = waiting.pop()
            rest: Sequence[Any] = ()
            match node:
                case None | tree.Numbers():
                    pass
                case tree.Name(_, text, rest):
                    self._use(node, self._meaning(text, scope))
                case tree.Field(_, row):
                    rest = [row]
                case tree.Call(_, _, arguments, conditions):
                    rest = arguments + conditions
                case tree.Aggregate(span, _, body, bindings, condition):
                    for binding in bindings:
                        scope = self._bind(binding.name, binding.domain, scope, span)
                    rest = [body, condition]
                case tree.Comparison(_, (left, right), ("=" | "!=",)):
                    rest = self._as_value(right, left, scope) or self._as_value(left, right, scope) or [left, right]
                case tree.Clause(_, "by", experts):
                    rest = [each for expert in experts for each in self._as_expert(expert, scope)]
                case tree.Block(span, statements):
                    self._block(statements, dict(scope), span)
                case _:
                    rest = list(children(node))
            waiting += [(each, scope) for each in reversed(rest)]

    def _as_value(self, value: tree.Expression, subject: tree.Expression, scope: Scope) -> list[Any]:
        """Opposite a variable, a name is one of its values if it can be. Gives what is left to read, if it is."""
        if isinstance(value, tree.Name) and isinstance(subject, tree.Name) and value.text not in scope:
            variable = scope[subject.text].owner if subject.text in scope else self._definitions.get(subject.text)
            if variable and (symbol := self._values.get(value.text, {}).get(variable)):
                self._use(value, symbol)
                return [subject, *value.indices]
        return []

    def _as_expert(self, label: tree.Expression, scope: Scope) -> Sequence[Any]:
        if isinstance(label, tree.Name) and label.text in self._experts and label.text not in scope:
            self._use(label, self._experts[label.text])
            return label.indices
        return [label]

    # Names

    def _meaning(self, name: str, scope: Scope) -> Symbol | None:
        value = next(iter(self._values.get(name, {}).values()), None)
        return scope.get(name) or self._definitions.get(name) or value or self._words.get(name)

    def _new(self, name: str, kind: Kind, scope: Span | None = None, owner: Symbol | None = None) -> Symbol:
        self.all.append(Symbol(name, kind, scope, owner))
        return self.all[-1]

    def _symbol(self, table: Scope, name: str, kind: Kind) -> Symbol:
        if name not in table:
            table[name] = self._new(name, kind)
        return table[name]

    def _declare(self, name: tree.Name, symbol: Symbol, context: Span) -> None:
        symbol.declarations.append(Declaration(word_of(name), context))
        self._use(name, symbol)

    def _use(self, name: tree.Name, symbol: Symbol | None) -> None:
        """A name without a meaning may yet get one: an index can be written before its value is declared."""
        if symbol:
            self.occurrences.append(Occurrence(word_of(name), symbol))
        else:
            self._unresolved.append(name)
