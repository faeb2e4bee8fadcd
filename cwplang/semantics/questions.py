"""Queries, checked and turned into steps of the plan."""

from collections.abc import Callable
from dataclasses import replace

from cwplang.diagnostics import Code, Note, Problem, Span, closest, listed
from cwplang.model import plan
from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.rational import ONE
from cwplang.semantics import judgments
from cwplang.semantics.clauses import Clauses
from cwplang.semantics.coercion import wrong_kind
from cwplang.semantics.consistency import places, to_blame
from cwplang.semantics.context import Context
from cwplang.semantics.evaluator import Evaluator
from cwplang.semantics.names import Silenced
from cwplang.semantics.snapshot import snapshot
from cwplang.semantics.values import Linear, Ratio
from cwplang.syntax import tree

CLAUSES = {
    "check": (), "reconcile": (), "posterior": (), "show": (), "panel": (),
    "rank": ("given",), "mbr": ("given",), "explain": ("given",), "sweep": ("given",), "infer": ("given",),
    "bounds": ("given", "at", "@"), "choose": ("given", "at"), "value": ("given", "at"), "ask": ("at",),
}  # fmt: skip


class Asking:
    """One query on its way to being a step."""

    def __init__(self, context: Context, keyword: str, clauses: tuple[tree.Clause, ...], span: Span) -> None:
        self.context, self.keyword, self.span = context, keyword, span
        self.evaluator = Evaluator(context)
        self.model = snapshot(context)
        self.clauses = Clauses(self.evaluator, clauses, (*CLAUSES[keyword], "by"), f"`{keyword}`")
        self._conditions: list[Condition] = []
        self.given = self.possible(self.clauses.given, span)
        if experts := self.clauses.arguments("by"):
            self.model = self._pooling(experts)

    def add(self, request: plan.Request) -> None:
        self.context.steps.append(
            plan.Step(request, self.model, self.span, self.context.where, tuple(self._conditions))
        )

    def possible(self, condition: Condition, span: Span) -> Condition:
        if not self.context.possibility.meets(condition.event):
            assumed = to_blame(self.context, lambda possibility: not possibility.meets(condition.event))
            message = (
                f"with {places(assumed)}, " * bool(assumed)
                + f"no possible state meets the condition `{condition.text}`"
            )
            notes = [Note(origin.span, "assumed here") for origin in assumed]
            raise Problem(Code.IMPOSSIBLE_CONDITION, span, message, "change the condition", notes)
        self._conditions += [condition] * bool(condition.event.scope)
        return condition

    def term(self, node: tree.Expression) -> Term:
        operand = self.evaluator.defined(node, self.given.event)
        if isinstance(operand.value, Ratio):
            advice = "for a ratio such as P(a and b) / P(b), ask for P(a | b)"
            raise Problem(Code.NOT_LINEAR, node.span, "a ratio of terms can be judged, but not asked for", advice)
        if not isinstance(operand.value, Linear):
            raise wrong_kind(operand, "a term", "write P(...) around an event, or E(...) around a quantity")
        term = operand.value.term.under(self.given)
        self.possible(term.condition, node.span)
        return term

    def every_value(self) -> tuple[Term, ...]:
        """The terms of a bare `bounds`."""
        self.require(bool(self.context.variables), "no variable is declared above", "declare one: states a, b, c")
        return tuple(
            variable.chance(position).under(self.given)
            for variable in self.context.variables
            for position in ([variable.index["true"]] if variable.is_flag else range(len(variable.values)))
        )

    def require(self, holds: bool, lack: str, advice: str) -> None:
        if not holds:
            if self.context.names.broken:
                raise Silenced
            raise Problem(Code.NOTHING_TO_ANSWER, self.span, f"`{self.keyword}` has nothing to answer: {lack}", advice)

    def compare_decisions(self) -> None:
        self.require(bool(self.model.decisions), "no decision is declared above", "declare some: decision sell = 100")
        warn_if_unjudged(self.context, self.model, self.given, self.span)

    def _pooling(self, nodes: tuple[tree.Expression, ...]) -> Model:
        beliefs, chosen = self.model.beliefs, set()
        for node in nodes:
            assert isinstance(node, tree.Label)
            chosen.add(name := self.evaluator.word(node))
            if name not in beliefs.experts:
                if self.context.names.broken & {name, tree.ANY_NAME}:
                    raise Silenced
                meant = closest(name, beliefs.experts)
                known = (
                    f"the experts are {listed(beliefs.experts)}"
                    if beliefs.experts
                    else "no `expert` block stands above"
                )
                advice, fix = (f"did you mean {spelled(meant)}?", spelled(meant)) if meant else (known, None)
                raise Problem(Code.UNKNOWN_NAME, node.span, f"no expert is called {spelled(name)}", advice, fix=fix)
        pooled = beliefs.pooling({name: weight for name, weight in beliefs.experts.items() if name in chosen})
        updates = tuple(update for update in self.model.updates if update.expert is None or update.expert in chosen)
        return replace(self.model, beliefs=pooled, updates=updates)


def warn_if_unjudged(context: Context, model: Model, given: Condition, span: Span) -> None:
    variables = model.decision_variables
    if (
        variables
        and not model.beliefs.groups_about(variables.union(given.event.scope))
        and not context.error_count
        and not context.names.broken
    ):
        names = listed(spelled(context.variables[variable].name) for variable in sorted(variables))
        message = "no judgment bears on the decisions, so only their payoffs can tell them apart"
        context.warn(Code.NO_JUDGMENTS, context.origin(span), message, f"judge {names} above the query")


def query(context: Context, node: tree.Query) -> None:
    asking = Asking(context, node.keyword, node.clauses, node.span)
    asking.add(_REQUESTS[node.keyword](asking, node))


def infer(context: Context, node: tree.Infer) -> None:
    asking = Asking(context, "infer", node.judgment.clauses, node.span)
    claims = judgments.lowered(asking.evaluator, node.judgment, asking.given)
    origin = context.origin(node.span)
    for claim in claims:
        asking.possible(claim.term.condition, node.judgment.span)
    bounds = tuple(Bound(claim.term, claim.side, claim.number, ONE, origin) for claim in claims)
    text = asking.evaluator.written(node.judgment.claim) + f" given {asking.given.text}" * bool(asking.given.text)
    asking.add(plan.Infer(text, bounds))


def _rank(asking: Asking, _: tree.Query) -> plan.Request:
    asking.compare_decisions()
    return plan.Rank(asking.given)


def _bounds(asking: Asking, node: tree.Query) -> plan.Request:
    level, confidence = asking.clauses.level(), asking.clauses.confidence()
    if confidence is not None:
        span = asking.clauses.nodes["@"].span
        if level is not None:
            raise Problem(Code.MISPLACED, span, "`bounds` takes a level or a confidence, not both", "ask twice")
        if not confidence:
            raise Problem(Code.CONFIDENCE_RANGE, span, "anything follows with confidence 0", "use a confidence above 0")
    return plan.Bounds(tuple(map(asking.term, node.arguments)) or asking.every_value(), level, confidence)


def _posterior(asking: Asking, _: tree.Query) -> plan.Request:
    asking.require(bool(asking.model.updates), "no `carnap` block stands above", "add one: carnap lambda = 2 {}")
    return plan.Posterior()


_REQUESTS: dict[str, Callable[[Asking, tree.Query], plan.Request]] = {
    "check": lambda *_: plan.Check(),
    "reconcile": lambda *_: plan.Reconcile(),
    "show": lambda *_: plan.Show(),
    "mbr": lambda asking, node: plan.Mbr(asking.term(node.arguments[0])),
    "rank": _rank,
    "bounds": _bounds,
    "posterior": _posterior,
}
