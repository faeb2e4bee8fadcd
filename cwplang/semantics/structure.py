"""Statements that hold other statements: `expert`, `for` and `include`."""

from contextlib import closing

from cwplang.diagnostics import Code, Problem
from cwplang.model.names import spelled
from cwplang.model.rational import write_decimal
from cwplang.semantics import domains, tables
from cwplang.semantics.context import Context, Place, RunBlock
from cwplang.semantics.evaluator import Evaluator
from cwplang.syntax import tree
from cwplang.syntax.parser import parse


def expert(context: Context, node: tree.Expert, run: RunBlock) -> None:
    evaluator = Evaluator(context)
    name = evaluator.word(node.name)
    earlier = context.experts.setdefault(name, None)
    if node.weight:
        weight = evaluator.number(node.weight)
        if weight <= 0:
            advice = "to leave an expert out of one query, name the others after `by`"
            raise Problem(Code.OUT_OF_RANGE, node.weight.span, "an expert's weight must be above 0", advice)
        if earlier and earlier != weight:
            message = f"{spelled(name)} already has the weight {write_decimal(earlier)}"
            raise Problem(Code.DECLARED_TWICE, node.weight.span, message, "give the weight once")
        context.experts[name] = weight
    with context.inside(place=Place.EXPERT, expert=name, weighting=context.weighting):
        run(context, node.block.statements)


def loop(context: Context, node: tree.Loop, run: RunBlock) -> None:
    if isinstance(node.domain, tree.File):
        rounds = tables.rounds(context, node.name, node.domain)
    else:
        rounds = domains.rounds(Evaluator(context), node.name, node.domain)
    with closing(rounds):
        for _ in rounds:
            if domains.passes(Evaluator(context), node.filter):
                run(context, node.block.statements)


def include(context: Context, node: tree.Include, run: RunBlock) -> None:
    source = context.inputs.loader.model(node.file.path, node.file.span)
    chain = context.including or (node.span.source.name,)
    if source.name in chain:
        message = f"this file includes itself: {' -> '.join((*chain[chain.index(source.name) :], source.name))}"
        raise Problem(
            Code.INCLUDE_CYCLE, node.file.span, message, "move what the files share into one that includes neither"
        )
    statements, diagnostics = parse(source)
    context.spend_rounds(len(statements) if context.including else 1, node.span)
    for diagnostic in diagnostics:
        context.report(diagnostic)
    outer, context.including = context.including, (*chain, source.name)
    try:
        run(context, statements)
    finally:
        context.including = outer
