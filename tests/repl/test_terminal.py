"""The real REPL, through a pseudo-terminal, read off an emulated screen."""

import json
import os
import re
import signal
import time
from contextlib import ExitStack, closing, suppress

import pyte
import pytest
from support import CWP, ROOT, cwp

pexpect = pytest.importorskip("pexpect")

UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"
PATIENCE = 90
ROWS, COLUMNS = 200, 100


class Window:
    def __init__(self, folder, arguments, variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NO_COLOR", "PROMPT_"))}
        environment = inherited | {"TERM": "xterm", "XDG_STATE_HOME": str(folder / "state")} | variables
        self.process = pexpect.spawn(
            CWP[0], [*CWP[1:], *arguments], cwd=folder, env=environment, dimensions=(ROWS, COLUMNS), encoding="utf-8"
        )
        self.process.delaybeforesend = None
        self.screen = pyte.Screen(COLUMNS, ROWS)
        # The status bar is drawn only once the terminal has said where the cursor is.
        self.screen.write_process_input = self.process.send
        self._stream = pyte.Stream(self.screen)
        self._top = 0

    def close(self):
        self.process.close(force=True)

    @property
    def text(self):
        """From the line of the last thing typed, downwards."""
        return "\n".join(line.rstrip() for line in self.screen.display[self._top :])

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert time.monotonic() < deadline and "a bug in cwp" not in self.text, re.sub("\n{3,}", "\n\n", self.text)
            with suppress(pexpect.TIMEOUT):
                self._stream.feed(self.process.read_nonblocking(65536, 0.05))

    def sees(self, text):
        self.until(lambda: text in self.text)

    def is_at(self, line):
        return self.screen.display[self.screen.cursor.y].rstrip() == line

    def type(self, keys):
        self._top = self.screen.cursor.y
        self.process.send(keys)

    def awaits(self, prompt):
        self.until(lambda: self.screen.cursor.y > self._top and self.is_at(prompt) and " | " in self.text)

    def enter(self, keys, line):
        """Returns what was printed, once the prompt for that line is up."""
        self.type(keys + "\r")
        self.awaits(f"cwp:{line}>")
        return self.text

    def leave(self, keys=CTRL_D):
        self.type(keys)
        with pytest.raises(pexpect.EOF):
            self.until(lambda: False)
        assert self.process.wait() == 0
        return self.text

    def colour_of(self, word):
        row = self.screen.cursor.y
        return self.screen.buffer[row][self.screen.display[row].index(word)].fg


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(*arguments, line=1, **variables):
            window = stack.enter_context(closing(Window(tmp_path, arguments, variables)))
            window.awaits(f"cwp:{line}>")
            return window

        yield start


def test_colours_completion_and_the_status_bar(start):
    window = start()
    window.type("vari\t")
    window.until(lambda: window.is_at("cwp:1> variable"))
    window.type(" oil: dry, drenched # 2")
    window.sees("# 2")
    assert [window.colour_of(word) for word in ("variable", "oil", "#")] == ["magenta", "default", "brightblack"]
    assert "coherent | 2 states, 0 decisions, 0 bounds | unsaved" in window.enter("", 2)

    window.type("P(dr\t")
    window.sees("drenched  value of oil")
    window.type("\t\r) >= 0.6")
    window.until(lambda: window.is_at("cwp:2> P(dry) >= 0.6"))
    assert "Coherent." in window.enter("", 3)
    reply = window.enter("P(drenched) >= 0.6", 4)
    assert "this clashes with line 2" in reply and "incoherence 0.1667 | 2 states, 0 decisions, 2 bounds" in reply
    assert "Coherent again." in window.enter(":undo", 3)


def test_continuation_lines(start):
    window = start()
    window.enter("variable a", 2)
    for line in ("expert e {", "P(a) in [0.1,", "0.2]"):
        window.type(line + "\r")
        window.until(lambda: window.is_at("  ...>") and window.screen.cursor.y > window._top)
    window.sees("Waiting for }")
    window.type("}")
    window.until(lambda: window.is_at("  ...> }"))
    assert "Coherent." in window.enter("", 6)
    assert "   2  expert e {\n   3      P(a) in [0.1,\n   4          0.2]\n   5  }\n" in window.enter(":list", 6)

    window.type("P(a >= 0.5\r")
    window.sees("Waiting for )")
    assert "never closed" in window.enter("", 6)


@pytest.mark.parametrize("wrapping", ["\x1b[200~{}\x1b[201~", "{}"], ids=["bracketed", "as keys"])
def test_a_pasted_model_is_saved_and_run_again(start, tmp_path, wrapping):
    model = (ROOT / "examples" / "nau.cwp").read_text().split("# Pressed")[0].strip()
    model = model[model.index("states theta1") :] + "\nexpert e {\n  P(theta1) >= 0.1\n\n}"
    kept = [line for line in model.split("\n") if line]
    window = start()
    window.type(wrapping.format(model.replace("\n", "\r") + "\r:save nau.cwp") + "\r")
    window.sees("to nau.cwp.")
    assert "D2 or D3" in window.text
    assert [line for line in (tmp_path / "nau.cwp").read_text().split("\n") if line] == kept
    (ranking,) = json.loads(cwp("run", tmp_path / "nau.cwp", "--json").stdout)["results"]
    assert [each["name"] for each in ranking["decisions"] if each["rank"] == 1] == ["D2", "D3"]


def test_ctrl_c_leaves_the_model_as_it_was(start):
    window = start()
    window.enter("variable a; P(a) >= 0.25", 2)
    window.type("P(a) >= 0.9" + CTRL_C)
    window.awaits("cwp:2>")

    window.type("P(a) >= 0.5; for i in 1..900000 { let x = " + " + ".join(["sqrt(i)"] * 5) + " }\r")
    window.sees("reading the model")
    window.type(CTRL_C)
    window.awaits("cwp:2>")
    assert "Stopped. The model is as it was." in window.text
    assert "between 0.25 and 1" in window.enter("P(a)", 2)


def test_saving_asks_before_it_replaces_another_file(start, tmp_path):
    (tmp_path / "m.cwp").write_text("theirs")
    window = start()
    window.enter("variable a", 2)
    for answer, text in ("", "theirs"), ("y", "variable a\n"):
        window.type(":save m.cwp\r")
        window.sees("m.cwp exists. Replace it? [y/N]")
        window.enter(answer, 2)
        assert (tmp_path / "m.cwp").read_text() == text
    assert "unsaved" not in window.leave(":quit\r")
    assert list((tmp_path / "state").rglob("draft*")) == []


def test_unsaved_work_and_history_come_back_next_time(start, tmp_path):
    (tmp_path / "m.cwp").write_text("variable a\n")
    first = start("repl", "m.cwp", line=2)
    first.enter("P(a) >= 0.25", 3)
    assert "`:restore` brings it back" in first.leave()

    second = start(NO_COLOR="1")
    assert "unsaved work from" in second.text
    second.type(UP)
    second.until(lambda: second.is_at("cwp:1> P(a) >= 0.25"))
    assert second.colour_of("0.25") == "default"
    assert "Restored your edit of m.cwp" in second.enter("\x15:restore", 3)
    second.enter(":save", 3)
    assert (tmp_path / "m.cwp").read_text() == "variable a\nP(a) >= 0.25\n"
    assert "No unsaved work" in second.enter(":drafts", 3)


def test_two_at_once_keep_their_own_drafts_and_a_crash_loses_none(start):
    first, second = start(), start()
    first.enter("variable first", 2)
    second.enter("variable second", 2)
    assert "No unsaved work" in second.enter(":drafts", 2)
    first.process.kill(signal.SIGKILL)
    first.process.wait()

    assert "takes the place of unsaved work" in second.enter(":restore", 2)
    assert "1  variable first" in second.enter(":list", 2)
    assert "variable second" in second.enter(":drafts", 2)
    second.enter(":discard 1", 2)
    assert "No unsaved work" in second.enter(":drafts", 2)


def test_without_a_state_folder_it_warns_and_prints_the_model_on_leaving(start, tmp_path):
    (tmp_path / "state").write_text("not a folder")
    window = start()
    assert "No draft can be kept" in window.enter("variable a", 2)
    assert "    variable a" in window.leave()
