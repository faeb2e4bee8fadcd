"""The canonical style, and `cwp fmt`."""

import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CWP, EXAMPLES, ROOT, cwp, results

from cwplang.cli.main import execute
from cwplang.diagnostics import Source
from cwplang.syntax import formatter
from cwplang.syntax.parser import tokenize

CANONICAL = """\
states a, b, "dry well"
states (1), 2
variable rain, strike
variable demand: 0..100 step 10
let p = -1/3 + 2^-x * (1 - y) / 500 - --z
let 価格 = [1_000, .5, 30%, 1E-9, 0.50]
decision order[q, -1] = [4, -2, 0]
decision link[1, -2, 3] = [dry: -70, wet and not closed: 50, else: 200]
decision plan = pick(wait, retest | t1) - sum(x[i] for i in 1..n - 1 if i != 3)
decisions from "payoffs.csv"
assume not (dry and closed)
P(a, b given not c) = 0.3 +/- 0.1 @ 0.5
0.2 <= P(E | F) <= 0.4; E(if a then 1 else -1) in [0, 1] regardless of t1, t2
prefer (a) to b given c @ 1
uniform oil within 20%
carnap oil given (dry) lambda = 2 {}
observe dry: 22, wet
utility(x) = 1 - exp(-x / 500)
utility [0: 0, 10: 0.4]
utility on [0, 100] { tradeoff 0 to 10 ~ 10 to 25 }
weighting prelec(0.65, 1)
weighting prelec fit [0.1: 0.18, 0.5: 0.42]
bet 1000 on rain ~ [250, 350]
for row from "panel.csv" if row.round = final { expert row.by weight (2) { P(x[row."A b"]) >= 0.1; rank } }
audit { after flu, cold: P(flu) = 0.36 }
bounds (P(a) + P(b)), -E(x) at 0.1 by alice
choose maximin, hurwicz(0.3)
sweep cost in 50..100 step 10, p in [1, 2, 3]
"""

LAYOUTS = {
    "operators have one spelling": (
        "P(¬a∧b∨c)≥2×x−1\nP(a≠b)==.3±.1",
        "P(not a and b or c) >= 2 * x - 1\nP(a != b) = .3 +/- .1\n",
    ),
    "blank lines": ("\n\n# one\n\n\n\nrank\n  \n\n", "# one\n\nrank\n"),
    "semicolons": (";check;;rank ;\nexpert a {;P(a)=1;}", "check; rank\nexpert a { P(a) = 1 }\n"),
    "a block that spans lines": (
        "for i in 1..2 { expert a { check\n\n\n\trank\n\n} }",
        "for i in 1..2 {\n    expert a {\n        check\n\n        rank\n    }\n}\n",
    ),
    "an empty block": ("carnap lambda=2{\n\n}", "carnap lambda = 2 {}\n"),
    "a list keeps its rows": ("let x=[1,2\n  ,3,4]", "let x = [\n    1, 2,\n    3, 4,\n]\n"),
    "a comma ends only a spread list": ("let x=[1,- 2,3,]\nP(a,)=1", "let x = [1, -2, 3]\nP(a) = 1\n"),
    "only the bracket with the break is spread": ("E(min(a\n+b,c))>=1", "E(min(\n    a\n    + b, c\n)) >= 1\n"),
    "comments in brackets": (
        "let x=[#first\n\n1#one\n#between\n,2#two\n#last\n]#end",
        "let x = [  #first\n    1,     #one\n    #between\n    2,  #two\n    #last\n]  #end\n",
    ),
    "comments in an empty block": ("expert a {#why\n#not yet\n}", "expert a {  #why\n    #not yet\n}\n"),
    "alignment is by columns": (
        "let 価格=1 # a  \nlet x=1 #b\n\nrank # c",
        "let 価格 = 1  # a\nlet x = 1     #b\n\nrank  # c\n",
    ),
    "a long line leaves its neighbours be": (f"let {'x' * 80}=1#a\nrank#b", f"let {'x' * 80} = 1  #a\nrank  #b\n"),
    "quotes hold anything": ('states "a  #,b" ,"≥"', 'states "a  #,b", "≥"\n'),
    "line ends follow the first": ("check\r\nrank\nshow", "check\r\nrank\r\nshow\r\n"),
    "a plus stays apart from a minus": ("let x=+ −1", "let x = + -1\n"),
    "nothing": (" \n", ""),
}


def fmt(text):
    found = formatter.formatted(Source("model.cwp", text))
    assert found.diagnostics == ()
    return found.text


@pytest.mark.parametrize("line", CANONICAL.splitlines(keepends=True))
def test_spacing_is_canonical(line):
    words = [token.text for token in tokenize(Source("", line))]
    assert fmt(line) == line
    assert fmt(" \t ".join(words)) == line
    assert fmt(re.sub(r" ?([,=@~:{}|;]) ?", r"\1", line)) == line


@pytest.mark.parametrize(("before", "after"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(before, after):
    assert fmt(before) == after
    assert fmt(after) == after


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(CANONICAL.splitlines()), min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_any_layout_keeps_its_comments_and_settles_at_once(lines, random):
    text, depth = "", 0
    for token in tokenize(Source("", "\n".join(lines))):
        depth += (token.text in "([") - (token.text in ")]")
        can_break = depth or token.text in "{;\n"
        text += token.text + random.choice([" ", "  ", *["\n", "\n\n\n", f" # {len(text)}\n"] * bool(can_break)])
    once = fmt(text)
    assert re.findall("#.*", once) == re.findall("#.*", text)
    assert fmt(once) == once


def test_a_long_run_of_else_if_is_not_too_deep():
    assert fmt("let x=" + "if a then 1 else " * 3000 + "0").startswith("let x = if a")


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples_settle_at_once(path):
    once = fmt(path.read_text("utf-8"))
    assert fmt(once) == once


def test_answers_are_unchanged():
    text = "states a,b,c\ndecision x=[1,- 2,3,];decision y=[0,0,0]\nP(a)≥1/2;P(b)==.6±.05@.5\ncheck\nrank\n"
    assert json.dumps(results(fmt(text))) == json.dumps(results(text))


@pytest.mark.parametrize(
    "wrong", [["check", "let x = 2  # why"], ["check", "let x = 1"], ["check"], ["check", "let ("]]
)
def test_a_result_that_says_something_else_is_refused(monkeypatch, wrong):
    monkeypatch.setattr(formatter, "lay_out", lambda *_: wrong)
    text, [error] = formatter.formatted(Source("model.cwp", "check\nlet x=1 # why"))
    assert (text, error.code) == ("check\nlet x=1 # why", "unverified")


def test_files_are_rewritten_through_links_with_their_mode_and_mark(tmp_path):
    model, link = tmp_path / "model.cwp", tmp_path / "link.cwp"
    model.write_bytes(b"\xef\xbb\xbfstates a,b\r\n")
    model.chmod(0o640)
    link.symlink_to(model)
    assert execute(["fmt", str(link)]) == 0
    assert model.read_bytes() == b"\xef\xbb\xbfstates a, b\r\n"
    assert link.is_symlink() and model.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, model]


def test_check_names_what_would_change_and_writes_nothing(tmp_path, capsys):
    tidy, untidy = tmp_path / "tidy.cwp", tmp_path / "untidy.cwp"
    tidy.write_text("states a, b\n")
    untidy.write_text("states a,b\n")
    assert execute(["fmt", "--check", str(tidy)]) == 0
    assert execute(["fmt", "--check", str(untidy), str(tidy)]) == 1
    assert capsys.readouterr().out == f"{untidy} is not formatted\n"
    assert untidy.read_text() == "states a,b\n"


@pytest.mark.parametrize(
    ("data", "mode", "status", "said"),
    [
        (b"states a,b\nP(a>=1\n", 0o644, 1, "never closed"),
        (b"states caf\xe9,b\n", 0o644, 2, "not UTF-8"),
        (b"states a,b\n", 0o444, 2, "read-only"),
    ],
)
def test_a_bad_file_is_untouched_and_the_next_is_formatted(tmp_path, capsys, data, mode, status, said):
    bad, good = tmp_path / "bad.cwp", tmp_path / "good.cwp"
    bad.write_bytes(data)
    bad.chmod(mode)
    good.write_text("P(declared_elsewhere)=1")
    assert execute(["fmt", str(bad), str(good)]) == status
    assert said in " ".join(capsys.readouterr().err.split())
    assert (bad.read_bytes(), good.read_text()) == (data, "P(declared_elsewhere) = 1\n")


def test_a_missing_file_or_a_folder_is_a_wrong_call(tmp_path, capsys):
    assert execute(["fmt", str(tmp_path / "none.cwp"), str(tmp_path)]) == 2
    assert capsys.readouterr().err.count("can't read") == 2


def test_standard_input_comes_back_even_with_errors():
    assert cwp("fmt", "-", input="states é,b").stdout == "states é, b\n"
    broken = cwp("fmt", "-", input="states a,,b")
    assert (broken.returncode, broken.stdout) == (1, "states a,,b")
    assert "<stdin>:1:10" in broken.stderr


def test_an_editor_gets_back_text_that_is_not_utf_8():
    text = "states é,b".encode("latin-1")
    refused = subprocess.run([*CWP, "fmt", "-"], input=text, capture_output=True, timeout=120)
    assert refused.returncode
    assert refused.stdout == text


def test_the_manual_shows_what_it_does():
    before, after = re.findall(r"(?s)```cwp\n(.*?)```", (ROOT / "docs" / "formatter.md").read_text("utf-8"))
    assert fmt(before) == after
