"""Using a value as a number, an event or a quantity, or saying why it can't be."""

from typing import cast

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span, closest, listed, plural
from cwplang.graph import build
from cwplang.graph.stages import tree_of
from cwplang.model.names import spelled
from cwplang.model.nodes import TRUE, UNKNOWNS, EventNode, Numeric, QuantityNode, Truth
from cwplang.model.real import Inexact, Real
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.names import Silenced, unknown_name
from cwplang.semantics.values import Items, Linear, Operand, Outcome, Payoff, Quantile, Ratio, Value, Word, kind
from cwplang.syntax.tree import ANY_NAME, ANY_VARIABLE


def number_in(value: Value) -> Real | None:
    """The number that a value is, if it is one."""
    match value:
        case fmpq() | Inexact():
            return value
        case Payoff(_, quantity):
            return number_in(quantity)
        case Outcome(variable, position) if variable.numbers:
            return variable.numbers[position]
        case Word(_, number):
            return number
        case Truth():
            return fmpq(int(value is TRUE))
    return None


def is_event(value: Value) -> bool:
    match value:
        case EventNode() | Variable(is_flag=True) | Outcome(Variable(numbers=None)):
            return True
    return False


def as_number(operand: Operand[Value]) -> Real:
    number = number_in(operand.value)
    if number is None:
        raise wrong_kind(operand, "a number", "write a number here, or the name of one")
    return number


def as_event(context: Context, operand: Operand[Value]) -> Operand[EventNode]:
    match value := operand.value:
        case EventNode():
            return cast("Operand[EventNode]", operand)
        case Outcome():
            return Operand(build.is_value(*value), operand.span, operand.provisos)
        case Variable(is_flag=True):
            return Operand(build.is_value(value, value.index["true"]), operand.span, operand.provisos)
        case Variable():
            raise wrong_kind(operand, "an event", f"say which value: `{value.describe(0)}`")
        case Word():
            return as_event(context, named_by(context, value, operand))
        case Payoff(name):
            message = f"{spelled(name)} is a decision, and a decision is chosen: it has no probability"
            advice = (
                f"declare one variable for each option, as in P(works_if_{name}), and use it in that option's payoff"
            )
            raise Problem(Code.DECISION_AS_CONDITION, operand.span, message, advice)
        case Linear() | Ratio():
            raise wrong_kind(operand, "an event", "put `and`, `or` and `not` inside the P(...)")
    raise wrong_kind(operand, "an event", "compare it with something, as in `x > 0`")


def as_payoff(context: Context, operand: Operand[Value]) -> Operand[Numeric]:
    """A quantity that may still depend on later choices."""
    quantity: Numeric
    match value := operand.value:
        case fmpq() | QuantityNode() | Inexact():
            return cast("Operand[Numeric]", operand)
        case _ if (number := number_in(value)) is not None:
            quantity = number
        case Payoff():
            quantity = value.quantity
        case Variable(numbers=numbers) if numbers:
            quantity = build.numbers_of(value)
        case Variable(is_flag=False):
            advice = f"give each value a number, as in [{spelled(value.values[0])}: 10, else: 0]"
            raise wrong_kind(operand, "a quantity", f"its values are not numbers; {advice}")
        case EventNode() | Outcome() | Variable():
            quantity = build.indicator(as_event(context, operand).value)
        case Items():
            quantity = _per_value(context, value, operand.span)
        case Word():
            return as_payoff(context, named_by(context, value, operand))
        case Quantile():
            advice = "a quantile stands alone: judge it against a number, or ask for it with `bounds`"
            raise wrong_kind(operand, "a quantity", advice)
        case _:
            advice = "P(...) and E(...) belong in judgments and queries, not inside a payoff"
            raise wrong_kind(operand, "a quantity", advice)
    return Operand(quantity, operand.span, operand.provisos)


def _name_a_strategy(context: Context, written: str, payoff: Numeric) -> str:
    """With the decision's own first strategy for an example, if that is short."""
    example = "survey[sell, drill]"
    if any(each.name == written for each in context.draft.trees) and (whole := tree_of(payoff)):
        picks = whole.strategy({id(fork): 0 for fork in whole.every_fork()}).picks
        example = own if len(own := f"{written}[{', '.join(picks)}]") <= 60 else example
    return f"name one strategy by its picks, as in {example}; `rank all` lists them"


def as_quantity(context: Context, operand: Operand[Value]) -> Operand[Numeric]:
    quantity = as_payoff(context, operand)
    if isinstance(quantity.value, QuantityNode) and quantity.value.has_picks:
        raise wrong_kind(quantity, "a quantity", _name_a_strategy(context, operand.span.text, quantity.value))
    return quantity


def as_probabilities(context: Context, operand: Operand[Value], count: int) -> list[Numeric]:
    """A list with a probability for each of a chance's values."""
    if not isinstance(operand.value, Items):
        raise wrong_kind(operand, "a list of probabilities", "give one for each value, as in [0.2, rest, 0.1]")
    if len(items := operand.value.items) != count:
        message = f"this list has {plural(len(items), 'probability', 'probabilities')}, where {count} are needed"
        raise Problem(Code.LIST_LENGTH, operand.span, message, "give one for each of the chance's values")
    return [as_quantity(context, Operand(item, operand.span)).value for item in items]


def as_interval(operand: Operand[Value], spans: list[Span] | None = None) -> tuple[Operand[Value], Operand[Value]]:
    if not isinstance(operand.value, Items) or len(operand.value.items) != 2:
        raise wrong_kind(
            operand, "an interval", "write its two ends, as in [0.2, 0.4]; decimals take a point, not a comma"
        )
    low, high = map(Operand, operand.value.items, spans or [operand.span] * 2, [operand.provisos] * 2)
    ends = number_in(low.value), number_in(high.value)
    if ends[0] is not None and ends[1] is not None and ends[0] > ends[1] and not operand.provisos:
        fix = f"[{high.span.text}, {low.span.text}]" if spans else None
        if spans and high.span.text.endswith("%") and ends[0] > 1 and ends[0] <= 100 * ends[1]:
            fix = f"[{low.span.text}%, {high.span.text}]"
        advice = f"did you mean {fix}?" if fix else "put the lower end first"
        raise Problem(Code.REVERSED_INTERVAL, operand.span, "this interval is the wrong way round", advice, fix=fix)
    return low, high


def position_of(variable: Variable, text: str, span: Span) -> int:
    """Which of a variable's values some text names."""
    if text in variable.index:
        return variable.index[text]
    message = f"{spelled(variable.name)} has no value {spelled(text) if not text[:1].isdigit() else text}"
    raise unknown_name(span, message, closest(text, variable.values), f"its values are {listed(variable.values)}")


def only_variable(context: Context, span: Span, what: str, advice: str) -> Variable:
    variables = context.names.declared_variables
    if context.names.broken & {ANY_NAME, ANY_VARIABLE}:
        raise Silenced
    if len(variables) == 1:
        return variables[0]
    if not variables:
        advice = "declare the states above: states a, b, c"
        raise Problem(Code.WRONG_KIND, span, f"{what}, and none is declared", advice)
    names = listed(spelled(variable.name) for variable in variables)
    raise Problem(Code.WRONG_KIND, span, f"{what}, but there are several: {names}", advice)


def wrong_kind(operand: Operand[Value], wanted: str, advice: str) -> Problem:
    return Problem(Code.WRONG_KIND, operand.span, f"{operand.shown} is {kind(operand.value)}, not {wanted}", advice)


def named_by(context: Context, word: Word, operand: Operand[Value]) -> Operand[Value]:
    """What a word means as a name. As it may come from a table, its letter case need not match."""
    names, text, span = context.names, word.text, operand.span
    if text.casefold() in ("true", "false"):
        return Operand(build.truth(text.casefold() == "true"), span)
    if not names.knows(text):
        alike = [name for name in (*names.definitions, *names.outcomes) if name.casefold() == text.casefold()]
        text = alike[0] if len(alike) == 1 else text
    if not names.knows(text) and word.is_cell and not names.broken:
        message = f"`{span.text}` is {spelled(text)}, which is neither a number nor a name in the model"
        meant = closest(text, [*names.definitions, *names.outcomes])
        raise Problem(Code.BAD_TABLE, span, message, f"did you mean {spelled(meant)}?" if meant else "correct the cell")
    named = names.resolve(text, span).used_at(span)
    if isinstance(named.value, Word):
        raise names.unknown(text, span)
    return named._replace(provisos=operand.provisos + named.provisos)


def _per_value(context: Context, items: Items, span: Span) -> QuantityNode:
    what = "a plain list gives a number for each value of the only variable"
    variable = only_variable(context, span, what, "say which event each number is for: [dry: -70, wet: 50, else: 200]")
    if len(items.items) != len(variable.values):
        has = f"{spelled(variable.name)} has {plural(len(variable.values), 'value')}"
        advice = f"give one number each for {listed(variable.values)}"
        if len(items.items) > len(variable.values):
            advice += "; a comma always separates numbers, so write 1_200 and 0.5"
        raise Problem(Code.LIST_LENGTH, span, f"this list has {plural(len(items.items), 'number')}, but {has}", advice)
    if any(isinstance(item, QuantityNode) and item.holds == UNKNOWNS for item in items.items):
        *some, last = (as_quantity(context, Operand(item, span)).value for item in items.items)
        return build.as_node(build.select(((build.is_value(variable, at), each) for at, each in enumerate(some)), last))
    numbers = [item if type(item) is fmpq else as_number(Operand(item, span)) for item in items.items]
    return build.per_value(variable, numbers)
