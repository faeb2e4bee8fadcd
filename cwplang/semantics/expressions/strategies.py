"""`pick`: later choices, expanded to every strategy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from cwplang.diagnostics import Code, Problem, Span
from cwplang.model.quantity import Quantity
from cwplang.model.table import Table, join, spread
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.expressions.coercion import Operand, as_quantity
from cwplang.semantics.names import indexed
from cwplang.semantics.refusals import require_few_decisions
from cwplang.semantics.values import Choice, Strategy, Value

_MOST_PAYOFFS = 100_000_000
"""Each strategy has a table of its own, so the limits on strategies and on cells alone would not save the memory."""


class _Rule(str):
    """`if closed: drill`. The rules that answer one case of one pick, in different strategies, share an occasion."""

    occasion: object


class _Way(NamedTuple):
    """One way of making the picks in an operation's operands, with what each operand then is."""

    picks: tuple[str, ...]
    rules: tuple[str, ...]
    values: tuple[Value, ...]


def _require_small(strategies: int, cells: int, span: Span) -> None:
    if strategies * cells > _MOST_PAYOFFS:
        message = f"{strategies:,} strategies over {cells:,} cells pass the limit of {_MOST_PAYOFFS:,} payoffs in all"
        raise Problem(Code.LIMIT, span, message, "offer fewer options, or give the variables fewer values")


def for_each_strategy(operands: Sequence[Operand], work_out: Callable[[Sequence[Operand]], Value]) -> Value:
    """Applies an operation once, or, if operands hold picks, once for each way of making them."""
    if not any(isinstance(operand.value, Choice) for operand in operands):
        return work_out(operands)
    span = operands[0].span.through(operands[-1].span)
    ways = [_Way((), (), ())]
    for operand in operands:
        value = operand.value
        ways = _joined(ways, value.strategies if isinstance(value, Choice) else [Strategy((), (), value)], span)
    spans = [operand.span for operand in operands]
    strategies = [Strategy(picks, rules, work_out(list(map(Operand, values, spans)))) for picks, rules, values in ways]
    return Choice(strategies, _seen_in(operands))


def _seen_in(operands: Iterable[Operand]) -> frozenset[int]:
    return frozenset(each for value, _ in operands if isinstance(value, Choice) for each in value.seen)


def _joined(ways: Sequence[_Way], strategies: Sequence[Strategy], span: Span) -> list[_Way]:
    """A pick that is named twice, as in `gain - 0.3 * max(gain, 0)`, is still made once."""
    earlier = {_occasion(rule): at for at, rule in enumerate(ways[0].rules)}
    occasions = list(map(_occasion, strategies[0].rules))
    shared = [(at, earlier[occasion]) for at, occasion in enumerate(occasions) if occasion in earlier]
    new = [at for at, occasion in enumerate(occasions) if occasion not in earlier]
    agreeing = defaultdict(list)
    for strategy in strategies:
        agreeing[tuple(strategy.picks[here] for here, _ in shared)].append(strategy)
    matches = [agreeing[tuple(way.picks[there] for _, there in shared)] for way in ways]
    require_few_decisions(sum(map(len, matches)), span)
    return [
        _Way((*way.picks, *(picks[at] for at in new)), (*way.rules, *(rules[at] for at in new)), (*way.values, value))
        for way, found in zip(ways, matches)
        for picks, rules, value in found
    ]


def _occasion(rule: str) -> object:
    assert isinstance(rule, _Rule)
    return rule.occasion


def strategy_name(base: str, strategy: Strategy) -> str:
    return f"{base}[{', '.join(strategy.picks)}]"


def pick(context: Context, named: Sequence[tuple[str, Operand]], seen: Sequence[Variable], span: Span) -> Choice:
    options = [option for name, operand in named for option in _options(context, name, operand)]
    cells = list(context.possible_cells(seen))
    require_few_decisions(len(options) ** min(len(cells), 64), span)

    tables = [table for _, _, table in options]
    scope = join(*tables, *(variable.equals(0) for variable in seen))
    firsts = np.cumsum([0, *(len(table.values) for table in tables)])
    shape = [len(context.variables[variable].values) for variable in scope]
    _require_small(len(options) ** len(cells), prod(shape), span)
    codes = np.stack([np.broadcast_to(spread(t.codes, t.scope, scope) + at, shape) for t, at in zip(tables, firsts)])
    values = [value for table in tables for value in table.values]
    numbered = np.zeros([len(variable.values) for variable in seen], np.int64)
    for number, cell in enumerate(cells):
        numbered[cell] = number
    ids = [variable.id for variable in seen]
    what_is_seen = spread(numbered.transpose(np.argsort(ids)), tuple(sorted(ids)), scope)

    cases = [" and ".join(map(context.names.describe, seen, cell)) for cell in cells]
    rules = [_rules(case, [action for _, action, _ in options]) for case in cases]
    strategies = []
    for chosen in product(range(len(options)), repeat=len(cells)):
        context.inputs.checkpoint()
        table = Table(scope, np.take_along_axis(codes, np.array(chosen)[what_is_seen][None], 0)[0], values).compacted()
        picks = tuple(options[option][0] for option in chosen)
        strategies.append(Strategy(picks, tuple(map(list.__getitem__, rules, chosen)), Quantity.of(table)))
    return Choice(strategies, _seen_in(operand for _, operand in named).union(ids))


def _rules(case: str, actions: Sequence[str]) -> list[_Rule]:
    rules, occasion = [_Rule(f"if {case}: {action}" if case else action) for action in actions], object()
    for rule in rules:
        rule.occasion = occasion
    return rules


def _options(context: Context, name: str, operand: Operand) -> Iterator[tuple[str, str, Table]]:
    """The name, description and payoff of an option, or of each of its strategies if it holds a pick itself."""
    if not isinstance(operand.value, Choice):
        yield name, name, as_quantity(context, operand).joined()
        return
    for each in operand.value.strategies:
        table = as_quantity(context, Operand(each.value, operand.span)).joined()
        yield indexed(name, each.picks, operand.span), f"{name} ({'; '.join(each.rules)})", table
