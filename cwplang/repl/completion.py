"""What Tab offers: the model's own names first, and only the keywords that could stand there."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from cwplang import vocabulary
from cwplang.model.names import spelled
from cwplang.model.variable import Variable
from cwplang.repl import commands, reading
from cwplang.semantics.context import Context
from cwplang.semantics.values import kind
from cwplang.workspace import Workspace

Offer = tuple[str, str]
"""The text, and what it is."""

_MOST_OFFERS = 500
_PIECES = re.compile(r'"[^"\n]*"?|#[^\n]*|\w+|\S|\n')
_TYPED = re.compile(r"[^\W\d]\w*(?:\[[\w, ]*)?$")
_NEW_NAME_FOLLOWS = ("states", "variable", "for")
_VARIABLE_FOLLOWS = ("uniform", "of", "independent", "carnap", "audit")
_MID_STATEMENT = sorted(vocabulary.RESERVED | vocabulary.CLAUSES)


class ModelCompleter(Completer):
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        line = document.current_line_before_cursor
        if reading.is_command(line):
            return _for_command(line.lstrip()[1:], event)
        pieces = _statement(document.text_before_cursor)
        last = pieces[-1] if pieces and line.endswith(pieces[-1]) else ""
        if last.startswith("#"):
            return ()
        context = self._workspace().elaboration.context
        if last.count('"') == 1:
            if pieces[0] == "include" or "from" in pieces[-2:] or pieces[:2] == ["states", "from"]:
                return _paths(last[1:], event)
            return _matching(last, _offers(context, pieces[:-1]))
        # `order[2` may be the start of one name, or a name and the start of an index.
        for typed in (*_TYPED.findall(line), last if last.isidentifier() or last.isdigit() else ""):
            before = _statement(document.text_before_cursor.removesuffix(typed))
            if found := _matching(typed, _offers(context, before)):
                return found
        return ()


def _statement(text: str) -> list[str]:
    """The words and signs of the statement that the text ends in."""
    pieces: list[str] = []
    depth = 0
    for piece in _PIECES.findall(text):
        depth = max(depth + (piece in ("(", "[")) - (piece in (")", "]")), 0)
        if piece in ("{", "}", ";") or (piece == "\n" and not depth):
            pieces, depth = [], 0
        elif piece != "\n":
            pieces.append(piece)
    return pieces


def _offers(context: Context, before: list[str]) -> Iterator[Offer]:
    if not before:
        yield from _words(sorted(vocabulary.STATEMENTS))
        yield from _functions(vocabulary.TERMS)
        return
    opener, previous = before[0], before[-1]
    definitions = context.names.definitions
    if previous in (opener, ",") and opener in vocabulary.OPTIONS and "given" not in before and "by" not in before:
        yield from _words(vocabulary.OPTIONS[opener])
    elif before == ["expert"] or (previous in ("by", ",") and "by" in before):
        yield from ((spelled(name), "an expert") for name in context.experts)
    elif before in (["explain"], ["decision"]) or ("prefer" in before and previous in ("prefer", "to")):
        yield from ((spelled(decision.name), "a decision") for decision in context.decisions)
    elif (previous in _VARIABLE_FOLLOWS and previous not in definitions) or (opener, previous) == ("independent", ","):
        yield from ((spelled(variable.name), "a variable") for variable in context.variables)
        yield from _words(["lambda"] * (previous == "carnap"))
    elif previous in _NEW_NAME_FOLLOWS and previous not in definitions:
        yield from _words(["from"] * (previous == "states"))
    elif variable := _compared(context, before):
        yield from (
            (value if variable.numbers or variable.is_flag else spelled(value), "") for value in variable.values
        )
        yield from _names(context)
    else:
        if previous in vocabulary.FOLLOWERS:
            yield from _words([vocabulary.FOLLOWERS[previous]])
        if previous in ("assume", "infer"):
            yield from _words(sorted(vocabulary.CLAIMS))
        if _wants_operand(before):
            yield from _names(context)
            yield from _functions(vocabulary.TERMS | vocabulary.FUNCTIONS)
            yield from _words(["not", "if", "true", "false"])
        yield from _words(_MID_STATEMENT if not _wants_operand(before) or len(before) == 1 else ["else"])


def _wants_operand(before: list[str]) -> bool:
    previous = before[-1]
    if previous.isidentifier():
        is_keyword = previous in vocabulary.RESERVED - vocabulary.CONSTANTS or previous in vocabulary.CLAUSES
        return is_keyword or (previous in vocabulary.STATEMENTS and len(before) <= 2)
    return not (previous[0] in ')]%"' or previous[0].isdigit())


def _compared(context: Context, before: list[str]) -> Variable | None:
    """The variable of an `oil = ` or `oil != `."""
    *others, sign = before
    while others and others[-1] in ("!", "="):
        others.pop()
    definition = context.names.definitions.get(others[-1].strip('"')) if others and sign in "=≠" else None
    return definition.value if definition and isinstance(definition.value, Variable) else None


def _names(context: Context) -> Iterator[Offer]:
    for name, outcomes in context.names.outcomes.items():
        yield spelled(name), f"a value of {spelled(outcomes[0].variable.name)}"
    for name, definition in context.names.definitions.items():
        yield spelled(name), kind(definition.value)


def _words(words: Iterable[str]) -> Iterator[Offer]:
    return ((word, vocabulary.HELP[word].summary) for word in words)


def _functions(names: Iterable[str]) -> Iterator[Offer]:
    return ((f"{name}(", summary) for name, summary in _words(sorted(names)))


def _matching(typed: str, offers: Iterable[Offer]) -> list[Completion]:
    """A name that needs quotes is found without them too."""
    found: dict[str, str] = {}
    fitting = (offer for offer in offers if offer[0].startswith(typed) or offer[0].startswith(f'"{typed}'))
    for text, meaning in islice(fitting, _MOST_OFFERS):
        found.setdefault(text, meaning)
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
