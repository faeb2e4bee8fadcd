"""`pick`: later choices, expanded to every strategy."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod

import numpy as np

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Span
from cwplang.model.quantity import Quantity
from cwplang.model.table import Table, check_size, join, spread
from cwplang.model.variable import Variable
from cwplang.semantics.coercion import Operand, as_quantity
from cwplang.semantics.context import Context
from cwplang.semantics.values import Choice, Strategy, Value


def require_few(count: int, span: Span) -> None:
    if count > limits.DECISIONS:
        shown = f"{count:,}" if count < 10**15 else "over 10^15"
        message = f"this makes {shown} decisions or strategies, past the limit of {limits.DECISIONS:,}"
        raise Problem(Code.LIMIT, span, message, "offer fewer options, or see fewer variables before each choice")


def for_each_strategy(operands: Sequence[Operand], work_out: Callable[[Sequence[Operand]], Value]) -> Value:
    """Applies an operation once, or, if operands hold picks, once for each way of making them."""
    if not any(isinstance(operand.value, Choice) for operand in operands):
        return work_out(operands)
    ways = [value.strategies if isinstance(value, Choice) else [Strategy((), (), value)] for value, _ in operands]
    require_few(prod(map(len, ways)), operands[0].span.through(operands[-1].span))
    return Choice(
        [
            Strategy(
                sum((each.picks for each in chosen), ()),
                sum((each.rules for each in chosen), ()),
                work_out([Operand(each.value, operand.span) for each, operand in zip(chosen, operands)]),
            )
            for chosen in product(*ways)
        ]
    )


def strategy_name(base: str, strategy: Strategy) -> str:
    return f"{base}[{', '.join(strategy.picks)}]"


def possible_cells(context: Context, variables: Sequence[Variable]) -> Iterator[tuple[int, ...]]:
    """The combinations of values that the assumptions allow, the first variable varying slowest."""
    check_size({variable.id: len(variable.values) for variable in variables})
    allowed = context.possibility.within(tuple(sorted(variable.id for variable in variables)))
    axes = [[variable.id for variable in variables].index(each) for each in allowed.scope]
    cells = product(*(range(len(variable.values)) for variable in variables))
    return (cell for cell in cells if allowed.mask[tuple(cell[axis] for axis in axes)])


def pick(context: Context, named: Sequence[tuple[str, Operand]], seen: Sequence[Variable], span: Span) -> Choice:
    options = [option for name, operand in named for option in _options(context, name, operand)]
    cells = list(possible_cells(context, seen))
    require_few(len(options) ** min(len(cells), 64), span)

    tables = [table for _, _, table in options]
    scope = join(*tables, *(variable.equals(0) for variable in seen))
    firsts = np.cumsum([0, *(len(table.values) for table in tables)])
    shape = [len(context.variables[variable].values) for variable in scope]
    codes = np.stack([np.broadcast_to(spread(t.codes, t.scope, scope) + at, shape) for t, at in zip(tables, firsts)])
    values = [value for table in tables for value in table.values]
    numbered = np.zeros([len(variable.values) for variable in seen], np.int64)
    for number, cell in enumerate(cells):
        numbered[cell] = number
    ids = [variable.id for variable in seen]
    what_is_seen = spread(numbered.transpose(np.argsort(ids)), tuple(sorted(ids)), scope)

    cases = [" and ".join(variable.describe(at) for variable, at in zip(seen, cell)) for cell in cells]
    rules = [[f"if {case}: {action}" if case else action for _, action, _ in options] for case in cases]
    strategies = []
    for chosen in product(range(len(options)), repeat=len(cells)):
        context.inputs.checkpoint()
        table = Table(scope, np.take_along_axis(codes, np.array(chosen)[what_is_seen][None], 0)[0], values).compacted()
        picks = tuple(options[option][0] for option in chosen)
        strategies.append(Strategy(picks, tuple(map(list.__getitem__, rules, chosen)), Quantity.of(table)))
    return Choice(strategies)


def _options(context: Context, name: str, operand: Operand) -> Iterator[tuple[str, str, Table]]:
    """The name, description and payoff of an option, or of each of its strategies if it holds a pick itself."""
    if not isinstance(operand.value, Choice):
        yield name, name, as_quantity(context, operand).joined()
        return
    for each in operand.value.strategies:
        table = as_quantity(context, Operand(each.value, operand.span)).joined()
        yield strategy_name(name, each), f"{name} ({'; '.join(each.rules)})", table
