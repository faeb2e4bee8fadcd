"""The model that the REPL and the Python API build up."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from cwplang.diagnostics import Problem, Source
from cwplang.render.document import document
from cwplang.session import Session, has_errors
from cwplang.workspace import MOST_UNDONE, Workspace


def built(*texts):
    workspace = Workspace.start(Session())
    for text in texts:
        change = workspace.add(text)
        assert not has_errors(change.diagnostics), change.diagnostics
        workspace = change.workspace
    return workspace


def answers(change):
    return document(*change.workspace.session.answer(change.steps))["results"]


def bounds_of(workspace, term):
    (found,) = answers(workspace.add(term))[0]["bounds"]
    return found["lower"], found["upper"]


def test_entries_are_whole_lines_with_the_numbers_that_they_would_have_in_a_file():
    workspace = built("states a, b", "# why\nexpert e {\n  P(a) >= 0.2\n}  # who", "let x = 1; let y = [1,\n2]")
    assert [(entry.line, len(entry.statements)) for entry in workspace.entries] == [(1, 1), (2, 0), (3, 1), (6, 2)]
    assert workspace.next_line == 8
    assert workspace.model.beliefs.bounds[0].origin.span.line == 4


@pytest.mark.parametrize("text", ["P(c) >= 0.2", "P(a) >=", "let x = 2\nP(a) >= 30", "P(a) >= 0.1\nlet x = y", "P(c)"])
def test_text_with_an_error_changes_nothing(text):
    workspace = built("states a, b", "let x = 1")
    change = workspace.add(text)
    assert has_errors(change.diagnostics)
    assert change.workspace is workspace


def test_a_deeply_nested_expression_gets_a_diagnostic():
    change = built("states a, b").add("1^" * 2000 + "1")
    assert [each.code for each in change.diagnostics] == ["not-a-judgment"]


def test_a_declaration_is_replaced_where_it_stands_and_all_below_follows():
    workspace = built("states a, b", "let p = 0.2  # survey", "P(a) >= p", "decision d = [1, 0]")
    change = workspace.add("let p = 0.4")
    assert [entry.text for entry in change.replaced] == ["let p = 0.2  # survey"]
    assert change.workspace.text == "states a, b\nlet p = 0.4  # survey\nP(a) >= p\ndecision d = [1, 0]\n"
    assert bounds_of(change.workspace.add("decision d = [10, 0]").workspace, "E(d)") == (4, 10)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("let x = 1 # old", "let x = 2 # new", "let x = 2 # new\n"),
        ("let x = 1; let y = x", "let x = 2", "let x = 2; let y = x\n"),
        ("let x[1] = 1\nlet x[2] = 2", "let x[2] = 3", "let x[1] = 1\nlet x[2] = 3\n"),
        ('let "x" = 1', "let x = 2; let y = 3", "let x = 2\nlet y = 3\n"),
        ("let y = 0", "let x = 1\nlet x = 2", "let y = 0\nlet x = 2\n"),
    ],
)
def test_replacing_touches_only_its_own_statement(old, new, text):
    assert built(old, new).text == text


def test_a_longer_declaration_renumbers_the_lines_below():
    workspace = built("states a, b", "decision d = [1, 0]", "P(a) >= 0.2", "decision d = [\n1,\n2]")
    assert workspace.model.beliefs.bounds[0].origin.span.line == 5


def test_a_declaration_moves_below_the_later_names_that_it_uses():
    workspace = built("decision d = 1", "variable rain", "let loss = 5", "E(d) <= 1", "decision d = -loss * rain")
    assert workspace.text == "variable rain\nlet loss = 5\ndecision d = -loss * rain\nE(d) <= 1\n"


@pytest.mark.parametrize("text", ["let x = x + 1", "let x = y"])
def test_a_declaration_cannot_rest_on_the_one_that_it_replaces(text):
    errors = built("let x = 1", "let y = x").add(text).diagnostics
    assert "takes the old one's place" in errors[0].help


def test_a_decision_does_not_replace_a_let():
    assert built("let x = 1").add("decision x = 2").diagnostics[0].code == "declared-twice"


def test_each_query_of_a_text_sees_the_declaration_above_it():
    change = built("variable a").add("decision d = 1\nE(d)\ndecision d = 2\nE(d)")
    assert [each["bounds"][0]["lower"] for each in answers(change)] == [1, 2]


@pytest.mark.parametrize(
    ("term", "ends"),
    [("P(a)", (0.25, 1)), ("P(a | not c)", (0.25, 1)), ("P(a) given b", (0, 0)), ("-2 * P(a)", (-2, -0.5))],
)
def test_a_bare_term_asks_for_its_bounds_and_is_not_kept(term, ends):
    workspace = built("states a, b, c", "P(a) >= 0.25")
    assert bounds_of(workspace, term) == ends
    assert workspace.add(term).workspace is workspace


def test_a_query_is_kept_once_for_each_state_of_the_model():
    workspace = built("states a, b", "check", "bounds", "check", "P(a) >= 0.5", "check")
    assert workspace.text == "states a, b\ncheck\nbounds\nP(a) >= 0.5\ncheck\n"
    assert answers(workspace.add("check"))[0]["line"] == 5


def test_undo_takes_back_a_change_with_the_queries_after_it():
    workspace = built("states a, b", "let x = 1", "let x = 2", "P(a) >= 0.5", "check", "bounds")
    texts = []
    while workspace := workspace.undo():
        texts.append(workspace.text)
    assert texts == ["states a, b\nlet x = 2\n", "states a, b\nlet x = 1\n", "states a, b\n", ""]


def test_only_so_many_changes_are_remembered():
    assert len(built(*(f"# {at}" for at in range(MOST_UNDONE + 5))).past) == MOST_UNDONE


def test_dropping_takes_a_whole_block_and_renumbers():
    workspace = built("states a, b", "expert e {\nP(a) >= 0.2\n}", "P(a) <= 0.1")
    dropped = workspace.drop([3]).workspace
    assert dropped.text == "states a, b\nP(a) <= 0.1\n"
    assert [bound.origin.span.line for bound in dropped.model.beliefs.bounds] == [2]
    assert dropped.undo().text == workspace.text


def test_a_line_that_others_use_can_go_only_with_them():
    workspace = built("let x = 1", "let y = x", "let z = 0", "decision d = x")
    (error,) = workspace.drop([1]).diagnostics
    assert error.message.endswith("lines 2 and 4")
    assert workspace.drop([1, 2, 4]).workspace.text == "let z = 0\n"


def test_an_old_query_never_stands_in_the_way():
    change = built("variable a", "decision d = a", "rank", "check").drop([2])
    assert [entry.text for entry in change.stranded] == ["rank"]
    assert change.workspace.text == "variable a\ncheck\n"


def test_a_file_comes_back_as_it_was():
    path = ROOT / "examples" / "nau.cwp"
    assert built().load(Source(str(path), path.read_text())).workspace.text_for(path) == path.read_text()


def test_errors_in_a_loaded_file_name_that_file():
    workspace = built("let x = 1")
    change = workspace.load(Source("models/bad.cwp", "states a, b\nP(c) >= 0.1"))
    assert (change.diagnostics[0].span.source.name, change.diagnostics[0].span.line) == ("models/bad.cwp", 2)
    assert change.workspace is workspace


def test_paths_lead_to_the_same_files_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    Path("models/common.cwp").write_text("variable rain")
    Path("models/pay.csv").write_text("decision,rain,not rain\nwalk,-1,1\n")
    text = 'expert e { include "{0}common.cwp" }  # "common.cwp"\ndecisions from "{0}pay.csv"\ninclude "{1}"\n'
    absolute = (tmp_path / "models" / "common.cwp").as_posix()

    def within(folder):
        return text.replace("{0}", folder).replace("{1}", absolute)

    workspace = built().load(Source("models/main.cwp", within(""))).workspace
    assert workspace.text == within("models/")
    assert workspace.text_for(Path("models/copy.cwp")) == within("")
    assert workspace.text_for(tmp_path / "out" / "copy.cwp") == within("../models/")


def test_a_path_that_the_language_cannot_spell_is_refused(tmp_path, monkeypatch):
    folder = tmp_path / 'a"b'
    folder.mkdir()
    (folder / "common.cwp").write_text("variable rain")
    monkeypatch.chdir(folder)
    with pytest.raises(Problem, match="quote"):
        built('include "common.cwp"').text_for(tmp_path / "copy.cwp")


TEXTS = [
    "states a, b", "variable r", "let x = 0.25", "let x = (\n0.5) # half", "let x = y", "let y = 0.75; let z = y", "# note",
    "decision d = x", "decision d = if r then x else 1", "decision e = a", "P(a) >= x", "P(a | r) <= 0.3", "rank",
    "bounds E(d)", "P(a)", "\nassume not (a and r)", "for i in 1..2 {\n  P(b) >= i / 10\n}", "P(",
]  # fmt: skip


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(TEXTS) | st.integers(0, 8), min_size=5, max_size=25))
def test_after_any_edits_the_text_is_the_model(edits):
    workspace = built("states a, b", "let x = 0.125")
    for edit in edits:
        if edit == 0:
            workspace = workspace.undo() or workspace
        else:
            workspace = (workspace.drop([edit]) if isinstance(edit, int) else workspace.add(edit)).workspace
    afresh = built().add(workspace.text + "show")
    assert not has_errors(afresh.diagnostics)
    now = workspace.add("show")
    assert answers(afresh)[-1] == answers(now)[-1]
