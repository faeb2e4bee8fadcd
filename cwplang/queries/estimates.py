"""The unknowns that a range leaves out, because a best estimate holds each at one value."""

from cwplang.model import plan
from cwplang.model.model import Model
from cwplang.model.variable import Role


def held_at_estimates(model: Model, request: object) -> tuple[str, ...]:
    """For `bounds` and `infer` at level 0: the unknowns that bear on it, and of which only `near` says anything."""
    match request:
        case plan.Bounds(terms, level, None) if not level:
            formulas = [each.formula for each in terms if each.formula is not None]
            plain = [each.term for each in terms if each.formula is None and each.beliefs is model.beliefs]
        case plan.Infer(_, bounds, beliefs, margins) if beliefs is model.beliefs:
            formulas, plain = [each.formula for each in margins], [each.term for each in bounds]
        case _:
            return ()
    if not model.has_recipe:
        return ()
    inputs = {each.id for each in model.inputs_of(formulas)}.union(*(term.variables for term in plain))
    held = {
        each
        for group in model.beliefs.groups_about(inputs)
        if group.bounds and all(bound.before.startswith("near ") and bound.confidence for bound in group.bounds)
        for each in group.bounds[0].variables
    }
    variables = (model.beliefs.variables[each] for each in sorted(held))
    return tuple(each.name for each in variables if each.role is Role.UNKNOWN)
