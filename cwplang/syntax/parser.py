"""Cuts a file into statements and parses each alone, so that one slip costs one statement and one message."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from cwplang import limits
from cwplang.diagnostics import MOST_ERRORS, Diagnostic, Problem, Source, Span
from cwplang.model.names import RESERVED
from cwplang.syntax import mistakes, tree
from cwplang.syntax.automaton import END, Automaton
from cwplang.syntax.grammar import keywords
from cwplang.syntax.lexer import Token, Tokens, lexemes, scan

CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERAND_STARTS = {"NAME", "STRING", "NUMBER", "NUMBERS", "LPAR", "LSQB", "MINUS"}
_GAPS = {"COMMENT", "NEWLINE", "SEMICOLON"}
_STRUCTURE = {*_GAPS, "LPAR", "RPAR", "LSQB", "RSQB", "LBRACE", "RBRACE"}
_OPERATORS = {"*", "×", "/", "<", "<=", "≤", ">", ">=", "≥"}
"""Before one of these, any keyword that opens a statement is a name."""
_LIKELY_NAMES = {
    "chance",
    "continuous",
    "even",
    "quantiles",
    "recommend",
    "settle",
    "unknown",
    "unknowns",
    "value",
    *mistakes.CAPTIONS,
}
"""These are names before one of the `_SIGNS` too: `unit = 3`. After another keyword, as in `states = a, b`, that is a slip."""
_SIGNS = tuple("=^+-−[")
_STRETCH = 2**14
"""Characters of a long statement between two checkpoints."""

Body = tuple[tree.Statement, ...]


class Parsed(NamedTuple):
    statements: Body
    diagnostics: tuple[Diagnostic, ...]


def tokenize(source: Source) -> list[Token]:
    """Every token, comments and line ends included."""
    return list(scan(source))


def parse(source: Source, checkpoint: Callable[[], None] = lambda: None) -> Parsed:
    """`checkpoint` is called now and then, and may raise to stop the work."""
    reader = _Reader(source, checkpoint)
    statements = reader.statements(opener=None, depth=0)
    return Parsed(
        statements, tuple(sorted(reader.diagnostics, key=lambda found: found.span.start if found.span else 0))
    )


class _Reader:
    def __init__(self, source: Source, checkpoint: Callable[[], None]) -> None:
        self.source, self.checkpoint = source, checkpoint
        self.at = 0
        """The end of the last token taken."""
        self.diagnostics: list[Diagnostic] = []
        self.has_given_up = False
        """Whether the rest of the file is skipped. The blocks that are open may well be closed there."""
        self.unclosed: dict[int, tuple[list[Token], Token | None]] = {}
        """By where a bracket that is never closed starts: it and those inside it, and the wrong closer that it met.

        Finding that out can take the rest of the file, and need not be done again for each.
        """

    def ahead(self) -> Iterator[Token]:
        return (token for token in scan(self.source, self.at) if token.type != "COMMENT")

    def skip_gaps(self) -> str:
        """Moves past what parts statements, and gives the text of the next token, if there is one."""
        for kind, text, start in lexemes(self.source.text, self.at):
            if kind not in _GAPS:
                return text
            if kind != "COMMENT":
                self.at = start + len(text)
        return ""

    def statements(self, opener: Token | None, depth: int) -> Body:
        """Reads to the end of the file, or through the brace that closes `opener`."""
        found = []
        while not self.has_given_up and (text := self.skip_gaps()):
            if text != "}":
                found.append(self.statement(depth))
            else:
                closer = next(self.ahead())
                self.at = closer.span.end
                if opener:
                    return tuple(found)
                self.diagnostics.append(mistakes.unopened(closer).diagnostic)
            self.has_given_up |= len(self.diagnostics) >= MOST_ERRORS
        if opener and not self.has_given_up:
            self.diagnostics.append(mistakes.unclosed(opener, "}").diagnostic)
        return tuple(found)

    def statement(self, depth: int) -> tree.Statement:
        tokens, reported = Tokens(self.source), len(self.diagnostics)
        try:
            return _parse_statement(tokens, self.gather(tokens, depth))
        except Problem as problem:
            if not self.has_given_up and "BODY" in tokens.kinds:
                # Its braces may not be a block at all.
                del self.diagnostics[reported:]
            self.diagnostics.append(self.skip_continuation(problem, tokens, depth).diagnostic)
            return tree.Broken(Span(self.source, tokens.starts[0], self.at), mistakes.apparent_declarations(tokens))

    def gather(self, tokens: Tokens, depth: int) -> list[Body]:
        """Takes one statement's tokens. Each block's statements are parsed on the way, and one BODY stands for them."""
        bodies = []
        while not self.has_given_up and (opener := self.gather_heading(tokens, depth)):
            bodies.append(self.statements(opener, depth + 1))
            tokens.add("BODY", "", opener.span.end)
            tokens.add("RBRACE", "}", self.at - 1)
        return bodies

    def gather_heading(self, tokens: Tokens, depth: int) -> Token | None:
        """Up to the statement's end, or through a `{`, which is given back. Line ends inside brackets are dropped."""
        first, add, due, stranger = len(tokens), tokens.add, 0, None
        opened: list[int] = []
        for kind, text, start in lexemes(self.source.text, self.at):
            if start >= due:
                self.checkpoint()
                due = start + _STRETCH
            if kind not in _STRUCTURE:
                add(kind, text, start)
                continue
            if kind == "COMMENT" or (kind == "NEWLINE" and opened):
                continue
            if kind in _GAPS or text == "}" or (text == "{" and opened):
                break
            add(kind, text, start)
            if text in CLOSERS:
                self.at = start + 1
                if depth + len(opened) >= limits.NESTING:
                    self.has_given_up = True
                    raise mistakes.too_deep(tokens[-1])
                if text == "{":
                    return tokens[-1]
                opened.append(len(tokens) - 1)
                if tokens.starts[opened[0]] in self.unclosed:
                    break
            elif opened:
                if text != CLOSERS[tokens.texts[opened[-1]]]:
                    stranger = tokens[-1]
                    break
                opened.pop()
        if opened:
            brackets = [tokens[at] for at in opened]
            for at, bracket in enumerate(brackets):
                self.unclosed.setdefault(bracket.span.start, (brackets[at:], stranger))
            raise self.skip_unclosed(tokens, opened[0], tokens[first].span.column)
        self.at = max(self.at, tokens.end)
        return None

    def skip_unclosed(self, tokens: Tokens, outermost: int, column: int) -> Problem:
        """An unclosed bracket would swallow the file. Resume at the next line that looks like a statement of its own."""
        brackets, stranger = self.unclosed[tokens.starts[outermost]]
        tokens.keep(outermost + 1)
        self.at, braces = tokens.end, 0
        for kind, text, span in self.ahead():
            braces += (text == "{") - (text == "}")
            starts_line = tokens.kinds[-1] == "NEWLINE" and text[0].isalpha()
            if braces < 0 or (not braces and starts_line and span.column <= column):
                break
            tokens.add(kind, text, span.start)
            self.at = span.end
        # One that a later statement leaves open is that statement's mistake.
        *_, bracket = (each for each in brackets if each.span.start < self.at)
        return mistakes.unclosed(bracket, CLOSERS[bracket.text], stranger if bracket is brackets[-1] else None)

    def skip_continuation(self, problem: Problem, tokens: Tokens, depth: int) -> Problem:
        """If the statement stopped short and plainly goes on in the next line, that line is no second mistake."""
        span, following = problem.diagnostic.span, list(islice(self.ahead(), 2))
        if not span or span.start < span.end or len(following) < 2 or following[0].type != "NEWLINE":
            return problem
        line_end, token = following
        is_indented = token.type != "NEWLINE" and token.span.column > tokens[0].span.column
        if is_indented or token.type in ("LBRACE", "NUMBER"):
            self.at, reported = line_end.span.end, len(self.diagnostics)
            with suppress(Problem):
                self.gather(tokens, depth)
            del self.diagnostics[reported:]
        return mistakes.brace_on_next_line(token) if token.text == "{" else problem


def _parse_statement(tokens: Tokens, bodies: list[Body]) -> tree.Statement:
    parser, words = Automaton(tokens.source), keywords()
    tokens.add(END, "", tokens.end)
    for at, kind, text, start in zip(count(), tokens.kinds, tokens.texts, tokens.starts):
        if kind == "NAME":
            if not text.isidentifier():
                raise mistakes.stray(tokens[at])
        elif text in words:
            kind = kind if _is_keyword(parser, tokens, at) else "NAME"
        elif text == "+" and tokens.texts[at + 1] in ("-", "−") and tokens.starts[at + 1] == start + 1:
            raise mistakes.plus_minus(tokens[at], tokens[at + 1])
        if not parser.feed(kind, bodies.pop(0) if kind == "BODY" else text, start, start + len(text)):
            raise mistakes.unexpected(tokens, at, parser.accepted())
    statement: tree.Statement = parser.values[0]
    return statement


def _is_keyword(parser: Automaton, tokens: Tokens, at: int) -> bool:
    text = tokens.texts[at]
    if text in RESERVED:
        return at == 0 or tokens.texts[at - 1] != "."
    if not parser.takes(tokens.kinds[at]):
        return False
    if at == 0:
        # An unknown may be called `value`, and judged: `value in [3, 5]`.
        after = tokens.texts[1:3]
        if text in _LIKELY_NAMES and after[0].startswith(_SIGNS):
            return False
        is_judged = after[0] == "in" and after[1].startswith("[")
        return not is_judged and after[0] not in _OPERATORS
    if not parser.takes("NAME"):
        return True
    # Either would do, as in `infer prefer a to b` and `assume prefer or not b`: the next token decides.
    following = tokens[at + 1]
    if text == "lambda":
        return following.text == "="
    return following.type in _OPERAND_STARTS or following.text in keywords() - RESERVED
