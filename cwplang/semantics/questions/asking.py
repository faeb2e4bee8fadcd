"""What every query does on its way to being a step: its clauses, and the model that it sees."""

from dataclasses import replace

from cwplang import vocabulary
from cwplang.diagnostics import Code, Problem, Span, closest, listed
from cwplang.model import plan
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.nodes import CHANCES
from cwplang.model.utility import Judged
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.judgments.clauses import Clauses
from cwplang.semantics.lowering.bounds import condition_of
from cwplang.semantics.lowering.consistency import assumed_here, places, to_blame
from cwplang.semantics.lowering.snapshot import snapshot
from cwplang.semantics.names import Silenced, unknown_name
from cwplang.semantics.questions.comparing import comparing, warn_if_unjudged
from cwplang.semantics.trees import list_strategies
from cwplang.syntax import tree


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

    def with_condition(self, text: str) -> str:
        return f"{text} given {self.given.text}" if self.given.text else text

    def judged_utility(self) -> Judged:
        utility = self.model.utility
        self.require(
            isinstance(utility, Judged), "no utility is judged above", "add a block: utility on [0, 100] { ... }"
        )
        assert isinstance(utility, Judged)
        return utility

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
