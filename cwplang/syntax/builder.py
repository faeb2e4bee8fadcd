"""Builds the tree while Lark parses: a method for each rule, given the rule's tokens and finished subtrees."""

from typing import Any
from unicodedata import normalize

from lark import Transformer

from cwplang.diagnostics import Code, Problem, Span
from cwplang.syntax import tree
from cwplang.syntax.token import Token

Parts = list[Any]

SYNONYMS = {"≥": ">=", "≤": "<=", "≠": "!=", "¬": "not", "∧": "and", "∨": "or", "−": "-", "×": "*", "==": "="}


def _span(parts: Parts) -> Span:
    first = parts[0].span
    return Span(first.source, first.start, parts[-1].span.end)


def _nodes(parts: Parts) -> tuple[Any, ...]:
    return tuple(part for part in parts if type(part) is not Token)


def _split(parts: Parts, *words: str) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The subtrees before and after an optional keyword."""
    at = next((i for i, part in enumerate(parts) if type(part) is Token and part.text in words), len(parts))
    return _nodes(parts[:at]), _nodes(parts[at:])


def _first(nodes: tuple[Any, ...]) -> Any:
    return nodes[0] if nodes else None


def _operator(token: Token) -> str:
    return SYNONYMS.get(token.text, token.text)


def _word(token: Token) -> tree.Name:
    return tree.Name(token.span, normalize("NFC", token.text.strip('"')))


def _plain(node: Any, optional: int = 0) -> Any:
    """The method for a rule whose subtrees are the node's fields, in order. The last fields may be missing."""

    def build(_: object, parts: Parts) -> Any:
        fields = (_span(parts), *_nodes(parts), *[None] * optional)
        return node(*fields[: len(node._fields)])

    return build


def _listing(node: Any) -> Any:
    """The method for a rule whose subtrees form the node's one field."""
    return lambda _, parts: node(_span(parts), _nodes(parts))


def _chain(node: Any) -> Any:
    return lambda _, parts: node(_span(parts), tuple(parts[::2]), tuple(map(_operator, parts[1::2])))


class TreeBuilder(Transformer[Any, Any]):
    # Expressions

    implication = disjunction = conjunction = _chain(tree.Logic)
    sum = product = power = _chain(tree.Arithmetic)
    comparison = _chain(tree.Comparison)
    conditional = _plain(tree.Conditional)
    membership = _plain(tree.Membership)
    group = _plain(tree.Group)
    items = _listing(tree.Items)
    cases = _listing(tree.Cases)

    def number(self, parts: Parts) -> tree.Number:
        return tree.Number(parts[0].span, parts[0].text)

    def numbers(self, parts: Parts) -> tree.Numbers:
        return tree.Numbers(parts[0].span, tuple(parts[0].text[1:-1].replace(" ", "").split(",")))

    def truth(self, parts: Parts) -> tree.Truth:
        return tree.Truth(parts[0].span, parts[0].text == "true")

    def name(self, parts: Parts) -> tree.Name:
        word = _word(parts[0])
        if len(parts) == 1:
            return word
        if parts[1].type == "NUMBERS":
            numbers = self.numbers(parts[1:])
            return tree.Name(_span(parts), word.text, tuple(tree.Number(numbers.span, n) for n in numbers.spellings))
        return tree.Name(_span(parts), word.text, _nodes(parts))

    def field(self, parts: Parts) -> tree.Field:
        return tree.Field(_span(parts), _word(parts[0]), _word(parts[2]))

    def case(self, parts: Parts) -> tree.Case:
        return tree.Case(_span(parts), None if type(parts[0]) is Token else parts[0], parts[2])

    def call(self, parts: Parts) -> tree.Call:
        return tree.Call(_span(parts), _word(parts[0]), *_split(parts, "|", "given"))

    def aggregate(self, parts: Parts) -> tree.Aggregate:
        body, *rest = _nodes(parts)
        condition = None if isinstance(rest[-1], tree.Binding) else rest.pop()
        return tree.Aggregate(_span(parts), _word(parts[0]), body, tuple(rest), condition)

    def prefix(self, parts: Parts) -> tree.Prefix:
        operators = [_operator(part) for part in parts[:-1]]
        operator = "not" if operators[0] == "not" else "-"
        return tree.Prefix(_span(parts), operator, operators.count(operator), parts[-1])

    def tolerance(self, parts: Parts) -> tree.Tolerance:
        if _operator(parts[1]) != "=":
            raise Problem(
                Code.SYNTAX, parts[1].span, "`+/-` goes with `=`", "write it as in P(a) = 0.3 +/- 0.1", fix="="
            )
        return tree.Tolerance(_span(parts), *_nodes(parts))

    # Parts of statements

    range = _plain(tree.Range, optional=1)
    tally = _plain(tree.Tally, optional=1)
    uniform = _plain(tree.Uniform, optional=1)
    binding = _plain(tree.Binding)
    prefer = _plain(tree.Prefer)
    bet = _plain(tree.Bet)
    tradeoff = _listing(tree.Tradeoff)

    def clause(self, parts: Parts) -> tree.Clause:
        return tree.Clause(_span(parts), parts[0].text, _nodes(parts))

    def file(self, parts: Parts) -> tree.File:
        return tree.File(parts[0].span, parts[0].text.strip('"'))

    def filter(self, parts: Parts) -> Any:
        return parts[1]

    def block(self, parts: Parts) -> tree.Block:
        return tree.Block(_span(parts), parts[1].body)

    # Statements

    let = _plain(tree.Let)
    decision = _plain(tree.Decision)
    assume = _plain(tree.Assume)
    stakes = _plain(tree.Stakes)
    include = _plain(tree.Include)
    infer = _plain(tree.Infer)
    utility_formula = _plain(tree.UtilityFormula)
    utility_points = _plain(tree.UtilityPoints)
    utility_judged = _plain(tree.UtilityJudged)
    observe = _listing(tree.Observe)

    def states(self, parts: Parts) -> tree.Variables:
        values = parts[1] if isinstance(parts[1], tree.Range) else _nodes(parts)
        return tree.Variables(_span(parts), (tree.Name(parts[0].span, "state"),), values)

    def flags(self, parts: Parts) -> tree.Variables:
        return tree.Variables(_span(parts), _nodes(parts), None)

    def variable(self, parts: Parts) -> tree.Variables:
        values = parts[3] if isinstance(parts[3], tree.Range) else _nodes(parts[3:])
        return tree.Variables(_span(parts), (parts[1],), values)

    def states_from(self, parts: Parts) -> tree.FromTable:
        return tree.FromTable(_span(parts), parts[0].text, _nodes(parts))

    decisions_from = observe_from = states_from

    def judgment(self, parts: Parts) -> tree.Judgment:
        return tree.Judgment(_span(parts), parts[0], tuple(parts[1:]))

    def carnap(self, parts: Parts) -> tree.Carnap:
        variable, conditions = _split(parts[:-2], "given")
        return tree.Carnap(_span(parts), _first(variable), conditions, parts[-2], parts[-1])

    def audit(self, parts: Parts) -> tree.Audit:
        return tree.Audit(_span(parts), _first(_nodes(parts[:-1])), parts[-1])

    def after(self, parts: Parts) -> tree.After:
        return tree.After(_span(parts), _nodes(parts[:-1]), parts[-1])

    def weighting(self, parts: Parts) -> tree.Weighting:
        if parts[2].text == "fit":
            return tree.Weighting(_span(parts), parts[1], (), parts[3])
        return tree.Weighting(_span(parts), parts[1], _nodes(parts[2:]), None)

    def expert(self, parts: Parts) -> tree.Expert:
        return tree.Expert(_span(parts), parts[1], _first(_nodes(parts[2:-1])), parts[-1])

    def loop(self, parts: Parts) -> tree.Loop:
        return tree.Loop(_span(parts), parts[1].name, parts[1].domain, _first(_nodes(parts[2:-1])), parts[-1])

    def row_loop(self, parts: Parts) -> tree.Loop:
        return tree.Loop(_span(parts), parts[1], parts[3], _first(_nodes(parts[4:-1])), parts[-1])

    def independent(self, parts: Parts) -> tree.Independent:
        return tree.Independent(_span(parts), *_split(parts, "given"))

    def query(self, parts: Parts) -> tree.Query:
        nodes = _nodes(parts)
        arguments = tuple(node for node in nodes if not isinstance(node, tree.Clause))
        about_utility = any(type(part) is Token and part.text == "utility" for part in parts)
        return tree.Query(_span(parts), parts[0].text, arguments, nodes[len(arguments) :], about_utility)

    def sweep(self, parts: Parts) -> tree.Sweep:
        nodes = _nodes(parts)
        bindings = tuple(node for node in nodes if isinstance(node, tree.Binding))
        return tree.Sweep(_span(parts), bindings, nodes[len(bindings) :])
