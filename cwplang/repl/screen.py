"""What the shell prints besides answers: listings, help and refusals."""

from collections.abc import Iterable, Iterator

from pygments.token import Comment, Keyword, Name, Number, Operator, String
from rich.control import Control
from rich.padding import Padding
from rich.segment import ControlType
from rich.table import Table as Grid
from rich.text import Text

from cwplang.highlight import CwpInputLexer
from cwplang.render.prose import printable
from cwplang.render.terminal import Terminal
from cwplang.workspace import Entry

COLOURS = {
    Keyword: "magenta",
    Operator.Word: "magenta",
    Name.Function: "blue",
    Name.Builtin: "blue",
    Name.Decorator: "yellow",
    Number: "cyan",
    String: "green",
    Comment: "bright_black",
}
"""The terminal's own palette, which suits its background whether that is light or dark."""


class Refusal(Exception):
    """A command that can't be carried out."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.message, self.help = message, help


class Screen(Terminal):
    def refusal(self, refusal: Refusal) -> None:
        self._print(Text.assemble(("error", "bold red"), ": ", (printable(refusal.message), "bold")))
        self._print(Padding(Text.assemble(("help: ", "bold"), printable(refusal.help)), (0, 0, 0, 1)))

    def note(self, text: str, style: str = "") -> None:
        """One line however long, so that it can be searched for and copied."""
        self._unwrapped(Text(printable(text), style))

    def listing(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            for number, line in zip(entry.lines, _coloured(entry.text)):
                self._unwrapped(Text.assemble((f"{number:>4}  ", "dim"), line))

    def example(self, text: str) -> None:
        for line in _coloured(text):
            self._unwrapped(Text.assemble("    ", line))

    def columns(self, rows: Iterable[tuple[str, str]]) -> None:
        grid = Grid(box=None, show_header=False, padding=(0, 0, 0, 2))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for left, right in rows:
            grid.add_row(Text(printable(left), "bold"), Text(printable(right)))
        self._print(grid)

    def wipe_line(self) -> None:
        self._console.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))

    def gap(self) -> None:
        self._stream.write("\n")


def _coloured(text: str) -> Iterator[Text]:
    whole = Text()
    for _, kind, token in CwpInputLexer().get_tokens_unprocessed(text):
        whole.append(printable(token), next((COLOURS[each] for each in reversed(kind.split()) if each in COLOURS), ""))
    yield from whole.split("\n", allow_blank=True)
