"""What calls from Python leave behind in the caller's process: no memory, no running solve, no log."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from support import ROOT, diagnostics

import cwplang
from cwplang.control import Control
from cwplang.lp import apart

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
GAMBLE = """
    states win, lose; P(win) = 0.5
    utility on [0, 100] { U(50) = 0.8 }
    decision sure = 50; decision gamble = [100, 0]
    rank
"""


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return done


@linux_only
def test_memory_stays_flat_over_many_calls():
    code = "from benchmarks.memory import resident_after; print(*resident_after([100, 400]))"
    before, after = map(float, python(code).stdout.split())
    assert after - before < 15  # A new thread for each call took 67 MB.


@linux_only
def test_a_forked_worker_does_not_wait_for_its_parents_threads():
    code = f"""
import cwplang, multiprocessing
def best(_):
    return cwplang.run({GAMBLE!r})[0].decisions[0].name
with (best(0), multiprocessing.get_context("fork").Pool(2))[1] as pool:
    print(*pool.map(best, range(2)), best(0))
"""
    assert python(code).stdout == "sure sure sure\n"


def test_the_solvers_print_nothing():
    code = f"import cwplang; cwplang.load('tests/noisy_solver.cwp'); cwplang.run({GAMBLE!r})"
    done = python(f"import warnings; warnings.simplefilter('ignore', UserWarning); {code}")
    assert (done.stdout, done.stderr) == ("", "")


def test_a_helpers_output_goes_nowhere(capfd):
    assert [apart.call(Control(), os.write, stream, b"noise") for stream in (1, 2)] == [5, 5]
    assert capfd.readouterr() == ("", "")


def spin(marker):
    """Stands in for a search that never ends."""
    Path(f"{marker}.new").write_text(str(os.getpid()))
    Path(f"{marker}.new").rename(marker)
    while True:
        time.sleep(0.01)


def process_in(marker):
    while not marker.exists():
        time.sleep(0.01)
    return Path("/proc", marker.read_text())


@linux_only
def test_ctrl_c_ends_the_search_before_it_returns(tmp_path, monkeypatch):
    call, marker, main = apart.call, tmp_path / "pid", threading.get_ident()
    monkeypatch.setattr(apart, "call", lambda control, *_: call(control, spin, marker))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(
            target=lambda: process_in(marker) and signal.pthread_kill(main, signal.SIGINT), daemon=True
        ).start()
        with pytest.raises(KeyboardInterrupt):
            cwplang.run(GAMBLE)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not process_in(marker).exists()
    monkeypatch.undo()
    assert cwplang.run(GAMBLE)[0].decisions[1].distance == pytest.approx(3 / 13, abs=1e-4)


def test_a_helper_that_dies_is_an_error_and_no_answer(monkeypatch):
    call = apart.call
    monkeypatch.setattr(apart, "call", lambda control, *_: call(control, os._exit, 9))
    (found,) = diagnostics(GAMBLE)
    assert found["code"] == "unverified"
    assert found["message"].endswith("its process ended with status 9")
