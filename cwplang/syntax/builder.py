"""Builds the tree: a function for each rule of the grammar, given the rule's span and its parts."""

from collections.abc import Callable
from typing import Any
from unicodedata import normalize

from cwplang.diagnostics import Code, Problem, Span
from cwplang.syntax import tree
from cwplang.syntax.lexer import scan

Parts = list[Any]
"""The text of each token, and the finished subtrees."""
Builder = Callable[[Span, Parts], Any]

SYNONYMS = {"≥": ">=", "≤": "<=", "≠": "!=", "¬": "not", "∧": "and", "∨": "or", "−": "-", "×": "*", "==": "="}


def _nodes(parts: Parts) -> tuple[Any, ...]:
    return tuple([part for part in parts if type(part) is not str])


def _optional(parts: Parts) -> Any:
    return next(iter(_nodes(parts)), None)


def _split(parts: Parts, word: str) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The subtrees before and after an optional keyword."""
    at = parts.index(word) if word in parts else len(parts)
    return _nodes(parts[:at]), _nodes(parts[at:])


def _operators(texts: Parts) -> tuple[str, ...]:
    return tuple(map(SYNONYMS.get, texts, texts))


def _opening(span: Span, text: str) -> Span:
    """The span of a rule's first token."""
    return Span(span.source, span.start, span.start + len(text))


def _closing(span: Span, text: str) -> Span:
    return Span(span.source, span.end - len(text), span.end)


def _word(span: Span, text: str, indices: tuple[tree.Expression, ...] = ()) -> tree.Name:
    return tree.Name(span, normalize("NFC", text.strip('"')), indices)


def _plain(node: Any) -> Builder:
    """For a rule whose subtrees are the node's fields, in order."""
    return lambda span, parts: node(span, *_nodes(parts))


def _listing(node: Any) -> Builder:
    """For a rule whose subtrees form the node's one field."""
    return lambda span, parts: node(span, _nodes(parts))


def _chain(node: Any) -> Builder:
    return lambda span, parts: node(span, tuple(parts[::2]), _operators(parts[1::2]))


def _numbers(span: Span, parts: Parts) -> tree.Numbers:
    return tree.Numbers(span, tuple(parts[-1][1:-1].replace(" ", "").split(",")))


def _name(span: Span, parts: Parts) -> tree.Name:
    if len(parts) == 1:
        return _word(span, parts[0])
    if len(parts) > 2:
        return _word(span, parts[0], _nodes(parts))
    numbers = _numbers(_closing(span, parts[1]), parts)
    return _word(span, parts[0], tuple(tree.Number(numbers.span, each) for each in numbers.spellings))


def _field(span: Span, parts: Parts) -> tree.Field:
    row, _, column = parts
    return tree.Field(span, _word(_opening(span, row), row), _word(_closing(span, column), column))


def _call(span: Span, parts: Parts) -> tree.Call:
    function = _word(_opening(span, parts[0]), parts[0])
    return tree.Call(span, function, *_split(parts, "|" if "|" in parts else "given"))


def _aggregate(span: Span, parts: Parts) -> tree.Aggregate:
    body, *rest = _nodes(parts)
    condition = None if isinstance(rest[-1], tree.Binding) else rest.pop()
    return tree.Aggregate(span, _word(_opening(span, parts[0]), parts[0]), body, tuple(rest), condition)


def _prefix(span: Span, parts: Parts) -> tree.Prefix:
    operators = _operators(parts[:-1])
    operator = "not" if operators[0] == "not" else "-"
    return tree.Prefix(span, operator, operators.count(operator), parts[-1])


def _tolerance(span: Span, parts: Parts) -> tree.Tolerance:
    subject, sign, centre, _, radius = parts
    if SYNONYMS.get(sign, sign) != "=":
        place = next(token.span for token in scan(span.source, subject.span.end) if token.text == sign)
        raise Problem(Code.SYNTAX, place, "`+/-` goes with `=`", "write it as in P(a) = 0.3 +/- 0.1", fix="=")
    return tree.Tolerance(span, subject, centre, radius)


def _variable(span: Span, name: tree.Name, values: Parts) -> tree.Variables:
    return tree.Variables(span, (name,), values[0] if isinstance(values[0], tree.Range) else _nodes(values))


def _chance(span: Span, parts: Parts) -> tree.Chance:
    formula = parts[-1] if "=" in parts else None
    heading = parts[:-2] if formula else parts
    own = heading[: heading.index("given")] if "given" in heading else heading
    names, values = _split(own, ":")
    listed = values[0] if values and isinstance(values[0], tree.Range) else values or None
    return tree.Chance(span, names, listed, _split(heading, "given")[1], formula)


def _unknown(span: Span, parts: Parts) -> tree.Unknown:
    (name, limits, *base), clauses = _before_clauses(parts)
    return tree.Unknown(span, name, limits, base[0] if base else None, clauses)


def _quantiles(span: Span, parts: Parts) -> tree.Quantiles:
    _, *words, points = parts
    between = Span(span.source, span.start + len(parts[0]), points.span.start)
    text = span.source.text[between.start : between.end]
    place = between._replace(start=between.end - len(text.lstrip()), end=between.start + len(text.rstrip()))
    return tree.Quantiles(span, (_field if words[1:2] == ["."] else _name)(place, words), points)


def _from_table(span: Span, parts: Parts) -> tree.FromTable:
    nodes = _nodes(parts)
    files = tuple(each for each in nodes if isinstance(each, tree.File))
    return tree.FromTable(span, parts[0], files, tuple(each for each in nodes if isinstance(each, tree.Clause)))


def _row_loop(span: Span, parts: Parts) -> tree.Loop:
    condition, clauses = _before_clauses(sorted(parts[4:-1], key=lambda part: isinstance(part, tree.Clause)))
    return tree.Loop(span, parts[1], parts[3], _optional(list(condition)), parts[-1], clauses)


def _carnap(span: Span, parts: Parts) -> tree.Carnap:
    variable, conditions = _split(parts[:-2], "given")
    return tree.Carnap(span, variable[0] if variable else None, conditions, parts[-2], parts[-1])


def _weighting(span: Span, parts: Parts) -> tree.Weighting:
    if parts[2] == "fit":
        return tree.Weighting(span, parts[1], (), parts[3])
    return tree.Weighting(span, parts[1], _nodes(parts[2:]), None)


def _before_clauses(parts: Parts) -> tuple[tuple[Any, ...], tuple[tree.Clause, ...]]:
    nodes = _nodes(parts)
    arguments = tuple(node for node in nodes if not isinstance(node, tree.Clause))
    return arguments, nodes[len(arguments) :]


BUILDERS: dict[str, Builder] = {
    # Expressions
    "conditional": _plain(tree.Conditional),
    **dict.fromkeys(("implication", "disjunction", "conjunction"), _chain(tree.Logic)),
    "comparison": _chain(tree.Comparison),
    "membership": _plain(tree.Membership),
    "tolerance": _tolerance,
    **dict.fromkeys(("sum", "product", "power"), _chain(tree.Arithmetic)),
    "prefix": _prefix,
    "number": lambda span, parts: tree.Number(span, parts[0]),
    "numbers": _numbers,
    "truth": lambda span, parts: tree.Truth(span, parts[0] == "true"),
    "items": _listing(tree.Items),
    "cases": _listing(tree.Cases),
    "case": lambda span, parts: tree.Case(span, _optional(parts[:1]), parts[2]),
    "group": _plain(tree.Group),
    "call": _call,
    "aggregate": _aggregate,
    "name": _name,
    "field": _field,
    # Parts of statements
    "prefer": _plain(tree.Prefer),
    "uniform": _plain(tree.Uniform),
    "quantiles": _quantiles,
    "bet": _plain(tree.Bet),
    "tradeoff": _listing(tree.Tradeoff),
    **dict.fromkeys(("clause", "table_clause"), lambda span, parts: tree.Clause(span, parts[0], _nodes(parts))),
    "tally": _plain(tree.Tally),
    "block": _plain(tree.Block),
    "binding": _plain(tree.Binding),
    "range": _plain(tree.Range),
    "filter": lambda _, parts: parts[1],
    "file": lambda span, parts: tree.File(span, parts[0].strip('"')),
    # Statements
    "states": lambda span, parts: _variable(span, tree.Name(_opening(span, parts[0]), "state"), parts[1:]),
    "variable": lambda span, parts: _variable(span, parts[1], parts[3:]),
    "flags": lambda span, parts: tree.Variables(span, _nodes(parts), None),
    **dict.fromkeys(("states_from", "decisions_from", "unknowns_from", "observe_from"), _from_table),
    "chance": _chance,
    "unknown": _unknown,
    "continuous": _plain(tree.Continuous),
    "even": _listing(tree.Even),
    "let": _plain(tree.Let),
    "decision": _plain(tree.Decision),
    "assume": _plain(tree.Assume),
    "setting": lambda span, parts: tree.Setting(span, *parts),
    "caption": lambda span, parts: tree.Caption(span, *parts),
    "text": lambda span, _: span.text[1:-1],
    "judgment": lambda span, parts: tree.Judgment(span, parts[0], tuple(parts[1:])),
    "carnap": _carnap,
    "observe": _listing(tree.Observe),
    "audit": lambda span, parts: tree.Audit(span, _optional(parts[:-1]), parts[-1]),
    "after": lambda span, parts: tree.After(span, _nodes(parts[:-1]), parts[-1]),
    "utility_formula": _plain(tree.UtilityFormula),
    "utility_points": _plain(tree.UtilityPoints),
    "utility_judged": _plain(tree.UtilityJudged),
    "weighting": _weighting,
    "expert": lambda span, parts: tree.Expert(span, parts[1], _optional(parts[2:-1]), parts[-1]),
    "loop": lambda span, parts: tree.Loop(span, parts[1].name, parts[1].domain, _optional(parts[2:-1]), parts[-1]),
    "row_loop": _row_loop,
    "include": _plain(tree.Include),
    "independent": lambda span, parts: tree.Independent(span, *_split(parts, "given")),
    "query": lambda span, parts: tree.Query(span, parts[0], *_before_clauses(parts), "utility" in parts),
    "infer": _plain(tree.Infer),
    "sweep": lambda span, parts: tree.Sweep(span, *_before_clauses(parts)),
}
