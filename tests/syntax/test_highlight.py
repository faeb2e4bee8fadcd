"""The Pygments lexers, and the vocabulary that they share with help and completion."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Generic, Keyword, Name, Number, Operator, String, Whitespace
from support import EXAMPLES, ROOT

from cwplang import vocabulary
from cwplang.diagnostics import Source
from cwplang.highlight import CwpInputLexer, CwpLexer, CwpReplLexer
from cwplang.model import names, plan, weighting
from cwplang.model.bound import Stakes
from cwplang.syntax import grammar, parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODELS = [*(path.read_text("utf-8") for path in EXAMPLES), *(entry.example for entry in vocabulary.HELP.values())]
TRICKY = [
    "variable value, weight, rank, of, fit, lambda, within, prefer, utility, regardless",
    "P(value | rank) >= weight regardless of of, rank",
    "expert weight weight weight { P(check) >= 0.1; show }",
    "carnap lambda lambda = lambda {}\ncarnap lambda = 2 {}\ncarnap x given lambda lambda = 1 {}",
    "assume prefer or bet\nassume prefer a to b\ninfer uniform within within within\ninfer bet = 1",
    "value of of\ncheck utility by utility\nbounds utility\nexplain value",
    "weighting prelec fit [0.1: fit]\nweighting fit fit [0.1: 0.2]",
    'for row from "a.csv" if row.step = row.value { observe row.from }',
    "let x = [1,\n  rank,\n  2]; rank",
    "uniform x[1] within 20%\nP(a) >= 1 regardless of b",
]


def tokens(text, lexer=CwpLexer):
    return [(kind, token) for _, kind, token in lexer().get_tokens_unprocessed(text) if kind is not Whitespace]


def test_the_keywords_are_the_grammars():
    assert grammar.keywords() == vocabulary.KEYWORDS
    assert grammar.statement_keywords() == vocabulary.STATEMENTS
    assert vocabulary.RESERVED == names.RESERVED


def test_the_other_words_are_the_evaluators():
    assert set(vocabulary.OPTIONS["stakes"]) == set(Stakes)
    assert set(vocabulary.OPTIONS["choose"]) == set(plan.CRITERIA)
    assert set(vocabulary.OPTIONS["weighting"]) == set(weighting.FAMILIES)


def test_every_word_has_help_once():
    options = {word for words in vocabulary.OPTIONS.values() for word in words}
    assert set(vocabulary.HELP) == vocabulary.KEYWORDS | vocabulary.TERMS | vocabulary.FUNCTIONS | options | {"@"}
    assert len(vocabulary.HELP) == sum(map(len, vocabulary.TOPICS.values()))


def test_every_example_in_the_help_parses_and_shows_its_word():
    for word, entry in vocabulary.HELP.items():
        assert parser.parse(Source(word, entry.example)).diagnostics == ()
        assert any(token == word and kind is not Name for kind, token in tokens(entry.example)), word


def test_every_sign_of_the_grammar_is_one_token():
    signs = [text for text in grammar.spellings().values() if not text.isalpha()]
    for sign in [*signs, ">=", "<=", "!=", "==", "<", ">", "≥", "≤", "≠", "+/-", "±"]:
        ((kind, token),) = tokens(sign)
        assert token == sign and kind is not Error


def test_a_word_is_coloured_as_a_keyword_exactly_where_the_parser_takes_it_for_one(monkeypatch):
    taken = set()
    is_keyword = parser._is_keyword

    def recording(state, statement, at):
        if verdict := is_keyword(state, statement, at):
            taken.add(statement[at].span.start)
        return verdict

    monkeypatch.setattr(parser, "_is_keyword", recording)
    for text in [*TRICKY, *MODELS]:
        taken.clear()
        assert parser.parse(Source("model.cwp", text)).diagnostics == ()
        lexed = CwpLexer().get_tokens_unprocessed(text)
        assert {at for at, kind, _ in lexed if kind in Keyword or kind is Operator.Word} == taken, text


def test_a_judgment():
    found = [pair for pair in tokens('P(E | "dry well") ≥ 1_000.5e-9% @ .5 # why') if pair[1] not in "()"]
    assert found == [
        (Name.Function, "P"), (Name, "E"), (Operator, "|"), (String.Double, '"dry well"'), (Operator, "≥"),
        (Number, "1_000.5e-9%"), (Name.Decorator, "@"), (Number, ".5"), (Comment.Single, "# why"),
    ]  # fmt: skip


def test_a_range_is_not_two_decimals():
    assert tokens("1..8") == [(Number, "1"), (Operator, ".."), (Number, "8")]


def test_no_example_has_an_error_token():
    blocks = [
        block
        for page in PAGES
        for block in re.findall(r"^```(cwp|cwp-repl)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    ]
    assert blocks
    for language, text in [*blocks, *(("cwp", model) for model in MODELS)]:
        assert [token for kind, token in get_lexer_by_name(language).get_tokens(text) if kind is Error] == []


def test_a_transcript():
    found = tokens("cwp:1> let x = [1,\n  ...> rank]\nrank (line 1) $?\ncwp> :save it's.cwp\nerror: no\n", CwpReplLexer)
    assert found[:2] == [(Generic.Prompt, "cwp:1> "), (Keyword.Declaration, "let")]
    assert found[7:9] == [(Generic.Prompt, "  ...> "), (Name, "rank")]
    assert found[10:] == [
        (Generic.Output, "rank (line 1) $?\n"), (Generic.Prompt, "cwp> "), (Keyword.Pseudo, ":save"),
        (String.Other, " it's.cwp"), (Generic.Error, "error: no\n"),
    ]  # fmt: skip


@pytest.mark.parametrize("lexer", [CwpLexer, CwpInputLexer, CwpReplLexer])
@settings(deadline=None)
@given(
    st.lists(st.sampled_from(["cwp:1> ", "cwp>", "  ...> ", "\n", "\r", ":list", '"', "(", "}"]) | st.text(max_size=3))
)
def test_any_text_comes_back_whole_and_in_place(lexer, pieces):
    text, end = "".join(pieces), 0
    for at, _, token in lexer().get_tokens_unprocessed(text):
        assert at == end and text.startswith(token, at)
        end += len(token)
    assert end == len(text)


def test_pygments_finds_the_lexers_by_itself():
    assert type(get_lexer_for_filename("model.cwp")) is CwpLexer
    assert type(get_lexer_by_name("cwp-repl")) is CwpReplLexer


def test_loading_them_loads_nothing_heavy():
    script = (
        "import sys, pygments.lexers as p; list(p.get_lexer_by_name('cwp').get_tokens('rank')); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "cwplang.highlight" in loaded
    assert {"lark", "ortools", "flint", "numpy"}.isdisjoint(loaded)
