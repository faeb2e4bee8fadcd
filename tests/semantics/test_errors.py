"""Bad programs and what is said about them.

Each file in errors/ holds a model, a rule, and the transcript. CWP_UPDATE_TRANSCRIPTS=1 rewrites the transcripts; read
the diff. The `# error: CODE` and `# warning: CODE` comments in the model say what belongs on each line, and are never
rewritten.
"""

import io
import os
import random
import re
from pathlib import Path

import pytest
from random_models import seeds
from support import ROOT, diagnostics, run

from cwplang.diagnostics import Source
from cwplang.render.terminal import Terminal
from cwplang.session import Session
from cwplang.syntax.grammar import grammar

CASES = sorted(Path(__file__).with_name("errors").glob("*.txt"))
RULE = "=" * 80 + "\n"
MARK = re.compile(r" *# (error|warning): ([a-z-]+)$", re.MULTILINE)


def transcript(model):
    stream = io.StringIO()
    Terminal(stream).diagnostics(Session().run(Source("model.cwp", model)).diagnostics)
    return stream.getvalue().rstrip("\n") + "\n"


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_each_mistake_is_reported_once_on_its_line(path):
    model = path.read_text("utf-8").partition(RULE)[0]
    marks = [(number, *mark) for number, line in enumerate(model.split("\n"), 1) for mark in MARK.findall(line)]
    document = run(model)
    assert sorted((each["line"], each["severity"], each["code"]) for each in document["diagnostics"]) == marks
    assert bool(document["results"]) == all(severity == "warning" for _, severity, _ in marks)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_transcript(path, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    model, _, expected = path.read_text("utf-8").partition(RULE)
    found = transcript(MARK.sub("", model))
    if os.environ.get("CWP_UPDATE_TRANSCRIPTS"):
        path.write_text(model + RULE + (expected := found), "utf-8")
    assert found == expected
    assert max(map(len, found.splitlines())) <= 80


@pytest.mark.parametrize("seed", seeds(10))
def test_a_mangled_model_gets_answers_or_plain_errors(seed):
    chance = random.Random(seed)
    model = (ROOT / "tests" / "every_statement.cwp").read_text("utf-8")
    words = re.findall(r"[\w.%]+|[<>!]=|\S|\n", re.sub("#.*", "", model))
    token_names = {each.name for each in grammar().terminals if len(each.name) > 1} | {"END", "BODY"}
    for _ in range(10):
        mangled = words.copy()
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(mangled))
            mangled[at : at + chance.randint(0, 2)] = chance.sample(words, chance.randint(0, 2))
        print(text := " ".join(mangled))
        for each in diagnostics(text):
            assert each["help"]
            assert 1 <= each["line"] <= text.count("\n") + 1
            assert not token_names & set(re.findall(r"\w+", f"{each['message']} {each['help']}"))


def test_the_model_that_is_mangled_is_sound():
    assert diagnostics((ROOT / "tests" / "every_statement.cwp").read_text("utf-8")) == []
