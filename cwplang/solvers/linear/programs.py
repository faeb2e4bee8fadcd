"""The programs behind `check` and `rank`, as files for another solver. Each one's optimum is a number in the answer."""

from collections.abc import Iterator, Sequence

from cwplang.diagnostics import Code, Problem
from cwplang.engine.distances import Distances
from cwplang.engine.groups import Engine
from cwplang.engine.layer import layers
from cwplang.lp.export import Exporter, plain_names
from cwplang.model import plan
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.utility import Judged


def programs(engine: Engine, steps: Sequence[plan.Step], file_format: str) -> Iterator[tuple[str, str]]:
    """Each program's file name and text."""
    kinds = (step.keyword + (f" line{step.span.line}" if step.span else "") for step in steps)
    for stem, step in zip(plain_names(kinds), steps):
        if isinstance(step.request, plan.Rank):
            made = _rank(engine, step.model, step.request.given)
        else:
            made = _check(
                engine, ((isinstance(step.request, plan.Check) and step.request.utility) or step.model).beliefs
            )
        for name, exporter in made:
            yield f"{stem}-{name}.{file_format}", exporter.text(file_format)


def _check(engine: Engine, beliefs: Beliefs) -> Iterator[tuple[str, Exporter]]:
    for number, group in enumerate(beliefs.groups.values(), 1):
        for depth, layer in enumerate(layers(engine.cone(group)), 1):
            constraints = layer.cone.program([layer.norm]).constraints
            yield f"group{number}" + (f"-layer{depth}" if depth > 1 else ""), Exporter(layer.cone, constraints, {}, [])


def _rank(engine: Engine, model: Model, given: Condition) -> Iterator[tuple[str, Exporter]]:
    if isinstance(model.utility, Judged):
        message = "with a judged utility, `rank` is not a linear program"
        raise Problem(Code.NOT_LINEAR, model.utility.span, message, "write only the others, with `-q check`")
    stated = engine.stated(model.beliefs, model.compared(given))
    yield from _distances(engine, stated.beliefs, model, given)
    if stated.has_sure_loss and model.beliefs.settling is Settling.EVENLY:
        reconciled = engine.reconciled(model.beliefs, model.compared(given)).beliefs
        yield from ((f"{name}-reconciled", each) for name, each in _distances(engine, reconciled, model, given))


def _distances(engine: Engine, beliefs: Beliefs, model: Model, given: Condition) -> Iterator[tuple[str, Exporter]]:
    distances = Distances(engine, beliefs.with_every_bet, model.decisions, given.event, row_each=True)
    rivals = [model.decisions[first] for first in distances.contest.first]
    rows = {row: f"line{each.origin.span.line} {each.name}" for row, each in enumerate(rivals, distances.first_row)}
    exporter = Exporter(distances.cone, distances.program.constraints, rows, ["least regret"])
    for name, entrant in zip(plain_names(decision.name for decision in model.decisions), distances.contest.entrant):
        with distances.with_best(distances.program, entrant):
            yield name, exporter
