"""The fenced blocks of a Markdown page, and what each example among them prints. `test_docs.py` has the conventions."""

import io
import json
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from cwplang.cli.main import execute
from cwplang.diagnostics import Source
from cwplang.render.document import document
from cwplang.render.terminal import Terminal
from cwplang.session import Session, has_errors

_FENCED = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?(`{3,})([^\n`]*)\n(.*?)^\2$", re.MULTILINE | re.DOTALL)
_MARKS = {"continues", "file", "gives", "headline", "skip", "tables"}


@dataclass
class Block:
    language: str
    text: str
    line: int
    marks: dict[str, str]
    start: int
    end: int
    output: "Block | None" = None


def blocks(page):
    found, previous_end = [], 0
    for match in _FENCED.finditer(page):
        marks = dict(mark.partition(": ")[::2] for mark in match[1].split("; ")) if match[1] else {}
        block = Block(match[3].strip(), match[4], page.count("\n", 0, match.start(4)), marks, *match.span(4))
        assert marks.keys() <= _MARKS, f"line {block.line}: the marks are {sorted(_MARKS)}"
        is_adjacent = found and not page[previous_end : match.start()].strip() and not marks
        if is_adjacent and (found[-1].language, block.language) in {
            ("cwp", "text"),
            ("cwp", "json"),
            ("python", "text"),
        }:
            found[-1].output = block
        found.append(block)
        previous_end = match.end()
    return found


def refreshed(page, name):
    """The page with every output as it is now. Runs in the page's folder, and may write there."""
    examples, pieces, done = _Examples(name), [], 0
    for block in blocks(page):
        printed = examples.run(block)
        shown = block if block.language == "console" else block.output
        if shown and printed is not None:
            pieces += [page[done : shown.start], _abridged(printed, block.marks).rstrip("\n") + "\n"]
            done = shown.end
    return "".join([*pieces, page[done:]])


def _abridged(printed, marks):
    """Below its headline, all of an answer is indented, and only its tables have columns."""
    if not marks.keys() & {"headline", "tables"}:
        return printed
    return "\n\n".join(
        paragraph
        for paragraph in printed.split("\n\n")
        if not paragraph.startswith(" ") or ("tables" in marks and re.search(r"\S  +\S", paragraph))
    )


class _Examples:
    def __init__(self, page_name):
        self.page_name = page_name
        self.model = Source("model.cwp", "")
        self.namespace = {"__name__": "__main__"}

    def run(self, block):
        if "skip" in block.marks:
            return None
        if block.language == "cwp":
            return self.answer(block)
        if "file" in block.marks:
            Path(block.marks["file"]).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile("\n" * block.line + block.text, self.page_name, "exec"), self.namespace)
            return printed.getvalue()
        elif block.language == "console":
            return self.transcript(block)
        return None

    def answer(self, block):
        above = self.model if "continues" in block.marks else Source("model.cwp", "")
        self.model = Source(block.marks.get("file", above.name), above.text + block.text)
        if self.model.name != "model.cwp":
            Path(self.model.name).write_text(self.model.text, encoding="utf-8")

        def is_new(span):
            return not span or span.source is not self.model or span.start >= len(above.text)

        session, results = Session(), ()
        steps, diagnostics, _ = session.compile(self.model)
        if not has_errors(diagnostics):
            results, failures = session.answer([step for step in steps if is_new(step.span)])
            diagnostics += failures
        diagnostics = [each for each in diagnostics if each.is_error or is_new(each.span)]

        printed = io.StringIO()
        Terminal(printed).diagnostics(diagnostics)
        complaint = f"{self.page_name}:{block.line}:\n{printed.getvalue()}"
        if "gives" in block.marks:
            assert {each.code.value for each in diagnostics} == {block.marks["gives"]}, complaint
        else:
            assert not has_errors(diagnostics), complaint
        if block.output and block.output.language == "json":
            return _laid_out(document(results, diagnostics))
        Terminal(printed).results(results)
        return printed.getvalue()

    def transcript(self, block):
        commands = re.findall(r"^\$ (.*)$", block.text, re.MULTILINE)
        if not all(command.startswith("cwp ") for command in commands) or not commands:
            return None
        printed = io.StringIO()
        for command in commands:
            printed.write(f"$ {command}\n")
            with redirect_stdout(printed), redirect_stderr(printed):
                try:
                    status = execute(shlex.split(command, comments=True)[1:])
                except SystemExit as leaving:
                    status = leaving.code
            assert not status or "gives" in block.marks, f"{self.page_name}:{block.line}:\n{printed.getvalue()}"
        if "gives" in block.marks:
            assert f"[{block.marks['gives']}]" in printed.getvalue(), f"{self.page_name}:{block.line}"
        return printed.getvalue()


def _laid_out(value, indent=0):
    """JSON to six digits, with whatever fits a line on one."""
    value = json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.6g}"))
    flat = json.dumps(value, ensure_ascii=False)
    if len(flat) + indent <= 68 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        ends, items = "{}", [f"{json.dumps(key)}: {_laid_out(item, indent + 2)}" for key, item in value.items()]
    else:
        ends, items = "[]", [_laid_out(item, indent + 2) for item in value]
    margin = "\n" + " " * indent
    return ends[0] + ",".join(f"{margin}  {item}" for item in items) + margin + ends[1]
