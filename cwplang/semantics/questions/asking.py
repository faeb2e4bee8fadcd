"""What every query does on its way to being a step: its clauses, its terms, and the model that it sees."""

from cwplang import vocabulary
from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.graph import lower
from cwplang.model import plan
from cwplang.model.bound import Condition, Term
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.utility import Judged
from cwplang.model.wording import Wording
from cwplang.semantics import utilities
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.coercion import number_in, wrong_kind
from cwplang.semantics.judgments.clauses import Clauses
from cwplang.semantics.lowering.bounds import condition_of, term_of
from cwplang.semantics.lowering.consistency import assumed_here, places, to_blame
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.names import Silenced, unknown_name
from cwplang.semantics.values import About, Linear, Ratio
from cwplang.syntax import tree


class Asking:
    def __init__(self, context: Context, keyword: str, clauses: tuple[tree.Clause, ...], span: Span) -> None:
        self.context, self.keyword, self.span = context, keyword, span
        self.reader = Checker(context, is_in_query=True)
        self.model = snapshot(context)
        self.clauses = Clauses(self.reader, clauses, (*vocabulary.QUERY_CLAUSES[keyword], "by"), f"`{keyword}`")
        self._conditions: list[Condition] = []
        self._compares_decisions = False
        self.given = self.possible(condition_of(self.clauses.given), span)
        if experts := self.clauses.arguments("by"):
            self.model = self._pooling(experts)

    def add(self, request: plan.Request) -> None:
        by = tuple(self.model.beliefs.experts) if "by" in self.clauses.nodes else ()
        self.context.agenda.steps.append(
            plan.Step(
                request,
                self.model,
                self.span,
                self.context.frame.where,
                tuple(self._conditions),
                by,
                self._compares_decisions,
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
        """A term of P and E, or of one of the other kinds allowed."""
        self.reader.is_about_utility = not tree.mentions_term(node)
        operand = self.reader.defined(node, self.clauses.given.event)
        form, number = operand.value, number_in(operand.value)
        if isinstance(node, tree.Call) and node.function.text == "U" and number is not None:
            wording = Wording.of("U", self.reader.written(node.arguments[0]))
            return plan.Asked(Term(lower.quantity(number), wording=wording), self.model.beliefs)
        if isinstance(form, Ratio):
            advice = "for a ratio such as P(a and b) / P(b), ask for P(a | b)"
            raise Problem(Code.NOT_LINEAR, node.span, "a ratio of terms can be judged, but not asked for", advice)
        if not isinstance(form, Linear):
            raise wrong_kind(operand, "a term", "write P(...) around an event, or E(...) around a quantity")
        if form.about not in (About.PROBABILITY, *allowed):
            message = f"`{self.keyword}` takes no {form.about.value}(...)"
            raise Problem(Code.WRONG_KIND, node.span, message, "ask for it with `bounds`")
        if form.about is About.UTILITY:
            return plan.Asked(term_of(form), self.judged_utility().beliefs)
        term = term_of(form.under(self.clauses.given))
        self.possible(term.condition, node.span)
        return plan.Asked(
            term, self.model.beliefs, self.context.draft.weighting if form.about is About.WEIGHT else None
        )

    def judged_utility(self) -> Judged:
        utility = self.model.utility
        self.require(
            isinstance(utility, Judged), "no utility is judged above", "add a block: utility on [0, 100] { ... }"
        )
        assert isinstance(utility, Judged)
        return utility

    def every_value(self) -> tuple[Term, ...]:
        """The terms of a bare `bounds`."""
        self.require(bool(self.context.names.variables), "no variable is declared above", "declare one: states a, b, c")
        return tuple(
            Term.probability(self.context.names.describe(variable, position), variable.equals(position)).under(
                self.given
            )
            for variable in self.context.names.variables
            for position in ([variable.index["true"]] if variable.is_flag else range(len(variable.values)))
        )

    def require(self, holds: bool, lack: str, advice: str) -> None:
        if not holds:
            if self.context.names.broken or self.context.reporter.error_codes - {Code.NOTHING_TO_ANSWER}:
                raise Silenced
            raise Problem(Code.NOTHING_TO_ANSWER, self.span, f"`{self.keyword}` has nothing to answer: {lack}", advice)

    def compare_decisions(self, *, may_stay_judged: bool = False) -> None:
        self.require(bool(self.model.decisions), "no decision is declared above", "declare some: decision sell = 100")
        self.model = utilities.for_comparing(self.context, self.model, self.span, may_stay_judged=may_stay_judged)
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


def warn_if_unjudged(context: Context, model: Model, given: Condition, span: Span) -> None:
    variables, is_sound = model.decision_variables, not context.reporter.error_count and not context.names.broken
    if variables and is_sound and not model.beliefs.groups_about(variables | given.event.variables):
        names = listed(spelled(context.names.variables[variable].name) for variable in sorted(variables))
        message = "no judgment bears on the decisions, so only their payoffs can tell them apart"
        context.warn(Code.NO_JUDGMENTS, span, message, f"judge {names} above the query")
