"""What could be typed next, at the prompt or in an editor.

It goes by the words before the cursor, since a line that is being typed seldom parses.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cwplang import vocabulary
from cwplang.diagnostics import Source
from cwplang.model.names import spelled
from cwplang.model.nodes import Amount, Unknown
from cwplang.model.variable import Variable
from cwplang.semantics.context import Context
from cwplang.semantics.values import Payoff
from cwplang.syntax.parser import tokenize
from cwplang.vocabulary import Kind

_KINDS: dict[type, Kind] = {
    Variable: Kind.VARIABLE,
    Amount: Kind.VARIABLE,
    Payoff: Kind.DECISION,
    Unknown: Kind.UNKNOWN,
}
_NAMED_BY = {
    "by": Kind.EXPERT,
    "expert": Kind.EXPERT,
    "explain": Kind.DECISION,
    "prefer": Kind.DECISION,
    "sweep": Kind.LET,
    **dict.fromkeys(("uniform", "quantiles", "even", "carnap", "audit", "independent", "of"), Kind.VARIABLE),
}
"""Keywords that are followed by one kind of name."""
_OWN_CLAUSES = {**vocabulary.FOLLOWERS, "uniform": "within", "weighting": "fit", "expert": "weight", "from": "ignore"}
_OPENERS = {"assume": vocabulary.CLAIMS, "infer": vocabulary.CLAIMS, "observe": {"from"}, "utility": {"on"}}
_OPEN_AN_OPERAND = frozenset({"not", "if", "true", "false"})
_MOST_LITERALS = 500


class Name(NamedTuple):
    text: str
    """As a model must write it."""
    kind: Kind
    owner: str = ""
    """A value's variable."""

    @property
    def description(self) -> str:
        return f"value of {self.owner}" if self.owner else self.kind.value


class Place(NamedTuple):
    words: list[str]
    """Those of the statement so far."""
    typed: str
    """The start of the next, with its quote if it has one."""

    @property
    def path_after(self) -> str | None:
        """`include` or `from`, if a path is being typed."""
        keyword = _lead(self.words) if self.words and self.typed.startswith('"') else None
        return keyword if keyword in ("include", "from") else None


def place_after(text: str) -> Place | None:
    """None in a comment."""
    tokens = tokenize(Source("", text))
    if tokens and tokens[-1].type == "COMMENT":
        return None
    line_start = text.rfind("\n") + 1
    start = next((each.span.start for each in tokens if each.text == '"' and each.span.start >= line_start), len(text))
    if tokens and tokens[-1].span.end == len(text) and re.match(r"[\w.]*\w", tokens[-1].text):
        start = min(start, tokens[-1].span.start)
    words: list[str] = []
    depth = 0
    for kind, word, *_ in (each for each in tokens if each.span.start < start):
        depth = max(depth + (word in ("(", "[")) - (word in (")", "]")), 0)
        if word in ("{", "}", ";") or (kind == "NEWLINE" and not depth):
            words, depth = [], 0
        elif kind not in ("NEWLINE", "COMMENT"):
            words.append(word)
    return Place(words, text[start:])


def names_in(context: Context) -> Iterator[Name]:
    yield from (Name(spelled(expert), Kind.EXPERT) for expert in context.draft.experts)
    for text, outcomes in context.names.outcomes.items():
        yield from (Name(spelled(text), Kind.VALUE, each.variable.name) for each in outcomes)
    for text, definition in context.names.definitions.items():
        yield Name(spelled(text), _KINDS.get(type(definition.value), Kind.LET))
    for variable in context.names.declared_variables:
        if variable.numbers or variable.is_flag:
            yield from (Name(value, Kind.LITERAL, variable.name) for value in variable.values[:_MOST_LITERALS])


def offers(words: list[str], names: list[Name]) -> list[Name | str]:
    """The model's names that could follow the words, and then the language's own words."""
    if not words:
        return _sorted(vocabulary.STATEMENTS | vocabulary.TERMS)
    first, last, lead = words[0], words[-1], _lead(words)
    if last == "." or words in (["let"], ["decision"], ["for"]):
        return []
    if first in ("states", "variable") and not {"[", ".."} & {*words}:
        return ["from"] if words == ["states"] else []
    if words in (["decisions"], ["value"]) or last == "regardless":
        return ["from" if first == "decisions" else "of"]
    if lead == first and lead in vocabulary.OPTIONS:
        return [*vocabulary.OPTIONS[lead]]
    if wanted := _NAMED_BY.get("prefer" if last == "to" and "prefer" in words else lead):
        return [*(name for name in names if name.kind is wanted), *(["lambda"] if last == "carnap" else [])]
    subject = words[-2].strip('"') if last in ("=", "==", "!=", "≠") and len(words) > 1 else None
    if values := [name for name in names if name.owner == subject]:
        return [*values]
    if _ends_an_operand(last) or (words == [first] and first in ("check", "reconcile", "rank", "panel", "show")):
        own = {word for keyword, word in _OWN_CLAUSES.items() if keyword in words}
        return _sorted(vocabulary.RESERVED - _OPEN_AN_OPERAND | own | {"if", "regardless"})
    return operands(names) + _sorted(
        {*_OPENERS.get(last, ()), *(["else"] if last in ("[", ",") and "[" in words else [])}
    )


def operands(names: list[Name]) -> list[Name | str]:
    own = (name for name in names if name.kind not in (Kind.EXPERT, Kind.LITERAL))
    return [*own, *_sorted(vocabulary.TERMS | vocabulary.FUNCTIONS | _OPEN_AN_OPERAND)]


def _lead(words: list[str]) -> str:
    """The last word or, in a list, the keyword before its first item."""
    if words[-1] != ",":
        return words[-1]
    return next((word for word in reversed(words) if word in vocabulary.KEYWORDS), "")


def _ends_an_operand(word: str) -> bool:
    if word in vocabulary.KEYWORDS:
        return word in vocabulary.CONSTANTS
    return word[-1].isalnum() or word[-1] in '_)]"%'


def _sorted(words: Iterable[str]) -> list[Name | str]:
    return [*sorted(words)]
