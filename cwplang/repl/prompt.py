"""The line editor: colours, keys, history and the status bar."""

from contextlib import AbstractContextManager, suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import AppSession, create_app_session
from prompt_toolkit.filters import completion_is_selected, has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style, merge_styles, style_from_pygments_dict
from prompt_toolkit.utils import is_dumb_terminal

from cwplang.highlight import CwpInputLexer
from cwplang.render.prose import printable
from cwplang.repl import drafts, feedback, reading
from cwplang.repl.completion import ModelCompleter
from cwplang.repl.screen import COLOURS
from cwplang.repl.shell import Shell

_INDENT = "    "
_STYLE = merge_styles(
    [
        style_from_pygments_dict({kind: f"ansi{colour.replace('_', '')}" for kind, colour in COLOURS.items()}),
        Style.from_dict({"prompt": "bold", "prompt-continuation": "bold", "contradiction": "bold ansiyellow"}),
    ]
)


class Prompt:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._standing: StyleAndTextTuples = []
        self._session = PromptSession[str](
            lexer=PygmentsLexer(CwpInputLexer),
            style=_STYLE,
            include_default_pygments_style=False,
            completer=ModelCompleter(lambda: shell.workspace),
            complete_while_typing=False,
            history=_history(),
            multiline=True,
            key_bindings=_keys(),
            prompt_continuation=lambda width, _, wraps: ("" if wraps else "...> ").rjust(width),
            bottom_toolbar=self._status,
            enable_suspend=True,
        )

    def read(self) -> str:
        """The prompt shows the line that the statement will be known by."""
        shell = self._shell
        found, path = shell.state.feedback, shell.document.path
        file = ", ".join(filter(None, [printable(path.name) if path else "", "unsaved" if shell.is_unsaved else ""]))
        # The verdict comes first, since a narrow window cuts the end off.
        self._standing = [
            ("" if found.is_coherent else "class:contradiction", f" {found.summary} "),
            ("", f"| {feedback.counts(shell.workspace.model)}" + (f" | {file}" if file else "")),
        ]
        return self._session.prompt(f"cwp:{shell.workspace.next_line}> ")

    def _status(self) -> StyleAndTextTuples:
        text = self._session.default_buffer.text
        if "\n" in text and (closers := reading.awaited(text)):
            return [("", f" Waiting for {closers[-1]} to close a bracket. Ctrl-C abandons this input.")]
        return self._standing


def on_terminal() -> AbstractContextManager[AppSession]:
    """Under `cwp | tee log`, prompts go to standard error, and only answers to the log."""
    return create_app_session(output=create_output(always_prefer_tty=True))


def confirm(question: str) -> bool:
    """Anything but a yes is a no."""
    with suppress(EOFError):
        return PromptSession[str]().prompt(f"{printable(question)} [y/N] ").strip().lower() in ("y", "yes")
    return False


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        """A full disk is no reason to refuse a statement."""
        with suppress(OSError):
            super().store_string(string)


def _history() -> History:
    try:
        path = drafts.state_folder() / "history"
        path.open("a+b").close()
    except OSError:
        return InMemoryHistory()
    return _History(path)


def _keys() -> KeyBindings:
    keys = KeyBindings()
    is_editing = has_focus("DEFAULT_BUFFER")

    @keys.add("enter", filter=is_editing & completion_is_selected)
    def take_completion(event: KeyPressEvent) -> None:
        event.current_buffer.complete_state = None

    @keys.add("enter", filter=is_editing & ~completion_is_selected)
    def enter_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        closers = reading.awaited(buffer.text)
        # A blank line inside ( or [ means that the bracket was left open by mistake: let the parser point at it.
        if not closers or (closers[-1] != "}" and not buffer.document.current_line.strip() and not _is_pasting(event)):
            buffer.validate_and_handle()
        else:
            new_line(event)

    @keys.add("escape", "enter", filter=is_editing)
    def new_line(event: KeyPressEvent) -> None:
        # A dumb terminal is shown only the last character of what is inserted.
        depth = (
            0
            if _is_pasting(event) or is_dumb_terminal()
            else len(reading.awaited(event.current_buffer.document.text_before_cursor))
        )
        event.current_buffer.insert_text("\n" + _INDENT * depth)

    @keys.add("}", filter=is_editing)
    @keys.add("]", filter=is_editing)
    def close_and_dedent(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        before = buffer.document.current_line_before_cursor
        if before.isspace() and not _is_pasting(event):
            buffer.delete_before_cursor(min(len(before), len(_INDENT)))
        buffer.insert_text(event.data)

    @keys.add("tab", filter=is_editing)
    def complete_or_indent(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state:
            buffer.complete_next()
        elif buffer.document.cursor_position_row and not buffer.document.current_line_before_cursor.strip():
            buffer.insert_text(_INDENT)
        else:
            buffer.start_completion(insert_common_part=True)

    return keys


def _is_pasting(event: KeyPressEvent) -> bool:
    """Some terminals paste by typing very fast. What they paste has its own indentation."""
    return bool(event.key_processor.input_queue)
