"""`pick(a, b | seismic, reserves > 100)`: its options, and each thing that it could see."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cwplang.diagnostics import Code, Problem
from cwplang.graph import build
from cwplang.graph.shapes import varying_with
from cwplang.graph.stages import can_happen
from cwplang.model.nodes import UNKNOWNS, EventNode, Numeric, Observation, Pick, held_by
from cwplang.model.variable import TRUTH_VALUES, Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import as_event, as_payoff, is_event, wrong_kind
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.on_grids import able_to_tabulate
from cwplang.semantics.values import Operand, Payoff, Value, Word, provisos_of
from cwplang.syntax import tree

_MOST_OBSERVATIONS = 500
"""Each has a ranking of its own in the plan, over all the states, so the time grows with their square."""
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


class _Result(NamedTuple):
    """One way in which a variable or an event can turn out."""

    event: EventNode
    name: str
    value: str
    text: str


def call(reader: Reader, node: tree.Call) -> Operand[Value]:
    context, options = reader.context, _options(reader, node)
    things: dict[Variable | EventNode, tree.Expression] = {}
    for each in node.conditions:
        things.setdefault(_variable_or_event(reader, each), each)
    variables = tuple(each for each in things if isinstance(each, Variable))
    events = tuple(each for each in things if isinstance(each, EventNode))
    cells = list(context.possible_cells(variables))
    for count in range(len(events) + 1):
        cells = _split_by(context, cells, variables, events[:count]) if count else cells
        if len(cells) > _MOST_OBSERVATIONS and (count or len(options) > 1):
            message = f"this pick can see {len(cells):,} different things, past the limit of {_MOST_OBSERVATIONS:,}"
            raise Problem(
                Code.LIMIT, node.span, message, "see fewer variables, or events of them such as `demand > 100`"
            )
    results = [_results(reader, *each) for each in things.items()]
    places = [(*variables, *events).index(each) for each in things]
    observations = []
    for cell in sorted(cells, key=lambda cell: [cell[at] for at in places]):
        seen = [own[cell[at]] for own, at in zip(results, places)]
        text = " and ".join(each.text for each in (_without_implied(seen) if events else seen))
        observations.append(Observation(cell, tuple((each.name, each.value) for each in seen), text))
    payoffs = (build.as_node(each.value) for each in options.values())
    pick = Pick(tuple(options), variables, tuple(observations), *payoffs, *events)
    return Operand(pick, node.span, provisos_of(options.values()))


def _options(reader: Reader, node: tree.Call) -> dict[str, Operand[Numeric]]:
    options = {}
    for option in map(tree.unbracketed, node.arguments):
        if not isinstance(option, tree.Label):
            message = "each option of a pick needs a name, since strategies are named by their picks"
            raise Problem(Code.WRONG_ARGUMENTS, option.span, message, "name it above with `let`")
        operand = reader.operand(option)
        name = reader.word(option) if isinstance(operand.value, Payoff | Word) else reader.name(option)
        if name in options:
            raise Problem(Code.WRONG_ARGUMENTS, node.span, "an option is offered twice", "offer each once")
        options[name] = as_payoff(reader.context, operand)
    return options


def _variable_or_event(reader: Reader, node: tree.Expression) -> Variable | EventNode:
    with suppress(Problem):
        return reader.variable(node)
    operand = reader.defined(node)
    if is_event(operand.value):
        return as_event(reader.context, operand).value
    advice = "name a variable, or an event such as `demand > 100`"
    if held_by(operand.value) & UNKNOWNS:
        advice = "an unknown is never seen; `ask` shows where it changes the choice"
    elif isinstance(operand.value, Numeric) and varying_with(operand.value):
        advice = (
            f"name events of it, as in `{reader.written(node)} > 100`; for a choice made knowing all, use max(a, b)"
        )
    raise wrong_kind(operand, "something that a pick can see", advice)


def _split_by(
    context: Context, cells: Sequence[tuple[int, ...]], variables: Sequence[Variable], events: Sequence[EventNode]
) -> list[tuple[int, ...]]:
    """Each cell with the last of the events false and with it true, where the assumptions allow that."""
    within = able_to_tabulate(context, *events)
    finite = list(map(within.grids.finite, events))
    longer = ((*cell, truth) for cell in cells for truth in (0, 1))
    return [cell for cell in longer if can_happen(build.outcomes(variables, finite, cell), within.possibility)]


def _results(reader: Reader, thing: Variable | EventNode, node: tree.Expression) -> list[_Result]:
    """By position. An event's are false and true."""
    if isinstance(thing, Variable):
        describe = reader.context.names.describe
        return [
            _Result(build.is_value(thing, at), thing.name, value, describe(thing, at))
            for at, value in enumerate(thing.values)
        ]
    name = text = reader.written(node := tree.unbracketed(node))
    match node:
        case tree.Comparison(_, (left, right), (sign,)) if sign in _OPPOSITES:
            denial = f"{reader.written(left)} {_OPPOSITES[sign]} {reader.written(right)}"
        case tree.Prefix(_, "not", 1, tree.Name() as denied):
            denial = reader.written(denied)
        case tree.Name() | tree.Call() | tree.Aggregate():
            denial = f"not {name}"
        case _:
            text, denial = f"({name})" if isinstance(node, tree.Logic) else name, f"not ({name})"
    return [_Result(build.negation(thing), name, TRUTH_VALUES[0], denial), _Result(thing, name, TRUTH_VALUES[1], text)]


def _without_implied(seen: Sequence[_Result]) -> list[_Result]:
    """`x > 300` says all that `x > 100 and x > 300` does."""
    kept = list(seen)
    for each in seen:
        others = [other for other in kept if other is not each]
        if others and not can_happen([*(other.event for other in others), build.negation(each.event)]):
            kept = others
    return kept
