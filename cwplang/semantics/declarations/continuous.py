"""`continuous` and `even`."""

from cwplang.diagnostics import Code, Problem
from cwplang.model import real
from cwplang.model.continuous import Continuous
from cwplang.model.nodes import Amount
from cwplang.model.rational import write_decimal
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import as_number
from cwplang.semantics.names import Definition, declared_twice
from cwplang.syntax import tree

_MOST_BITS = 300
"""Its curves are explored in floats, which must have room for their powers."""


def declare(context: Context, node: tree.Continuous) -> None:
    reader, names = Checker(context), context.names
    for end in node.limits.items if isinstance(node.limits, tree.Items) else ():
        if (text := end.span.text.lstrip("-")).lower() in ("inf", "infinity") and not names.knows(text):
            advice = "give a number that it surely can't pass; an answer says when it turns on that"
            raise Problem(Code.OUT_OF_RANGE, end.span, "a continuous variable needs finite limits", advice)
    ends, name = reader.interval(node.limits), reader.word(node.name)
    reader.require(ends[0])
    low, high = (real.rational(as_number(end)) for end in ends)
    if node.scale and node.scale.span.text != "log":
        advice = "write `log`, or nothing for a straight scale"
        raise Problem(Code.UNKNOWN_NAME, node.scale.span, f"{node.scale.span.text} is not a scale", advice, fix="log")
    if low == high:
        advice = "widen them, or name the number with `let`"
        raise Problem(Code.REVERSED_INTERVAL, node.limits.span, "these limits leave no room between them", advice)
    if node.scale and low <= 0:
        message = f"`log` needs a lower limit above 0, and this is {write_decimal(low)}"
        raise Problem(Code.OUT_OF_RANGE, ends[0].span, message, "raise the limit, or drop `log`")
    if any(end and abs(real.size(end)) > _MOST_BITS for end in (low, high)):
        message = "a continuous variable's limits must be 0, or from 1e-90 to 1e90 in size"
        raise Problem(Code.LIMIT, node.limits.span, message, "use other units")

    if (earlier := names.definitions.get(name)) and isinstance(same := earlier.value, Amount):
        if (same.variable.low, same.variable.high, same.variable.is_log) == (low, high, bool(node.scale)):
            return
        found = declared_twice(name, node.name.span, earlier).diagnostic
        advice = "it may be declared again only with the same limits and scale"
        raise Problem(found.code, found.span, found.message, advice, found.notes)
    variable = Continuous(len(names.variables), name, low, high, is_log=bool(node.scale))
    names.define(name, Definition(Amount(variable), node.name.span))
    names.add_input(variable)
    names.continuous.append(variable)


def even(context: Context, node: tree.Even) -> None:
    reader = Checker(context)
    for name in node.names:
        variable = reader.continuous(name, "for a variable with listed values, write `uniform`").variable
        context.draft.even.setdefault(variable, context.origin(node.span))
