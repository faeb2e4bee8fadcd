"""`not`, `and`, `or` and `implies`, and the two ways to branch: `if` and a list of cases."""

from collections.abc import Iterable, Sequence

from cwplang.diagnostics import Code, Problem, Span
from cwplang.graph import build
from cwplang.model.nodes import FALSE, TRUE, EventNode, Is, QuantityNode, Truth
from cwplang.model.rational import ONE
from cwplang.model.real import Real
from cwplang.semantics.expressions.coercion import as_event, as_payoff, as_probabilities, is_event
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.values import Gap, Items, Operand, Proviso, Value, only_where, provisos_of
from cwplang.syntax import tree

_Branch = tuple[EventNode, Operand[Value]]


def negation(reader: Reader, node: tree.Prefix) -> Operand[Value]:
    operand = _event(reader, node.operand)
    return Operand(build.negation(operand.value) if node.times % 2 else operand.value, node.span, operand.provisos)


def compound(reader: Reader, node: tree.Logic) -> Operand[Value]:
    if "xor" not in node.operators:
        return run_of(reader, node.operators[0], node.operands, node.span)
    result = _event(reader, node.operands[0])
    for word, each in zip(node.operators, node.operands[1:]):
        pair = [result, _event(reader, each)]
        either = Operand(build.either(result.value, pair[1].value), node.span, provisos_of(pair))
        result = either if word == "xor" else connected("or", pair, node.span)
    return result


def run_of(reader: Reader, word: str, nodes: Sequence[tree.Expression], span: Span) -> Operand[EventNode]:
    """`and`, `or` or `implies`. An operand that settles it outright excuses the others, as in `i > 1 and f[i - 1]`."""
    decisive = FALSE if word == "and" else TRUE
    operands, problems = [], []
    for node in nodes:
        try:
            operand = _event(reader, node)
        except Problem as problem:
            if problem.diagnostic.code is Code.LIMIT:
                raise
            problems.append(problem)
            continue
        if word == "implies" and node is not nodes[-1]:
            operand = operand._replace(value=build.negation(operand.value))
        if operand.value is decisive and not operand.provisos:
            return Operand(decisive, span)
        operands.append(operand)
    if problems:
        raise problems[0]
    return connected(word, operands, span)


def connected(word: str, operands: Sequence[Operand[EventNode]], span: Span) -> Operand[EventNode]:
    """`and` or else `or`. An operand's gaps matter only where no other settles the answer, as in `n > 0 and 1 / n < 2`."""
    event = (build.all_of if word == "and" else build.any_of)(operand.value for operand in operands)
    if not provisos_of(operands):
        return Operand(event, span)

    def leaves_open(operand: Operand[EventNode]) -> EventNode:
        gaps = (each.event for each in operand.provisos if isinstance(each, Gap))
        return build.any_of((operand.value if word == "and" else build.negation(operand.value), *gaps))

    opens = list(map(leaves_open, operands))
    unsettled, narrowed = build.all_of(opens), list[Proviso]()
    for at, operand in enumerate(operands):
        for each in operand.provisos:
            # A gap lies inside what its own operand leaves open, so all gaps can share one event.
            narrowed += only_where(
                unsettled if isinstance(each, Gap) else build.all_of(opens[:at] + opens[at + 1 :]), [each]
            )
    return Operand(event, span, tuple(dict.fromkeys(narrowed)))


def conditional(reader: Reader, node: tree.Conditional) -> Operand[Value]:
    """A whole run of `else if`, at once. A branch that can never be taken is not read."""
    branches: list[_Branch] = []
    provisos: list[Proviso] = []
    rest: tree.Expression = node
    while isinstance(rest, tree.Conditional):
        condition = _event(reader, rest.condition)
        provisos += _after(branches, condition.provisos)
        if not isinstance(condition.value, Truth):
            branches.append((condition.value, reader.operand(rest.then)))
        rest = rest.then if condition.value is TRUE else rest.otherwise
    otherwise = reader.operand(rest)
    result = _selected(reader, branches, otherwise, node.span) if branches else otherwise
    return result._replace(span=node.span, provisos=(*provisos, *result.provisos))


def cases(reader: Reader, node: tree.Cases) -> Operand[Value]:
    keys, branches, otherwise = [], [], None
    for case in node.cases:
        if case.key is None and case is not node.cases[-1]:
            raise Problem(Code.MISPLACED, case.span, "`else` covers whatever is left", "put it last")
        if case.key is None:
            otherwise = reader.operand(case.value)
        else:
            keys.append(_event(reader, case.key))
            branches.append((keys[-1].value, reader.operand(case.value)))
    provisos = provisos_of(keys)
    if quantity := _per_value(branches, otherwise):
        return Operand(quantity, node.span, provisos)
    covered = build.linear((ONE, build.indicator(key.value)) for key in keys)
    if not _plainly_exclusive([key.value for key in keys]):
        advice = "make the events exclusive, or use `if ... then ... else`"
        provisos += (Gap(build.compare(covered, ">", ONE), node.span, Code.CASE_COVERAGE, "two cases apply", advice),)
    if otherwise is None:
        advice = "add that case, or end the list with `else: ...`"
        provisos += (Gap(build.compare(covered, "="), node.span, Code.CASE_COVERAGE, "no case applies", advice),)
        otherwise = branches[-1][1]
    result = _selected(reader, branches, otherwise, node.span)
    return result._replace(provisos=provisos + result.provisos)


def _plainly_exclusive(events: Sequence[EventNode]) -> bool:
    """Whether there is only one, or they are different values of one variable."""
    values = {(each.variable, each.position) for each in events if isinstance(each, Is)}
    return len(events) == 1 or (len(values) == len(events) and len({variable for variable, _ in values}) == 1)


def _per_value(branches: Sequence[_Branch], otherwise: Operand[Value] | None) -> QuantityNode | None:
    """The commonest list of all, if this is one: a number for each value of one variable."""
    if not branches or not isinstance(first := branches[0][0], Is):
        return None
    listed = {key.position: value for key, value in branches if isinstance(key, Is) and key.variable is first.variable}
    operands = [listed.get(position, otherwise) for position in range(len(first.variable.values))]
    numbers = [each.value for each in operands if each and isinstance(each.value, Real) and not each.provisos]
    is_whole = len(listed) == len(branches) and len(numbers) == len(operands)
    return build.per_value(first.variable, numbers) if is_whole else None


def _selected(reader: Reader, branches: Sequence[_Branch], otherwise: Operand[Value], span: Span) -> Operand[Value]:
    """The operand of the first event that holds. It is an event if they all are, and likewise a list of probabilities."""
    context = reader.context
    events, operands = [event for event, _ in branches], [*(operand for _, operand in branches), otherwise]
    if reader.lists_probabilities and (lists := [e.value for e in operands if isinstance(e.value, Items)]):
        columns = zip(*(as_probabilities(context, each, len(lists[0].items)) for each in operands))
        selects = [build.select(zip(events, column), column[-1]) for column in columns]
        return Operand(Items(selects), span, _where_taken(branches, operands))
    quantities = [as_payoff(context, operand) for operand in operands]
    value: Value = build.select(zip(events, (each.value for each in quantities)), quantities[-1].value)
    if all(is_event(operand.value) for operand in operands):
        *thens, value = (as_event(context, operand).value for operand in operands)
        for event, then in reversed(list(zip(events, thens))):
            value = build.any_of((build.all_of((event, then)), build.all_of((build.negation(event), value))))
    return Operand(value, span, _where_taken(branches, quantities))


def _where_taken(branches: Sequence[_Branch], operands: Sequence[Operand[Value]]) -> tuple[Proviso, ...]:
    """The provisos of each branch's operand, and then of the `else`, where that is the one taken."""
    provisos: list[Proviso] = []
    for at, (event, operand) in enumerate(zip((*(event for event, _ in branches), TRUE), operands)):
        if operand.provisos:
            provisos += _after(branches[:at], only_where(event, operand.provisos))
    return tuple(dict.fromkeys(provisos))


def _after(branches: Iterable[_Branch], provisos: Sequence[Proviso]) -> Sequence[Proviso]:
    """The provisos of a value that matters only where none of some branches is taken."""
    return provisos and only_where(build.all_of(build.negation(event) for event, _ in branches), provisos)


def _event(reader: Reader, node: tree.Expression) -> Operand[EventNode]:
    return as_event(reader.context, reader.operand(node))
