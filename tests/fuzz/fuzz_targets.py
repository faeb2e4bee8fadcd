"""What every fuzzed input goes through, and what must hold of it whatever it says."""

import io
import json
from collections import Counter
from threading import Timer

from importing_support import imported
from support import ROOT

from cwplang.control import Cancelled, Control
from cwplang.diagnostics import Code, Problem, Source
from cwplang.files import FileLoader
from cwplang.render.document import document
from cwplang.render.terminal import Terminal
from cwplang.session import Session, has_errors
from cwplang.syntax.formatter import formatted

TABLE_READERS = [
    'decisions from "table"\nrank',
    'states low, mid, high\ndecisions from "table"\nshow',
    'variable demand: 100, 200, 300\ndecisions from "table"\nshow',
    'states from "table"\nshow',
    'states from "table", "table"\ncheck',
    'unknowns from "table"\nshow\nbounds',
    'variable oil: dry, wet\nvariable rain\nvariable demand: 100, 200\ncarnap oil lambda = 2 {}\nobserve from "table"',
    'for row from "table" if not missing(row.low) { variable holds[row.name]\n'
    "expert row.name { P(holds[row.name]) in [row.low / 100, row.high / 100] } }\nshow",
    'states a, b\nfor row from "table" if row.name != drill { decision d[row.name] = [row.low, row."high"] }\nshow',
]

reached = Counter()
"""How many inputs got how far. A fuzzer that never gets past the parser proves little."""


class _Confined(FileLoader):
    """A mutated path must not lead out of the folder."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def locate(self, path, named_at):
        return self._folder / path.replace("/", "_")


def try_model(text, patience=20):
    """Through the parser, the formatter, the semantic pass and the queries, to text and JSON."""
    source = Source("model.cwp", text)
    reached["inputs"] += 1
    once = formatted(source)
    assert all(each.code is not Code.UNVERIFIED for each in once.diagnostics), "formatting changes the meaning"
    if not once.diagnostics:
        reached["parsed"] += 1
        assert formatted(Source("model.cwp", once.text)) == once, "formatting twice differs from formatting once"
    _answer(source, ROOT / "examples", patience)


def try_table(data, folder, patience=20):
    """Through every statement that reads a table."""
    reached["inputs"] += 1
    (folder / "table").write_bytes(data)
    for reader in TABLE_READERS:
        _answer(Source("model.cwp", reader), folder, patience)


def try_import(text, within, patience=20):
    """Either the file is refused, or its model is as the formatter would leave it, and answers the query that it suggests."""
    reached["inputs"] += 1
    try:
        model = imported(text, within)
    except Problem as problem:
        error = problem.diagnostic
        assert error.code in (Code.BAD_IMPORT, Code.LIMIT) and error.help
        assert 0 <= error.span.start <= error.span.end <= len(text)
        return
    reached["imported"] += 1
    assert formatted(Source("model.cwp", model)) == (model, ())
    query = model.split("\n")[-2].removeprefix("# ")
    # An answer may be too small to write, and the file alone can't tell.
    assert [
        each for each in _answer(Source("model.cwp", model + query), ROOT, patience) if each.code is not Code.LIMIT
    ] == []


def _answer(source, folder, patience):
    """The diagnostics. A large model may rightly take long, but it must stop when asked, after `patience` seconds."""
    session = Session(loader=_Confined(folder), control=Control(effort=0.05))
    timer = Timer(patience, session.control.cancel)
    timer.start()
    try:
        steps, diagnostics, _ = session.compile(source)
        results = ()
        if not has_errors(diagnostics):
            reached["checked"] += 1
            results, failures = session.answer(steps)
            diagnostics += failures
    except Cancelled:
        reached["stopped"] += 1
        return ()
    finally:
        timer.cancel()
    reached["answers"] += len(results)
    for each in diagnostics:
        reached["unverified"] += each.code is Code.UNVERIFIED
        assert each.message and each.help, f"{each.code} lacks its cause or its way out"
        assert not each.span or 0 <= each.span.start <= each.span.end <= len(each.span.source.text)
    json.dumps(document(results, diagnostics), allow_nan=False)
    terminal = Terminal(io.StringIO())
    terminal.diagnostics(diagnostics)
    terminal.results(results)
    return diagnostics
