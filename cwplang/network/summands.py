"""Takes a quantity apart into a sum of products, whose parts are narrow quantities and events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cwplang import limits
from cwplang.graph import build
from cwplang.model import nodes
from cwplang.model.nodes import FALSE, TRUE, EventNode, Node, Numeric
from cwplang.model.rational import ONE
from cwplang.model.real import Real
from cwplang.network.factors import Tables
from cwplang.search.circuit import TooManySteps


class Summand(NamedTuple):
    amount: Numeric
    others: tuple[Node, ...] = ()
    """What it is multiplied by: events, and quantities that don't fit in one table with it."""


def summands(tables: Tables, quantity: Numeric, given: EventNode) -> list[Summand]:
    """The quantity where `given` holds, and 0 elsewhere. Amounts that one table can hold are added up first."""
    alike: dict[tuple[Node, ...], list[Numeric]] = defaultdict(list)
    for amount, others in _expanded(tables, quantity):
        if FALSE not in (others := (*others, *conjuncts(given))):
            alike[others].append(amount)
    return [Summand(each, others) for others, amounts in alike.items() for each in _gathered(tables, amounts)]


def conjuncts(event: Node) -> Iterator[Node]:
    """Events that all hold where this one does."""
    waiting = [event]
    while waiting:
        if isinstance(each := waiting.pop(), nodes.And):
            waiting += reversed(each.operands)
        elif each is not TRUE:
            yield each


def _expanded(tables: Tables, quantity: Numeric) -> list[Summand]:
    if not isinstance(quantity, Node) or (tables.sizes(quantity) is not None and not isinstance(quantity, nodes.Sum)):
        return [Summand(quantity)]
    operands = list(map(build.as_numeric, quantity.operands))
    match quantity:
        case nodes.Sum():
            parts = [(factor, each) for factor, each in zip(quantity.coefficients, operands) if factor]
            scaled = (_product(tables, [Summand(factor)], _expanded(tables, each)) for factor, each in parts)
            return [Summand(quantity.constant), *(each for part in scaled for each in part)]
        case nodes.Indicator():
            return [Summand(ONE, tuple(conjuncts(quantity.operands[0])))]
        case nodes.Select():
            return list(_branches(tables, quantity.operands))
        case nodes.Apply(function="*"):
            return _product(tables, *(_expanded(tables, each) for each in operands))
        case nodes.Apply(function="exp") if isinstance(total := operands[0], nodes.Sum):
            exponents = list(map(build.times, total.coefficients, map(build.as_numeric, total.operands)))
            factors = [build.as_node(build.apply("exp", each)) for each in _gathered(tables, exponents)]
            return [Summand(build.apply("exp", total.constant), tuple(factors))]
    return [Summand(ONE, (quantity,))]


def _branches(tables: Tables, operands: Sequence[Node]) -> Iterator[Summand]:
    earlier: tuple[Node, ...] = ()
    for event, value in zip((*operands[:-1:2], TRUE), (*operands[1::2], operands[-1])):
        assert isinstance(event, EventNode)
        yield from _product(
            tables, [Summand(ONE, (*earlier, *conjuncts(event)))], _expanded(tables, build.as_numeric(value))
        )
        earlier += (build.negation(event),)


def _product(tables: Tables, left: Sequence[Summand], right: Sequence[Summand]) -> list[Summand]:
    if len(left) * len(right) > limits.CIRCUIT_STEPS // 10:
        raise TooManySteps
    found = []
    for one, other in ((one, other) for one in left for other in right):
        if all(isinstance(each, Node) or each for each in (one.amount, other.amount)):
            amount, others = build.times(one.amount, other.amount), one.others + other.others
            if isinstance(amount, Node) and tables.sizes(amount) is None:
                amount, others = one.amount, (*others, build.as_node(other.amount))
            found.append(Summand(amount, others))
    return found


def _gathered(tables: Tables, amounts: Sequence[Numeric]) -> list[Numeric]:
    """The same sum, with each amount added to one whose variables include its own."""
    by_scope: dict[frozenset[int], list[Numeric]] = defaultdict(list)
    wide = []
    for amount in amounts:
        if (sizes := {} if isinstance(amount, Real) else tables.sizes(amount)) is None:
            wide.append(amount)
        else:
            by_scope[frozenset(sizes)].append(amount)
    groups = (
        [(ONE, amount) for scope in scopes for amount in by_scope[scope]] for scopes in nested(list(by_scope)).values()
    )
    return [*map(build.linear, groups), *wide]


def nested(scopes: Sequence[frozenset[int]]) -> dict[frozenset[int], list[frozenset[int]]]:
    """The scopes that lie in no other, each with itself and those that it is the first to hold."""
    groups: dict[frozenset[int], list[frozenset[int]]] = {}
    holding: dict[int | None, list[frozenset[int]]] = defaultdict(list)
    for scope in sorted(scopes, key=len, reverse=True):
        candidates = min((holding[each] for each in scope), key=len, default=holding[None])
        if (home := next((each for each in candidates if scope <= each), scope)) not in groups:
            for each in (None, *scope):
                holding[each].append(scope)
        groups.setdefault(home, []).append(scope)
    return groups
