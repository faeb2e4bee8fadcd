"""Turns each query into a step of the plan. A request that takes more than one function has a module of its own."""

from collections.abc import Callable
from dataclasses import replace

from flint import fmpq

from cwplang.diagnostics import Code, Problem, closest, listed
from cwplang.model import plan
from cwplang.model.names import spelled
from cwplang.model.nodes import QuantityNode
from cwplang.model.rational import ONE
from cwplang.semantics import trees
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import wrong_kind
from cwplang.semantics.judgments import judging
from cwplang.semantics.judgments.claims import out_of_unit_range
from cwplang.semantics.lowering.bounds import bounds_of
from cwplang.semantics.lowering.continuous import finite_claims
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.names import Silenced, unknown_name
from cwplang.semantics.questions import ask, formulas, ranking, recommendation, terms, value
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.questions.listing import compare_strategies, keep_trees_whole
from cwplang.semantics.values import About, Operand, Payoff
from cwplang.syntax import tree


def query(context: Context, node: tree.Query) -> None:
    asking = Asking(
        context, node.keyword, node.clauses, node.span, lists=node.keyword == "rank" and ranking.says_all(node)
    )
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


def _bounds(asking: Asking, node: tree.Query) -> plan.Request:
    level, confidence = asking.clauses.level(), asking.clauses.confidence()
    if confidence is not None:
        span = asking.clauses.nodes["@"].span
        if level is not None:
            raise Problem(Code.MISPLACED, span, "`bounds` takes a level or a confidence, not both", "ask twice")
        if not confidence:
            raise Problem(Code.CONFIDENCE_RANGE, span, "anything follows with confidence 0", "use a confidence above 0")
    asked = [terms.asked(asking, each, About.UTILITY, About.WEIGHT) for each in node.arguments]
    asked = asked or list(terms.every_value(asking))
    if confidence is not None and (searched := [each.term.text for each in asked if each.formula is not None]):
        message = f"{searched[0]} ranges over settings, and no bet on it has a confidence"
        advice = "ask for a level with `at`, as in `at 0.3`"
        raise Problem(Code.MISPLACED, asking.clauses.nodes["@"].span, message, advice)
    return plan.Bounds(tuple(asked), level, confidence)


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
    "rank": lambda asking, node: ranking.rank(asking, lists_all=ranking.says_all(node)),
    "mbr": lambda asking, node: plan.Mbr(terms.asked(asking, node.arguments[0], About.UTILITY)),
    "bounds": _bounds,
    "posterior": _posterior,
    "explain": _explain,
    "choose": _choose,
    "ask": ask.request,
    "value": value.request,
    "recommend": recommendation.recommend,
    "tornado": recommendation.tornado,
    "panel": _panel,
}
