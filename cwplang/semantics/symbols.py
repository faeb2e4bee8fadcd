"""The symbol table: which names in a model stand for the same thing, and how long each lasts.

It reads only the tree, so it works in a half-written file and in code that never runs. Names that differ only in their
index, as `order[q]` and `order[200]` do, are one symbol. The language server extends it to record every use.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple, Self

from cwplang import limits
from cwplang.diagnostics import Problem, Source, Span
from cwplang.semantics.inputs import Loader
from cwplang.semantics.scope import Scope
from cwplang.syntax import tree
from cwplang.syntax.parser import Parsed, parse
from cwplang.vocabulary import Kind


class Declaration(NamedTuple):
    span: Span
    context: Span
    """What to show of it: most often the statement."""


class Symbol:
    def __init__(self, name: str, kind: Kind, extent: Span | None = None, owner: "Symbol | None" = None) -> None:
        self.name, self.kind = name, kind
        self.extent = extent
        """Where it has a meaning. None for the rest of the model."""
        self.owner = owner
        """The variable that a value belongs to, or that a loop runs over."""
        self.varies_with = {name}
        """The variables of the loops that it changes with, if it is local."""
        self.has_listed_values = kind is Kind.VARIABLE
        """Whether all that it can be is written in the model, and none of it in a table."""
        self.declarations: list[Declaration] = []
        """Only the language server records them."""


class SymbolTable:
    def __init__(self, loader: Loader, checkpoint: Callable[[], None]) -> None:
        self.files: dict[Source, Parsed] = {}
        self.indexed_by: dict[Span, set[str]] = {}
        """For each `let` with an index, the variables of the loops that the index changes with."""
        self.free: set[str] = set()
        """The names that are used where no statement has declared them, as those of values from outside are."""
        self._loader, self._checkpoint = loader, checkpoint
        self._definitions: dict[str, Symbol] = {}
        self._experts: dict[str, Symbol] = {}
        self._words: dict[str, Symbol] = {}
        self._values: dict[str, tuple[Symbol, ...]] = {}
        self._ever_declared: set[str] = set()
        self._extents: dict[Scope[Symbol], Span] = {}
        self._walked: set[Source] = set()
        self._undeclared: list[tree.Name] = []
        self._including = 0

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update((name, part.copy()) for name, part in vars(self).items() if isinstance(part, dict | set))
        return twin

    def add(self, statement: tree.Statement) -> list[tree.Name]:
        """Enters a top-level statement. Returns the names in it that need a meaning and that no statement gives one."""
        self._undeclared, self._extents = [], {}
        self._statement(statement, Scope())
        return [name for name in self._undeclared if name.text not in self._ever_declared]

    def parsed(self, included: Source) -> Parsed:
        if included not in self.files:
            self.files[included] = parse(included, self._checkpoint)
        return self.files[included]

    # Statements

    def _block(self, statements: Sequence[tree.Statement], scope: Scope[Symbol]) -> None:
        for statement in statements:
            self._checkpoint()
            self._statement(statement, scope)

    def _statement(self, statement: tree.Statement, scope: Scope[Symbol]) -> None:
        match statement:
            case tree.Judgment():
                self._read([statement], scope)
            case tree.Variables():
                self._variables(statement, scope)
            case tree.Chance(_, _, _, parents, formula):
                self._read([*parents, formula], self._with_rest(statement, scope))
                self._variables(statement, scope)
            case tree.Unknown(span, name, ends, base, clauses):
                self._read([ends, base, *clauses], scope)
                self._label(name, self._definitions, Kind.UNKNOWN, scope, span)
            case tree.Continuous(span, label, ends):
                self._read([ends], scope)
                self._label(label, self._definitions, Kind.VARIABLE, scope, span)
            case tree.Let():
                self._let(statement, scope)
            case tree.Decision(span, name, payoff):
                self._read([payoff], scope)
                self._label(name, self._definitions, Kind.DECISION, scope, span)
            case tree.Expert(span, name, weight, block):
                self._label(name, self._experts, Kind.EXPERT, scope, span._replace(end=block.span.start))
                self._read([weight, block], scope)
            case tree.Loop(span, name, domain, condition, block):
                inner = self._bind(name, domain, scope, span)
                self._read([condition], inner, in_filter=True)
                self._block(block.statements, inner)
            case tree.UtilityFormula(span, parameter, body):
                self._read([body], self._bind(parameter, None, scope, span))
            case tree.Include(_, file):
                # The compiler reports a file that can't be read.
                with suppress(Problem):
                    self._include(self._loader.model(file.path, file.span), file.span, scope)
            case tree.Query(_, "choose" | "rank", criteria, clauses):
                self._read([*(each for each in criteria if not isinstance(each, tree.Name)), *clauses], scope)
            case tree.Weighting(_, _, parameters, points):
                self._read([*parameters, points], scope)
            case tree.Broken():
                self._broken(statement, scope)
            case tree.Setting() | tree.Caption() | tree.FromTable():
                pass
            case _:
                self._read([statement], scope)

    def _variables(self, statement: tree.Variables | tree.Chance, scope: Scope[Symbol]) -> None:
        span, names, values = statement.span, statement.names, statement.values
        *_, owner = [self._label(name, self._definitions, Kind.VARIABLE, scope, span) for name in names]
        for value in [values] if isinstance(values, tree.Range) else values or ():
            if isinstance(value, tree.Name) and not scope.get(value.text):
                if not (symbol := self._value_of(owner, value.text)):
                    symbol = self._new(value.text, Kind.VALUE, None, owner)
                    self._values[value.text] = (*self._values.get(value.text, ()), symbol)
                self._declare(value, symbol, span)
                self._read_words(value.indices, scope)
            else:
                self._read([value], scope)

    def _with_rest(self, statement: tree.Chance, scope: Scope[Symbol]) -> Scope[Symbol]:
        """The scope of a chance's formula. In its lists of probabilities, `rest` needs no declaration."""
        if statement.values is None or self._meaning("rest", scope):
            return scope
        inner = self._open(scope, statement.span)
        inner.names["rest"] = Symbol("rest", Kind.LITERAL, statement.span)
        return inner

    def _let(self, statement: tree.Let, scope: Scope[Symbol]) -> None:
        span, name, value = statement
        indexed_by = self._read_words(name.indices, scope)
        varies_with = indexed_by | self._read([value], scope)
        if name.indices:
            self.indexed_by[span] = indexed_by
        if (home := scope.home(indexed_by)).outer:
            symbol = self._symbol(home.names, name.text, Kind.LET, self._extents[home])
            symbol.varies_with |= varies_with
        else:
            symbol = self._symbol(self._definitions, name.text, Kind.LET)
        self._declare(name, symbol, span)

    def _label(
        self, label: tree.Label, table: dict[str, Symbol], kind: Kind, scope: Scope[Symbol], context: Span
    ) -> Symbol | None:
        """A label declares its own name, unless that is a loop's variable."""
        if isinstance(label, tree.Field) or (scope.get(label.text) and not label.indices):
            self._read([label], scope)
            return None
        self._read_words(label.indices, scope)
        self._declare(label, symbol := self._symbol(table, label.text, kind), context)
        return symbol

    def _bind(self, name: tree.Name, domain: Any, scope: Scope[Symbol], extent: Span) -> Scope[Symbol]:
        """The scope of a loop, a sum or a utility's formula, with its variable declared."""
        context, items = extent.through(domain.span) if domain else extent, []
        domain = tree.unbracketed(domain)
        for item in map(tree.unbracketed, domain.items) if isinstance(domain, tree.Items) else [domain]:
            items.append(isinstance(item, tree.Name) and not scope.get(item.text))
            if item is not domain and isinstance(item, tree.Name) and not self._meaning(item.text, scope):
                self._declare(item, self._symbol(self._words, item.text, Kind.WORD), context)
            else:
                self._read([item], scope)
        owner = self._meaning(domain.text, scope) if isinstance(domain, tree.Name) else None
        inner = self._open(scope, extent, name.text)
        symbol = inner.names[name.text] = self._new(name.text, Kind.PARAMETER, extent, owner)
        symbol.has_listed_values = (
            all(items) if isinstance(domain, tree.Items) else bool(owner and owner.has_listed_values)
        )
        self._declare(name, symbol, context)
        return inner

    def _open(self, outer: Scope[Symbol], extent: Span, loop: str | None = None) -> Scope[Symbol]:
        inner = Scope(outer, loop)
        self._extents[inner] = extent
        return inner

    def _include(self, source: Source, named_at: Span, scope: Scope[Symbol]) -> None:
        if source not in self._walked and self._including < limits.NESTING:
            self._walked.add(source)
            self._including += 1
            self._block(self.parsed(source).statements, scope)
            self._including -= 1

    def _broken(self, statement: tree.Broken, scope: Scope[Symbol]) -> None:
        self._ever_declared |= statement.declares

    # Expressions

    def _read(self, nodes: Iterable[Any], outer: Scope[Symbol], *, in_filter: bool = False) -> set[str]:
        """Resolves the names in some syntax, and returns the variables of the loops that they change with.

        A loop, since a run of `else if` is as deep as it is long.
        """
        varies_with: set[str] = set()
        waiting = [(node, outer) for node in nodes][::-1]
        while waiting:
            node, scope = waiting.pop()
            rest: Sequence[Any] = ()
            match node:
                case tree.Name():
                    varies_with |= self._name(node, scope, is_needed=True)
                case tree.Number() | tree.Numbers() | None:
                    pass
                case tree.Field(_, row):
                    rest = [row]
                case tree.Call(_, _, arguments, conditions):
                    rest = arguments + conditions
                case tree.Aggregate(span, _, body, bindings, condition):
                    for binding in bindings:
                        scope = self._bind(binding.name, binding.domain, scope, span)
                    varies_with |= self._read([condition], scope, in_filter=True)
                    rest = [body]
                case tree.Comparison(_, (left, right), ("=" | "!=",)):
                    left, right = tree.unbracketed(left), tree.unbracketed(right)
                    for side, opposite in (left, right), (right, left):
                        if isinstance(side, tree.Name):
                            varies_with |= self._side(side, opposite, scope, in_filter)
                    rest = [side for side in (left, right) if not isinstance(side, tree.Name)]
                case tree.Clause(_, "by", experts):
                    rest = [each for each in experts if not self._is_expert(each, scope)]
                case tree.Block(span, statements):
                    self._block(statements, self._open(scope, span))
                case _:
                    rest = list(tree.children(node))
            waiting += [(each, scope) for each in reversed(rest)]
        return varies_with

    def _read_words(self, indices: Sequence[tree.Expression], scope: Scope[Symbol]) -> set[str]:
        """As `_read`, where a bare name that means nothing is just a word."""
        varies_with: set[str] = set()
        for index in indices:
            varies_with |= self._name(index, scope) if isinstance(index, tree.Name) else self._read([index], scope)
        return varies_with

    def _name(
        self, name: tree.Name, scope: Scope[Symbol], symbol: Symbol | None = None, *, is_needed: bool = False
    ) -> set[str]:
        self._use(name, symbol := symbol or self._meaning(name.text, scope))
        if not symbol:
            self.free.add(name.text)
            self._undeclared += [name] if is_needed else []
        own = symbol.varies_with if symbol and symbol.extent else {name.text}
        return own | self._read_words(name.indices, scope) if name.indices else own

    def _side(self, name: tree.Name, opposite: tree.Expression, scope: Scope[Symbol], in_filter: bool) -> set[str]:
        """Opposite a variable, a name is one of its values if it can be. Opposite a cell, it can be any word."""
        subject = self._meaning(opposite.text, scope) if isinstance(opposite, tree.Name) else None
        if not subject or scope.get(name.text):
            return self._name(name, scope)
        value = self._value_of(subject.owner if subject.extent else subject, name.text)
        return self._name(name, scope, value, is_needed=subject.has_listed_values and not in_filter)

    def _is_expert(self, label: tree.Expression, scope: Scope[Symbol]) -> bool:
        """Resolves a name after `by`, and says whether it was one. A table may have named the expert."""
        if isinstance(label, tree.Name):
            self._name(label, scope, scope.get(label.text) or self._experts.get(label.text))
        return isinstance(label, tree.Name)

    # Symbols

    def _meaning(self, name: str, scope: Scope[Symbol]) -> Symbol | None:
        symbol = scope.get(name) or self._definitions.get(name)
        return symbol or next(iter(self._values.get(name, ())), None) or self._words.get(name)

    def _value_of(self, variable: Symbol | None, name: str) -> Symbol | None:
        return next((each for each in self._values.get(name, ()) if each.owner is variable), None)

    def _symbol(self, table: dict[str, Symbol], name: str, kind: Kind, extent: Span | None = None) -> Symbol:
        if name not in table:
            table[name] = self._new(name, kind, extent)
        return table[name]

    def _new(self, name: str, kind: Kind, extent: Span | None = None, owner: Symbol | None = None) -> Symbol:
        self._ever_declared.add(name)
        return Symbol(name, kind, extent, owner)

    def _declare(self, name: tree.Name, symbol: Symbol, context: Span) -> None:
        """Told of each declaration, with what to show of it: most often the statement."""

    def _use(self, name: tree.Name, symbol: Symbol | None) -> None:
        """Told of each other occurrence of a name, with None if it has no meaning so far."""
