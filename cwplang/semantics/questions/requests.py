"""Queries, checked and turned into steps of the plan."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from flint import fmpq

from cwplang.diagnostics import Code, Problem, closest, listed
from cwplang.graph import build
from cwplang.model import plan
from cwplang.model.bound import Term
from cwplang.model.continuous import Grid
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.nodes import QuantityNode, Unknown
from cwplang.model.quantity import Quantity
from cwplang.model.rational import ONE, approximate
from cwplang.model.real import Real, rational
from cwplang.model.variable import Limits
from cwplang.model.wording import Wording
from cwplang.semantics import trees
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import domains
from cwplang.semantics.expressions.coercion import as_number, wrong_kind
from cwplang.semantics.judgments import judging
from cwplang.semantics.judgments.claims import out_of_unit_range
from cwplang.semantics.lowering.bounds import bounds_of
from cwplang.semantics.lowering.continuous import finite_claims
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.names import Silenced, unknown_name
from cwplang.semantics.questions import formulas, recommendation, value
from cwplang.semantics.questions.asking import Asking, shown_values
from cwplang.semantics.questions.later import later_choices
from cwplang.semantics.questions.listing import compare_strategies, keep_trees_whole
from cwplang.semantics.values import About, Given, Operand, Payoff
from cwplang.syntax import tree


def query(context: Context, node: tree.Query) -> None:
    asking = Asking(context, node.keyword, node.clauses, node.span, lists=node.keyword == "rank" and _says_all(node))
    asking.add(_REQUESTS[node.keyword](asking, node))


def infer(context: Context, node: tree.Infer) -> None:
    asking = Asking(context, "infer", node.judgment.clauses, node.span)
    text = asking.with_condition(asking.reader.written(node.judgment.claim))
    try:
        claims = judging.claims_of(asking.reader, node.judgment, asking.clauses.given)
    except Problem:
        margins = (
            formulas.margins(context, node.judgment.claim, asking.clauses.given) if context.names.has_recipe else ()
        )
        if not formulas.is_parametric(*(each.formula for each in margins)):
            raise
        asking.add(plan.Infer(text, (), asking.model.beliefs, margins))
        return
    beliefs = asking.judged_utility().beliefs if claims[0].form.about is About.UTILITY else asking.model.beliefs
    bounds = tuple(bounds_of(finite_claims(context, claims), ONE, context.origin(node.span)))
    for bound in bounds:
        asking.possible(bound.term.condition, node.judgment.span)
    asking.add(plan.Infer(text, bounds, beliefs))


def sweep(context: Context, node: tree.Sweep) -> None:
    asking = Asking(context, "sweep", node.clauses, node.span)
    request = _rank(asking)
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


def _says_all(node: tree.Query) -> bool:
    for word in node.arguments:
        if word.span.text != "all":
            advice = "write `rank all` to list every strategy, or `rank given ...` for a condition"
            raise Problem(Code.WRONG_ARGUMENTS, word.span, "`rank` ranks all the decisions, and takes no name", advice)
    return bool(node.arguments)


def _rank(asking: Asking, *, lists_all: bool = False) -> plan.Request:
    asking.compare_decisions(may_stay_judged=True)
    return plan.Rank(asking.given, lists_all, later_choices(asking.context, asking.model, asking.clauses.given.event))


def _bounds(asking: Asking, node: tree.Query) -> plan.Request:
    level, confidence = asking.clauses.level(), asking.clauses.confidence()
    if confidence is not None:
        span = asking.clauses.nodes["@"].span
        if level is not None:
            raise Problem(Code.MISPLACED, span, "`bounds` takes a level or a confidence, not both", "ask twice")
        if not confidence:
            raise Problem(Code.CONFIDENCE_RANGE, span, "anything follows with confidence 0", "use a confidence above 0")
    terms = [asking.asked(each, About.UTILITY, About.WEIGHT) for each in node.arguments]
    terms = terms or list(asking.every_value())
    if confidence is not None and (searched := [each.term.text for each in terms if each.formula is not None]):
        message = f"{searched[0]} ranges over settings, and no bet on it has a confidence"
        advice = "ask for a level with `at`, as in `at 0.3`"
        raise Problem(Code.MISPLACED, asking.clauses.nodes["@"].span, message, advice)
    return plan.Bounds(tuple(terms), level, confidence)


def _posterior(asking: Asking, _: tree.Query) -> plan.Request:
    asking.require(bool(asking.model.updates), "no `carnap` block stands above", "add one: carnap lambda = 2 {}")
    return plan.Posterior()


def _explain(asking: Asking, node: tree.Query) -> plan.Request:
    """A decision with later choices is explained by a closest strategy."""
    (label,) = node.arguments
    assert isinstance(label, tree.Name)
    name, context = asking.reader.word(label), asking.context
    if any(each.name == name and trees.can_be_searched(context, each.payoff) for each in context.draft.trees):
        keep_trees_whole(asking)
    else:
        # Naming a strategy may have listed them.
        asking.model = replace(asking.model, decisions=snapshot(context).decisions)
    asking.compare_decisions()
    operand = Operand(context.names.declared(name, label.span).value, label.span)
    names = [decision.name for decision in asking.model.decisions]
    name = operand.value.name if isinstance(operand.value, Payoff) else name
    if name in names and isinstance(operand.value, Payoff | QuantityNode):
        return plan.Explain(names.index(name), asking.given)
    if isinstance(operand.value, Payoff):
        raise Silenced
    like = [each for each in names if isinstance(operand.value, QuantityNode) and each.startswith(f"{label.text}[")]
    raise wrong_kind(operand, "a decision", f"name one, such as {spelled((like or names)[0])}")


def _choose(asking: Asking, node: tree.Query) -> plan.Request:
    compare_strategies(asking)
    criteria, optimism = [], fmpq(1, 2)
    for each in node.arguments:
        word = each.function if isinstance(each, tree.Call) else each
        name = word.span.text
        if name not in plan.CRITERIA:
            advice = f"the criteria are {listed(plan.CRITERIA)}"
            raise unknown_name(word.span, f"{name} is not a criterion", closest(name, plan.CRITERIA), advice)
        if name in criteria:
            raise Problem(Code.WRONG_ARGUMENTS, each.span, f"{name} is named twice", "ask again on another line")
        if isinstance(each, tree.Call):
            if name != "hurwicz" or len(each.arguments) > 1 or each.conditions:
                raise Problem(
                    Code.WRONG_ARGUMENTS, each.span, "only hurwicz takes a number", "write it as in hurwicz(0.3)"
                )
            if not 0 <= (optimism := asking.reader.rational(each.arguments[0])) <= 1:
                raise out_of_unit_range(Code.OUT_OF_RANGE, "optimism", optimism, each.arguments[0].span)
        criteria.append(name)
    return plan.Choose(tuple(criteria) or plan.CRITERIA, optimism, asking.given, asking.clauses.level())


def _ask(asking: Asking, node: tree.Query) -> plan.Request:
    terms = [asking.asked(each) for each in node.arguments]
    asking.compare_decisions(over_settings=any(each.formula is not None for each in terms))
    if asking.model.searched:
        values = (formulas.read(asking.context, each, Given()) for each in node.arguments)
        terms = [term._replace(formula=value) for term, value in zip(terms, values)] or list(_each_input(asking.model))
    elif not terms:
        stated = {
            *asking.context.lowered.bounds,
            *(bound for update in asking.model.updates for bound in update.bounds),
        }
        judged = [bound.term for bound in asking.model.beliefs.bounds if bound.is_plain and bound in stated]
        distinct: dict[object, Term] = {}
        for term in (*(each.term for each in asking.every_value() if each.formula is None), *judged):
            if asking.context.possibility.meets(term.given):
                distinct.setdefault(_identity(term), term)
        terms = [plan.Asked(term, asking.model.beliefs) for term in distinct.values()]
    return plan.Ask(tuple(terms), asking.clauses.level())


def _each_input(model: Model) -> Iterator[plan.Asked]:
    """Each unknown that the decisions depend on, and each probability."""
    for variable in (model.beliefs.variables[each] for each in sorted(model.decision_variables)):
        if isinstance(variable, Limits):
            yield plan.Asked(variable.term, model.beliefs, formula=Unknown(variable))
        if isinstance(variable, Grid):
            mean = Term(Quantity.of(variable.table(variable.numbers)), wording=Wording.of("E", spelled(variable.name)))
            yield plan.Asked(mean, model.beliefs, formula=build.expectation(build.numbers_of(variable)))
        for at in () if isinstance(variable, Limits | Grid) else shown_values(variable):
            value = build.expectation(build.indicator(build.is_value(variable, at)))
            yield plan.Asked(variable.chance(at), model.beliefs, formula=value)


def _identity(term: Term) -> object:
    """Equal for terms that are the same however they were written."""
    if len(term.quantity.tables) != 1:
        return term.text
    table = term.quantity.joined()
    return table.scope, approximate(table.values)[table.codes].tobytes(), term.given.key


def _panel(asking: Asking, _: tree.Query) -> plan.Request:
    if asking.context.draft.experts:
        asking.require(
            bool(asking.model.beliefs.experts), "every expert has the weight 0", "give some a weight above 0"
        )
    asking.require(
        bool(asking.model.beliefs.experts), "no `expert` block stands above", "add some: expert alice { ... }"
    )
    if asking.model.decisions:
        asking.compare_decisions(may_stay_judged=True)
    return plan.Panel()


_REQUESTS: dict[str, Callable[[Asking, tree.Query], plan.Request]] = {
    "check": lambda asking, node: plan.Check(asking.judged_utility() if node.about_utility else None),
    "reconcile": lambda asking, node: plan.Reconcile(asking.judged_utility() if node.about_utility else None),
    "show": lambda *_: plan.Show(),
    "rank": lambda asking, node: _rank(asking, lists_all=_says_all(node)),
    "mbr": lambda asking, node: plan.Mbr(asking.asked(node.arguments[0], About.UTILITY)),
    "bounds": _bounds,
    "posterior": _posterior,
    "explain": _explain,
    "choose": _choose,
    "ask": _ask,
    "value": value.request,
    "recommend": recommendation.recommend,
    "tornado": recommendation.tornado,
    "panel": _panel,
}
