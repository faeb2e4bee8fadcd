"""The `independent` statement. `lowering.independence` derives its bounds."""

from cwplang.diagnostics import Code, Diagnostic, Problem, Severity
from cwplang.model.names import spelled
from cwplang.model.variable import Role
from cwplang.semantics.context import Context
from cwplang.semantics.draft import Independence
from cwplang.semantics.expressions.checker import Checker
from cwplang.syntax import tree

_MANY = 8


def declare(context: Context, node: tree.Independent) -> None:
    reader = Checker(context)
    variables, given = (tuple(map(reader.variable, names)) for names in (node.variables, node.given))
    for at, (name, variable) in enumerate(zip((*node.variables, *node.given), (*variables, *given))):
        if variable in (*variables, *given)[:at]:
            raise Problem(Code.WRONG_ARGUMENTS, name.span, f"{spelled(variable.name)} is named twice", "name each once")
        if variable.role is Role.CHANCE:
            message = f"{spelled(variable.name)} is a chance, which is already independent of all but its parents"
            raise Problem(Code.WRONG_KIND, name.span, message, "leave it out; name its parents where it is declared")
    if len(variables) < 2:
        advice = "name the others too"
        raise Problem(Code.WRONG_ARGUMENTS, node.span, "independence takes two or more variables", advice)
    if len(variables) > _MANY:
        message = (
            f"with {len(variables)} variables, `independent` repeats each bound for every combination of the others"
        )
        advice = (
            "if they are independent in the usual sense, declare them with `chance`: it is far quicker, and tighter"
        )
        context.report(Diagnostic(Code.MANY_INDEPENDENT, node.span, message, advice, severity=Severity.NOTE))
    context.draft.independence.append(Independence(variables, given, context.origin(node.span)))
