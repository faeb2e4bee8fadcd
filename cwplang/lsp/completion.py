"""What could be typed next. It goes by the words before the cursor, since a line being typed seldom parses."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Icon

from cwplang import vocabulary
from cwplang.diagnostics import Source, Span
from cwplang.lsp.checking import Checked
from cwplang.lsp.symbols import Kind, Symbol, Symbols
from cwplang.model.names import spelled
from cwplang.model.variable import Variable
from cwplang.semantics.values import Payoff
from cwplang.syntax.parser import tokenize

_ICONS = {
    Kind.VARIABLE: Icon.Enum,
    Kind.VALUE: Icon.EnumMember,
    Kind.LET: Icon.Constant,
    Kind.DECISION: Icon.Function,
    Kind.EXPERT: Icon.Module,
}
_KINDS: dict[type, Kind] = {Variable: Kind.VARIABLE, Payoff: Kind.DECISION}
_NAMED_BY = {
    "by": Kind.EXPERT,
    "expert": Kind.EXPERT,
    "explain": Kind.DECISION,
    "prefer": Kind.DECISION,
    "sweep": Kind.LET,
    **dict.fromkeys(("uniform", "carnap", "audit", "independent", "of"), Kind.VARIABLE),
}
"""Keywords that are followed by one kind of name."""
_OWN_CLAUSES = {**vocabulary.FOLLOWERS, "uniform": "within", "weighting": "fit", "expert": "weight"}
_SUFFIXES = {"include": (".cwp", ".inc"), "from": (".csv", ".tsv", ".xlsx")}
_OPEN_AN_OPERAND = ("not", "if", "true", "false")
_MOST_NAMES = 5_000


class Candidate(NamedTuple):
    text: str
    icon: Icon
    detail: str = ""
    """Empty for the language's own words, which have help instead."""


class Name(NamedTuple):
    text: str
    kind: Kind
    owner: str = ""


def complete(symbols: Symbols, latest: Checked | None, source: Source, offset: int) -> tuple[Span, list[Candidate]]:
    """The text to replace, and what could replace it."""
    line = source.text[offset - source.position(offset)[1] + 1 : offset]
    tokens = tokenize(Source("", line))
    if tokens and tokens[-1].type == "COMMENT":
        return Span(source, offset, offset), []
    quote = next((token.span.start for token in tokens if token.text == '"'), None)
    is_in_word = tokens and tokens[-1].span.end == len(line) and re.match(r"[\w.]*\w", tokens[-1].text)
    start = quote if quote is not None else tokens[-1].span.start if is_in_word else len(line)
    words = [token.text for token in tokens if token.span.start < start]
    words = words[max((at + 1 for at, word in enumerate(words) if word in ";{}"), default=0) :]
    typed = line[start:]

    if quote is not None and words and (words[-1] == "include" or "from" in words) and words[-1] in (*_SUFFIXES, ","):
        folder, _, begun = typed[1:].rpartition("/")
        suffixes = _SUFFIXES.get(words[-1], _SUFFIXES["from"])
        return Span(source, offset - len(begun), offset), _files(Path(source.name).parent / folder, suffixes)
    # An editor may have closed the quote already.
    end = offset + (quote is not None and source.text.startswith('"', offset))
    span = Span(source, offset - len(typed), end)
    found = [] if typed[:1].isdigit() else _candidates(words, list(_names(symbols, latest, source, span.start)))
    if quote is not None:
        found = [each._replace(text='"' + each.text.strip('"') + '"') for each in found if each.detail]
    return span, found


def _candidates(words: list[str], names: list[Name]) -> list[Candidate]:
    operands = [
        *_named(name for name in names if name.kind is not Kind.EXPERT),
        *_words(vocabulary.TERMS | vocabulary.FUNCTIONS, Icon.Function),
        *_words(_OPEN_AN_OPERAND),
    ]
    if not words:
        return [*_words(vocabulary.STATEMENTS), *operands]
    first, last = words[0], words[-1]
    # In a list, what counts is the keyword before its first item.
    lead = next((word for word in reversed(words) if word in vocabulary.KEYWORDS), "") if last == "," else last
    if last == "." or words in (["let"], ["decision"], ["for"]):
        return []
    if first in ("states", "variable") and not {"[", ".."} & {*words}:
        return _words(["from"] if words == ["states"] else [])
    if words in (["decisions"], ["value"]) or last == "regardless":
        return _words(["from" if first == "decisions" else "of"])
    if lead == first and lead in vocabulary.OPTIONS:
        return _words(vocabulary.OPTIONS[lead], Icon.Value)
    if wanted := _NAMED_BY.get("prefer" if last == "to" and "prefer" in words else lead):
        return [*_named(name for name in names if name.kind is wanted), *_words(["lambda"] * (last == "carnap"))]
    if last in ("=", "==", "!=", "≠") and len(words) > 1:
        subject = words[-2].strip('"')
        if values := _named(name for name in names if name.owner == subject):
            return values
    if _ends_an_operand(last) or (words == [first] and first in ("check", "reconcile", "rank", "panel", "show")):
        own = [word for keyword, word in _OWN_CLAUSES.items() if keyword in words]
        return _words([*(vocabulary.RESERVED - {*_OPEN_AN_OPERAND}), *own, "if", "regardless"])
    openers = {"assume": vocabulary.CLAIMS, "infer": vocabulary.CLAIMS, "observe": ["from"], "utility": ["on"]}
    return [*operands, *_words(openers.get(last, ()))]


def _ends_an_operand(word: str) -> bool:
    if word in vocabulary.KEYWORDS:
        return word in vocabulary.CONSTANTS
    return word[-1].isalnum() or word[-1] in '_)]"%'


def _names(symbols: Symbols, latest: Checked | None, source: Source, offset: int) -> Iterator[Name]:
    """Those declared above the cursor, and those that only the compiler knows: from tables, or with an index."""
    for symbol in symbols.all:
        if _is_visible(symbol, source, offset):
            owner = symbol.owner.name if symbol.owner and symbol.kind is Kind.VALUE else ""
            yield Name(symbol.name, symbol.kind, owner)
    if latest:
        written = {symbol.name for symbol in symbols.all if symbol.declarations and symbol.kind is not Kind.WORD}
        context = latest.elaboration.context
        names = [Name(expert, Kind.EXPERT) for expert in context.experts]
        names += [Name(text, _KINDS.get(type(own.value), Kind.LET)) for text, own in context.names.definitions.items()]
        names += [Name(text, Kind.VALUE, own[0].variable.name) for text, own in context.names.outcomes.items()]
        yield from [name for name in names if name.text not in written][:_MOST_NAMES]


def _is_visible(symbol: Symbol, source: Source, offset: int) -> bool:
    if symbol.scope and not (symbol.scope.source is source and symbol.scope.start < offset <= symbol.scope.end):
        return False
    # A sum names its variable after the place that uses it.
    is_hoisted = symbol.kind is Kind.PARAMETER
    return any(is_hoisted or span.source is not source or span.end <= offset for span, _ in symbol.declarations)


def _named(names: Iterable[Name]) -> list[Candidate]:
    return list(
        {
            text: Candidate(
                spelled(text), _ICONS.get(kind, Icon.Variable), f"value of {owner}" if owner else kind.value
            )
            for text, kind, owner in names
        }.values()
    )


def _words(words: Iterable[str], icon: Icon = Icon.Keyword) -> list[Candidate]:
    return [Candidate(word, icon) for word in sorted(set(words))]


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Candidate]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        return sorted(
            Candidate(f"{each.name}/", Icon.Folder, "folder")
            if each.is_dir()
            else Candidate(each.name, Icon.File, "file")
            for each in entries
            if not each.name.startswith(".") and (each.is_dir() or each.name.lower().endswith(suffixes))
        )
    return []
