"""The `%%cwp` cell magic.

Cells are run again and out of order, so they share no hidden model: one that goes on from another names it.
"""

import re
import shlex
import sys
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from cwplang.api.data import Frame
from cwplang.api.errors import ModelError
from cwplang.api.results import Results
from cwplang.api.running import answer, checked, raising
from cwplang.control import Control
from cwplang.diagnostics import Code, Diagnostic, Problem, Source, Span, closest
from cwplang.model.rational import read_number
from cwplang.render.terminal import printed
from cwplang.syntax import tree
from cwplang.syntax.parser import parse

_USAGE = "write: %%cwp [NAME[=VARIABLE or NUMBER]]... [--into VARIABLE] [--after VARIABLE]"


class _Model(NamedTuple):
    text: str = ""
    data: Mapping[str, Any] = {}


class _Magic:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._models: WeakKeyDictionary[Results, _Model] = WeakKeyDictionary()

    def cwp(self, line: str, cell: str) -> Results:
        """Answers the cell's model.

        %%cwp [NAME[=VARIABLE or NUMBER]]... [--into VARIABLE] [--after VARIABLE]

        NAME=VARIABLE     Binds a name to a number or an array, or stands a table in for the file of that name.
        NAME=NUMBER       Binds a name to that number.
        NAME              Short for NAME=NAME.
        --into VARIABLE   Keeps the results in a variable.
        --after VARIABLE  Goes on from the model of the cell that was kept there, without its queries.
        """
        with raising():
            options, bindings = _arguments(line)
            earlier = self._earlier(options["--after"]) if "--after" in options else _Model()
            data = {**earlier.data, **{name: self._bound(word) for name, word in bindings.items()}}
            tables = {name: value for name, value in data.items() if _is_table(value)}
            values = {name: value for name, value in data.items() if name not in tables}
            source, more = checked("<cell>", cell), []
            if earlier.text:
                source, more = Source("<earlier cells>", earlier.text, is_aside=True), [source]
                _refuse_redefinition(more[0], {*earlier.data, *_lets(source)} - bindings.keys(), options["--after"])
            try:
                results = answer(source, more, values, tables, Control(), is_cell=True)
            except ModelError as error:
                raise ModelError(map(self._advised, error.diagnostics), error.answers) from None
        if results.diagnostics:
            print(printed(diagnostics=results.diagnostics), file=sys.stderr)
        if "--into" in options:
            self._shell.user_ns[options["--into"]] = results
        self._models[results] = _Model(f"{earlier.text}{cell.rstrip()}\n", data)
        return results

    def _earlier(self, variable: str) -> _Model:
        results = self._variable(variable)
        if not isinstance(results, Results) or results not in self._models:
            advice = f"start the earlier cell with: %%cwp --into {variable}"
            raise Problem(Code.WRONG_ARGUMENTS, None, f"{variable} does not hold the results of a cell", advice)
        return self._models[results]

    def _advised(self, error: Diagnostic) -> Diagnostic:
        name = error.span.text if error.span and error.code is Code.UNKNOWN_NAME and not error.fix else ""
        if name not in self._shell.user_ns or name in self._shell.user_ns_hidden:
            return error
        return replace(error, help=f"to use the notebook's {name}, name it on the first line: %%cwp {name}")

    def _bound(self, word: str) -> Any:
        return self._variable(word) if word.isidentifier() else word

    def _variable(self, name: str) -> Any:
        namespace = self._shell.user_ns
        if name not in namespace:
            meant = closest(name, namespace.keys() - self._shell.user_ns_hidden.keys())
            advice = f"did you mean {meant}?" if meant else "run the cell that sets it first"
            raise Problem(Code.UNKNOWN_NAME, None, f"the notebook has no variable {name}", advice)
        return namespace[name]


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext cwplang` calls."""
    shell.register_magic_function(_Magic(shell).cwp, "cell", "cwp")


def _arguments(line: str) -> tuple[dict[str, str], dict[str, str]]:
    """The options, and the notebook's variable, or the number, for each of the model's names."""
    options: dict[str, str] = {}
    bindings: dict[str, str] = {}
    # A path may hold a backslash, and `#` before a sheet's name.
    lexer = shlex.shlex(re.sub(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""", r"\1", line), posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        words = iter(list(lexer))
    except ValueError:
        raise Problem(Code.UNCLOSED, None, "a quote after %%cwp is never closed", _USAGE) from None
    for word in words:
        name, _, variable = word.rpartition("=") if "=" in word else (word, "", word)
        is_option = name in ("--into", "--after")
        if is_option and "=" not in word:
            variable = next(words, "")
        is_number = name != word and not is_option and read_number(variable) is not None
        if not (variable.isidentifier() or is_number) or not name or (name.startswith("-") and not is_option):
            message = f"{name} needs the name of a variable" if is_option else f"%%cwp can't make sense of `{word}`"
            raise Problem(Code.WRONG_ARGUMENTS, None, message, _USAGE)
        (options if is_option else bindings)[name] = variable
    return options, bindings


def _lets(source: Source) -> dict[str, Span]:
    names = (each.name for each in parse(source).statements if isinstance(each, tree.Let))
    return {name.text: name.span for name in names if not name.indices}


def _refuse_redefinition(cell: Source, settled: Container[str], after: str) -> None:
    """The `let` of a bound name is only its default, so here it would be ignored without a word."""
    for name, span in _lets(cell).items():
        if name in settled:
            advice = f"to change it, start this cell with: %%cwp --after {after} {name}=NUMBER"
            raise Problem(Code.DECLARED_TWICE, span, f"an earlier cell has set {name}", advice)


def _is_table(value: object) -> bool:
    is_rows = isinstance(value, list | tuple) and any(isinstance(row, Mapping) for row in value[:1])
    return is_rows or isinstance(value, Frame | Mapping)
