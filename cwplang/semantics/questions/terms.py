"""The terms that a query asks about: those written after it, or one for every value if none is."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph import build, lower
from cwplang.model import plan
from cwplang.model.bound import Term
from cwplang.model.continuous import Continuous, Grid
from cwplang.model.names import spelled
from cwplang.model.nodes import CHANCES, Amount, Numeric, QuantityNode
from cwplang.model.rational import ONE
from cwplang.model.variable import Limits, Variable
from cwplang.model.wording import Wording
from cwplang.semantics.expressions import linear, rows
from cwplang.semantics.expressions.coercion import number_in, wrong_kind
from cwplang.semantics.lowering import continuous
from cwplang.semantics.lowering.bounds import term_of
from cwplang.semantics.questions import formulas
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.values import About, Given, Linear, Part, Quantile, Ratio
from cwplang.syntax import tree

_USUAL_QUANTILES = fmpq(1, 20), fmpq(1, 2), fmpq(19, 20)


def asked(asking: Asking, node: tree.Expression, *allowed: About) -> plan.Asked:
    """A term of P and E, or of one of the other kinds allowed. With chances or unknowns, any formula of them."""
    if (
        asking.keyword in ("bounds", "tornado")
        and asking.context.draft.holders
        and (best := formulas.with_best_choices(asking.context, node, asking.clauses.given))
    ):
        return formulas.asked(asking.model, best, asking.with_condition(asking.reader.written(node)))
    try:
        return _linear(asking, node, allowed)
    except Problem:
        if not asking.context.names.has_recipe:
            raise
        plain = node
        if isinstance(node, tree.Call) and node.function.text == "W" and About.WEIGHT in allowed:
            plain = node._replace(function=node.function._replace(text="P"))
        if not formulas.is_parametric(value := formulas.read(asking.context, plain, asking.clauses.given)):
            raise
    found = formulas.asked(asking.model, value, asking.with_condition(asking.reader.written(node)))
    return found if plain is node else found._replace(weighting=asking.context.draft.weighting)


def every_value(asking: Asking) -> Iterator[plan.Asked]:
    """The terms of a bare `bounds`."""
    names, given = asking.context.names, asking.clauses.given
    asking.require(bool(names.variables), "no variable is declared above", "declare one: states a, b, c")
    for variable in names.variables:
        if isinstance(variable, Limits):
            yield plan.Asked(variable.term, asking.model.beliefs)
        if isinstance(variable, Grid):
            yield from _summary(asking, variable.of)
            continue
        for at in shown_values(variable) if variable.is_declared else ():
            event, text = build.is_value(variable, at), names.describe(variable, at)
            if formulas.is_parametric(event, given.event):
                yield _searched(asking, build.indicator(event), Wording.of("P", text))
            else:
                yield plan.Asked(Term.probability(text, variable.equals(at)).under(asking.given), asking.model.beliefs)


def shown_values(variable: Variable) -> Sequence[int]:
    return [variable.index["true"]] if variable.is_flag else range(len(variable.values))


def _linear(asking: Asking, node: tree.Expression, allowed: Sequence[About]) -> plan.Asked:
    asking.reader.is_about_utility = not linear.mentions_term(node)
    operand = linear.as_term(asking.reader.operand(node))
    asking.reader.require(operand, asking.clauses.given.event)
    form, number = operand.value, number_in(operand.value)
    if isinstance(node, tree.Call) and node.function.text == "U" and number is not None:
        wording = Wording.of("U", asking.reader.written(node.arguments[0]))
        return plan.Asked(Term(lower.quantity(number), wording=wording), asking.model.beliefs)
    if isinstance(form, Quantile):
        return _quantile(asking, form, node.span)
    if isinstance(form, Ratio):
        return _ratio(asking, form, node)
    if not isinstance(form, Linear):
        raise wrong_kind(operand, "a term", "write P(...) around an event, or E(...) around a quantity")
    if form.about not in (About.PROBABILITY, *allowed):
        message = f"`{asking.keyword}` takes no {form.about.value}(...)"
        raise Problem(Code.WRONG_KIND, node.span, message, "ask for it with `bounds`")
    if form.about is About.UTILITY:
        return plan.Asked(term_of(form), asking.judged_utility().beliefs)
    term = term_of(continuous.finite(asking.context, rows.conditioned(form, asking.clauses.given, node.span)))
    asking.possible(term.condition, node.span)
    if any(not part.function for part in form.parts):
        term = term._replace(wording=Wording.of("", asking.reader.written(node)))
    return plan.Asked(
        term, asking.model.beliefs, asking.context.draft.weighting if form.about is About.WEIGHT else None
    )


def _ratio(asking: Asking, ratio: Ratio, node: tree.Expression) -> plan.Asked:
    is_plain = not any(part.is_of_input for part in ratio.above.parts + ratio.below.parts)
    if not is_plain or asking.keyword != "bounds" or "@" in asking.clauses.nodes:
        message = "of a ratio of terms, only the plain `bounds` can be asked"
        raise Problem(Code.NOT_LINEAR, node.span, message, "for P(a and b) / P(b), write P(a | b)")
    beliefs = asking.judged_utility().beliefs if ratio.above.about is About.UTILITY else asking.model.beliefs
    above, below = (term_of(continuous.finite(asking.context, each.under(asking.clauses.given))) for each in ratio[:2])
    asking.possible(above.condition, node.span)
    text = Wording.of("", asking.with_condition(asking.reader.written(node)))
    return plan.Asked(above._replace(wording=text), beliefs, over=below)


def _quantile(asking: Asking, quantile: Quantile, span: Span) -> plan.Asked:
    given = quantile.given & asking.clauses.given
    if asking.keyword != "bounds" or "@" in asking.clauses.nodes or given.event.holds & CHANCES:
        message = "a quantile can be asked only of `bounds`, with no `@` and no chance in its condition"
        advice = f"ask about a probability instead, as in P({spelled(quantile.variable.name)} <= 100)"
        raise Problem(Code.NOT_LINEAR, span, message, advice)
    return _about(asking, quantile.quantity, given, quantile.wording)._replace(quantile=quantile.probability)


def _about(asking: Asking, quantity: QuantityNode, given: Given, wording: Wording) -> plan.Asked:
    term = term_of(continuous.finite(asking.context, Linear((Part(ONE, "E", "", quantity),), given)))
    asking.possible(term.condition, asking.span)
    return plan.Asked(term._replace(wording=wording), asking.model.beliefs)


def _searched(asking: Asking, quantity: Numeric, wording: Wording) -> plan.Asked:
    value = asking.context.grids.finite(build.expectation(quantity, asking.clauses.given.event))
    return formulas.asked(asking.model, value, wording.text(asking.clauses.given.text))


def _summary(asking: Asking, variable: Continuous) -> Iterator[plan.Asked]:
    """Three quantiles, where they can be asked, and the mean."""
    amount, given = Amount(variable), asking.clauses.given
    if given.event.holds & CHANCES:
        yield _searched(asking, amount, Wording.of("E", spelled(variable.name)))
        return
    if asking.keyword == "bounds" and "@" not in asking.clauses.nodes:
        yield from (_quantile(asking, Quantile(variable, amount, each), asking.span) for each in _USUAL_QUANTILES)
    yield _about(asking, amount, given, Wording.of("E", spelled(variable.name)))
