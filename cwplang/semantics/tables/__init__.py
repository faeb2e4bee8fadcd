"""Statements that read a table. Each is imported when it is first met, since most models have none."""

from collections.abc import Generator

from cwplang.semantics.context import Context
from cwplang.syntax import tree


def from_table(context: Context, node: tree.FromTable) -> None:
    from cwplang.semantics.tables import cases, payoffs, ranges, scenarios

    declarations = {"decisions": payoffs.declare, "states": scenarios.declare, "unknowns": ranges.declare}
    declarations.get(node.keyword, cases.observe)(context, node)


def rounds(context: Context, loop: tree.Loop, file: tree.File) -> Generator[None, None, None]:
    """Yields inside each round, with the loop's variable bound to a row."""
    from cwplang.semantics.tables import rows

    return rows.rounds(context, loop, file)
