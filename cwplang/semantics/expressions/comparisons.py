"""`=`, `<`, `in` and `+/-` inside an expression, where they make events. Between terms they make `judgments.claims`."""

from collections.abc import Sequence

from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph import build
from cwplang.graph.shapes import bent_variable, varying_with
from cwplang.model.nodes import TERMS, UNKNOWNS, EventNode, held_by
from cwplang.semantics.expressions import equality, linear, logic
from cwplang.semantics.expressions.arithmetic import chain
from cwplang.semantics.expressions.coercion import as_number, as_quantity
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.values import Operand, Value, provisos_of
from cwplang.syntax import tree


class ComparesUnknown(Problem):
    def __init__(self, span: Span) -> None:
        message = "an unknown is the same in every state, so comparing it makes no event"
        advice = "use `min`, `max` or `abs`; to judge it, put the comparison on a line of its own"
        super().__init__(Code.WRONG_KIND, span, message, advice)


def comparison(reader: Reader, node: tree.Comparison) -> Operand[Value]:
    if len(node.operands) == 2 and node.operators[0] in ("=", "!="):
        operands = equality.sides(reader, *node.operands)
    else:
        operands = list(map(reader.operand, node.operands))
    return _compared(reader, operands, node.operators, node.span)


def membership(reader: Reader, node: tree.Membership) -> Operand[Value]:
    low, high = reader.interval(node.interval)
    return _compared(reader, [low, reader.operand(node.subject), high], ("<=", "<="), node.span)


def tolerance(reader: Reader, node: tree.Tolerance) -> Operand[Value]:
    low, high = around(reader, reader.operand(node.centre), reader.operand(node.radius))
    return _compared(reader, [low, reader.operand(node.subject), high], ("<=", "<="), node.span)


def around(reader: Reader, centre: Operand[Value], radius: Operand[Value]) -> tuple[Operand[Value], Operand[Value]]:
    """The two ends of `centre +/- radius`."""
    if as_number(radius) < 0:
        raise Problem(Code.REVERSED_INTERVAL, radius.span, "what follows `+/-` can't be negative", "drop its sign")
    low, high = (chain(reader.context, [centre, radius], sign, centre.span.through(radius.span)) for sign in "-+")
    return low, high


def _compared(reader: Reader, operands: Sequence[Operand[Value]], signs: Sequence[str], span: Span) -> Operand[Value]:
    if any(linear.is_term(operand.value) for operand in operands):
        message = "a judgment is a statement of its own, and can't be part of an expression"
        raise Problem(Code.WRONG_KIND, span, message, "put each judgment on its own line, or separate them with `;`")
    return logic.connected("and", [_pair(reader, *each) for each in zip(operands, signs, operands[1:])], span)


def _pair(reader: Reader, left: Operand[Value], sign: str, right: Operand[Value]) -> Operand[EventNode]:
    span = left.span.through(right.span)
    if sign in ("=", "!=") and (same := equality.by_name(reader, left, right)):
        return Operand(same if sign == "=" else build.negation(same), span, provisos_of((left, right)))
    a, b = as_quantity(reader.context, left), as_quantity(reader.context, right)
    if (held_by(a.value) | held_by(b.value)) & (UNKNOWNS | TERMS):
        raise ComparesUnknown(span)
    if varying_with(a.value) or varying_with(b.value):
        if sign in ("=", "!="):
            message = f"no single value of a continuous variable has any probability, so `{sign}` says nothing of it"
            raise Problem(Code.WRONG_KIND, span, message, "compare with `<` or `>`, or give a range: x in [9.5, 10.5]")
        bent_variable(build.compare(a.value, ">", b.value), span)
    reader.context.budget.spend_cut(event := build.compare(a.value, sign, b.value), span)
    return Operand(event, span, provisos_of((a, b)))
