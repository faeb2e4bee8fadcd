"""Turns the event in which a formula with unknowns has no value into what each setting must meet to stay out of it."""

from collections.abc import Iterator

from cwplang.diagnostics import Diagnostic
from cwplang.graph import build
from cwplang.graph.enclosure import enclosure
from cwplang.model import nodes
from cwplang.model.network import Requirement, Sign
from cwplang.model.nodes import TRUE, UNKNOWNS, EventNode, Node
from cwplang.model.rational import ONE

_ROUNDING = 1e-12
_AVOIDED_BY = {
    ("<", False): [(ONE, Sign.NONNEGATIVE)],
    (">", False): [(-ONE, Sign.NONNEGATIVE)],
    ("=", False): [(ONE, Sign.NONZERO)],
    ("<", True): [(-ONE, Sign.POSITIVE)],
    (">", True): [(ONE, Sign.POSITIVE)],
    ("=", True): [(ONE, Sign.NONNEGATIVE), (-ONE, Sign.NONNEGATIVE)],
}
"""By a comparison's sign, and whether it is negated: the signs that multiples of its operand must have to keep it false."""


def avoiding(gap: EventNode, failure: Diagnostic, within: EventNode = TRUE) -> Iterator[Requirement | EventNode]:
    """What keeps every state and setting out of an event: requirements, and events without unknowns that can't be possible.

    What the unknowns' limits plainly ensure is left out. Of two comparisons that might both hold, the first is ruled out.
    """
    is_negated = isinstance(gap, nodes.Not)
    inner = gap.operands[0] if is_negated else gap
    operands = [each for each in inner.operands if isinstance(each, EventNode)]
    if isinstance(inner, nodes.Compare):
        for factor, sign in _AVOIDED_BY[inner.sign, is_negated]:
            quantity = build.as_node(build.times(factor, build.as_numeric(inner.operands[0])))
            if not _plainly_has(quantity, sign):
                is_searched = inner.holds & UNKNOWNS
                yield Requirement(quantity, sign, within, failure) if is_searched else build.all_of((within, gap))
    elif isinstance(gap, nodes.Or):
        for each in operands:
            yield from avoiding(each, failure, within)
    elif isinstance(gap, nodes.And) and gap.holds & UNKNOWNS:
        within = build.all_of([within, *(each for each in operands if not each.holds & UNKNOWNS)])
        ways = [list(avoiding(each, failure, within)) for each in operands if each.holds & UNKNOWNS]
        yield from ways[0] if all(ways) else ()
    else:
        yield build.all_of((within, gap))


def _plainly_has(quantity: Node, sign: Sign) -> bool:
    low, high = enclosure(build.as_numeric(quantity))
    if sign is Sign.NONNEGATIVE:
        return low >= (-_ROUNDING * min(high, 1.0) if quantity.holds & UNKNOWNS else 0.0)
    return low > 0 or (sign is Sign.NONZERO and high < 0)
