"""Cuts a file into statements and parses each alone, so that one slip costs one statement and one message."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice, takewhile
from typing import NamedTuple

from cwplang import limits
from cwplang.diagnostics import MOST_ERRORS, Diagnostic, Problem, Source, Span
from cwplang.model.names import RESERVED
from cwplang.syntax import mistakes, tree
from cwplang.syntax.automaton import END, Automaton
from cwplang.syntax.grammar import keywords, kinds_of_keywords, token_pattern
from cwplang.syntax.token import Token

CLOSERS = {"(": ")", "[": "]", "{": "}"}
OPERAND_STARTS = {"NAME", "STRING", "NUMBER", "NUMBERS", "LPAR", "LSQB", "MINUS"}
_BATCH = 4096
"""Tokens read at a time. Those of a whole file would take two hundred times its size."""


class Parsed(NamedTuple):
    statements: tuple[tree.Statement, ...]
    diagnostics: tuple[Diagnostic, ...]


def tokenize(source: Source) -> list[Token]:
    """Every token, comments and line ends included. A character that fits nothing is a STRAY, so this never fails."""
    return list(scan(source))


def scan(source: Source) -> Iterator[Token]:
    """The same one at a time, for a whole file."""
    by_word, new = kinds_of_keywords(), tuple.__new__
    for found in token_pattern().finditer(source.text):
        if kind := found.lastgroup:
            text = found[kind]
            # This is the hottest loop on a large file, and a NamedTuple's own constructor is written in Python.
            yield new(Token, (by_word.get(text, kind), text, new(Span, (source, *found.span(kind))), None))


def parse(source: Source, checkpoint: Callable[[], None] = lambda: None) -> Parsed:
    """`checkpoint` is called now and then, and may raise to stop the work."""
    reader = _Reader((token for token in scan(source) if token.type != "COMMENT"), checkpoint)
    statements = reader.statements(opener=None, depth=0)
    return Parsed(
        statements, tuple(sorted(reader.diagnostics, key=lambda found: found.span.start if found.span else 0))
    )


class _Reader:
    def __init__(self, unread: Iterator[Token], checkpoint: Callable[[], None]) -> None:
        self.unread, self.checkpoint = unread, checkpoint
        self.tokens: list[Token] = []
        self.at = 0
        self.diagnostics: list[Diagnostic] = []
        self.has_given_up = False

    def has(self, at: int) -> bool:
        """Whether there is a token at this position, reading on if need be."""
        if at >= len(self.tokens):
            self.checkpoint()
            self.tokens += islice(self.unread, _BATCH)
        return at < len(self.tokens)

    def give_up(self) -> None:
        """Skips the rest of the file. The blocks that are open may well be closed there."""
        del self.tokens[self.at :]
        self.unread, self.has_given_up = iter(()), True

    def statements(self, opener: Token | None, depth: int) -> tuple[tree.Statement, ...]:
        """Reads to the end of the file, or up to the brace that closes `opener`."""
        found = []
        while self.has(self.at):
            if not opener and self.at > _BATCH:
                del self.tokens[: self.at]
                self.at = 0
            token = self.tokens[self.at]
            if len(self.diagnostics) >= MOST_ERRORS:
                self.give_up()
            elif token.type == "NEWLINE" or token.text == ";":
                self.at += 1
            elif token.text != "}":
                found.append(self.statement(depth))
            elif opener:
                return tuple(found)
            else:
                self.diagnostics.append(mistakes.unopened(token).diagnostic)
                self.at += 1
        if opener and not self.has_given_up:
            self.diagnostics.append(mistakes.unclosed(opener, "}").diagnostic)
        return tuple(found)

    def statement(self, depth: int) -> tree.Statement:
        start, reported = self.at, len(self.diagnostics)
        tokens: list[Token] = []
        try:
            self.gather(tokens, depth)
            return _parse_statement(tokens)
        except Problem as problem:
            if not self.has_given_up and any(token.type == "BODY" for token in tokens):
                # Its braces may not be a block at all.
                del self.diagnostics[reported:]
            self.diagnostics.append(self.skip_continuation(problem, tokens, depth).diagnostic)
            span = self.tokens[start].span.through(self.tokens[self.at - 1].span)
            return tree.Broken(span, mistakes.apparent_declarations(tokens))

    def skip_continuation(self, problem: Problem, tokens: list[Token], depth: int) -> Problem:
        """If the statement stopped short and plainly goes on in the next line, that line is no second mistake."""
        span = problem.diagnostic.span
        if not span or span.start < span.end or not self.has(self.at + 1) or self.tokens[self.at].type != "NEWLINE":
            return problem
        token = self.tokens[self.at + 1]
        if (
            token.text == "{"
            or token.type == "NUMBER"
            or (token.type != "NEWLINE" and token.span.column > tokens[0].span.column)
        ):
            self.at, reported = self.at + 1, len(self.diagnostics)
            with suppress(Problem):
                self.gather(tokens, depth)
            del self.diagnostics[reported:]
        return mistakes.brace_on_next_line(token) if token.text == "{" else problem

    def gather(self, tokens: list[Token], depth: int) -> None:
        """Moves past one statement, collecting its tokens. Line ends inside brackets are dropped."""
        start = self.at
        open_brackets: list[int] = []
        while self.at < len(self.tokens) or self.has(self.at):
            token = self.tokens[self.at]
            text = token.text
            if text in ("}", ";") or (open_brackets and text == "{") or (token.type == "NEWLINE" and not open_brackets):
                break
            self.at += 1
            if token.type != "NEWLINE":
                tokens.append(token)
            if text in CLOSERS and depth + len(open_brackets) >= limits.NESTING:
                self.give_up()
                raise mistakes.too_deep(token)
            if text == "{":
                body = self.statements(token, depth + 1)
                tokens += [Token("BODY", "", token.span, body), Token("RBRACE", "}", self.tokens[self.at - 1].span)]
                if self.has(self.at):
                    tokens[-1] = self.tokens[self.at]
                    self.at += 1
            elif text in CLOSERS:
                open_brackets.append(self.at - 1)
            elif text in (")", "]") and open_brackets:
                if CLOSERS[self.tokens[open_brackets[-1]].text] != text:
                    break
                open_brackets.pop()
        if open_brackets:
            opener = self.tokens[open_brackets[-1]]
            stopped_by = self.tokens[self.at if self.has(self.at) else -1]
            self.skip_unclosed(start, open_brackets[0])
            tokens[:] = self.tokens[start : self.at]
            raise mistakes.unclosed(opener, CLOSERS[opener.text], stopped_by)

    def skip_unclosed(self, start: int, bracket: int) -> None:
        """An unclosed bracket would swallow the file. Resume at the next line that looks like a statement of its own."""
        column = self.tokens[start].span.column
        braces = 0
        for at in takewhile(self.has, count(bracket + 1)):
            token = self.tokens[at]
            braces += (token.text == "{") - (token.text == "}")
            starts_line = self.tokens[at - 1].type == "NEWLINE" and token.text[0].isalpha()
            if braces < 0 or (braces == (token.text == "{") and starts_line and token.span.column <= column):
                self.at = at
                return
        self.at = len(self.tokens)


def _parse_statement(tokens: list[Token]) -> tree.Statement:
    parser, words = Automaton(), keywords()
    last = tokens[-1].span
    tokens = [*tokens, Token(END, "", Span(last.source, last.end, last.end))]
    for at, token in enumerate(tokens):
        if token.text in words and not _is_keyword(parser, tokens, at):
            token = token._replace(type="NAME")
        elif token.type == "NAME" and not token.text.isidentifier():
            raise mistakes.stray(token)
        elif token.text == "+" and tokens[at + 1].text in ("-", "−") and tokens[at + 1].span.start == token.span.end:
            raise mistakes.plus_minus(token, tokens[at + 1])
        if not parser.feed(token):
            raise mistakes.unexpected(tokens, at, parser.accepted())
    statement: tree.Statement = parser.values[0]
    return statement


def _is_keyword(parser: Automaton, tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if token.text in RESERVED:
        return at == 0 or tokens[at - 1].text != "."
    if not parser.takes(token.type):
        return False
    if at == 0 or not parser.takes("NAME"):
        return True
    # Either would do, as in `infer prefer a to b` and `assume prefer or not b`: the next token decides.
    following = tokens[at + 1]
    if token.text == "lambda":
        return following.text == "="
    return following.type in OPERAND_STARTS or following.text in keywords() - RESERVED
