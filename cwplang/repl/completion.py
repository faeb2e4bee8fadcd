"""What Tab offers: the next word of a statement, a command, or a path."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from cwplang import vocabulary
from cwplang.completion import Name, names_in, offers, place_after
from cwplang.repl import commands, reading
from cwplang.workspace import Workspace

Offer = tuple[str, str]
"""The text, and what it is."""

_MOST_OFFERS = 500
_INDEXED = re.compile(r"[^\W\d]\w*\[[\w, ]*$")


class ModelCompleter(Completer):
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        text, line = document.text_before_cursor, document.current_line_before_cursor
        if reading.is_command(line):
            return _for_command(line.lstrip()[1:], event)
        if not (place := place_after(text)):
            return ()
        if place.path_after:
            return _paths(place.typed[1:], event)
        names = list(names_in(self._workspace().elaboration.context))
        # `order[2` may be the start of one name, or a name and the start of an index.
        for typed in _INDEXED.findall(line):
            if (before := place_after(text.removesuffix(typed))) and (
                found := _matching(typed, _offers(before.words, names))
            ):
                return found
        return _matching(place.typed, _offers(place.words, names))


def _offers(words: list[str], names: list[Name]) -> Iterator[Offer]:
    # Only at the prompt may a declaration be made again.
    is_redeclaring = words in (["let"], ["decision"])
    for each in [name for name in names if [name.kind.value] == words] if is_redeclaring else offers(words, names):
        if isinstance(each, Name):
            yield each.text, each.description
        else:
            yield each + ("(" if each in vocabulary.TERMS | vocabulary.FUNCTIONS else ""), vocabulary.HELP[each].summary


def _matching(typed: str, offered: Iterable[Offer]) -> list[Completion]:
    """A name that needs quotes is found without them too."""
    found = dict(islice((offer for offer in offered if offer[0].startswith((typed, f'"{typed}'))), _MOST_OFFERS))
    return [Completion(text, -len(typed), display_meta=meaning) for text, meaning in found.items()]


def _for_command(line: str, event: CompleteEvent) -> Iterable[Completion]:
    name, space, argument = line.partition(" ")
    if not space:
        return _matching(name, ((each, command.summary) for each, command in commands.COMMANDS.items()))
    command = commands.COMMANDS.get(name.removesuffix("!"))
    if name == "help":
        return _matching(argument.lstrip(" :"), ((topic, "") for topic in commands.help_topics()))
    return _paths(argument.lstrip(" \"'"), event) if command and "FILE" in command.argument else ()


def _paths(typed: str, event: CompleteEvent) -> Iterable[Completion]:
    return PathCompleter(expanduser=True).get_completions(Document(typed), event)
