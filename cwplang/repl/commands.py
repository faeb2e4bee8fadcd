"""The table of commands, and `:help`, which is read from it and from the vocabulary."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cwplang import vocabulary
from cwplang.control import read_effort
from cwplang.diagnostics import closest, listed
from cwplang.repl import editing, filing, unsaved
from cwplang.repl.screen import Refusal
from cwplang.repl.shell import Shell

_FIRST_STEPS = """\
variable rain
P(rain) in [20%, 40%] @ 0.8     # a judgment, with its confidence
decision umbrella = -1
decision chance_it = if rain then -10 else 0
E(chance_it)                    # a term alone shows its bounds
rank"""

_KEYS = {
    "Tab": "completes a keyword, a name, a command or a path",
    "Up, Ctrl-R": "recall and search earlier input, from earlier runs too",
    "Enter": "enters the input, or goes on to a new line while a bracket is open",
    "Alt-Enter": "starts a new line in any case",
    "Ctrl-C": "abandons the input, or stops a computation; the model stays as it was",
    "Ctrl-D": "leaves",
}


class Quit(Exception):
    pass


class Command(NamedTuple):
    perform: Callable[[Shell, str], None]
    argument: str
    summary: str
    details: str = ""


def perform(shell: Shell, line: str) -> None:
    word, *rest = line.strip()[1:].split(maxsplit=1) or ["help"]
    name, argument = _full_name(word), "".join(rest)
    command = _FORCED.get(name) or COMMANDS[name]
    if "FILE" not in command.argument:
        argument = argument.partition("#")[0].strip()
    if argument and not command.argument:
        raise Refusal(f"`:{name}` takes nothing after it", f"`:help :{name}` says what it does")
    command.perform(shell, argument)


def help_topics() -> list[str]:
    return [*vocabulary.TOPICS, "keys", *vocabulary.HELP, *COMMANDS]


def _full_name(word: str) -> str:
    word = {"?": "help", "exit": "quit"}.get(word, word)
    if word in COMMANDS or word in _FORCED:
        return word
    starting = [name for name in COMMANDS if name.startswith(word)]
    if len(starting) == 1:
        return starting[0]
    if word in vocabulary.STATEMENTS:
        advice = f"`{word}` belongs to the language: write it without the colon"
    elif meant := starting or list(filter(None, [closest(word, COMMANDS)])):
        advice = f"did you mean {listed((f':{name}' for name in meant), 'or')}?"
    else:
        advice = "`:help` lists the commands"
    raise Refusal(f"there is no command :{word}", advice)


def _help(shell: Shell, topic: str) -> None:
    screen = shell.screen
    topic = {"confidence": "@", "|": "given"}.get(topic, topic.removesuffix("()"))
    if not topic:
        screen.line("Type a model a statement at a time. After each judgment, a line says whether they can all hold.")
        screen.gap()
        screen.example(_FIRST_STEPS)
        screen.gap()
        screen.columns((f":{name} {command.argument}", command.summary) for name, command in COMMANDS.items())
        screen.gap()
        screen.line(
            f"`:help` takes any keyword, function or command, or a topic: {', '.join(vocabulary.TOPICS)}, keys."
        )
    elif entry := vocabulary.HELP.get(topic):
        screen.line(entry.summary)
        screen.gap()
        screen.example(entry.example)
    elif topic in vocabulary.TOPICS:
        screen.columns((word, entry.summary) for word, entry in vocabulary.TOPICS[topic].items())
    elif topic == "keys":
        screen.columns(_KEYS.items())
    elif command := COMMANDS.get(name := topic.removeprefix(":").removesuffix("!")):
        screen.line(f"{f':{name} {command.argument}'.strip()} {command.summary}. {command.details}")
    else:
        meant = closest(topic, help_topics())
        raise Refusal(f"there is no help on {topic}", f"did you mean {meant}?" if meant else "`:help` lists the topics")


def _effort(shell: Shell, argument: str) -> None:
    control = shell.session.control
    if argument:
        if not (effort := read_effort(argument)):
            raise Refusal(f"{argument} is not a number above 0", "write it as in `:effort 10`")
        control.effort = effort
    shell.screen.line(f"Each search has {control.effort:g} times its usual budget.")


def _quit(_: Shell, __: str) -> None:
    raise Quit


# fmt: off
COMMANDS = {
    "help": Command(_help, "[TOPIC]", "explains a keyword, a command or a topic"),
    "list": Command(editing.list_lines, "[N]", "shows the model, with its line numbers", "N may be `3`, `3, 5` or `3-7`."),
    "undo": Command(editing.undo, "", "takes back the last change", "The queries asked since go with it."),
    "redo": Command(editing.redo, "", "brings back what was just undone"),
    "drop": Command(
        editing.drop, "N", "takes out the statement on line N",
        "N may be `3`, `3, 5` or `3-7`. A block goes as a whole. A line that later ones need can't go alone."),
    "run": Command(editing.run, "", "answers the whole model, as `cwp run` would"),
    "effort": Command(_effort, "[N]", "multiplies the budget of each search over chances and unknowns by N"),
    "load": Command(
        filing.load, "[FILE]", "puts a file's model in place of this one",
        "Without a name, it reads the same file again. `:run` answers the file's queries."),
    "save": Command(
        filing.save, "[FILE]", "writes the model to a file",
        "It asks before it replaces another file, or one that was changed elsewhere; `:save!` does not ask."),
    "plot": Command(
        filing.plot, "[FILE]", "saves the last answer's figure",
        "The name ends in .svg, .png or .pdf. It asks before it replaces a file; `:plot!` does not ask."),
    "reset": Command(editing.reset, "", "starts an empty model", "`:undo` brings the old one back."),
    "drafts": Command(unsaved.list_drafts, "", "lists the unsaved work of earlier runs"),
    "restore": Command(unsaved.restore, "[N]", "brings back the latest draft, or draft N"),
    "discard": Command(unsaved.discard, "N", "deletes draft N"),
    "quit": Command(_quit, "", "leaves, and keeps a draft of unsaved work", "So does Ctrl-D."),
}
# fmt: on
_FORCED = {
    "save!": COMMANDS["save"]._replace(perform=partial(filing.save, is_forced=True)),
    "plot!": COMMANDS["plot"]._replace(perform=partial(filing.plot, is_forced=True)),
}
