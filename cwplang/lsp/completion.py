"""Completion in a file: the names in scope at the cursor, the language's words, and the files beside it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Icon

from cwplang import vocabulary
from cwplang.completion import Name, names_in, offers, operands, place_after
from cwplang.diagnostics import Source, Span
from cwplang.lsp.checking import Checked
from cwplang.lsp.symbols import Symbol, Symbols
from cwplang.model.names import spelled
from cwplang.vocabulary import Kind

_ICONS = {
    Kind.VARIABLE: Icon.Enum,
    Kind.UNKNOWN: Icon.Variable,
    Kind.VALUE: Icon.EnumMember,
    Kind.LITERAL: Icon.EnumMember,
    Kind.LET: Icon.Constant,
    Kind.DECISION: Icon.Function,
    Kind.EXPERT: Icon.Module,
}
_SUFFIXES = {"include": (".cwp", ".inc"), "from": (".csv", ".tsv", ".xlsx")}
_MOST_NAMES = 5_000


class Candidate(NamedTuple):
    text: str
    icon: Icon
    detail: str = ""
    """Empty for the language's own words, which have help instead."""


def complete(symbols: Symbols, latest: Checked | None, source: Source, offset: int) -> tuple[Span, list[Candidate]]:
    """The text to replace, and what could replace it."""
    if not (place := place_after(source.text[offset - source.position(offset)[1] + 1 : offset])):
        return Span(source, offset, offset), []
    words, typed = place
    if place.path_after:
        folder, _, begun = typed[1:].rpartition("/")
        files = _files(Path(source.name).parent / folder, _SUFFIXES[place.path_after])
        return Span(source, offset - len(begun), offset), files
    is_quoted = typed.startswith('"')
    # An editor may have closed the quote already.
    span = Span(source, offset - len(typed), offset + (is_quoted and source.text.startswith('"', offset)))
    if typed[:1].isdigit():
        return span, []
    names = list(_names(symbols, latest, source, span.start))
    # Only this line was read, and it may go on from a bracket above.
    found = [_candidate(each) for each in offers(words, names) + ([] if words else operands(names))]
    if is_quoted:
        found = [each._replace(text='"' + each.text.strip('"') + '"') for each in found if each.detail]
    return span, list({each.text: each for each in found}.values())


def _candidate(offer: Name | str) -> Candidate:
    if isinstance(offer, Name):
        return Candidate(offer.text, _ICONS.get(offer.kind, Icon.Variable), offer.description)
    return Candidate(offer, Icon.Keyword if offer in vocabulary.KEYWORDS else Icon.Function)


def _names(symbols: Symbols, latest: Checked | None, source: Source, offset: int) -> Iterator[Name]:
    """Those declared above the cursor, and those that only the compiler knows: from tables, or with an index."""
    for symbol in symbols.all:
        if _is_visible(symbol, source, offset):
            owner = symbol.owner.name if symbol.owner and symbol.kind is Kind.VALUE else ""
            yield Name(spelled(symbol.name), symbol.kind, owner)
    if latest:
        written = {spelled(each.name) for each in symbols.all if each.declarations and each.kind is not Kind.WORD}
        yield from islice(
            (name for name in names_in(latest.elaboration.context) if name.text not in written), _MOST_NAMES
        )


def _is_visible(symbol: Symbol, source: Source, offset: int) -> bool:
    if symbol.extent and not (symbol.extent.source is source and symbol.extent.start < offset <= symbol.extent.end):
        return False
    # A sum names its variable after the place that uses it.
    is_hoisted = symbol.kind is Kind.PARAMETER
    return any(is_hoisted or span.source is not source or span.end <= offset for span, _ in symbol.declarations)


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
