"""Statements that hold other statements: `expert`, `for` and `include`."""

from contextlib import closing
from pathlib import PurePath

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source
from cwplang.model.names import spelled
from cwplang.model.rational import write_decimal
from cwplang.semantics import lookahead, tables
from cwplang.semantics.context import Context, Place, RunBlock
from cwplang.semantics.expressions import domains
from cwplang.semantics.expressions.checker import Checker
from cwplang.semantics.expressions.reader import Reader
from cwplang.syntax import tree


def expert(context: Context, node: tree.Expert, run: RunBlock) -> None:
    reader = Checker(context)
    name = _expert_name(reader, node.name)
    earlier = context.draft.experts.setdefault(name, None)
    if node.weight:
        weight = reader.rational(node.weight)
        if weight < 0:
            advice = "to leave an expert out, give the weight 0"
            raise Problem(Code.OUT_OF_RANGE, node.weight.span, "an expert's weight can't be negative", advice)
        if earlier is not None and earlier != weight:
            message = f"{spelled(name)} already has the weight {write_decimal(earlier)}"
            raise Problem(Code.DECLARED_TWICE, node.weight.span, message, "give the weight once")
        context.draft.experts[name] = weight
    weighting = context.draft.weighting
    with context.inside(context.frame._replace(place=Place.EXPERT, expert=name)):
        run(context, node.block.statements)
    context.draft.weighting = weighting


def _expert_name(reader: Reader, node: tree.Label) -> str:
    """The model's `alice` is the `Alice` that a table has named already."""
    context, name = reader.context, reader.word(node)
    if isinstance(node, tree.Field):
        context.names.from_tables.setdefault(name.casefold(), name)
    spelling = context.names.from_tables.get(name.casefold(), name)
    return spelling if spelling in context.draft.experts and name not in context.draft.experts else name


def loop(context: Context, node: tree.Loop, run: RunBlock) -> None:
    lookahead.require_room(context, node)
    if isinstance(node.domain, tree.File):
        rounds = tables.rounds(context, node, node.domain)
    else:
        rounds = domains.rounds(Checker(context), node.name, node.domain)
    has_run = False
    with closing(rounds):
        for _ in rounds:
            if node.filter is None or _passes(context, node.filter):
                has_run = True
                run(context, node.block.statements)
    # Inside another loop, it is normal for some rounds to find no rows.
    if isinstance(node.domain, tree.File) and node.filter and not has_run and not context.frame.where:
        message = f"no row of {node.domain.path} meets this condition"
        context.warn(Code.NO_EFFECT, node.filter.span, message, "check it against the table's cells")


def _passes(context: Context, condition: tree.Expression) -> bool:
    with domains.naming_round(context):
        return domains.passes(Checker(context), condition)


def include(context: Context, node: tree.Include, run: RunBlock) -> None:
    source = context.inputs.loader.model(node.file.path, node.file.span)
    chain = context.frame.including or (node.span.source.name,)
    # The outermost file was not read by the loader, and may go by another path.
    name = (
        chain[0] if context.agenda.history and _is_same(source, context.agenda.history[-1].span.source) else source.name
    )
    if name in chain:
        message = f"this file includes itself: {' -> '.join((*chain[chain.index(name) :], name))}"
        raise Problem(
            Code.INCLUDE_CYCLE, node.file.span, message, "move what the files share into one that includes neither"
        )
    if len(chain) > limits.NESTING:
        message = f"files include one another past the limit of {limits.NESTING} deep"
        raise Problem(Code.LIMIT, node.file.span, message, "include them side by side from one file")
    if not context.frame.including:
        lookahead.require_room(context, node)
    statements, diagnostics = context.symbols.parsed(source)
    context.budget.spend_rounds(len(statements) if context.frame.including else 1, node.span)
    for diagnostic in diagnostics:
        context.report(diagnostic)
    outer, context.frame = context.frame, context.frame._replace(including=(*chain, source.name))
    try:
        run(context, statements)
    finally:
        context.frame = outer


def _is_same(one: Source, other: Source) -> bool:
    return one.text == other.text and PurePath(one.name).name == PurePath(other.name).name
