"""The request of `ask`, with the terms that it tries when it is given none."""

from collections.abc import Iterator

from cwplang.graph import build
from cwplang.model import plan
from cwplang.model.bound import Term
from cwplang.model.continuous import Grid
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.nodes import Unknown
from cwplang.model.quantity import Quantity
from cwplang.model.rational import approximate
from cwplang.model.variable import Limits
from cwplang.model.wording import Wording
from cwplang.semantics.questions import formulas
from cwplang.semantics.questions.asking import Asking
from cwplang.semantics.questions.terms import asked, every_value, shown_values
from cwplang.semantics.values import Given
from cwplang.syntax import tree


def request(asking: Asking, node: tree.Query) -> plan.Request:
    terms = [asked(asking, each) for each in node.arguments]
    asking.compare_decisions(over_settings=any(each.formula is not None for each in terms))
    if asking.model.searched:
        values = (formulas.read(asking.context, each, Given()) for each in node.arguments)
        terms = [term._replace(formula=value) for term, value in zip(terms, values)] or list(_each_input(asking.model))
    elif not terms:
        stated = {
            *asking.context.lowered.bounds,
            *(bound for update in asking.model.updates for bound in update.bounds),
        }
        judged = [bound.term for bound in asking.model.beliefs.bounds if bound.is_plain and bound in stated]
        distinct: dict[object, Term] = {}
        for term in (*(each.term for each in every_value(asking) if each.formula is None), *judged):
            if asking.context.possibility.meets(term.given):
                distinct.setdefault(_identity(term), term)
        terms = [plan.Asked(term, asking.model.beliefs) for term in distinct.values()]
    return plan.Ask(tuple(terms), asking.clauses.level())


def _each_input(model: Model) -> Iterator[plan.Asked]:
    """Each unknown that the decisions depend on, and each probability."""
    for variable in (model.beliefs.variables[each] for each in sorted(model.decision_variables)):
        if isinstance(variable, Limits):
            yield plan.Asked(variable.term, model.beliefs, formula=Unknown(variable))
        if isinstance(variable, Grid):
            mean = Term(Quantity.of(variable.table(variable.numbers)), wording=Wording.of("E", spelled(variable.name)))
            yield plan.Asked(mean, model.beliefs, formula=build.expectation(build.numbers_of(variable)))
        for at in () if isinstance(variable, Limits | Grid) else shown_values(variable):
            value = build.expectation(build.indicator(build.is_value(variable, at)))
            yield plan.Asked(variable.chance(at), model.beliefs, formula=value)


def _identity(term: Term) -> object:
    """Equal for terms that are the same however they were written."""
    if len(term.quantity.tables) != 1:
        return term.text
    table = term.quantity.joined()
    return table.scope, approximate(table.values)[table.codes].tobytes(), term.given.key
