"""Writes a fault tree as a model: a `chance` for each basic event, and a `let` for each gate and house event."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from cwplang import limits
from cwplang.importing.basic_events import InputWriter
from cwplang.importing.fault_tree import Connective, FaultTree, Formula, Reference
from cwplang.importing.spelling import Namespace, comment

_DEEPEST = limits.NESTING // 5
"""A part of a formula that is nested deeper gets a `let` of its own. Each level may take two pairs of brackets."""
_MOST_TOPS = 10
"""How many top gates the suggested query asks about."""


class _Part(NamedTuple):
    """Some of a formula, as text."""

    text: str
    depth: int = 0

    @property
    def as_operand(self) -> str:
        return f"({self.text})" if self.depth else self.text


def fault_tree_lines(tree: FaultTree, within: Decimal) -> Iterator[str]:
    names = Namespace([*tree.house_events, *tree.basic_events, *tree.gates])
    inputs = InputWriter(tree, names, within)
    yield from names.notes()
    for section in inputs.parameter_lines(), _house_lines(tree, names), inputs.event_lines(), _gate_lines(tree, names):
        if first := next(section, None):
            yield from ("", first)
            yield from section

    used = {step.name for gate in tree.gates.values() for step in gate.content if isinstance(step, Reference)}
    tops = [f"P({names.spelled[name]})" for name in tree.gates if name not in used]
    yield ""
    if len(tops) > _MOST_TOPS:
        yield comment(f"There are {len(tops):,} top gates. This asks about the first {_MOST_TOPS}.")
    yield comment(f"bounds {', '.join(tops[:_MOST_TOPS])}")


def _house_lines(tree: FaultTree, names: Namespace) -> Iterator[str]:
    for name, (state, _, label) in tree.house_events.items():
        if label:
            yield comment(label)
        yield f"let {names.spelled[name]} = {str(state).lower()}"


def _gate_lines(tree: FaultTree, names: Namespace) -> Iterator[str]:
    for name, (formula, _, label) in tree.gates.items():
        if label:
            yield comment(label)
        yield from _lets(name, formula, names)


def _lets(gate: str, formula: Formula, names: Namespace) -> Iterator[str]:
    """The gate's `let`, after those of any parts that are too deep to stand in it."""
    stack: list[_Part] = []
    for step in formula:
        if isinstance(step, Connective):
            operands = stack[-step.operands :]
            for at, operand in enumerate(operands):
                if operand.depth >= _DEEPEST:
                    operands[at] = _Part(names.fresh(f"{gate[:100]}_part"))
                    yield f"let {operands[at].text} = {operand.text}"
            stack[-step.operands :] = [_joined(step, operands)]
        else:
            stack.append(_Part(names.spelled[step.name] if isinstance(step, Reference) else str(step).lower()))
    yield f"let {names.spelled[gate]} = {stack[0].text}"


def _joined(connective: Connective, operands: list[_Part]) -> _Part:
    operator, depth = connective.operator, 1 + max(each.depth for each in operands)
    if operator == "atleast" and not connective.least:
        return _Part("true")
    if len(operands) == 1:
        return _Part(f"not {operands[0].as_operand}", depth) if operator in ("not", "nand", "nor") else operands[0]
    texts = [each.as_operand for each in operands]
    if operator == "atleast":
        return _Part(f"{' + '.join(texts)} >= {connective.least}", depth)
    if operator in ("nand", "nor"):
        return _Part(f"not ({f' {operator[1:]} '.join(texts)})", depth)
    return _Part(f" {operator} ".join(texts), depth)
