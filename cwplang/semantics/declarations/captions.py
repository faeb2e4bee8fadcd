"""`title` and `unit`: words for the reader, on which no number depends."""

from cwplang.diagnostics import Code, Problem
from cwplang.semantics.context import Context
from cwplang.syntax import tree


def declare(context: Context, node: tree.Caption) -> None:
    """A later title replaces an earlier one. A second unit is refused, since no payoff would be converted to it."""
    captions, text = context.draft.captions, node.text.strip()
    if not text:
        raise Problem(
            Code.SYNTAX, node.span, f"this {node.keyword} is empty", "put words between the quotes, or delete it"
        )
    if node.keyword == "unit" and captions.unit not in (None, text):
        message = f'payoffs are already counted in "{captions.unit}"'
        raise Problem(Code.DECLARED_TWICE, node.span, message, "keep one `unit`, and write every payoff in it")
    context.draft.captions = captions._replace(**{node.keyword: text})
