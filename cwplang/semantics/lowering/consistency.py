"""Errors that take several statements: assumptions that leave nothing, and bounds that they make meaningless.

More assumptions only make these worse. So they are looked for once for each query, against all the assumptions so far,
and only on finding one is it traced back to the statement that brought it about.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from cwplang.diagnostics import Code, Diagnostic, Note, Problem, Severity, Span, listed
from cwplang.model.bound import Bound, Condition, Side
from cwplang.model.origin import Origin
from cwplang.model.possibility import Possibility
from cwplang.model.rational import write_decimal
from cwplang.model.table import ALWAYS
from cwplang.semantics.context import Context, Pending

Test = Callable[[Possibility], bool]

_MOST_TRIED = 60
_MOST_REPORTED = 20


def check_pending(context: Context) -> None:
    checked, against = context.lowered.checked
    if against < len(context.draft.assumptions):
        checked = 0
        while not context.possibility.meets(ALWAYS):
            _report_no_state(context)
    reported: set[Origin] = set()
    failed = set()
    for pending in context.lowered.pending[checked:]:
        context.inputs.checkpoint()
        if _fails(pending, context.possibility):
            failed.add(pending)
            if pending.bound.origin not in reported and len(reported) < _MOST_REPORTED:
                reported.add(pending.bound.origin)
                _report(context, pending)
    if failed:
        context.lowered.pending = [pending for pending in context.lowered.pending if pending not in failed]
    context.lowered.checked = len(context.lowered.pending), len(context.draft.assumptions)


def to_blame(context: Context, fails: Test) -> list[Origin]:
    """The fewest and earliest assumptions under which a test fails, given that it fails under all of them."""
    assumptions = context.draft.assumptions
    count = bisect_left(range(len(assumptions)), True, key=lambda some: fails(Possibility(tuple(assumptions[:some]))))
    needed = assumptions[:count]
    for assumption in needed[:-1] if count <= _MOST_TRIED else ():
        if fails(Possibility(tuple(fewer := [other for other in needed if other is not assumption]))):
            needed = fewer
    return [assumption.origin for assumption in needed[-_MOST_TRIED:]]


def places(origins: list[Origin]) -> str:
    lines = list(dict.fromkeys(origin.span.line for origin in origins))
    return f"line{'s' if len(lines) > 1 else ''} {listed(lines)}"


def assumed_here(origins: Iterable[Origin]) -> list[Note]:
    return [Note(origin.span, "assumed here") for origin in dict.fromkeys(origins)]


def clash_of_facts(origins: Iterable[Origin]) -> Problem:
    """For assumed probabilities, whose clash only the engine can find."""
    *others, last = sorted(origins, key=lambda origin: origin.order)
    message = f"this assumption contradicts {places(others) if others else 'itself'}"
    advice = "change one, or drop its `assume` to make it a judgment that can give"
    problem = Problem(Code.ASSUMPTIONS_CLASH, last.span, message, advice, assumed_here(others))
    return Problem.about(problem.diagnostic, last.where)


def ruled_out_by_facts(condition: Condition, origins: list[Origin], span: Span | None) -> Problem:
    message = f"by {places(origins)}, the condition `{condition.text}` has probability 0"
    advice = "change the condition, or drop `assume` to make the fact a judgment that can give"
    return Problem(Code.IMPOSSIBLE_CONDITION, span, message, advice, assumed_here(origins))


def only_equality_left(bounds: list[Bound], possibility: Possibility) -> Iterator[Diagnostic]:
    """For strict bounds of one group. One that leaves nothing by itself has been warned of already."""
    if origins := list(dict.fromkeys(bound.origin for bound in bounds if all(possibility.reach(bound) or ()))):
        *others, last = origins
        notes = tuple(Note(origin.span, "and this") for origin in others[:_MOST_REPORTED])
        message = "with the other judgments, this can hold only with equality: a bet can't tell `>` from `>=`, or `<` from `<=`"
        advice = "say by how much, or write `>=` or `<=` if equality is meant"
        yield Diagnostic(
            Code.EMPTY_STRICT_BOUND, last.span, message, advice, notes, severity=Severity.WARNING, where=last.where
        )


def _fails(pending: Pending, possibility: Possibility) -> bool:
    reach = possibility.reach(pending.bound)
    return pending.needs_condition if reach is None else reach[1] < 0


def _report_no_state(context: Context) -> None:
    *others, last = to_blame(context, lambda possibility: not possibility.meets(ALWAYS))
    message = f"together with {places(others)}, this leaves" if others else "this leaves"
    notes = assumed_here(others)
    problem = Problem(Code.ASSUMPTIONS_CLASH, last.span, f"{message} no possible state", "remove or weaken one", notes)
    context.report(problem.diagnostic, last)
    # Taking it back keeps it from causing other errors.
    context.draft.assumptions = [each for each in context.draft.assumptions if each.origin is not last]
    context.lowered.possibility = Possibility(tuple(context.draft.assumptions))


def _report(context: Context, pending: Pending) -> None:
    bound = pending.bound
    assumed = to_blame(context, lambda possibility: _fails(pending, possibility))
    *others, last = sorted([*assumed, bound.origin], key=lambda origin: origin.order)
    notes = [Note(origin.span, "judged here" if origin is bound.origin else "assumed here") for origin in others]
    because = f"with {places(others)}, " if others else ""
    or_else = ", or weaken the assumption" if assumed else ""
    if (extremes := context.possibility.extremes(bound.term.quantity, bound.given)) is None:
        code, message = (
            Code.IMPOSSIBLE_CONDITION,
            f"no possible state meets the condition `{bound.term.condition.text}`",
        )
        advice = f"change the condition{or_else}"
    else:
        code, message = Code.UNSATISFIABLE_BOUND, f"nothing can satisfy `{bound.text}`"
        limit = (
            f"at most {write_decimal(extremes[1])}"
            if bound.side is Side.LOWER
            else f"at least {write_decimal(extremes[0])}"
        )
        advice = f"{bound.term.text} is {limit}; change the number{or_else}"
        _, function, argument = bound.term.wording.summands[0]
        if not assumed and not any(extremes) and function == "P":
            hint = "; inside P a comma is `and`, so did you mean `or`?" if "," in argument else ""
            advice = f"this event can't happen{hint}"
    context.report(Problem(code, last.span, because + message, advice, notes).diagnostic, last)
