"""Every use of a name, in every model that shares the files that it stands in, and renaming them all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from cwplang import files, vocabulary
from cwplang.control import Control
from cwplang.diagnostics import Problem, Source, Span
from cwplang.files import identity
from cwplang.lsp.buffers import BufferLoader, Buffers, Edit
from cwplang.lsp.checking import check
from cwplang.lsp.server import Declined
from cwplang.lsp.substance import substance
from cwplang.lsp.symbols import Symbol, Symbols
from cwplang.session import Session
from cwplang.syntax.parser import parse

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")


class Usage(NamedTuple):
    spans: list[Span]
    declarations: set[Span]
    models: list[Symbols]
    loader: BufferLoader


def usage(place: Span, buffers: Buffers, folders: Iterable[str], control: Control) -> Usage:
    """Of the name at `place`. A model that is not open counts too, if it lies in one of the folders."""
    sources = {identity(each.name): each for each in _including_files(folders, control)}
    sources |= {key: buffer.source for key, buffer in buffers.items()}
    loader = BufferLoader(sources)
    roots = [source for source in sources.values() if source is place.source or "include" in source.text]
    indexed = [Symbols(source, parse(source), loader, control.checkpoint) for source in roots]
    models = [a for a in indexed if not any(a.root in b.files and b.root not in a.files for b in indexed)]

    # One model's use in a shared file is another's too, and that one may lead to a third.
    spans, found, count = {place: None}, dict[Symbol, Symbols](), -1
    while len(found) > count:
        count = len(found)
        for model in models:
            for symbol in {symbol for span, symbol in model.occurrences if span in spans} - found.keys():
                found[symbol] = model
                spans |= dict.fromkeys(model.uses(symbol))
    declarations = {span for symbol in found for span, _ in symbol.declarations}
    ordered = sorted(spans, key=lambda span: (span.source.name, span.start))
    return Usage(ordered, declarations, list(dict.fromkeys(found.values())), loader)


def require_renamable(symbol: Symbol, symbols: Symbols) -> None:
    if not symbol.declarations:
        raise Declined(f"no statement here declares {symbol.name}; if a table or another file does, rename it there")
    if symbol.declarations[0].span not in symbols.uses(symbol):
        raise Declined("`states` always calls its variable state; to choose the name, write `variable NAME: ...`")


def renamed(found: Usage, typed: str, control: Control) -> list[Edit]:
    """Raises Declined unless each model means afterwards what it meant before."""
    name = _spelling(typed)
    edits = [Edit(span, name) for span in found.spans]
    loader = found.loader.after(edits)
    for before in found.models:
        file = Path(before.root.name).name
        for span in (each.span for parsed in before.files.values() for each in parsed.diagnostics if each.span):
            raise Declined(
                f"mend the syntax error on line {span.line} of {Path(span.source.name).name} first: it may hide a use"
            )
        root = loader.current(before.root)
        after = Symbols(root, parse(root), loader, control.checkpoint)
        if _pattern(after) != _pattern(before):
            raise Declined(f"{name} already means something in {file}; choose another name")
        if _substance(after, loader, control) != _substance(before, found.loader, control):
            raise Declined(
                f"that would change what {file} says: {name} is taken, or a table or a name's index uses the old name"
            )
    return edits


def _spelling(typed: str) -> str:
    name = typed.strip()
    name = normalize("NFC", name[1:-1] if len(name) > 1 and name[0] == name[-1] == '"' else name)
    if not name or any(each in name for each in '"\r\n'):
        raise Declined("a name can't be empty, or hold a double quote or a line end")
    return name if name.isidentifier() and name not in vocabulary.KEYWORDS else f'"{name}"'


def _pattern(symbols: Symbols) -> list[int]:
    """Which occurrences go together, whatever they are called."""
    numbers: dict[Symbol, int] = {}
    return [numbers.setdefault(symbol, len(numbers)) for _, symbol in symbols.occurrences]


def _substance(symbols: Symbols, loader: BufferLoader, control: Control) -> str:
    """A table that still has the old name gives an error, or quietly matches other rows."""
    return substance(check(Session(loader=loader, control=control), symbols.files[symbols.root]))


def _including_files(folders: Iterable[str], control: Control) -> Iterator[Source]:
    for top in folders:
        for folder, subfolders, names in os.walk(top):
            control.checkpoint()
            subfolders[:] = [each for each in subfolders if not each.startswith(".") and each not in _SKIPPED_FOLDERS]
            for path in (Path(folder, name) for name in names if name.endswith(".cwp")):
                with suppress(Problem):
                    if path.is_file() and "include" in (source := files.read_model(path)).text:
                        yield source
