"""What every query does on its way to being a step: its clauses, its terms, and the model that it sees."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from flint import fmpq

from cwplang import vocabulary
from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.graph import build, formula, lower
from cwplang.model import plan
from cwplang.model.bound import Condition, Term
from cwplang.model.continuous import Continuous, Grid
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.nodes import CHANCES, PARAMETRIC, PICKS, Amount, EventNode, Numeric, QuantityNode, held_by
from cwplang.model.rational import ONE
from cwplang.model.utility import Judged
from cwplang.model.variable import Limits, Variable
from cwplang.model.wording import Wording
from cwplang.semantics import utilities
from cwplang.semantics.context import Context
from cwplang.semantics.expressions import linear, rows
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import number_in, wrong_kind
from cwplang.semantics.judgments.clauses import Clauses
from cwplang.semantics.lowering import continuous
from cwplang.semantics.lowering.bounds import condition_of, term_of
from cwplang.semantics.lowering.consistency import assumed_here, places, to_blame
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.names import Silenced, unknown_name
from cwplang.semantics.questions import formulas
from cwplang.semantics.trees import list_strategies
from cwplang.semantics.values import About, Given, Linear, Part, Quantile, Ratio
from cwplang.syntax import tree

_USUAL_QUANTILES = fmpq(1, 20), fmpq(1, 2), fmpq(19, 20)


class Asking:
    def __init__(
        self, context: Context, keyword: str, clauses: tuple[tree.Clause, ...], span: Span, *, lists: bool = False
    ) -> None:
        """If it `lists`, every strategy becomes a decision."""
        if lists:
            list_strategies(context)
        self.context, self.keyword, self.span = context, keyword, span
        self.reader = Checker(context, is_in_query=True)
        self.model = snapshot(context)
        self.clauses = Clauses(self.reader, clauses, (*vocabulary.QUERY_CLAUSES[keyword], "by"), f"`{keyword}`")
        self._conditions: list[Condition] = []
        self._compares_decisions = False
        self.reader.given = given = self.clauses.given
        given = given._replace(event=context.grids.finite(given.event))
        self.given = Condition(given.text) if given.event.holds & CHANCES else self.possible(condition_of(given), span)
        if experts := self.clauses.arguments("by"):
            self.model = self._pooling(experts)

    def add(self, request: plan.Request) -> None:
        by = tuple(self.model.beliefs.experts) if "by" in self.clauses.nodes else ()
        self.context.agenda.steps.append(
            plan.Step(
                request,
                replace(self.model, requirements=tuple(self.context.draft.requirements)),
                self.span,
                self.context.frame.where,
                tuple(self._conditions),
                by,
                self._compares_decisions,
                self.context.agenda.unasked,
            )
        )

    def possible(self, condition: Condition, span: Span) -> Condition:
        if not self.context.possibility.meets(condition.event):
            assumed = to_blame(self.context, lambda possibility: not possibility.meets(condition.event))
            because = f"with {places(assumed)}, " if assumed else ""
            message = f"{because}no possible state meets the condition `{condition.text}`"
            raise Problem(Code.IMPOSSIBLE_CONDITION, span, message, "change the condition", assumed_here(assumed))
        if condition.event.scope:
            self._conditions.append(condition)
        return condition

    def asked(self, node: tree.Expression, *allowed: About) -> plan.Asked:
        """A term of P and E, or of one of the other kinds allowed. With chances or unknowns, any formula of them."""
        if (
            self.keyword in ("bounds", "tornado")
            and self.context.draft.holders
            and (best := formulas.with_best_choices(self.context, node, self.clauses.given))
        ):
            return formulas.asked(self.model, best, self.with_condition(self.reader.written(node)))
        try:
            return self._linear(node, allowed)
        except Problem:
            if not self.context.names.has_recipe:
                raise
            plain = node
            if isinstance(node, tree.Call) and node.function.text == "W" and About.WEIGHT in allowed:
                plain = node._replace(function=node.function._replace(text="P"))
            if not formulas.is_parametric(value := formulas.read(self.context, plain, self.clauses.given)):
                raise
        found = formulas.asked(self.model, value, self.with_condition(self.reader.written(node)))
        return found if plain is node else found._replace(weighting=self.context.draft.weighting)

    def with_condition(self, text: str) -> str:
        return f"{text} given {self.given.text}" if self.given.text else text

    def _linear(self, node: tree.Expression, allowed: Sequence[About]) -> plan.Asked:
        self.reader.is_about_utility = not linear.mentions_term(node)
        operand = linear.as_term(self.reader.operand(node))
        self.reader.require(operand, self.clauses.given.event)
        form, number = operand.value, number_in(operand.value)
        if isinstance(node, tree.Call) and node.function.text == "U" and number is not None:
            wording = Wording.of("U", self.reader.written(node.arguments[0]))
            return plan.Asked(Term(lower.quantity(number), wording=wording), self.model.beliefs)
        if isinstance(form, Quantile):
            return self._quantile(form, node.span)
        if isinstance(form, Ratio):
            return self._ratio(form, node)
        if not isinstance(form, Linear):
            raise wrong_kind(operand, "a term", "write P(...) around an event, or E(...) around a quantity")
        if form.about not in (About.PROBABILITY, *allowed):
            message = f"`{self.keyword}` takes no {form.about.value}(...)"
            raise Problem(Code.WRONG_KIND, node.span, message, "ask for it with `bounds`")
        if form.about is About.UTILITY:
            return plan.Asked(term_of(form), self.judged_utility().beliefs)
        term = term_of(continuous.finite(self.context, rows.conditioned(form, self.clauses.given, node.span)))
        self.possible(term.condition, node.span)
        if any(not part.function for part in form.parts) and linear.mentions_term(node):
            term = term._replace(wording=Wording.of("", self.reader.written(node)))
        return plan.Asked(
            term, self.model.beliefs, self.context.draft.weighting if form.about is About.WEIGHT else None
        )

    def _ratio(self, ratio: Ratio, node: tree.Expression) -> plan.Asked:
        is_plain = not any(part.is_of_input for part in ratio.above.parts + ratio.below.parts)
        if not is_plain or self.keyword != "bounds" or "@" in self.clauses.nodes:
            message = "of a ratio of terms, only the plain `bounds` can be asked"
            raise Problem(Code.NOT_LINEAR, node.span, message, "for P(a and b) / P(b), write P(a | b)")
        beliefs = self.judged_utility().beliefs if ratio.above.about is About.UTILITY else self.model.beliefs
        above, below = (term_of(continuous.finite(self.context, each.under(self.clauses.given))) for each in ratio[:2])
        self.possible(above.condition, node.span)
        text = Wording.of("", self.with_condition(self.reader.written(node)))
        return plan.Asked(above._replace(wording=text), beliefs, over=below)

    def _quantile(self, quantile: Quantile, span: Span) -> plan.Asked:
        given = quantile.given & self.clauses.given
        if self.keyword != "bounds" or "@" in self.clauses.nodes or given.event.holds & CHANCES:
            message = "a quantile can be asked only of `bounds`, with no `@` and no chance in its condition"
            advice = f"ask about a probability instead, as in P({spelled(quantile.variable.name)} <= 100)"
            raise Problem(Code.NOT_LINEAR, span, message, advice)
        return self._about(quantile.quantity, given, quantile.wording)._replace(quantile=quantile.probability)

    def _about(self, quantity: QuantityNode, given: Given, wording: Wording) -> plan.Asked:
        term = term_of(continuous.finite(self.context, Linear((Part(ONE, "E", "", quantity),), given)))
        self.possible(term.condition, self.span)
        return plan.Asked(term._replace(wording=wording), self.model.beliefs)

    def _searched(self, quantity: Numeric, wording: Wording) -> plan.Asked:
        value = self.context.grids.finite(build.expectation(quantity, self.clauses.given.event))
        return formulas.asked(self.model, value, wording.text(self.clauses.given.text))

    def _summary(self, variable: Continuous) -> Iterator[plan.Asked]:
        """Three quantiles, where they can be asked, and the mean."""
        amount, given = Amount(variable), self.clauses.given
        if given.event.holds & CHANCES:
            yield self._searched(amount, Wording.of("E", spelled(variable.name)))
            return
        if self.keyword == "bounds" and "@" not in self.clauses.nodes:
            yield from (self._quantile(Quantile(variable, amount, each), self.span) for each in _USUAL_QUANTILES)
        yield self._about(amount, given, Wording.of("E", spelled(variable.name)))

    def judged_utility(self) -> Judged:
        utility = self.model.utility
        self.require(
            isinstance(utility, Judged), "no utility is judged above", "add a block: utility on [0, 100] { ... }"
        )
        assert isinstance(utility, Judged)
        return utility

    def every_value(self) -> Iterator[plan.Asked]:
        """The terms of a bare `bounds`."""
        names, given = self.context.names, self.clauses.given
        self.require(bool(names.variables), "no variable is declared above", "declare one: states a, b, c")
        for variable in names.variables:
            if isinstance(variable, Limits):
                yield plan.Asked(variable.term, self.model.beliefs)
            if isinstance(variable, Grid):
                yield from self._summary(variable.of)
                continue
            for at in shown_values(variable) if variable.is_declared else ():
                event, text = build.is_value(variable, at), names.describe(variable, at)
                if formulas.is_parametric(event, given.event):
                    yield self._searched(build.indicator(event), Wording.of("P", text))
                else:
                    yield plan.Asked(Term.probability(text, variable.equals(at)).under(self.given), self.model.beliefs)

    def require(self, holds: bool, lack: str, advice: str) -> None:
        if not holds:
            if self.context.names.broken or self.context.reporter.error_codes - {Code.NOTHING_TO_ANSWER}:
                raise Silenced
            raise Problem(Code.NOTHING_TO_ANSWER, self.span, f"`{self.keyword}` has nothing to answer: {lack}", advice)

    def compare_decisions(self, *, may_stay_judged: bool = False, over_settings: bool = False) -> None:
        self.require(bool(self.model.decisions), "no decision is declared above", "declare some: decision sell = 100")
        given = self.clauses.given.event
        self.model = comparing(self.context, self.model, given, self.span, may_stay_judged, over_settings)
        self._compares_decisions = True
        warn_if_unjudged(self.context, self.model, self.given, self.span)

    def _pooling(self, nodes: tuple[tree.Expression, ...]) -> Model:
        experts, chosen = self.model.beliefs.experts, set()
        for node in nodes:
            assert isinstance(node, tree.Label)
            chosen.add(name := self.reader.word(node))
            if self.context.draft.experts.get(name) == 0:
                message = f"{spelled(name)} has the weight 0, and so has no say"
                raise Problem(Code.OUT_OF_RANGE, node.span, message, "give a weight above 0, or name someone else")
            if name not in experts:
                if self.context.names.broken & {name, tree.ANY_NAME}:
                    raise Silenced
                advice = f"the experts are {listed(experts)}" if experts else "no `expert` block stands above"
                raise unknown_name(node.span, f"no expert is called {spelled(name)}", closest(name, experts), advice)
        return self.model.pooling({name: weight for name, weight in experts.items() if name in chosen})


def shown_values(variable: Variable) -> Sequence[int]:
    return [variable.index["true"]] if variable.is_flag else range(len(variable.values))


def comparing(
    context: Context, model: Model, given: EventNode, span: Span, may_stay_judged: bool, over_settings: bool = False
) -> Model:
    """The model with its decisions' utilities worked out: as tables or, with chances or unknowns, as formulas."""
    given = context.grids.finite(given)
    holds = reduce(or_, (held_by(each.formula) for each in model.decisions), given.holds)
    over_settings |= bool(holds & PARAMETRIC) or formula.has_unknowns(model.utility)
    if not over_settings and not holds & PICKS and not (may_stay_judged and isinstance(model.utility, Judged)):
        return utilities.for_comparing(context, model, span)
    model, searched = formulas.for_comparing(context, model, given, span, may_stay_judged=may_stay_judged)
    searched = searched if over_settings else searched._replace(loss_given=lower.event(given))
    return replace(model, searched=searched, requirements=tuple(context.draft.requirements))


def warn_if_unjudged(context: Context, model: Model, given: Condition, span: Span) -> None:
    variables, is_sound = model.decision_variables, not context.reporter.error_count and not context.names.broken
    has_limits = any(isinstance(context.names.variables[each], Limits) for each in variables)
    if variables and is_sound and not has_limits and not model.beliefs.groups_about(variables | given.event.variables):
        names = listed(spelled(context.names.variables[variable].name) for variable in sorted(variables))
        message = "no judgment bears on the decisions, so only their payoffs can tell them apart"
        context.warn(Code.NO_JUDGMENTS, span, message, f"judge {names} above the query")
