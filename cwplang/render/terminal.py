"""Answers and diagnostics laid out for a terminal. Users' text goes in only as `Text`, so none is read as markup."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from typing import TextIO, assert_never

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from cwplang.diagnostics import Diagnostic, Span
from cwplang.queries.result import Ref, Result
from cwplang.render import curve
from cwplang.render.answers import describe, title
from cwplang.render.prose import Bar, Block, Cell, Curve, Listing, Paragraph, Table, Tone, left_out, line_of, printable

WIDTH = 80
_INDENT = 2
_BAR = 12
_NARROW = 14
_TONES = {Tone.PLAIN: "", Tone.ASIDE: "dim", Tone.CAUTION: "yellow"}


class Terminal:
    """There is no colour into a pipe, under NO_COLOR, or if it `is_plain`."""

    def __init__(self, stream: TextIO, *, is_plain: bool = False) -> None:
        self._stream = stream
        self._console = Console(
            file=stream,
            markup=False,
            highlight=False,
            emoji=False,
            force_jupyter=False,
            force_terminal=False if is_plain else None,
            # Rich's own NO_COLOR would keep bold and dim.
            color_system=None if os.environ.get("NO_COLOR") else "auto",
        )
        self._console.width = min(shutil.get_terminal_size().columns, WIDTH) if self._console.is_terminal else WIDTH
        self._is_ascii = self._console.options.ascii_only

    def results(self, results: Iterable[Result]) -> None:
        for index, result in enumerate(results):
            self._stream.write("\n" if index else "")
            self.result(result)

    def result(self, result: Result) -> None:
        headline, blocks = describe(result)
        self._print(Text.assemble((printable(title(result)), "bold cyan"), "   ", (printable(headline), "bold")))
        for block in blocks:
            self._stream.write("\n")
            self._block(block)

    def line(self, text: str, style: str = "") -> None:
        self._print(_text(text, style))

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            colour = "bold red" if diagnostic.is_error else "bold yellow"
            heading = f"{diagnostic.severity}[{diagnostic.code}]"
            self._print(Text.assemble((heading, colour), ": ", (printable(diagnostic.message), "bold")))
            places = [(diagnostic.span, "^", colour, "")] if diagnostic.span else []
            places += [(note.span, "-", "cyan", note.message) for note in diagnostic.notes[:4]]
            gutter = max((len(str(span.line)) for span, *_ in places), default=0)
            for index, (span, *marking) in enumerate(places):
                if not index or span.source.name != places[index - 1][0].source.name:
                    where = f" ({diagnostic.where})" if diagnostic.where and not index else ""
                    self._unwrapped(
                        _text(f"{'':{gutter}}--> {span.source.name}:{span.line}:{span.column}{where}", "blue")
                    )
                    self._unwrapped(_text(f"{'':{gutter}} |", "blue"))
                for line in self._excerpt(span, gutter, *marking):
                    self._unwrapped(line)
            self._print(Padding(Text.assemble(("help: ", "bold"), printable(diagnostic.help)), (0, 0, 0, gutter + 1)))
            self._stream.write("\n")

    def _excerpt(self, span: Span, gutter: int, mark: str, style: str, label: str) -> Iterator[Text]:
        """The span's first line, cut to fit around it, and a row of marks under it."""
        line, start = span.source.line(span.line), span.column - 1
        room = max(self._console.width - gutter - 3, 20)
        before, marked, after = (
            printable(part.replace("\t", " "))
            for part in (
                line[max(start - room, 0) : start],
                line[start:][: span.end - span.start][: room + 1],
                line[start:][span.end - span.start :][: room + 1],
            )
        )
        if cell_len(before + marked) > room - 3 and len(before) > room // 4:
            before = "..." + before[-(room // 4) :]
        shown = Text(before + marked + after)
        if shown.cell_len > room:
            shown.truncate(room - 3)
            shown.append("...")
        marks = mark * max(min(cell_len(marked), room - cell_len(before)), 1)
        yield Text.assemble((f"{span.line:>{gutter}} | ", "blue"), shown)
        lead = (f"{'':{gutter}} | " + " " * cell_len(before), "blue")
        if cell_len(before + marks + label) < room:
            yield Text.assemble(lead, (f"{marks} {label}", style))
        else:
            yield Text.assemble(lead, (marks, style))
            yield from ([Text.assemble((f"{'':{gutter}} | ", "blue"), (label, style))] if label else [])

    def _block(self, block: Block) -> None:
        match block:
            case Paragraph(text, tone):
                self._print(Padding(_text(text, _TONES[tone]), (0, 0, 0, _INDENT)))
            case Table(headings, rows, most):
                grid, shown = Grid(box=None, padding=(0, 0, 0, _INDENT), header_style="dim"), block.shortened(most)
                columns = [[cell for cell in each if isinstance(cell, str)] for each in zip(headings, *shown)]
                words_fit = sum(_least_width(each) + _INDENT for each in columns) <= self._console.width
                for heading, column in zip(headings, columns):
                    # A number must never be folded, so a narrow column keeps its width whatever the others need.
                    is_narrow = max(map(len, column)) <= _NARROW
                    is_words = words_fit and not any(" " in cell for cell in column)
                    grid.add_column(_text(heading), overflow="fold", no_wrap=is_narrow or is_words)
                for row in shown:
                    grid.add_row(*(self._cell(cell) for cell in row))
                self._print(grid)
                if len(rows) > most:
                    self._block(left_out(len(rows) - most))
            case Listing(lines):
                for line in lines:
                    self._unwrapped(_text(" " * 2 * _INDENT + line, "dim" if line.startswith("#") else "green"))
            case Curve(points):
                for line in curve.draw(points, self._console.width - _INDENT, ascii_only=self._is_ascii):
                    self._unwrapped(_text(" " * _INDENT + line, "cyan"))
            case _:
                assert_never(block)

    def _cell(self, cell: Cell) -> Text:
        match cell:
            case Ref():
                return _text(line_of(cell.span))
            case Bar(share):
                whole, eighths = divmod(max(round(share * _BAR * 8), 1), 8)
                return Text(
                    "#" * max(whole, 1) if self._is_ascii else "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), "cyan"
                )
        return _text(cell)

    def _unwrapped(self, text: Text) -> None:
        self._print(text, soft_wrap=True)

    def _print(self, renderable: RenderableType, *, soft_wrap: bool = False) -> None:
        with self._console.capture() as captured:
            self._console.print(renderable, soft_wrap=soft_wrap)
        self._stream.writelines(line.rstrip(" ") + "\n" for line in captured.get().split("\n")[:-1])


def printed(results: Iterable[Result] = (), diagnostics: Iterable[Diagnostic] = ()) -> str:
    """As into a pipe, even in a Jupyter kernel, which sets FORCE_COLOR."""
    terminal = Terminal(stream := StringIO(), is_plain=True)
    terminal.diagnostics(diagnostics)
    terminal.results(results)
    return stream.getvalue().rstrip("\n")


def _least_width(column: Sequence[str]) -> int:
    """At which none of its words is broken."""
    longest = max(map(cell_len, column))
    return longest if longest <= _NARROW else max(cell_len(word) for cell in column for word in cell.split(" "))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
