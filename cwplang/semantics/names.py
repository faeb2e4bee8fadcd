"""The value of each name, as the statements run. Indices are worked out here, so `order[200]` is a name of its own."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from cwplang.diagnostics import Code, Note, Problem, Span, closest, listed
from cwplang.model.continuous import Continuous
from cwplang.model.names import spelled
from cwplang.model.variable import Role, Variable
from cwplang.semantics.scope import Scope
from cwplang.semantics.values import Gap, Listing, Operand, Outcome, Proviso, Value, kind
from cwplang.syntax.tree import ANY_NAME

_LONGEST_NAME = 20_000
"""Room for a fraction of the longest numbers as an index."""


class Silenced(Exception):
    """Gives up on a statement that leans on one whose error has been reported already."""


class Definition(NamedTuple):
    value: Value
    span: Span | None
    text: str = ""
    """For a name that lasts only as long as a block: what to write in its place."""
    provisos: tuple[Proviso, ...] = ()
    listing: Listing | None = None
    round: object = None
    """For a `let` that outlives its loop: the round that made it. Anything but that round may declare it again."""

    def used_at(self, span: Span) -> Operand[Value]:
        provisos = tuple([each._replace(used_at=span) if isinstance(each, Gap) else each for each in self.provisos])
        return Operand(self.value, span, provisos, self.listing)


class Names:
    def __init__(self) -> None:
        self.variables: list[Variable] = []
        """By id, with the rows and unknowns that stand in for inputs."""
        self.declared_variables: list[Variable] = []
        """Those that are part of the state."""
        self.continuous: list[Continuous] = []
        self.has_recipe = False
        """Whether any chance or unknown is declared."""
        self.definitions: dict[str, Definition] = {}
        self.outcomes: dict[str, tuple[Outcome, ...]] = {}
        self.scope = Scope[Definition]()
        """Loop variables, and the `let`s of blocks. They hide every other meaning."""
        self.from_tables: dict[str, str] = {}
        """The names that tables declare, by their casefold: a spreadsheet's letter case is not the model's."""
        self.broken: set[str] = set()
        """The names, without indices, whose declarations failed."""
        self.overridden: set[str] = set()
        """The names whose `let` has given way to a value from outside."""
        self.hidden_values: dict[str, Span] = {}
        """The values from outside whose name a `let` in a block has taken, and where."""

    @property
    def is_in_block(self) -> bool:
        return self.scope.outer is not None

    def define(self, name: str, definition: Definition) -> None:
        if (earlier := self.definitions.get(name)) and (not earlier.round or earlier.round is definition.round):
            raise declared_twice(name, definition.span, earlier, is_variable=isinstance(definition.value, Variable))
        self.definitions[name] = definition

    def defined(self, name: str) -> Definition | None:
        """What a name means, other than as a variable's value."""
        return self.scope.get(name) or self.definitions.get(name)

    def add_variable(self, variable: Variable, span: Span) -> None:
        self.define(variable.name, Definition(variable, span))
        self.variables.append(variable)
        self.declared_variables.append(variable)
        if not variable.is_flag and not variable.numbers:
            for position, value in enumerate(variable.values):
                self.outcomes[value] = (*self.outcomes.get(value, ()), Outcome(variable, position))

    def add_input(self, variable: Variable) -> None:
        """A row, an unknown's limits or a continuous variable, none of which has values to name."""
        self.variables.append(variable)

    def knows(self, name: str) -> bool:
        name = self._as_declared(name)
        return name in self.outcomes or self.defined(name) is not None

    def knows_with_any_index(self, name: str) -> bool:
        start = f"{name}[".casefold()
        return self.knows(name) or any(
            each.casefold().startswith(start) for each in (*self.definitions, *self.outcomes)
        )

    def _as_declared(self, name: str) -> str:
        if name in self.outcomes or self.defined(name):
            return name
        return self.from_tables.get(name.casefold(), name)

    def describe(self, variable: Variable, position: int) -> str:
        """The event that a variable has a value: by the value's name alone, if that means nothing else."""
        value = variable.values[position]
        is_plain = len(self.outcomes.get(value, ())) == 1 and not self.defined(value)
        return spelled(value) if is_plain and not variable.is_flag else variable.describe(position)

    def describe_state(self, state: Mapping[int, int]) -> str:
        return " and ".join(self.variables[variable].describe(value) for variable, value in state.items())

    def resolve(self, name: str, span: Span) -> Definition:
        if local := self.scope.get(name):
            return local
        name = self._as_declared(name)
        definition, outcomes = self.definitions.get(name), self.outcomes.get(name, ())
        if len(outcomes) + (definition is not None) > 1:
            raise _ambiguous(name, span, definition, outcomes)
        if outcomes:
            return Definition(outcomes[0], None)
        if definition is None:
            raise self.unknown(name, span)
        return definition

    def declared(self, name: str, span: Span) -> Definition:
        """For where a variable's value could not be meant."""
        return self.defined(name) or self.resolve(name, span)

    def unknown(self, name: str, span: Span) -> Exception:
        if ANY_NAME in self.broken or name.partition("[")[0] in self.broken:
            return Silenced()
        advice = "declare it above with `states`, `variable`, `let` or `decision`"
        meant = closest(name, chain(self.scope.local_names(), self.definitions, self.outcomes))
        return unknown_name(span, f"nothing is called {spelled(name)}", meant, advice)


def unknown_name(span: Span, message: str, meant: str | None, advice: str) -> Problem:
    """The advice is for when there is no guess at what was meant."""
    fix = spelled(meant) if meant else None
    return Problem(Code.UNKNOWN_NAME, span, message, f"did you mean {fix}?" if fix else advice, fix=fix)


def indexed(base: str, indices: Iterable[str], span: Span) -> str:
    """`link[1, 2]`. An index may be such a name in turn, so a few lines can double its length many times."""
    name = f"{base}[{', '.join(indices)}]"
    if len(name) > _LONGEST_NAME:
        message = f"worked out, the name {name[:30]}... is past the limit of {_LONGEST_NAME:,} characters"
        raise Problem(Code.LIMIT, span, message, "use fewer or shorter indices, or nest fewer picks")
    return name


def declared_twice(name: str, span: Span | None, earlier: Definition, *, is_variable: bool = False) -> Problem:
    notes = [Note(earlier.span, "first declared here")] if earlier.span else []
    advice = "choose another name"
    if earlier.span == span:
        advice = f"in a loop, give the name an index, as in {name}[i]"
    elif isinstance(earlier.value, Variable) and earlier.value.role is Role.ORDINARY and is_variable:
        advice = "choose another name; a variable may be declared again only with the same values, in the same order"
    return Problem(Code.DECLARED_TWICE, span, f"{spelled(name)} is already {kind(earlier.value)}", advice, notes)


def _ambiguous(name: str, span: Span, definition: Definition | None, outcomes: tuple[Outcome, ...]) -> Problem:
    meanings = [f"a value of {spelled(outcome.variable.name)}" for outcome in outcomes]
    ways = [f"`{outcome.variable.describe(outcome.position)}`" for outcome in outcomes]
    notes = []
    if definition and definition.span:
        meanings.append(f"{kind(definition.value)} (line {definition.span.line})")
        notes.append(Note(definition.span, "rename this one to use it"))
    message = f"{spelled(name)} could be {listed(meanings, 'or')}"
    return Problem(Code.AMBIGUOUS_NAME, span, message, f"write {listed(ways, 'or')}", notes)
