"""The requests of `rank`, and of `sweep`, which ranks again for each value of a number."""

from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.model import plan
from cwplang.model.names import spelled
from cwplang.model.real import Real, rational
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import domains
from cwplang.semantics.expressions.coercion import as_number, wrong_kind
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.questions.later import later_choices
from cwplang.syntax import tree


def says_all(node: tree.Query) -> bool:
    for word in node.arguments:
        if word.span.text != "all":
            advice = "write `rank all` to list every strategy, or `rank given ...` for a condition"
            raise Problem(Code.WRONG_ARGUMENTS, word.span, "`rank` ranks all the decisions, and takes no name", advice)
    return bool(node.arguments)


def rank(asking: Asking, *, lists_all: bool = False) -> plan.Request:
    asking.compare_decisions(may_stay_judged=True)
    return plan.Rank(asking.given, lists_all, later_choices(asking.context, asking.model, asking.clauses.given.event))


def sweep(context: Context, node: tree.Sweep) -> None:
    asking = Asking(context, "sweep", node.clauses, node.span)
    request = rank(asking)
    if context.agenda.resweeping:
        asking.add(request)
        return
    if len(node.bindings) > 2:
        raise Problem(
            Code.WRONG_ARGUMENTS, node.bindings[2].span, "`sweep` varies one or two numbers", "ask again for this one"
        )
    values: dict[str, tuple[fmpq, ...]] = {}
    now: dict[str, fmpq] = {}
    for _, label, domain in node.bindings:
        name = asking.reader.name(label)
        if not context.names.knows(name) and not context.names.broken:
            advice = f"give it a default above, and use it: let {spelled(name)} = ..."
            raise Problem(Code.UNKNOWN_NAME, label.span, f"no number is called {spelled(name)}", advice)
        current = context.names.declared(name, label.span)
        if not isinstance(current.value, Real) or current.round or context.names.scope.get(name):
            advice = "name the number with `let`, and sweep that"
            raise wrong_kind(current.used_at(label.span), "a number from a top-level `let`", advice)
        if name in values:
            raise Problem(Code.WRONG_ARGUMENTS, label.span, f"{spelled(name)} is swept twice", "name each number once")
        operands = domains.values_in(asking.reader, domain)
        for each in operands:
            asking.reader.require(each)
        values[name] = tuple(rational(as_number(each)) for each in operands)
        now[name] = rational(current.value)
        if not values[name]:
            raise Problem(Code.REVERSED_INTERVAL, domain.span, "this range is empty", "put the lower end first")
    first, *second = map(len, values.values())
    context.budget.spend_rounds(first * sum(second), node.span)
    asking.add(plan.Sweep(values, now=now))
