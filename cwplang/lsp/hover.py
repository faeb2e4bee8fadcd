"""What is under the pointer: a name's declaration, a term's bounds, a decision's distance, a keyword's help."""

from collections.abc import Iterator, Sequence
from typing import Any

from cwplang import vocabulary
from cwplang.diagnostics import Code, Source, Span, listed
from cwplang.lsp.analysis import Analysis
from cwplang.lsp.checking import Checked
from cwplang.lsp.markup import Section, help_for
from cwplang.lsp.nodes import path_to, shortened
from cwplang.lsp.symbols import Symbol, Symbols
from cwplang.lsp.weightings import weighting_at
from cwplang.model import plan
from cwplang.model.model import Model
from cwplang.model.names import spelled
from cwplang.model.rational import write_decimal
from cwplang.model.real import Real, rational
from cwplang.queries.rank import Ranked, RankResult
from cwplang.queries.result import Result
from cwplang.render.answers import describe
from cwplang.render.answers.caveats import supposing
from cwplang.render.answers.rank import distance_text, never_best
from cwplang.render.numbers import loss, number
from cwplang.render.prose import Paragraph, Tone, printable, sentence
from cwplang.semantics.values import kind
from cwplang.session import Session, has_errors
from cwplang.syntax import tree
from cwplang.syntax.parser import tokenize
from cwplang.vocabulary import Kind

_MOST_LINES = 8
_LONGEST = 300


async def hover(analysis: Analysis, source: Source, offset: int) -> list[Section]:
    symbols = await analysis.symbols()
    path = path_to(symbols.files[source].statements, offset) if source in symbols.files else []
    occurrence = symbols.at(source, offset)
    symbol = occurrence.symbol if occurrence and offset < occurrence.span.end else None
    term = _term(path)
    sections = _declaration(symbol) if symbol else []
    if (symbol or term) and (checked := await analysis.checked()):
        lines = list(_value(checked, symbol)) if symbol else []
        decision = symbol if symbol and _is_decision(checked, symbol) else None
        if (decision or term) and has_errors(checked.diagnostics):
            lines.append("Nothing is worked out while the model has errors.")
        elif decision or term:
            try:
                lines += await analysis.with_session(lambda session: _worked_out(session, symbols, decision, path))
            except TimeoutError:
                lines.append(f"Not worked out: the editor allows {analysis.budget:g} s, and `cwp run` has no limit.")
        sections += [Section(printable("\n".join(lines)))] if lines else []
    return sections + ([] if symbol or not path else help_for(_word(source, offset)))


def _word(source: Source, offset: int) -> str:
    line, column = source.position(offset)
    tokens = tokenize(Source("", source.line(line)))
    return next((token.text for token in tokens if token.span.start < column <= token.span.end), "")


def _declaration(symbol: Symbol) -> list[Section]:
    """With the comment lines directly above it."""
    if not symbol.declarations:
        return []
    span = symbol.declarations[0].context
    lines = [shortened(span.text.rstrip(), _LONGEST)]
    for above in range(span.line - 1, max(span.line - 1 - _MOST_LINES, 0), -1):
        if not (comment := span.source.line(above).strip()).startswith("#"):
            break
        lines.insert(0, shortened(comment, _LONGEST))
    return [Section(printable("\n".join(lines)), "cwp")]


def _term(path: list[Any]) -> tree.Call | tree.Aggregate | None:
    """The outermost term, or the sum that it is a part of. An audit's terms are not about the model."""
    calls = [node for node in path if isinstance(node, tree.Call | tree.Aggregate)]
    terms = [call for call in calls if call.function.text in (*vocabulary.TERMS, "median", "quantile")]
    if not terms or any(isinstance(node, tree.Audit) for node in path):
        return None
    return next(call for call in calls if call is terms[0] or isinstance(call, tree.Aggregate))


def _value(checked: Checked, symbol: Symbol) -> Iterator[str]:
    """For a name whose declaration does not show what it comes to."""
    definition = checked.elaboration.context.names.definitions.get(symbol.name)
    if definition and not symbol.extent and symbol.kind in (Kind.LET, Kind.UNDECLARED):
        value = definition.value
        yield f"{spelled(symbol.name)} is {write_decimal(rational(value)) if isinstance(value, Real) else kind(value)}."


def _is_decision(checked: Checked, symbol: Symbol) -> bool:
    decisions = checked.elaboration.context.draft.alternatives
    return symbol.kind in (Kind.DECISION, Kind.UNDECLARED) and any(_bears(each.name, symbol.name) for each in decisions)


def _bears(full_name: str, name: str) -> bool:
    """A name without its index stands for all the decisions, or strategies, that have it."""
    return full_name == name or full_name.startswith(f"{name}[")


def _worked_out(session: Session, symbols: Symbols, decision: Symbol | None, path: list[Any]) -> list[str]:
    """As if asked at the end of the model, with the clauses and the weighting that hold under the pointer.

    The model is compiled again, since the solver's thread may be using the first copy.
    """
    elaboration, whole = session.extend(session.empty, symbols.files[symbols.root].statements, skip_queries=True)
    cautions: list[str] = []

    def ask(
        keyword: str,
        arguments: tuple[tree.Expression, ...],
        clauses: Sequence[tree.Clause],
        before: Sequence[tree.Statement] = (),
    ) -> Sequence[plan.Step]:
        _, asked = session.extend(elaboration, [*before, tree.Query(path[-1].span, keyword, arguments, tuple(clauses))])
        cautions.extend(f"Warning: {each.message}." for each in asked.diagnostics if each.code is Code.NO_JUDGMENTS)
        return () if has_errors(asked.diagnostics) else asked.steps

    def answers(steps: Sequence[plan.Step]) -> Sequence[Result]:
        results = session.answer(steps[:_MOST_LINES]).results
        blocks = (block for result in results for block in describe(result).blocks)
        cautions.extend(each.text for each in blocks if isinstance(each, Paragraph) and each.tone is Tone.CAUTION)
        return results

    lines: list[str] = []
    if decision:
        queries = [node for node in path if isinstance(node, tree.Query)]
        for result in answers(ask("rank", (), _clauses(queries, ("given", "by")))):
            assert isinstance(result, RankResult)
            own = [each for each in result.decisions if _bears(each.name, decision.name)]
            lines += [_as_asked(result, _place(each, result)) for each in own[:_MOST_LINES]] + _more(own)
    if (term := _term(path)) and whole.model:
        clauses = _clauses(path, ("given", "by", "at"))
        is_weight = any(isinstance(node, tree.Call) and node.function.text == "W" for node in path)
        before = [weighting] if is_weight and (weighting := weighting_at(symbols, term.span)) else []
        parts: list[Any] = [term, *before, *(each for clause in clauses for each in clause.arguments)]
        if any(_has_locals(symbols, each.span) for each in parts):
            steps = _each_round(whole.model, path)
        else:
            steps = ask("bounds", (term,), clauses, before)
        lines += [*(describe(result).headline for result in answers(steps)), *_more(steps)]
    return lines + list(dict.fromkeys(cautions))


def _as_asked(result: RankResult, text: str) -> str:
    whose = f"By {listed(result.by)} alone: " if result.by else ""
    return supposing(result.impossible) + whose + sentence(result.given, text)


def _more(items: Sequence[object]) -> list[str]:
    return [f"... and {len(items) - _MOST_LINES:,} more."] if len(items) > _MOST_LINES else []


def _each_round(model: Model, path: list[Any]) -> Sequence[plan.Step]:
    """A term that means something else in each round of a loop is asked for as its judgment was lowered."""
    places = {node.span for node in path}
    asked = {
        bound.term.text: plan.Asked(bound.term, beliefs)
        for beliefs in model.all_beliefs
        for bound in beliefs.bounds
        if bound.origin.span in places
    }
    return [plan.Step(plan.Bounds((each,)), model, None) for each in asked.values()]


def _clauses(path: Sequence[Any], keywords: Sequence[str]) -> list[tree.Clause]:
    """Those of the statements that the pointer is in, one for each keyword. A `carnap` block's condition is a `given`."""
    arguments: dict[str, list[tree.Expression]] = {keyword: [] for keyword in keywords}
    for node in path:
        for clause in node.clauses if isinstance(node, tree.Judgment | tree.Query | tree.Sweep) else ():
            arguments.get(clause.keyword, []).extend(clause.arguments)
        arguments["given"] += node.conditions if isinstance(node, tree.Carnap) else ()
    return [tree.Clause(found[0].span, keyword, tuple(found)) for keyword, found in arguments.items() if found]


def _has_locals(symbols: Symbols, span: Span) -> bool:
    """Whether it uses a name that means nothing at the end of the file."""
    return any(
        symbol.extent and not _holds(span, symbol.extent) and _holds(span, used) for used, symbol in symbols.occurrences
    )


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source is inner.source and outer.start <= inner.start and inner.end <= outer.end


def _place(ranked: Ranked, result: RankResult) -> str:
    if ranked.standing is None and ranked.range:
        return f"{ranked.name} is undecided: its distance is {distance_text(None, ranked.range)}."
    if ranked.standing is None:
        return never_best(ranked.name, ranked.mixture, over_settings=result.over_settings)
    confidence = f" with confidence {number(ranked.confidence)}" if ranked.confidence else ""
    distance = loss(ranked.standing) + (" once reconciled" if ranked.reconciled is not None else "")
    return f"{ranked.name} has distance {distance}: rank {ranked.rank} of {len(result.decisions):,}, {ranked.status}{confidence}."
