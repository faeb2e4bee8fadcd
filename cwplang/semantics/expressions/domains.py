"""What a loop, a sum or a numeric variable runs over."""

from collections.abc import Generator, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from functools import partial
from math import log10

from cwplang import limits
from cwplang.diagnostics import Code, Problem
from cwplang.model import real
from cwplang.model.nodes import TRUE, Truth, variables_in
from cwplang.model.rational import ONE
from cwplang.model.real import Real
from cwplang.model.table import TooManyCells
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import wrong_kind
from cwplang.semantics.expressions.printing import LONGEST_SPOKEN, UNSPEAKABLE, spoken
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.names import Definition, Silenced
from cwplang.semantics.values import Items, Listing, Operand, Outcome, Value, Word, label
from cwplang.syntax import tree


@contextmanager
def naming_round(context: Context) -> Iterator[None]:
    """For a problem that will be reported only after the round has ended."""
    try:
        yield
    except Problem as problem:
        raise (
            problem if problem.diagnostic.where else Problem.about(problem.diagnostic, context.frame.where)
        ) from None


def numbers_in(reader: Reader, node: tree.Range, most: int, what: str) -> list[Real]:
    first, step, count = _steps(reader, node)
    if count > most:
        raise Problem(Code.LIMIT, node.span, f"this range passes the limit of {most:,} {what}", "use a larger step")
    if (
        count * (real.midpoint(first).height_bits() + real.midpoint(step).height_bits()) * log10(2)
        > limits.TABLE_DIGITS
    ):
        message = f"the numbers in this range pass the limit of {limits.TABLE_DIGITS:,} digits in all"
        raise Problem(Code.LIMIT, node.span, message, "use shorter numbers, or a larger step")
    return [first + step * index for index in range(count)]


def _steps(reader: Reader, node: tree.Range) -> tuple[Real, Real, int]:
    """A range's first number, its step, and how many numbers it has."""
    first, last = reader.number(node.first), reader.number(node.last)
    step = reader.number(node.step) if node.step else ONE
    if node.step and not step:
        raise Problem(Code.OUT_OF_RANGE, node.step.span, "a step of 0 never ends", "give a step above 0")
    steps = int(real.rational((last - first) / step).floor())
    return first, step, max(steps + 1, 0)


def least_count(reader: Reader, node: tree.Range | tree.Expression, unsettled: Set[str]) -> int:
    """How many values a loop will have, if that can be told before the `unsettled` names are bound, and otherwise 0."""
    if isinstance(node, tree.Items | tree.Numbers):
        return len(node.items if isinstance(node, tree.Items) else node.spellings)
    with suppress(Problem, Silenced, TooManyCells):
        match _is_settled(node, unsettled) and (node if isinstance(node, tree.Range) else reader.operand(node).value):
            case tree.Range() as numbers:
                count = _steps(reader, numbers)[2]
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


def values_in(reader: Reader, node: tree.Range | tree.Expression) -> Sequence[Operand[Value]]:
    """A loop's values, which are counted against the limit on rounds."""
    operands: Sequence[Operand[Value]]
    if isinstance(node, tree.Range):
        operands = [Operand(each, node.span) for each in numbers_in(reader, node, limits.LOOP_ROUNDS, "loop rounds")]
    elif isinstance(inner := tree.unbracketed(node), tree.Items):
        operands = [_item(reader, item) for item in inner.items]
    else:
        whole = reader.operand(node)
        if isinstance(whole.value, Variable):
            operands = [Operand(Outcome(whole.value, at), node.span) for at in range(len(whole.value.values))]
        elif isinstance(whole.value, Items):
            operands = [Operand(each, node.span, whole.provisos) for each in whole.value.items]
        else:
            raise wrong_kind(whole, "something to run over", "give a range such as 1..5, a list or a variable")
    reader.context.budget.spend_rounds(len(operands), node.span)
    return operands


def rounds(reader: Reader, name: tree.Name, domain: tree.Range | tree.Expression) -> Generator[None, None, None]:
    """Yields inside each round, with the loop's variable bound."""
    context, operands = reader.context, values_in(reader, domain)
    if not operands and isinstance(domain, tree.Range):
        _warn_if_backwards(reader, domain)
    listing = None if isinstance(domain, tree.Range) else Listing(partial(_labels, operands))
    for at, (value, _, provisos, own_listing) in enumerate(operands):
        context.inputs.checkpoint()
        text = spoken(value)
        shown = label(value) or text
        if UNSPEAKABLE in text and label(value) is None:
            item = reader.written(domain.items[at]) if isinstance(domain, tree.Items) else ""
            text, shown = (f"({item})", item) if 0 < len(item) <= LONGEST_SPOKEN else (name.text, f"item {at + 1}")
        with context.inside(context.frame.round(f"{name.text} = {shown}"), name.text):
            context.names.scope.names[name.text] = Definition(value, name.span, text, provisos, own_listing or listing)
            yield


def _labels(operands: Sequence[Operand[Value]]) -> Iterator[str]:
    return filter(None, (label(operand.value) for operand in operands))


def _warn_if_backwards(reader: Reader, node: tree.Range) -> None:
    """`i + 1..n` may well be empty, but `5..1` is a slip."""
    if isinstance(node.first, tree.Number) and isinstance(node.last, tree.Number):
        advice = "put the lower end first, or count down with a step below 0"
        reader.context.warn(Code.NO_EFFECT, node.span, "this range is empty", advice)


def passes(reader: Reader, node: tree.Expression | None) -> bool:
    """Whether a loop's `if` holds. It is decided as the model is read, so it can't depend on the state."""
    if node is None:
        return True
    event = type(reader)(reader.context, is_in_query=reader.is_in_query, is_in_filter=True).event(node)
    if not isinstance(event, Truth):
        uncertain = next((variable.name for variable in variables_in(event)), "the amount")
        message = f"a loop's `if` can't depend on {uncertain}, which is uncertain"
        raise Problem(Code.WRONG_KIND, node.span, message, "use `if ... then ... else` inside the loop")
    return event is TRUE


def _item(reader: Reader, node: tree.Expression) -> Operand[Value]:
    """In `for site in [north, south]`, a name that means nothing yet is just a word."""
    if isinstance(inner := tree.unbracketed(node), tree.Name):
        names, name = reader.context.names, reader.name(inner)
        if not names.defined(name) and len(names.outcomes.get(name, ())) != 1:
            return Operand(Word(name), node.span)
    return reader.operand(node)
