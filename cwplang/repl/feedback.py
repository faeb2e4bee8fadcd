"""The model's standing in words: the line after each judgment, and the status bar."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

from cwplang.diagnostics import plural
from cwplang.lp.constraints import Unverified
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.continuous import Grid
from cwplang.model.model import Model
from cwplang.model.origin import Origin
from cwplang.model.plan import Check, Step
from cwplang.model.table import TooManyCells
from cwplang.model.utility import Judged
from cwplang.model.variable import Limits
from cwplang.queries.crossings import crossing
from cwplang.queries.result import real
from cwplang.render.answers.check import out_of_order
from cwplang.render.numbers import loss
from cwplang.render.prose import lines
from cwplang.repl.clashes import Standing, examine
from cwplang.workspace import Workspace

_MOST_STATES_COUNTED = 10**9


class Feedback(NamedTuple):
    standing: Standing = Standing()
    sentence: str = "Coherent."
    summary: str = "coherent"

    @property
    def is_coherent(self) -> bool:
        return self.summary == "coherent"


def assess(workspace: Workspace, before: Feedback, since: int | None = None) -> Feedback:
    """`since` is the order of the last statement before the one that the analyst has just made, if she made one."""
    if not (model := workspace.model):
        return Feedback()
    try:
        found = _of_probabilities(workspace, model.beliefs, before, since)
        return _with_utility(workspace, model.utility, found) if isinstance(model.utility, Judged) else found
    except (Unverified, TooManyCells):
        reasons = workspace.session.answer([Step(Check(), model, None)]).diagnostics
        reason = reasons[0].message if reasons else "the check could not be verified"
        return Feedback(Standing(), f"Coherence is unknown: {reason}.", "coherence unknown")


def has_same_judgments(old: Model | None, new: Model | None) -> bool:
    def said(model: Model | None) -> object:
        if not model or not has_judgments(model):
            return None
        beliefs, utility = model.beliefs, model.utility if isinstance(model.utility, Judged) else None
        return beliefs.bounds, len(beliefs.possibility.assumptions), beliefs.stakes, beliefs.experts, utility

    return said(old) == said(new)


def has_judgments(model: Model) -> bool:
    return bool(model.beliefs.bounds or model.beliefs.possibility.assumptions or isinstance(model.utility, Judged))


def counts(model: Model | None) -> str:
    if not model or not (model.beliefs.variables or model.decisions):
        return "no variables yet"
    variables, experts = [each for each in model.beliefs.variables if each.is_declared], model.beliefs.experts
    unknowns = sum(isinstance(each, Limits) for each in model.beliefs.variables)
    states = prod(len(variable.values) for variable in variables)
    has_continuous = any(isinstance(variable, Grid) for variable in variables)
    parts = [plural(len(variables), "variable")] if len(variables) > 1 or has_continuous else []
    if states < _MOST_STATES_COUNTED and (variables or not unknowns) and not has_continuous:
        parts.append(plural(states, "state"))
    parts += [plural(unknowns, "unknown")] if unknowns else []
    parts += [plural(len(model.decisions), "decision"), plural(len(model.beliefs.bounds), "bound")]
    return ", ".join(parts + ([plural(len(experts), "expert")] if experts else []))


def _of_probabilities(workspace: Workspace, beliefs: Beliefs, before: Feedback, since: int | None) -> Feedback:
    def is_new(origin: Origin) -> bool:
        return since is not None and origin.order > since

    fresh = frozenset(bound for bound in beliefs.bounds if is_new(bound.origin) and bound.confidence is not None)
    standing = examine(workspace.session.engine, beliefs, before.standing, fresh)
    if not standing.known:
        return Feedback(standing, "Coherent." if before.is_coherent else "Coherent again.")

    engine = workspace.session.engine
    if all(engine.is_only_rounding(group) for group in beliefs.groups.values() if engine.losing_layer(group)):
        return Feedback(
            standing, f"Coherent but for rounding, on {_places(standing.origins)}.", "coherent but for rounding"
        )
    group = beliefs.groups_about(standing.known[0].bounds[0].variables)[0]
    if any(map(is_new, standing.origins)) and engine.is_only_rounding(group):
        return Feedback(
            standing,
            f"This fits but for rounding, on {_places(standing.origins)}. The rest is as it was.",
            before.summary,
        )
    older = [origin for origin in standing.origins if not is_new(origin)]
    verdict = "Contradictory" if standing.known[0].is_sure else "Contradictory under a condition"
    speakers = {bound.expert for bound in standing.known[0].bounds} - {None}
    if len(speakers) > 1 and beliefs.settling is Settling.EVENLY:
        verdict = verdict.replace("Contradictory", "Disputed")
    if not older:
        clash = "this clashes with itself"
    elif len(older) < len(standing.origins):
        clash = f"this clashes with {_places(older)}"
    else:
        clash = _clash(older)
        verdict = f"Still {verdict.lower()}" if before.standing.known else verdict
    if crossed := crossing(group, standing.known[0].bounds):
        clash += f", as {out_of_order(crossed)}"
    if not standing.incoherence:
        return Feedback(standing, f"{verdict}: {clash}.", "contradictory under a condition")
    incoherence = loss(real(standing.incoherence))
    return Feedback(standing, f"{verdict}: {clash}. The incoherence is {incoherence}.", f"incoherence {incoherence}")


def _with_utility(workspace: Workspace, utility: Judged, found: Feedback) -> Feedback:
    standing = examine(workspace.session.engine, utility.beliefs, Standing(), frozenset())
    if not standing.known:
        return found
    first = found.sentence if found.standing.known else "The probabilities are coherent."
    sentence = f"{first} The utility is contradictory: {_clash(standing.origins)}."
    summary = (f"{found.summary}, " if not found.is_coherent else "") + "contradictory utility"
    return Feedback(found.standing, sentence, summary)


def _clash(origins: Sequence[Origin]) -> str:
    is_one_line = len({(origin.span.source.name, origin.span.line) for origin in origins}) == 1
    return f"{_places(origins)} {'clashes with itself' if is_one_line else 'clash'}"


def _places(origins: Iterable[Origin]) -> str:
    return lines(origin.span for origin in origins)
