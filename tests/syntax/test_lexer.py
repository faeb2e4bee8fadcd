"""The quick scanner is made from the grammar's terminals. It must cut text exactly as Lark's own lexer does."""

import random

import pytest
from support import EXAMPLES, ROOT

from cwplang.diagnostics import Source
from cwplang.syntax.grammar import grammar
from cwplang.syntax.parser import tokenize

LARK = grammar()
PIECES = [
    *'()[]{}.,;:=<>!+-*/^|@~%#"_ \t\r\né≥¬±−\ufeff\u00a0$',
    "..",
    "+/-",
    "1",
    "0.5",
    "1e9",
    "in",
    "rank",
    "[1, 2, 3]",
]


def assert_same_tokens(text):
    ours = [(each.type, each.text, each.span.start, each.span.end) for each in tokenize(Source("", text))]
    assert ours == [(each.type, each.value, each.start_pos, each.end_pos) for each in LARK.lex(text)]


@pytest.mark.parametrize("path", [*EXAMPLES, ROOT / "tests" / "every_statement.cwp"], ids=lambda path: path.name)
def test_models(path):
    assert_same_tokens(path.read_text("utf-8"))


def test_jumbles():
    rng = random.Random(0)
    assert_same_tokens("".join(rng.choices(PIECES, k=50_000)) + "  ")
