"""`=`, `<`, `in` and `+/-` inside an expression, where they make events. Between terms they make `judgments.claims`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.model.names import spelled
from cwplang.model.rational import ONE, ZERO
from cwplang.model.table import Event
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import linear
from cwplang.semantics.expressions.arithmetic import chain
from cwplang.semantics.expressions.coercion import Operand, as_number, as_quantity, position_of
from cwplang.semantics.expressions.irrational import beyond_rounding
from cwplang.semantics.names import Silenced
from cwplang.semantics.values import Outcome, Reading, Value, Word, label
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.expressions.evaluator import Evaluator


_TESTS: dict[str, Callable[[fmpq, fmpq], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_FIELD = re.compile(r'[^\W\d]\w*\.(\w+|"[^"]*")')


def comparison(evaluator: Evaluator, node: tree.Comparison) -> Value:
    if len(node.operands) == 2 and node.operators[0] in ("=", "!="):
        operands = _sides(evaluator, *node.operands)
        if evaluator.reading is not Reading.FILTER and any(isinstance(each.value, Word) for each in operands):
            operands = _with_variables(evaluator, operands)
    else:
        operands = list(map(evaluator.operand, node.operands))
    return _compared(evaluator, operands, node.operators, node.span)


def _sides(evaluator: Evaluator, left: tree.Expression, right: tree.Expression) -> list[Operand]:
    """The two sides of `=`. Opposite a variable or a table's cell, a bare name is taken as one of its values."""
    names = evaluator.context.names
    for subject, other in (left, right), (right, left):
        if not isinstance(subject, tree.Label) or not isinstance(other, tree.Name):
            continue
        text, own = evaluator.name(other), evaluator.name(subject) if isinstance(subject, tree.Name) else ""
        known = names.local.get(own) or names.definitions.get(own)
        value = evaluator.value(subject) if isinstance(subject, tree.Field) else known.value if known else None
        if text in names.local or value is None:
            continue
        if isinstance(value, Variable) and not value.numbers and (text in value.index or not names.knows(text)):
            return [
                Operand(value, subject.span),
                Operand(Outcome(value, _position(evaluator, value, other)), other.span),
            ]
        if isinstance(value, Outcome) and text in value.variable.index and own in names.local:
            meant = Outcome(value.variable, value.variable.index[text])
            return [Operand(value, subject.span), Operand(meant, other.span)]
        named = names.definitions.get(text)
        is_text = evaluator.reading is Reading.FILTER and named and isinstance(named.value, Variable)
        is_word = isinstance(value, Word) and (not named or is_text or isinstance(named.value, fmpq))
        if is_word or (isinstance(subject, tree.Field) and not named):
            return [Operand(value, subject.span), Operand(Word(text), other.span)]
    operands = [evaluator.operand(left), evaluator.operand(right)]
    is_local = all(isinstance(side, tree.Name) and side.text in names.local for side in (left, right))
    return _by_name(*operands) if is_local else operands


def _by_name(left: Operand, right: Operand) -> list[Operand]:
    """Two loops over variables with the same values compare those values, and not the events that they stand for."""
    match left.value, right.value:
        case Outcome(one, here), Outcome(other, there) if not one.index.keys().isdisjoint(other.index.keys()):
            return [Operand(Word(one.values[here]), left.span), Operand(Word(other.values[there]), right.span)]
    return [left, right]


def _with_variables(evaluator: Evaluator, sides: list[Operand]) -> list[Operand]:
    """`row.variable = row.value` is an event even if a cell is misspelt, which as a test of text would just be false."""
    names, is_event = evaluator.context.names, evaluator.reading is Reading.PROBABILITY
    are_cells = all(map(_is_cell, sides))
    variables = [_variable_named(evaluator.context, side.value) for side in sides]
    if any(isinstance(side.value, Variable) for side in sides):
        return sides
    if any(variables) and (is_event or (are_cells and not all(variables))):
        return [Operand(variable or side.value, side.span) for variable, side in zip(variables, sides)]
    for value, span in sides if is_event and are_cells else ():
        if isinstance(value, Word) and not names.knows(value.text):
            if names.broken:
                raise Silenced
            meant = closest(value.text, (variable.name for variable in evaluator.context.variables))
            advice = f"did you mean {spelled(meant)}?" if meant else "correct the cell, or declare the variable above"
            raise Problem(Code.BAD_TABLE, span, f"`{span.text}` is {spelled(value.text)}, which is no variable", advice)
    return sides


def _is_cell(operand: Operand) -> bool:
    if isinstance(operand.value, Word):
        return operand.value.is_cell
    return isinstance(operand.value, fmpq) and _FIELD.fullmatch(operand.span.text) is not None


def _variable_named(context: Context, value: Value) -> Variable | None:
    if not isinstance(value, Word) or value.text in context.names.outcomes:
        return None
    named = context.names.definitions.get(value.text)
    return named.value if named and isinstance(named.value, Variable) else None


def _position(evaluator: Evaluator, variable: Variable, node: tree.Name) -> int:
    if evaluator.name(node) not in variable.index and node.text in evaluator.context.names.broken:
        raise Silenced
    return position_of(variable, evaluator.name(node), node.span)


def membership(evaluator: Evaluator, node: tree.Membership) -> Value:
    low, high = evaluator.interval(node.interval)
    return _compared(evaluator, [low, evaluator.operand(node.subject), high], ("<=", "<="), node.span)


def tolerance(evaluator: Evaluator, node: tree.Tolerance) -> Value:
    low, high = around(evaluator, evaluator.operand(node.centre), node.radius)
    return _compared(evaluator, [low, evaluator.operand(node.subject), high], ("<=", "<="), node.span)


def around(evaluator: Evaluator, centre: Operand, radius_node: tree.Expression) -> tuple[Operand, Operand]:
    radius = evaluator.operand(radius_node)
    if as_number(radius) < 0:
        raise Problem(Code.REVERSED_INTERVAL, radius.span, "what follows `+/-` can't be negative", "drop its sign")
    low, high = (Operand(chain(evaluator, [centre, radius], sign), centre.span.through(radius.span)) for sign in "-+")
    return low, high


def _compared(evaluator: Evaluator, operands: Sequence[Operand], signs: Sequence[str], span: Span) -> Event:
    if any(linear.is_term(operand.value) for operand in operands):
        message = "a judgment is a statement of its own, and can't be part of an expression"
        raise Problem(Code.WRONG_KIND, span, message, "put each judgment on its own line, or separate them with `;`")
    return reduce(operator.and_, map(partial(_compare, evaluator), operands, signs, operands[1:]))


def _compare(evaluator: Evaluator, left: Operand, sign: str, right: Operand) -> Event:
    context = evaluator.context
    if sign in ("=", "!="):
        if evaluator.reading is not Reading.FILTER:
            left, right = _as_variable(context, left, right.value), _as_variable(context, right, left.value)
        if same := _same_name(context, left, right) or _same_name(context, right, left):
            return same if sign == "=" else ~same
        _warn_if_never(context, left.value, right)
        _warn_if_never(context, right.value, left)
    a, b, test = as_quantity(context, left), as_quantity(context, right), _TESTS[sign]
    difference = a.joined().combine(b.joined(), beyond_rounding) if evaluator.rounder.has_rounded else (a - b).joined()
    return difference.where(lambda value: test(value, ZERO))


def _as_variable(context: Context, operand: Operand, opposite: Value) -> Operand:
    """In `row.variable = row.value`, a cell that names a variable is that variable, as it stands opposite a value."""
    if (variable := _variable_named(context, operand.value)) and not isinstance(opposite, Variable):
        is_bit = variable.is_flag and isinstance(opposite, fmpq) and opposite in (ZERO, ONE)
        if is_bit or ((text := label(opposite)) and _as_declared(variable, opposite, text) in variable.index):
            return Operand(variable, operand.span)
    return operand


def _warn_if_never(context: Context, variable: Value, number: Operand) -> None:
    """In a loop, `n = i + 1` may fairly run off the end. A number typed out, or in a cell, is a slip."""
    if not isinstance(variable, Variable) or not variable.numbers or not isinstance(number.value, fmpq):
        return
    is_typed = number.span.text[0].isdigit() and not context.depth
    if (is_typed or _is_cell(number)) and (text := label(number.value)) not in variable.index:
        message = f"{variable.name} is never {number.span.text if is_typed else text}"
        advice = f"its values are {listed(variable.values)}"
        context.warn(Code.NO_EFFECT, context.origin(number.span), message, advice)


def _same_name(context: Context, left: Operand, right: Operand) -> Event | None:
    """`left = right`, if it is names that are being compared."""
    match left.value, right.value:
        case Variable(numbers=None) as one, Variable() as other if not (
            one.is_flag and (other.is_flag or other.numbers)
        ):
            if not set(one.values) & set(other.values):
                message = f"{one.name} and {other.name} have no value in common"
                raise Problem(Code.WRONG_KIND, right.span, message, f"compare {one.name} with one of its values")
            numbering = {value: fmpq(index) for index, value in enumerate({*one.values, *other.values})}
            tables = [each.table([numbering[value] for value in each.values]) for each in (one, other)]
            return tables[0].combine(tables[1], operator.sub).where(operator.not_)
        case Variable(is_flag=False, numbers=None) as variable, value if (text := label(value)) is not None:
            return variable.equals(position_of(variable, _as_declared(variable, value, text), right.span))
        case Variable() as variable, Word(text) as word:
            return variable.equals(position_of(variable, _as_declared(variable, word, text), right.span))
        case Variable() as variable, Outcome(owner, at) if owner is variable or (owner.is_flag and variable.is_flag):
            return variable.equals(variable.index[owner.values[at]])
        case Word(number=fmpq() as number), fmpq() as value:
            return Event((), np.array(number == value))
        case Word() as word, value if not isinstance(value, Variable) and (other_text := label(value)) is not None:
            is_loose = word.is_cell or (isinstance(value, Word) and value.is_cell)
            return Event((), np.array(word.text == other_text or (is_loose and _alike(context, word.text, other_text))))
        case Outcome(one, here), Outcome(other, there) if one is other:
            return Event((), np.array(here == there))
        case Outcome(owner, at), (fmpq() | Event()) as value if not owner.numbers and label(value) in owner.index:
            return Event((), np.array(owner.values[at] == label(value)))
    return None


def _alike(context: Context, one: str, other: str) -> bool:
    """Whether two spellings are one name to a table. They are not if the model declares both, as with `Aa` and `aa`."""
    from cwplang.tables.cells import folded

    names = context.names
    return folded(one) == folded(other) and not all(
        each in names.outcomes or each in names.definitions for each in (one, other)
    )


def _as_declared(variable: Variable, value: Value, text: str) -> str:
    """A table's cell names a value whatever its letter case."""
    if isinstance(value, Word) and text not in variable.index:
        alike = [each for each in variable.values if each.casefold() == text.casefold()]
        return alike[0] if len(alike) == 1 else text
    return text
