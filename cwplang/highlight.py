"""Pygments lexers for models and for REPL transcripts. They load neither the parser nor the solver."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pygments.lexer import Lexer, do_insertions  # type: ignore[attr-defined]
from pygments.token import (
    Comment,
    Error,
    Generic,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Whitespace,
    _TokenType,
)

from cwplang import vocabulary

Token = tuple[int, _TokenType, str]

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_LETTER = r"[A-Za-z_]|[^\x00-\x7f\s\ufeff≥≤≠¬∧∨−×±]"
_KINDS = {
    r"[^\S\r\n]+|\r\n?|\n|\ufeff": Whitespace,
    r"#[^\r\n]*": Comment.Single,
    # The closing quote is optional, so that a name keeps its colour while it is being typed.
    r'"[^"\r\n]*"?': String.Double,
    rf"(?:{_DIGITS}(?:\.{_DIGITS})?|\.{_DIGITS})(?:[eE][-+]?{_DIGITS})?%?": Number,
    rf"(?:{_LETTER})(?:{_LETTER}|[0-9])*": Name,
    r"@": Name.Decorator,
    r"\+/-|\.\.|[<>=!]=|[-+*/^<>=|~≥≤≠¬∧∨−×±]": Operator,
    r"[][(){},:;.]": Punctuation,
    r".": Error,
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS))
_KIND_OF_GROUP = dict(enumerate(_KINDS.values(), 1))
_CALL = re.compile(r"\s*\(")
_ASSIGNMENT = re.compile(r"[ \t]*=")
_OPERAND = re.compile(rf'[ \t]*(?:[-("[.0-9]|(?!(?:{"|".join(sorted(vocabulary.RESERVED))})\b)(?:{_LETTER}))')

_COMMAND = re.compile(r"([ \t]*)(:[^\s]*)([^\r\n]*)")
_PROMPT = re.compile(r"cwp(?::[0-9]+)?>(?: |$)| *\.\.\.>(?: |$)")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass
class _Statement:
    """As much of a statement as tells a keyword from a name that is spelt like one."""

    opener: str = ""
    depth: int = 0
    previous: str = ""
    """The last token, unless that was a name."""
    is_after_operand: bool = False

    def advance(self, kind: _TokenType, text: str) -> None:
        self.opener = self.opener or text
        self.depth = max(self.depth + (text in ("(", "[")) - (text in (")", "]")), 0)
        self.previous = "" if kind is Name else text
        self.is_after_operand = kind in (Name, Name.Attribute, Number, String.Double, Keyword.Constant) or text in ")]"

    def kind_of(self, word: str, text: str, end: int) -> _TokenType:
        if self.previous == ".":
            return Name.Attribute
        if word in vocabulary.RESERVED:
            is_operator = word in vocabulary.OPERATORS
            return Operator.Word if is_operator else Keyword.Constant if word in vocabulary.CONSTANTS else Keyword
        if not self.opener and word in vocabulary.STATEMENTS:
            return Keyword.Declaration if word in vocabulary.DECLARATIONS else Keyword
        if not self.depth and self._is_keyword(word, text, end):
            return Keyword
        if word in vocabulary.TERMS | vocabulary.FUNCTIONS and _CALL.match(text, end):
            return Name.Function if word in vocabulary.TERMS else Name.Builtin
        if word in vocabulary.OPTIONS.get(self.opener, ()) and self.previous in (self.opener, ",") and not self.depth:
            return Name.Builtin
        return Name

    def _is_keyword(self, word: str, text: str, end: int) -> bool:
        if word in vocabulary.CLAIMS:
            return self.previous in ("assume", "infer") and bool(_OPERAND.match(text, end))
        if word == "lambda":
            return self.opener == "carnap" and bool(_ASSIGNMENT.match(text, end))
        is_after_family = word == "fit" and self.previous in vocabulary.OPTIONS["weighting"]
        is_clause = word in vocabulary.CLAUSES and (self.is_after_operand or is_after_family)
        return is_clause or vocabulary.FOLLOWERS.get(self.previous) == word


class CwpLexer(Lexer):
    """For models."""

    name = "CWP"
    aliases = ["cwp"]  # noqa: RUF012
    filenames = ["*.cwp"]  # noqa: RUF012
    mimetypes = ["text/x-cwp"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[Token]:
        statement = _Statement()
        for match in _TOKEN.finditer(text):
            kind, token = _KIND_OF_GROUP[match.lastindex or 0], match[0]
            if kind is Name:
                kind = statement.kind_of(token, text, match.end())
            yield match.start(), kind, token
            if token in ("{", "}", ";") or (token[0] in "\r\n" and not statement.depth):
                statement = _Statement()
            elif kind not in (Whitespace, Comment.Single):
                statement.advance(kind, token)


class CwpInputLexer(CwpLexer):
    """For what is typed at the prompt: statements, and commands such as `:save oil.cwp`."""

    def get_tokens_unprocessed(self, text: str) -> Iterator[Token]:
        start = 0
        for line in _LINE.finditer(text):
            if command := _COMMAND.match(text, line.start()):
                yield from self._statements(text, start, line.start())
                for group, kind in enumerate((Whitespace, Keyword.Pseudo, String.Other), 1):
                    yield from ([(command.start(group), kind, command[group])] if command[group] else [])
                start = command.end()
        yield from self._statements(text, start, len(text))

    def _statements(self, text: str, start: int, end: int) -> Iterator[Token]:
        return ((start + at, kind, token) for at, kind, token in super().get_tokens_unprocessed(text[start:end]))


class CwpReplLexer(Lexer):
    """For transcripts: a line with a prompt is input, and any other is output."""

    name = "CWP REPL"
    aliases = ["cwp-repl"]  # noqa: RUF012
    filenames = ["*.cwp-repl"]  # noqa: RUF012
    mimetypes = ["text/x-cwp-repl"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[Token]:
        lines = list(_LINE.finditer(text))
        at = 0
        while at < len(lines):
            start, typed, prompts = lines[at].start(), "", list[tuple[int, list[Token]]]()
            # An entry's lines are lexed together, since a bracket may span them.
            while at < len(lines) and (prompt := _PROMPT.match(line := lines[at][0])):
                if prompts and line.startswith("cwp"):
                    break
                prompts.append((len(typed), [(0, Generic.Prompt, prompt[0])]))
                typed += line[prompt.end() :]
                at += 1
            if prompts:
                for _, kind, token in do_insertions(prompts, CwpInputLexer().get_tokens_unprocessed(typed)):
                    yield start, kind, token
                    start += len(token)
            else:
                is_error = re.match(r"error[:[]", lines[at][0])
                yield start, Generic.Error if is_error else Generic.Output, lines[at][0]
                at += 1
