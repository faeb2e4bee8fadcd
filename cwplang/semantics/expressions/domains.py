"""What a loop, a sum or a numeric variable runs over."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from math import log10
from typing import TYPE_CHECKING

from flint import fmpq

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.model.rational import ONE
from cwplang.model.table import TooManyCells
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import as_event, wrong_kind
from cwplang.semantics.expressions.irrational import beyond_rounding
from cwplang.semantics.expressions.writing import LONGEST_SPOKEN, UNSPEAKABLE, spoken
from cwplang.semantics.names import Definition, Silenced
from cwplang.semantics.values import Items, Outcome, Reading, Value, Word, label
from cwplang.syntax import tree

if TYPE_CHECKING:
    from cwplang.semantics.expressions.evaluator import Evaluator


@contextmanager
def naming_round(context: Context) -> Iterator[None]:
    """For a problem that will be reported only after the round has ended."""
    try:
        yield
    except Problem as problem:
        raise (problem if problem.diagnostic.where else Problem.about(problem.diagnostic, context.where)) from None


def numbers_in(evaluator: Evaluator, node: tree.Range, most: int, what: str) -> list[fmpq]:
    first, step, count = _steps(evaluator, node)
    if count > most:
        raise Problem(Code.LIMIT, node.span, f"this range passes the limit of {most:,} {what}", "use a larger step")
    if count * (first.height_bits() + step.height_bits()) * log10(2) > limits.TABLE_DIGITS:
        message = f"the numbers in this range pass the limit of {limits.TABLE_DIGITS:,} digits in all"
        raise Problem(Code.LIMIT, node.span, message, "use shorter numbers, or a larger step")
    return [first + step * index for index in range(count)]


def _steps(evaluator: Evaluator, node: tree.Range) -> tuple[fmpq, fmpq, int]:
    """A range's first number, its step, and how many numbers it has."""
    first, last = evaluator.number(node.first), evaluator.number(node.last)
    step = evaluator.number(node.step) if node.step else ONE
    if node.step and not step:
        raise Problem(Code.OUT_OF_RANGE, node.step.span, "a step of 0 never ends", "give a step above 0")
    steps = int(((last - first) / step).floor())
    steps += evaluator.rounder.has_rounded and not beyond_rounding(last, first + step * (steps + 1))
    return first, step, max(steps + 1, 0)


def least_count(evaluator: Evaluator, node: tree.Range | tree.Expression, unsettled: Set[str]) -> int:
    """How many values a loop will have, if that can be told before the `unsettled` names are bound, and otherwise 0."""
    if isinstance(node, tree.Items | tree.Numbers):
        return len(node.items if isinstance(node, tree.Items) else node.spellings)
    with suppress(Problem, Silenced, TooManyCells), evaluator.holes.set_aside():
        match _is_settled(node, unsettled) and (node if isinstance(node, tree.Range) else evaluator.value(node)):
            case tree.Range() as numbers:
                count = _steps(evaluator, numbers)[2]
                # A range that is too long by itself has a plainer message of its own.
                return count if count <= limits.LOOP_ROUNDS else 0
            case Variable(values=values) | Items(values):
                return len(values)
    return 0


def _is_settled(node: tree.Range | tree.Expression | None, unsettled: Set[str]) -> bool:
    """Whether it is plain arithmetic on what is known already, which can be worked out early with no effect."""
    match node:
        case tree.Name(_, text, ()):
            return text not in unsettled and tree.ANY_NAME not in unsettled
        case tree.Group(_, inner) | tree.Prefix(_, _, _, inner):
            return _is_settled(inner, unsettled)
        case tree.Arithmetic(_, operands, _):
            return all(_is_settled(each, unsettled) for each in operands)
        case tree.Range(_, first, last, step):
            return all(_is_settled(each, unsettled) for each in (first, last, step))
    return node is None or isinstance(node, tree.Number)


def values_in(evaluator: Evaluator, node: tree.Range | tree.Expression) -> Sequence[Value]:
    """A loop's values, which are counted against the limit on rounds."""
    values: Sequence[Value]
    if isinstance(node, tree.Range):
        values = numbers_in(evaluator, node, limits.LOOP_ROUNDS, "loop rounds")
    elif isinstance(node, tree.Items):
        values = [_item(evaluator, item) for item in node.items]
    else:
        operand = evaluator.defined(node)
        if isinstance(operand.value, Variable):
            values = [Outcome(operand.value, position) for position in range(len(operand.value.values))]
        elif isinstance(operand.value, Items):
            values = operand.value.items
        else:
            raise wrong_kind(operand, "something to run over", "give a range such as 1..5, a list or a variable")
    evaluator.context.spend_rounds(len(values), node.span)
    return values


def rounds(evaluator: Evaluator, name: tree.Name, domain: tree.Range | tree.Expression) -> Generator[None, None, None]:
    """Yields inside each round, with the loop's variable bound."""
    context = evaluator.context
    with evaluator.holes.set_aside():
        values = values_in(evaluator, domain)
    if not values and isinstance(domain, tree.Range):
        _warn_if_backwards(evaluator, domain)
    for at, value in enumerate(values):
        context.inputs.checkpoint()
        text = spoken(value)
        shown = label(value) or text
        if UNSPEAKABLE in text and label(value) is None:
            item = evaluator.written(domain.items[at]) if isinstance(domain, tree.Items) else ""
            text, shown = (f"({item})", item) if 0 < len(item) <= LONGEST_SPOKEN else (name.text, f"item {at + 1}")
        local = {name.text: Definition(value, name.span, text, is_rounded=evaluator.rounder.has_rounded)}
        with context.inside(local, rounds=(*context.rounds, f"{name.text} = {shown}")):
            yield


def _warn_if_backwards(evaluator: Evaluator, node: tree.Range) -> None:
    """`i + 1..n` may well be empty, but `5..1` is a slip."""
    if isinstance(node.first, tree.Number) and isinstance(node.last, tree.Number):
        context, advice = evaluator.context, "put the lower end first, or count down with a step below 0"
        context.warn(Code.NO_EFFECT, context.origin(node.span), "this range is empty", advice)


def passes(evaluator: Evaluator, node: tree.Expression | None) -> bool:
    """Whether a loop's `if` holds. It is decided as the model is read, so it can't depend on the state."""
    if node is None:
        return True
    outer, evaluator.reading = evaluator.reading, Reading.FILTER
    with evaluator.holes.set_aside():
        event = as_event(evaluator.context, evaluator.defined(node))
    evaluator.reading = outer
    if event.scope:
        message = (
            f"a loop's `if` can't depend on {evaluator.context.variables[event.scope[0]].name}, which is uncertain"
        )
        raise Problem(Code.WRONG_KIND, node.span, message, "use `if ... then ... else` inside the loop")
    return bool(event.mask)


def _item(evaluator: Evaluator, node: tree.Expression) -> Value:
    """In `for site in [north, south]`, a name that means nothing yet is just a word."""
    if isinstance(node, tree.Name):
        names, name = evaluator.context.names, evaluator.name(node)
        if name not in names.local and name not in names.definitions and len(names.outcomes.get(name, ())) != 1:
            return Word(name)
    return evaluator.defined(node).value
