"""Reads a Bayesian network in BIF, the Bayesian Interchange Format, version 0.15."""

import re

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source, Span, excerpt, listed, plural
from cwplang.importing.network import Node, Numbers, Table, Variable, Word, assembled
from cwplang.importing.refusals import bad_import, given_twice

_SPACE = re.compile(r"\s*")
_LINE = re.compile(r"[^\r\n]*")
_WORD = re.compile(r'"[^"\r\n]*"|[^\s{}(),;|"]+?(?=[\s{}(),;|"]|/[/*]|\Z)')
"""Broader than the format's own, since published networks have values such as `<5`, `12+` and `Asy/Patch`."""
_DISCRETE = re.compile(r"discrete\s*\[\s*([0-9]{1,9})\s*\]")
_PROPERTY_PIECE = re.compile(r'[^;"]+|"[^"\r\n]*"|"')
_NUMBERS = re.compile(r"[^;/{}()]*")

_FILE_ADVICE = "a BIF file has `network`, `variable` and `probability` blocks; XMLBIF and Open-PSA files are read too"
_VARIABLE_ADVICE = "write it as in `variable rain { type discrete [2] { yes, no }; }`"
_TABLE_ADVICE = "write it as in `probability (wet | rain) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }`"


def read_bif(source: Source) -> list[Node]:
    scanner, variables, tables = _Scanner(source), [], []
    while scanner.peek():
        keyword = scanner.keyword(("network", "variable", "probability"), _FILE_ADVICE)
        if keyword.text == "variable":
            variables.append(_variable(scanner))
        elif keyword.text == "probability":
            tables.append(_table(scanner))
        else:
            advice = "write it as in `network weather { }`"
            scanner.groups("{", advice)
            while not scanner.takes("}"):
                scanner.keyword(("property",), advice)
                scanner.skip_property()
    if not variables:
        raise bad_import(Span(source, 0, 0), "the file declares no variable", _FILE_ADVICE)
    return assembled(variables, tables)


def _variable(scanner: "_Scanner") -> Variable:
    name = scanner.word("a variable's name", _VARIABLE_ADVICE)
    scanner.expect("{", _VARIABLE_ADVICE)
    values: list[Word] = []
    while not scanner.takes("}"):
        keyword = scanner.keyword(("type", "property"), _VARIABLE_ADVICE)
        if keyword.text == "property":
            scanner.skip_property()
            continue
        if values:
            raise given_twice(f"the type of {excerpt(name.text)}", keyword.span, values[0].span)
        if not (discrete := scanner.match(_DISCRETE)):
            raise scanner.unexpected("`discrete` and the number of values", _VARIABLE_ADVICE)
        scanner.expect("{", _VARIABLE_ADVICE)
        count = int(discrete[1])
        values = _names(scanner.groups("}", _VARIABLE_ADVICE), count)
        if len(values) != count:
            message = f"{excerpt(name.text)} is said to have {plural(count, 'value')}, and lists {len(values):,}"
            raise bad_import(keyword.span, message, "correct the number or the list")
        scanner.takes(";")
    return Variable(name, values)


def _table(scanner: "_Scanner") -> Table:
    scanner.expect("(", _TABLE_ADVICE)
    child = scanner.word("a variable's name", _TABLE_ADVICE)
    scanner.takes("|")
    table = Table(child, [word for group in scanner.groups(")", _TABLE_ADVICE) for word in group], is_by_row=False)
    scanner.expect("{", _TABLE_ADVICE)
    while not scanner.takes("}"):
        if scanner.takes("("):
            values = _names(scanner.groups(")", _TABLE_ADVICE), len(table.parents))
            numbers = scanner.numbers()
            if len(values) != len(table.parents):
                parents = plural(len(table.parents), "parent")
                message = f"this row names {plural(len(values), 'value')}, and {excerpt(child.text)} has {parents}"
                raise bad_import(numbers.span, message, "name one value of each parent, in their order")
            table.rows.append((values, numbers))
            continue
        keyword = scanner.keyword(("table", "default", "property"), _TABLE_ADVICE)
        if keyword.text == "property":
            scanner.skip_property()
        elif earlier := table.whole if keyword.text == "table" else table.default:
            raise given_twice(f"the `{keyword.text}` of {excerpt(child.text)}", keyword.span, earlier.span)
        elif keyword.text == "table":
            table.whole = scanner.numbers()
        else:
            table.default = scanner.numbers()
    return table


def _names(groups: list[list[Word]], count: int) -> list[Word]:
    """Commas are optional, but some tools write `very low, high` for two names. The count that is due decides."""
    if len(groups) != count or all(len(group) == 1 for group in groups):
        return [word for group in groups for word in group]
    return [Word(" ".join(word.text for word in group), group[0].span.through(group[-1].span)) for group in groups]


class _Scanner:
    """Steps through the text, past spaces and comments. An `advice` is the help for the error if a step fails."""

    def __init__(self, source: Source) -> None:
        self._source, self._text, self._at = source, source.text, 0
        self._words = 0

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        while True:
            self._skip(_SPACE)
            following = self._text[self._at : self._at + 2]
            if following == "//":
                self._skip(_LINE)
            elif following != "/*":
                return following[:1]
            elif (end := self._text.find("*/", self._at + 2)) >= 0:
                self._at = end + 2
            else:
                raise bad_import(self._span(self._at, self._at + 2), "this comment never ends", "close it with `*/`")

    def takes(self, sign: str) -> bool:
        is_there = self.peek() == sign
        self._at += is_there
        return is_there

    def expect(self, sign: str, advice: str) -> None:
        if not self.takes(sign):
            raise self.unexpected(f"`{sign}`", advice)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def word(self, wanted: str, advice: str) -> Word:
        if not (found := self.match(_WORD)):
            raise self.unexpected(wanted, advice)
        self._count_item()
        return Word(found[0].strip('"'), self._span(*found.span()))

    def keyword(self, choices: tuple[str, ...], advice: str) -> Word:
        wanted = listed((f"`{each}`" for each in choices), "or")
        word = self.word(wanted, advice)
        if word.text not in choices:
            self._at = word.span.start
            raise self.unexpected(wanted, advice)
        return word

    def groups(self, closer: str, advice: str) -> list[list[Word]]:
        """The words up to a closing sign, grouped by the commas between them."""
        groups: list[list[Word]] = [[]]
        wanted, advice = f"a name or `{closer}`", f"{advice}, with double quotes around a name that has such signs"
        while (sign := self.peek()) != closer:
            if sign != ",":
                groups[-1].append(self.word(wanted, advice))
                continue
            self._at += 1
            if groups[-1]:
                groups.append([])
            else:
                self._count_item()
        self._at += 1
        return [group for group in groups if group]

    def numbers(self) -> Numbers:
        """Those up to a semicolon."""
        self.peek()
        start, spellings = self._at, []
        while run := self._skip(_NUMBERS):
            spellings += run.replace(",", " ").split()
            self.peek()
        self._count_item()
        span = self._span(start, self._at)
        self.expect(";", "end each row with `;`, and write its numbers as in 0.25 or 1e-3")
        return Numbers(spellings, span)

    def skip_property(self) -> None:
        """Its text is free, up to a semicolon outside quotes."""
        start = self._at
        while piece := _PROPERTY_PIECE.match(self._text, self._at):
            self._at = piece.end()
        if not self.takes(";"):
            raise bad_import(self._span(start - len("property"), start), "this property never ends", "end it with `;`")

    def unexpected(self, wanted: str, advice: str) -> Problem:
        word = _WORD.match(self._text, self._at)
        found = word[0] if word else self._text[self._at : self._at + 1]
        message = f"expected {wanted}, and found {excerpt(found) if found else 'the end of the file'}"
        return bad_import(self._span(self._at, self._at + len(found)), message, advice)

    def _count_item(self) -> None:
        self._words += 1
        if self._words > limits.BIF_WORDS:
            message = f"the file is past the limit of {limits.BIF_WORDS:,} names, keywords and rows"
            advice = "keep only the part that your question needs"
            raise Problem(Code.LIMIT, self._span(self._at, self._at), message, advice)

    def _skip(self, pattern: re.Pattern[str]) -> str:
        """Moves past a pattern that may match nothing, and gives its text."""
        found = pattern.match(self._text, self._at)
        assert found
        self._at = found.end()
        return found[0]

    def _span(self, start: int, end: int) -> Span:
        return Span(self._source, start, end)
