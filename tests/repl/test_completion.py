"""What Tab offers."""

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from cwplang.repl.completion import ModelCompleter
from cwplang.session import Session
from cwplang.workspace import Workspace

MODEL = """
variable oil: dry, wet, "dry well"
variable demand: 100, 200
variable rain
let rate = 2
decision drill = 1
for q in 1..2 { decision order[q * 100] = q }
expert alice { P(rain) >= 0.1 }
"""


@pytest.fixture(scope="module")
def completer():
    workspace = Workspace.start(Session()).add(MODEL).workspace
    return ModelCompleter(lambda: workspace)


def completed(completer, text):
    """The text as each completion would leave it."""
    found = completer.get_completions(Document(text), CompleteEvent(completion_requested=True))
    return [text[: len(text) + each.start_position] + each.text for each in found]


@pytest.mark.parametrize(
    ("before", "typed", "offers"),
    [
        ("", "ra", ["rank"]),
        ("expert bob {\n    ", "pr", ["prefer"]),
        ("let x = 1; ", "P", ["P("]),
        ("P(", "ra", ["rain", "rate"]),
        ("P(rain | ", "dr", ["dry", '"dry well"', "drill"]),
        ("P(rain | ", '"dry w', ['"dry well"']),
        ("P(rain ", "a", ["and", "at"]),
        ("P(rain) >= 0.1 ", "re", ["regardless"]),
        ("P(rain) >= 0.1 regardless of ", "", ["oil", "demand", "rain"]),
        ("P(demand = ", "2", ["200"]),
        ("P(oil != ", "w", ["wet"]),
        ("let x = [1,\n  ", "ra", ["rain", "rate"]),
        ("let x = ", "sq", ["sqrt("]),
        ("E(", "order[2", ["order[200]"]),
        ("E(order[", "rat", ["rate"]),
        ("prefer drill to ", "", ["drill", "order[100]", "order[200]"]),
        ("explain ", "d", ["drill"]),
        ("decision ", "dr", ["drill"]),
        ("let ", "", ["rate"]),
        ("sweep ", "", ["rate"]),
        ("let x = [dry: 1, ", "el", ["else"]),
        ("infer ", "pre", ["prefer"]),
        ("choose regret, ", "maxima", ["maximax", "maximal"]),
        ("weighting ", "p", ["prelec"]),
        ("rank ", "g", ["given"]),
        ("rank by ", "", ["alice"]),
        ("check ", "u", ["utility"]),
        ("variable ", "r", []),
        ("P(rain) >= 0.1 # ", "ra", []),
        (":", "sa", ["save"]),
        (":help ", "mb", ["mbr"]),
    ],
)
def test_offers(completer, before, typed, offers):
    assert completed(completer, before + typed) == [before + offer for offer in offers]


@pytest.mark.parametrize("before", [":load ", ":save! ", 'include "', 'for row from "', 'states from "a.csv", "'])
def test_paths(completer, before, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "oil.cwp").touch()
    assert completed(completer, before + "o") == [before + "oil.cwp"]


def test_no_place_in_a_model_is_too_odd_to_ask_at(completer):
    text = MODEL + '= ≠ "" . ) } :'
    for end in range(len(text) + 1):
        assert all(each.startswith(text[:end].rpartition("\n")[0]) for each in completed(completer, text[:end]))
