"""The answers about decision trees over ordinary variables whose strategies are not listed. Each asks a `Forest`."""

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.graph import build, lower
from cwplang.graph.stages import Tree, as_tree, choice_among
from cwplang.lp.form import LinearForm
from cwplang.model.beliefs import Beliefs, Settling
from cwplang.model.bound import Condition
from cwplang.model.model import Model
from cwplang.model.nodes import TRUE, EventNode, Numeric, variables_in
from cwplang.model.plan import Value
from cwplang.model.rational import ZERO
from cwplang.search.budget import Budget
from cwplang.solvers.interface import Ends, Prices, Range, Standing, Standings, Witness
from cwplang.solvers.linear.forest import Forest, Least
from cwplang.solvers.linear.witness import at_optimum, variables_shown


def standings(engine: Engine, model: Model, given: Condition, budget: Budget) -> Standings:
    assert model.searched
    trees, variables = [as_tree(each) for each in model.searched.utilities], model.compared(given)

    def distances(beliefs: Beliefs, part: Budget) -> tuple[list[Least], fmpq]:
        forest = Forest(engine, beliefs, trees, given.event, part)
        return list(map(forest.distance, range(len(trees)))), forest.least.value

    grounds = engine.ranked(model.beliefs, variables)
    has_sure_loss = engine.stated(model.beliefs, variables).has_sure_loss
    first, least = second, incoherence = distances(grounds.beliefs, budget.part(0.6 if has_sure_loss else 1))
    is_reconciled = has_sure_loss and model.beliefs.settling is Settling.EVENLY
    if has_sure_loss:
        second, other = distances(engine.tie_breaking(model.beliefs, variables).beliefs, budget)
        incoherence = other if is_reconciled else least
    is_alone = sum(each.proved == 0 for each in first) == 1
    found = []
    for tree, own, again in zip(trees, first, second):
        strategy = tree.strategy(own.taken) if own.taken else None
        if own.proved is None or not own.is_settled:
            found.append(Standing(bracket=own.bracket, strategy=strategy))
        else:
            order = own.proved, (again.reached or ZERO) if has_sure_loss else ZERO
            standing = Standing(order, order[is_reconciled], own.proved if is_reconciled else None, strategy=strategy)
            found.append(standing._replace(is_alone=is_alone and not own.proved))
    return Standings(found, incoherence, grounds.contradictions)


def best_expectations(
    engine: Engine, beliefs: Beliefs, payoff: Numeric, given: EventNode, level: fmpq | None, budget: Budget
) -> Range:
    """The range of a tree's expectation with the best later choices."""
    tree, event = as_tree(payoff), lower.event(given)
    grounds = engine.at(level, beliefs, {each.id for each in variables_in(build.as_node(payoff))} | event.variables)
    forest = Forest(engine, grounds.beliefs, [tree], event, budget)
    least = forest.least.value
    found = Range(None, least if level is None else level, least, contradictions=grounds.contradictions)
    if level is not None and level < least:
        return found
    forest.confine(least if level is None else level)
    low, high = forest.program.minimum(forest.value(tree)).value, forest.greatest_lead(tree, LinearForm())
    assert high.proved is not None and high.reached is not None
    low = min(low, -high.reached)
    return found._replace(ends=(low, -high.proved), reached=(low, -high.reached), is_settled=high.is_settled)


def witness(engine: Engine, model: Model, decision: int, given: Condition, budget: Budget) -> Witness:
    assert model.searched
    grounds, shown = engine.ranked(model.beliefs, model.compared(given)), variables_shown(model, given)
    trees = list(map(as_tree, model.searched.utilities))
    forest = Forest(engine, grounds.beliefs, trees, given.event, budget, [e.chance(0).under(given) for e in shown])
    if (found := forest.distance(decision)).taken is None:
        return Witness(grounds.contradictions, bracket=found.bracket)
    with forest.as_best(decision), forest.taking(found.taken):
        optimum = forest.program.minimum(forest.cone.loss, exactly=True)
        rival_rows = {row: at for at, row in enumerate(forest.tree_rows) if at != decision}
        result = at_optimum(forest.cone, forest.program, optimum, shown, given, rival_rows)
    distance = None if found.bracket else result.distance
    return result._replace(contradictions=grounds.contradictions, distance=distance, bracket=found.bracket)


def prices(engine: Engine, model: Model, request: Value, budget: Budget) -> Prices:
    """Without a utility. Choosing with the information is one tree and choosing without it another: the price is the gap."""
    payoffs, given = [each.formula for each in model.decisions], request.given.event
    if request.cases:
        informed = choice_among(payoffs, request.cases)
    else:
        informed = Tree(build.apply("max", *(as_tree(each).foreseen() for each in payoffs)), TRUE)
    seen = {each.id for case in request.cases for each in variables_in(case)}
    grounds = engine.at(request.level, model.beliefs, model.compared(request.given) | seen)

    def against(uninformed: Tree, part: Budget) -> Prices:
        forest = Forest(engine, grounds.beliefs, [informed, uninformed], given, part)
        least = forest.least.value
        result = Prices(least if request.level is None else request.level, least, grounds.contradictions)
        if result.level < least:
            return result
        forest.confine(result.level)
        low = forest.greatest_lead(uninformed, forest.value(informed), share=0.5)
        high = forest.greatest_lead(informed, forest.value(uninformed))
        proved, reached = (_as_prices(*each) for each in zip(low[:2], high[:2]))
        return result._replace(net=proved, reached=None if proved == reached else reached)

    blind = [each.formula for each in model.decisions if each.seen.isdisjoint(request.variables)]
    is_on_offer = 0 < len(blind) < len(payoffs)
    net = against(choice_among(payoffs, [TRUE]), budget.part(0.6 if is_on_offer else 1))
    return net._replace(gross=against(choice_among(blind, [TRUE]), budget).net) if is_on_offer else net


def _as_prices(least: fmpq | None, greatest_negated: fmpq | None) -> Ends:
    assert least is not None and greatest_negated is not None
    return max(min(least, -greatest_negated), ZERO), max(-greatest_negated, ZERO)
