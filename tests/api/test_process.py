"""What calls from Python leave behind in the caller's process: no memory, no running solve, no log."""

import signal
import subprocess
import sys
import threading
import time

import pytest
from support import ROOT

import cwplang
from cwplang.search.budget import Budget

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


def test_ctrl_c_ends_a_search(monkeypatch):
    spend, main, calls = Budget.spend, threading.get_ident(), []

    def interrupting(budget, *work):
        calls.append(work)
        if len(calls) == 5:
            signal.pthread_kill(main, signal.SIGINT)
            time.sleep(0.3)
        spend(budget, *work)

    monkeypatch.setattr(Budget, "spend", interrupting)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            cwplang.run(GAMBLE)
    finally:
        signal.signal(signal.SIGINT, before)
    stopped_after = len(calls)
    assert cwplang.run(GAMBLE)[0].decisions[1].distance == pytest.approx(3 / 13, abs=1e-4)
    assert stopped_after < len(calls) - stopped_after
