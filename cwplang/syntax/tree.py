"""The syntax tree. Operators of one precedence form one flat node, so that a long sum is wide and not deep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from cwplang.diagnostics import Span

# Expressions


class Number(NamedTuple):
    span: Span
    spelling: str


class Numbers(NamedTuple):
    """A list of plain numbers."""

    span: Span
    spellings: tuple[str, ...]


class Truth(NamedTuple):
    span: Span
    value: bool


class Name(NamedTuple):
    span: Span
    text: str
    indices: tuple[Expression, ...] = ()


class Field(NamedTuple):
    """`row.column`"""

    span: Span
    row: Name
    column: Name


class Items(NamedTuple):
    span: Span
    items: tuple[Expression, ...]


class Case(NamedTuple):
    span: Span
    key: Expression | None
    """None stands for `else`."""
    value: Expression


class Cases(NamedTuple):
    span: Span
    cases: tuple[Case, ...]


class Group(NamedTuple):
    span: Span
    inner: Expression


class Call(NamedTuple):
    span: Span
    function: Name
    arguments: tuple[Expression, ...]
    conditions: tuple[Expression, ...]


class Aggregate(NamedTuple):
    """`sum(x[i] for i in 1..8 if i != 3)`"""

    span: Span
    function: Name
    body: Expression
    bindings: tuple[Binding, ...]
    filter: Expression | None


class Prefix(NamedTuple):
    span: Span
    operator: str
    """`not` or `-`"""
    times: int
    operand: Expression


class Logic(NamedTuple):
    span: Span
    operands: tuple[Expression, ...]
    operators: tuple[str, ...]


class Arithmetic(NamedTuple):
    span: Span
    operands: tuple[Expression, ...]
    operators: tuple[str, ...]


class Comparison(NamedTuple):
    span: Span
    operands: tuple[Expression, ...]
    operators: tuple[str, ...]


class Membership(NamedTuple):
    span: Span
    subject: Expression
    interval: Expression


class Tolerance(NamedTuple):
    """`subject = centre +/- radius`"""

    span: Span
    subject: Expression
    centre: Expression
    radius: Expression


class Conditional(NamedTuple):
    span: Span
    condition: Expression
    then: Expression
    otherwise: Expression


Label = Name | Field
Expression = (
    Number | Numbers | Truth | Name | Field | Items | Cases | Group | Call | Aggregate
    | Prefix | Logic | Arithmetic | Comparison | Membership | Tolerance | Conditional
)  # fmt: skip

# Parts of statements


class Range(NamedTuple):
    span: Span
    first: Expression
    last: Expression
    step: Expression | None = None


class Binding(NamedTuple):
    span: Span
    name: Name
    domain: Range | Expression


class Clause(NamedTuple):
    span: Span
    keyword: str
    """`given`, `@`, `at`, `by` or `regardless`; after a table, `as`, `ignore` or `count`"""
    arguments: tuple[Expression, ...]


class File(NamedTuple):
    span: Span
    path: str


class Block(NamedTuple):
    span: Span
    statements: tuple[Statement, ...]


class Tally(NamedTuple):
    span: Span
    event: Expression
    times: Expression | None = None


class Prefer(NamedTuple):
    span: Span
    better: Expression
    worse: Expression


class Uniform(NamedTuple):
    span: Span
    variable: Name
    within: Expression | None = None


class Bet(NamedTuple):
    span: Span
    prize: Expression
    event: Expression
    price: Expression


class Tradeoff(NamedTuple):
    span: Span
    outcomes: tuple[Expression, ...]


class Quantiles(NamedTuple):
    span: Span
    variable: Label
    points: Cases


Claim = Expression | Prefer | Uniform | Bet | Tradeoff | Quantiles

# Statements


class Variables(NamedTuple):
    """`states` or `variable`. Without values, each name is a true/false variable."""

    span: Span
    names: tuple[Label, ...]
    values: Range | tuple[Expression, ...] | None


class Chance(NamedTuple):
    """Without values, each name is true or false. Without a formula, its probabilities are to be judged."""

    span: Span
    names: tuple[Label, ...]
    values: Range | tuple[Expression, ...] | None
    parents: tuple[Label, ...]
    formula: Expression | None


class Unknown(NamedTuple):
    span: Span
    name: Name
    limits: Expression
    base: Expression | None
    """What follows `near`."""
    clauses: tuple[Clause, ...]


class Continuous(NamedTuple):
    span: Span
    name: Label
    limits: Expression
    scale: Name | None = None


class Even(NamedTuple):
    span: Span
    names: tuple[Label, ...]


class Let(NamedTuple):
    span: Span
    name: Name
    value: Expression


class Decision(NamedTuple):
    span: Span
    name: Name
    payoff: Expression


class Judgment(NamedTuple):
    span: Span
    claim: Claim
    clauses: tuple[Clause, ...]


class Assume(NamedTuple):
    span: Span
    judgment: Judgment


class Setting(NamedTuple):
    span: Span
    keyword: str
    """`stakes` or `settle`"""
    option: Name


class Caption(NamedTuple):
    span: Span
    keyword: str
    """`title` or `unit`"""
    text: str


class Carnap(NamedTuple):
    span: Span
    variable: Name | None
    conditions: tuple[Expression, ...]
    strength: Expression
    block: Block


class Observe(NamedTuple):
    span: Span
    tallies: tuple[Tally, ...]


class FromTable(NamedTuple):
    span: Span
    keyword: str
    """`states`, `decisions`, `unknowns` or `observe`"""
    files: tuple[File, ...]
    clauses: tuple[Clause, ...] = ()
    """An `as` belongs to the file before it."""


class After(NamedTuple):
    span: Span
    cases: tuple[Expression, ...]
    answer: Expression


class UtilityFormula(NamedTuple):
    span: Span
    parameter: Name
    body: Expression


class UtilityPoints(NamedTuple):
    span: Span
    points: Cases


class UtilityJudged(NamedTuple):
    span: Span
    interval: Expression
    block: Block


class Weighting(NamedTuple):
    span: Span
    family: Name
    parameters: tuple[Expression, ...]
    points: Cases | None


class Expert(NamedTuple):
    span: Span
    name: Label
    weight: Expression | None
    block: Block


class Loop(NamedTuple):
    span: Span
    name: Name
    domain: Range | File | Expression
    filter: Expression | None
    block: Block
    clauses: tuple[Clause, ...] = ()


class Include(NamedTuple):
    span: Span
    file: File


class Independent(NamedTuple):
    span: Span
    variables: tuple[Label, ...]
    given: tuple[Label, ...]


class Query(NamedTuple):
    span: Span
    keyword: str
    arguments: tuple[Expression, ...]
    clauses: tuple[Clause, ...]
    about_utility: bool = False


class Infer(NamedTuple):
    span: Span
    judgment: Judgment


class Sweep(NamedTuple):
    span: Span
    bindings: tuple[Binding, ...]
    clauses: tuple[Clause, ...]


class Audit(NamedTuple):
    span: Span
    variable: Name | None
    block: Block


class Broken(NamedTuple):
    """A statement with a syntax error, and the names that it seems to declare: using one is no further error."""

    span: Span
    declares: frozenset[str]


Question = Query | Infer | Sweep | Audit
Statement = (
    Variables | Chance | Unknown | Let | Decision | Judgment | Assume | Setting | Carnap | Observe | FromTable | After
    | UtilityFormula | UtilityPoints | UtilityJudged | Weighting | Expert | Loop | Include | Independent | Caption
    | Continuous | Even | Question | Broken
)  # fmt: skip

ANY_NAME = "\n"
"""Among declared names: whatever a file holds. No real name has a line end."""
ANY_VARIABLE = "\r"
"""Among declared names: there is a variable, so what needs the only one can't be checked."""


def declared_names(statement: Statement) -> Iterator[str]:
    """The names, without their indices, that a statement declares."""
    match statement:
        case Variables(_, names, values) | Chance(_, names, values):
            yield ANY_VARIABLE
            labels = [*names, *(() if values is None or isinstance(values, Range) else values)]
            yield from (
                label.text if isinstance(label, Name) else ANY_NAME for label in labels if isinstance(label, Label)
            )
        case Let(_, name) | Decision(_, name) | Unknown(_, name):
            yield name.text
        case Continuous(_, label):
            yield label.text if isinstance(label, Name) else ANY_NAME
        case Expert(block=block) | Loop(block=block):
            for inner in block.statements:
                yield from declared_names(inner)
        case FromTable(keyword="states" | "decisions" | "unknowns") | Include():
            yield ANY_NAME
        case Broken(_, declares):
            yield from declares


def children(node: Any) -> Iterator[Any]:
    """The nodes directly inside one."""
    for field in node[1:]:
        if type(field) is tuple:
            yield from (each for each in field if isinstance(each, tuple))
        elif isinstance(field, tuple):
            yield field


def unbracketed(node: Expression) -> Expression:
    while isinstance(node, Group):
        node = node.inner
    return node
