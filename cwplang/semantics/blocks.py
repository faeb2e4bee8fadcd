"""Statements that hold other statements: `expert`, `for` and `include`."""

from contextlib import closing
from pathlib import PurePath

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source
from cwplang.model.names import spelled
from cwplang.model.rational import write_decimal
from cwplang.semantics import forecast, tables
from cwplang.semantics.context import Context, Place, RunBlock
from cwplang.semantics.expressions import domains
from cwplang.semantics.expressions.evaluator import Evaluator
from cwplang.syntax import tree


def expert(context: Context, node: tree.Expert, run: RunBlock) -> None:
    evaluator = Evaluator(context)
    name = _expert_name(evaluator, node.name)
    earlier = context.experts.setdefault(name, None)
    if node.weight:
        weight = evaluator.number(node.weight)
        if weight < 0:
            advice = "to leave an expert out, give the weight 0"
            raise Problem(Code.OUT_OF_RANGE, node.weight.span, "an expert's weight can't be negative", advice)
        if earlier is not None and earlier != weight:
            message = f"{spelled(name)} already has the weight {write_decimal(earlier)}"
            raise Problem(Code.DECLARED_TWICE, node.weight.span, message, "give the weight once")
        context.experts[name] = weight
    with context.inside(place=Place.EXPERT, expert=name, weighting=context.weighting):
        run(context, node.block.statements)


def _expert_name(evaluator: Evaluator, node: tree.Label) -> str:
    """The model's `alice` is the `Alice` that a table has named already."""
    context, name = evaluator.context, evaluator.word(node)
    if isinstance(node, tree.Field):
        context.names.from_tables.setdefault(name.casefold(), name)
    spelling = context.names.from_tables.get(name.casefold(), name)
    return spelling if spelling in context.experts and name not in context.experts else name


def loop(context: Context, node: tree.Loop, run: RunBlock) -> None:
    forecast.require_room(context, node)
    if isinstance(node.domain, tree.File):
        rounds = tables.rounds(context, node, node.domain)
    else:
        rounds = domains.rounds(Evaluator(context), node.name, node.domain)
    has_run = False
    with closing(rounds):
        for _ in rounds:
            if node.filter is None or _passes(context, node.filter):
                has_run = True
                run(context, node.block.statements)
    # Inside another loop, it is normal for some rounds to find no rows.
    if isinstance(node.domain, tree.File) and node.filter and not has_run and not context.rounds:
        message = f"no row of {node.domain.path} meets this condition"
        context.warn(Code.NO_EFFECT, context.origin(node.filter.span), message, "check it against the table's cells")


def _passes(context: Context, condition: tree.Expression) -> bool:
    with domains.naming_round(context):
        return domains.passes(Evaluator(context), condition)


def include(context: Context, node: tree.Include, run: RunBlock) -> None:
    source = context.inputs.loader.model(node.file.path, node.file.span)
    chain = context.including or (node.span.source.name,)
    # The outermost file was not read by the loader, and may go by another path.
    name = chain[0] if context.history and _is_same(source, context.history[-1].span.source) else source.name
    if name in chain:
        message = f"this file includes itself: {' -> '.join((*chain[chain.index(name) :], name))}"
        raise Problem(
            Code.INCLUDE_CYCLE, node.file.span, message, "move what the files share into one that includes neither"
        )
    if len(chain) > limits.NESTING:
        message = f"files include one another past the limit of {limits.NESTING} deep"
        raise Problem(Code.LIMIT, node.file.span, message, "include them side by side from one file")
    if not context.including:
        forecast.require_room(context, node)
    statements, diagnostics = context.parsed(source)
    context.spend_rounds(len(statements) if context.including else 1, node.span)
    for diagnostic in diagnostics:
        context.report(diagnostic)
    outer, context.including = context.including, (*chain, source.name)
    try:
        run(context, statements)
    finally:
        context.including = outer


def _is_same(one: Source, other: Source) -> bool:
    return one.text == other.text and PurePath(one.name).name == PurePath(other.name).name
