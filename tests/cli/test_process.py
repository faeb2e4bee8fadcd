"""The command as a process: terminals, pipes, signals, locales and an installed copy."""

import importlib.util
import os
import random
import re
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from support import CWP, ROOT, cwp

NAU = ROOT / "examples" / "nau.cwp"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and signals")


def environment(**settings):
    unwanted = ("NO_COLOR", "FORCE_COLOR", "TTY_", "LC_", "LANG", "PYTHONIOENCODING", "PYTHONUTF8", "COLUMNS")
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)} | settings


@posix_only
@pytest.mark.parametrize(("settings", "has_colour"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(settings, has_colour):
    child = pexpect.spawn(CWP[0], [*CWP[1:], "run", str(NAU)], env=environment(TERM="xterm", **settings), timeout=120)
    output = child.read()
    assert child.wait() == 0
    assert (b"\x1b[" in output) == has_colour


def test_a_pipe_in_an_ascii_locale():
    settings = environment(LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0", TERM="xterm")
    model = "states θ, b\nP(θ) ≥ 0.6\ndecision x = θ\ndecision y = b\nrank\nmbr P(θ)"
    done = cwp("run", "-", input=model, env=settings)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.isascii()
    assert "\x1b" not in done.stdout
    assert set(re.findall(r"\\u\w{4}", done.stdout)) == {r"\u03b8"}


@posix_only
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_ends_it_quietly(options):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*CWP, "run", NAU, *options], stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix_only
@pytest.mark.parametrize(("stream", "name", "statuses"), [(0, "-", {1, 2}), (1, NAU, {0, 2, 141}), (2, NAU, {0})])
def test_a_closed_stream(stream, name, statuses):
    done = cwp("run", name, preexec_fn=lambda: os.close(stream))
    assert done.returncode in statuses
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["run", NAU], ["run", NAU, "--json"]])
def test_a_full_disk_is_reported(arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*CWP, *arguments], stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (2, "cwp: can't write the output: No space left on device\n")


@posix_only
def test_progress_shows_and_ctrl_c_stops_a_solve(tmp_path):
    chance, size = random.Random(0), 150
    lines = ["states " + ", ".join(f"s{index}" for index in range(size))]
    lines += [f"E({[chance.randint(-99, 99) for _ in range(size)]}) >= 30" for _ in range(size)]
    lines += [f"decision d{index} = {[chance.randint(0, 99) for _ in range(size)]}" for index in range(size)]
    lines += [f"rank given not s{index}" for index in range(size)]
    (tmp_path / "long.cwp").write_text("\n".join(lines))
    with subprocess.Popen(
        [*CWP, "run", tmp_path / "long.cwp", "--jobs", "1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run started in the background would pass on that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            assert any(line.startswith("rank (line") for line in child.stderr)
            child.send_signal(signal.SIGINT)
            output, errors = child.communicate(timeout=30)
        finally:
            child.kill()
    assert (child.returncode, output, errors) == (130, "", "cwp: interrupted\n")


def test_the_solver_keeps_quiet_and_does_not_circle_on_rare_events():
    done = cwp("run", ROOT / "tests" / "near_certainty.cwp", "--json")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_wheel_runs_from_another_folder(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-build-isolation"] if importlib.util.find_spec("hatchling") else []
    subprocess.run([*pip, "wheel", "--no-deps", *offline, "--wheel-dir", tmp_path, ROOT], check=True)
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    subprocess.run(
        [*pip, "install", "--no-deps", "--no-compile", "--target", site, *tmp_path.glob("*.whl")], check=True
    )
    elsewhere.mkdir()

    def output(*command):
        return subprocess.check_output(command, cwd=elsewhere, env=environment(PYTHONPATH=str(site)), encoding="utf-8")

    assert output(sys.executable, "-c", "import cwplang; print(cwplang.__file__)").startswith(str(site))
    assert "0.0305" in output(site / "bin" / "cwp", "run", NAU)
