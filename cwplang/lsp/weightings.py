"""Which `weighting` statement holds at a place in a model."""

from collections.abc import Sequence

from cwplang.diagnostics import Source, Span
from cwplang.lsp.symbols import Symbols
from cwplang.syntax import tree


def weighting_at(symbols: Symbols, place: Span) -> tree.Weighting | None:
    """The last one above it, through included files, that did not end with an `expert` block."""
    including: list[Source] = [symbols.root]

    def search(
        statements: Sequence[tree.Statement], found: tree.Weighting | None
    ) -> tuple[tree.Weighting | None, bool]:
        """The one that holds at the place or else at the end of the statements, and whether the place was reached."""
        for statement in statements:
            is_reached = False
            if isinstance(statement, tree.Weighting):
                found = statement
            elif isinstance(statement, tree.Include):
                for file in symbols.included_at(statement.file.span)[:1]:
                    if file not in including:
                        including.append(file)
                        found, is_reached = search(symbols.files[file].statements, found)
                        including.pop()
            elif block := getattr(statement, "block", None):
                inner, is_reached = search(block.statements, found)
                found = inner if is_reached or not isinstance(statement, tree.Expert) else found
            source, start, end = statement.span
            if is_reached or (source is place.source and start <= place.start < end):
                return found, True
        return found, False

    return search(symbols.files[symbols.root].statements, None)[0]
