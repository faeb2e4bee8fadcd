"""The REPL with its input from a pipe, in this process."""

import io
import itertools
import json
import math
import os
import re
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CWP, ROOT, cwp, result

from cwplang import files, vocabulary
from cwplang.repl import commands, feedback, loops, reading
from cwplang.workspace import Workspace

OIL = """\
variable oil: dry, wet
P(wet) in [0.2, 0.4]
decision drill = [dry: -70, wet: 200]
decision sell = 0"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr("cwplang.render.progress._DELAY", math.inf)


def replies(*inputs, file=None):
    """What each input printed. A function among them is called at that point, as another program might act."""
    output, printed = io.StringIO(), []

    def lines():
        for each in inputs:
            start = len(output.getvalue())
            if callable(each):
                each()
                continue
            yield from (each if isinstance(each, bytes) else each.encode()).split(b"\n")
            printed.append(output.getvalue()[start:])

    with redirect_stdout(output), redirect_stderr(output):
        loops.read_through(lines(), file)
    return printed


def last(*inputs, **options):
    return replies(*inputs, **options)[-1]


def writing(name, text):
    return lambda: Path(name).write_text(text)


@pytest.mark.parametrize(
    ("before", "judgment", "line"),
    [
        ("", "P(a) >= 0.6", "Coherent."),
        (
            "P(a) >= 0.6\nP(c) <= 0.9",
            "P(b) >= 0.6",
            "Contradictory: this clashes with line 2. The incoherence is 0.1667.",
        ),
        (
            "P(a) >= 0.4\nP(b) >= 0.4",
            "P(c) >= 0.4",
            "Contradictory: this clashes with lines 2 and 3. The incoherence is 0.1667.",
        ),
        (
            "P(a) >= 0.6\nP(b) >= 0.6",
            "P(c) <= 0.9",
            "Still contradictory: lines 2 and 3 clash. The incoherence is 0.1667.",
        ),
        (
            "P(a) >= 0.6\nP(b) >= 0.6",
            "P(a) <= 0.59",
            "Contradictory: this clashes with line 2. The incoherence is 0.1667.",
        ),
        (
            "P(a) >= 0.6\nP(b) >= 0.6",
            "P(b) <= 0.59",
            "Contradictory: this clashes with line 3. The incoherence is 0.1667.",
        ),
        ("P(a | not c) >= 0.7", "P(a | not c) <= 0.3", "Contradictory under a condition: this clashes with line 2."),
        (
            "assume not c\nP(a) <= 0.4",
            "P(b) <= 0.4",
            "Contradictory: this clashes with lines 2 and 3. The incoherence is 0.1667.",
        ),
        (
            "P(a) <= 0.4\nP(b) <= 0.4",
            "assume not c",
            "Contradictory: this clashes with lines 2 and 3. The incoherence is 0.1667.",
        ),
        ("P(a) >= 0.5", "assume P(a) = 0.25", "Contradictory: this clashes with line 2. The incoherence is 0.5000."),
        ("", "for v in state { P(v) >= 0.5 }", "Contradictory: this clashes with itself. The incoherence is 0.3333."),
        ("let p = 0.6\nP(a) >= p\nP(b) >= p", "let p = 0.5", "Coherent again."),
    ],
)
def test_the_line_after_a_judgment(before, judgment, line):
    assert last("states a, b, c", before, judgment).splitlines()[-1] == line


@settings(max_examples=25, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "c", "a or b"]), st.sampled_from("<>"), st.integers(1, 9)), max_size=5
    )
)
def test_a_judgment_is_blamed_exactly_when_it_completes_a_conflict(bounds):
    judgments = [f"P({event}) {sign}= 0.{tenths}" for event, sign, tenths in bounds]

    def check(some):
        return result("\n".join(["states a, b, c", *some, "check"]))

    def holds(some):
        return check(some)["verdict"] == "coherent"

    for count, reply in enumerate(replies("states a, b, c", *judgments)[1:]):
        *older, new = judgments[: count + 1]
        whole = check([*older, new])
        assert reply.startswith("Coherent") == (whole["verdict"] == "coherent")
        if not reply.startswith("Coherent"):
            assert float(reply.split()[-1][:-1]) == pytest.approx(whole["incoherence"], abs=1e-4)
            subsets = (some for size in (1, 2, 3) for some in itertools.combinations(older, size))
            assert ("this clashes" in reply) == any(holds(some) and not holds([*some, new]) for some in subsets)
        if named := re.search(r"this clashes with ([^.]*)", reply):
            others = [judgments[int(line) - 2] for line in re.findall(r"\d+", named[1])]
            assert holds(others) and not holds([*others, new])


def test_a_judged_utility_is_checked_too():
    block = "utility on [0, 100] {{\nU(50) >= 0.7\nU(50) <= {}\n}}"
    assert replies(block.format(0.6), ":undo", block.format(0.8))[::2] == [
        "The probabilities are coherent. The utility is contradictory: lines 2 and 3 clash.\n",
        "Coherent.\n",
    ]
    assert "between 0.7 and 0.8" in last(block.format(0.8), "U(50)")


def test_a_clash_with_an_included_file_names_it():
    Path("common.cwp").write_text("states a, b\n\nP(a) >= 0.6")
    assert "clashes with line common.cwp:3." in last('include "common.cwp"', "P(b) >= 0.6")


def test_a_model_too_large_to_check_is_kept_and_says_so():
    links = "for i in 1..30 { for j in 1..30 if j > i { P(x[i] | x[j]) >= 0.1 } }"
    reply, listing = replies("for i in 1..30 { variable x[i] }", links, ":list 2")[1:]
    assert reply.startswith("Coherence is unknown: this needs one joint table")
    assert links in listing


def test_declarations_are_silent_and_a_bare_term_shows_its_bounds():
    assert replies("states a, b", "decision d = [10, 0]", "P(a) in [0.2, 0.4]", "E(d)") == [
        "", "", "Coherent.\n", "bounds   E(d) lies between 2 and 4.\n",
    ]  # fmt: skip


def test_undo_and_redo_say_what_they_did():
    *_, undone, _, redone, refused = replies("let x = 1", "let x = 2", ":undo", "check", ":redo", ":redo")
    assert undone == "Took out:\n   1  let x = 2\nPut back:\n   1  let x = 1\n"
    assert redone.endswith("Put back:\n   1  let x = 2\n")
    assert refused.startswith("error: there is nothing to redo")


def test_drop_and_list_take_ranges():
    assert last(*(f"let x{at} = {at}" for at in range(1, 8)), ":drop 1, 3 - 5 # tidy", ":list 2..3") == (
        "   2  let x6 = 6\n   3  let x7 = 7\n"
    )


def test_reset_can_be_undone():
    assert replies("let x = 1", ":reset", ":list", ":undo", ":list")[2::2] == [
        "The model is empty.\n",
        "   1  let x = 1\n",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (":lod", "did you mean :load?"), (":d 1", "did you mean :drop, :drafts or :discard?"), (":rank", "without the colon"),
        (":drop", "needs a line number"), (":drop x", "x is not a line number"), (":drop 0", "no line 0"),
        (":drop 2-9", "no line 9"), (":drop " + "9" * 5000, "not a line number"), (":undo 2", "takes nothing"),
        (":save", "needs a file's name"), (":save .", "is a folder"), (":save no/such.cwp", "there is no folder no"),
        (":save a\0b", "null character"), (":save " + "x" * 300, "too long"), (":load none.cwp", "can't read none.cwp"),
        (":load .", "can't read ."), (":plot", "no answer to plot"), (":restore", "no unsaved work"),
        (":help rnak", "did you mean rank?"), ("quit", "write :quit"), (b"let \xff = 1", "not UTF-8"),
        ("P(dry) >= 30", "did you mean 30%?"), ("P(dry]", "error["), ("}", "error["),
    ],
    ids=lambda value: repr(value)[:30],
)  # fmt: skip
def test_bad_input_says_why_and_changes_nothing(line, message):
    _, before, reply, after = replies(OIL, ":list", line, ":list")
    assert reply.startswith("error") and message in " ".join(reply.split())
    assert after == before


def test_a_bug_in_the_engine_loses_nothing(monkeypatch):
    breaking = lambda: monkeypatch.setattr(feedback, "examine", lambda *_: 1 / 0)  # noqa: E731
    *_, reply, listing = replies("variable a", breaking, "P(a) >= 0.5", ":list")
    assert "this is a bug in cwp: ZeroDivisionError" in reply
    assert listing == "   1  variable a\n"


def test_an_unclosed_bracket_costs_one_statement():
    reply = last("states a, b\nP(a >= 0.2\nP(b) >= 0.5\n:list")
    assert reply.startswith("error[unclosed]")
    assert reply.endswith("   1  states a, b\n   2  P(b) >= 0.5\n")


@pytest.mark.parametrize(
    ("text", "closers"),
    [
        ("a { P(b[", "})]"),
        ('let "(" = 1 # [', ""),
        ("P(a]", ""),
        ("x { P(a; ", "}"),
        ("x { P(a }", ""),
        (":save (", ""),
        (")", ""),
    ],
)
def test_the_brackets_awaited(text, closers):
    assert reading.awaited(text) == closers


def test_names_reach_the_terminal_only_as_text():
    printed = "".join(
        replies('let "\x1b[2J[bold]" = 1', 'let "\x1b[2J[bold]" = 2', ":list", ":undo", ":\x1b", ":help \x1b")
    )
    assert "\x1b" not in printed and printed.count("\\x1b[2J[bold]") == 4


def test_there_is_help_on_every_topic():
    topics = commands.help_topics()
    for topic, reply in zip(topics, replies(*(f":help {topic}" for topic in topics)), strict=True):
        assert reply.strip() and not reply.startswith("error"), topic
    assert vocabulary.HELP["mbr"].example in last(":help mbr")


def test_the_first_steps_of_the_help_work():
    steps = re.findall(r"^    (\S.*)$", last(":help"), re.M)
    assert len(steps) == 6
    assert "umbrella" in (printed := "".join(replies(*steps))) and "error" not in printed


def test_a_saved_model_is_answered_the_same_way():
    inputs = [
        OIL,
        "rank",
        "P(wet) <= 0.1 @ 0.5",
        "P(nothing) >= 1",
        "check",
        "P(dry) >= 0.9",
        ":undo",
        "bounds E(drill)",
    ]
    *printed, again, _ = replies(*inputs, ":run", ":save oil.cwp")
    assert cwp("run", "oil.cwp").stdout == again == "\n".join([printed[1], printed[4], printed[7]])


def test_comments_and_line_ends_survive_loading_and_saving():
    Path("oil.cwp").write_bytes(b"# Why.\r\n\r\nlet cost = 70  # quoted\r\n")
    replies("let cost = 80", ":save", file=Path("oil.cwp"))
    assert Path("oil.cwp").read_bytes() == b"# Why.\r\n\r\nlet cost = 80  # quoted\r\n"


def test_another_file_is_replaced_only_by_force():
    Path("my notes.cwp").write_text("theirs")
    assert "exists" in last(OIL, ":save my notes.cwp")
    assert Path("my notes.cwp").read_text() == "theirs"
    replies(OIL, ':save! "my notes.cwp"')
    assert Path("my notes.cwp").read_text() == OIL + "\n"


def test_a_file_changed_elsewhere_is_not_replaced():
    reply = last(OIL, ":save oil.cwp", "let x = 1", ":save", writing("oil.cwp", "theirs"), "let y = 1", ":save")
    assert "changed elsewhere" in reply
    assert Path("oil.cwp").read_text() == "theirs"


def test_undoing_a_load_leads_back_to_the_earlier_file():
    Path("other.cwp").write_text("let other = 1\n")
    replies("let x = 1", ":save mine.cwp", "let y = 2", ":load other.cwp", ":undo", ":save")
    assert Path("other.cwp").read_text() == "let other = 1\n"
    assert Path("mine.cwp").read_text() == "let x = 1\nlet y = 2\n"


def test_a_file_that_failed_to_load_is_not_the_one_saved_to():
    Path("bad.cwp").write_text("let x = \n")
    assert "needs a file's name" in last("let x = 1", ":load bad.cwp", ":save")


def test_a_model_cannot_replace_a_file_that_it_reads():
    Path("common.cwp").write_text("variable rain")
    assert "the model reads" in last('include "common.cwp"', ":save! ./common.cwp")
    assert Path("common.cwp").read_text() == "variable rain"


def test_a_failed_write_leaves_the_file_whole(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    reply = last("let x = 1", ":save m.cwp", "let y = 2", lambda: monkeypatch.setattr(files.os, "fsync", full), ":save")
    assert "can't write m.cwp: no space left" in reply
    assert (os.listdir(), Path("m.cwp").read_text()) == (["m.cwp"], "let x = 1\n")


def test_a_model_saved_in_another_folder_still_finds_its_files():
    os.makedirs("in"), os.makedirs("out/deep")
    Path("in/common.cwp").write_text("states a, b\nP(a) >= 0.25")
    Path("in/main.cwp").write_text('include "common.cwp"\nbounds P(a)')
    replies(":load in/main.cwp", ":save out/deep/copy.cwp")
    assert (
        json.loads(cwp("run", "copy.cwp", "--json", cwd="out/deep").stdout)["results"][0]["bounds"][0]["lower"] == 0.25
    )


def test_an_included_file_is_read_again_once_it_is_mended():
    include = 'include "common.cwp"'
    printed = replies(writing("common.cwp", "states"), include, writing("common.cwp", "states a, b"), include)
    assert printed[0].startswith("error") and printed[1] == ""


def test_loading_again_takes_up_a_change_to_an_included_file():
    Path("common.cwp").write_text("variable a; P(a) = 0.25")
    editing = writing("common.cwp", "variable a; P(a) = 0.75")
    assert "is 0.75" in last('include "common.cwp"', ":save m.cwp", editing, ":load", "P(a)")


@pytest.mark.parametrize(("name", "start"), [("", b"<?xml"), ("r.png", b"\x89PNG"), ("r.PDF", b"%PDF")])
def test_plot_saves_the_last_answers_figure(name, start):
    assert last(OIL, "rank", "let x = 1", f":plot {name}").startswith("Saved")
    assert Path(name or "rank.svg").read_bytes().startswith(start)


def test_plot_refuses_what_it_cannot_draw_or_must_not_replace():
    Path("taken.svg").write_text("theirs")
    printed = replies(OIL, "rank", ":plot r.gif", ":plot taken.svg", "show", ":plot")
    assert ".svg, .png or .pdf" in printed[2] and "exists" in printed[3] and "has no figure" in printed[5]
    assert (os.listdir(), Path("taken.svg").read_text()) == (["taken.svg"], "theirs")


def test_the_status_bar_counts():
    shell = loops.read_through([b"variable a, b; expert e { P(a) = 0.5 }; decision d = a"], None)
    assert feedback.counts(shell.workspace.model) == "2 variables, 4 states, 1 decision, 2 bounds, 1 expert"
    assert feedback.counts(Workspace.start(shell.session).model) == "no variables yet"


@pytest.mark.parametrize(
    ("arguments", "text", "status"),
    [
        ([], "variable a\nP(a) >= 0.5", 0),
        (["repl"], "P(b) >= 1\nvariable a\nP(a) >= 0.5\n", 1),
        ([], ":lod\nvariable a; P(a) = 0.5\n:quit\n$", 2),
    ],
)
def test_a_pipe_gets_no_prompts_and_a_telling_status(arguments, text, status):
    done = cwp(*arguments, input=text)
    assert (done.stdout, done.returncode, bool(done.stderr)) == ("Coherent.\n", status, bool(status))
    assert not Path("state").exists()


@pytest.mark.parametrize("typed", ["undo", "save oil.cwp", "quit()", "exit"])
def test_a_command_without_its_colon(typed):
    assert f"write :{typed[:4]}" in last(OIL, typed)


def test_a_name_that_is_also_a_command_is_the_models():
    assert last("variable a; let load = 0.3", "load <= P(a)") == "Coherent.\n"


def test_a_pipe_is_answered_before_it_closes():
    with subprocess.Popen(CWP, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print("variable a\nP(a) >= 0.5", file=process.stdin, flush=True)
        assert process.stdout.readline() == "Coherent.\n"


def test_the_manuals_transcripts_are_true():
    """The transcripts are one conversation."""
    transcript = "".join(
        re.findall(r"^```cwp-repl\n(.*?)^```", (ROOT / "docs" / "repl.md").read_text("utf-8"), re.M | re.S)
    )
    turns = re.findall(r"^cwp:(\d+)> (.*\n(?: *\.\.\.> .*\n)*)((?:(?!cwp:).*\n)*)", transcript, re.M)
    assert turns
    typed = [re.sub(r"\n *\.\.\.> ", "\n", text).rstrip() for _, text, _ in turns]
    printed = replies(*(each for text in typed for each in (":list", text)))
    for (line, text, expected), listing, reply in zip(turns, printed[::2], printed[1::2], strict=True):
        assert int(line) == 1 + len(re.findall(r"^ +\d+", listing, re.M)), text
        assert reply.rstrip() == expected.rstrip()
