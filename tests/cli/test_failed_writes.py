"""Every command that writes files, when the write can't be finished: it ends cleanly, and what was there is kept."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import cwp

resource = pytest.importorskip("resource")

MODEL = "states a,b\nP(a)>=0.3\ndecision x=[1,0]\ndecision y=[0,1]\nrank\n" + "#" * 200 + "\n"
COMMANDS = {
    "report": ["report", "model.cwp"],
    "plots": ["run", "model.cwp", "--plots", "."],
    "fmt": ["fmt", "model.cwp"],
    "compile": ["compile", "model.cwp", "-o", "."],
}

# Each runs in the command's own process, just before it starts.
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
CTRL_C = """
import os, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda _: (os.kill(os.getpid(), signal.SIGINT), time.sleep(0.2))
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def start(folder, arguments, prelude="", wrapper=()):
    program = f"{prelude}\nfrom cwplang.cli.main import main\nmain()"
    command = [*wrapper, sys.executable, "-B", "-c", program, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.fixture(scope="module", params=COMMANDS)
def written(request, tmp_path_factory):
    """A command, and the folder that it leaves when all goes well."""
    folder = tmp_path_factory.mktemp("whole")
    (folder / "model.cwp").write_text(MODEL)
    assert cwp(*COMMANDS[request.param], cwd=folder).returncode == 0
    return COMMANDS[request.param], contents(folder)


@pytest.fixture
def earlier(written, tmp_path):
    """What stands in each file before the command is run."""
    for name in written[1]:
        (tmp_path / name).write_text(MODEL if name == "model.cwp" else "from last week")
    return contents(tmp_path)


def complaint(done):
    """Standard error, without the lines of progress that a slow start brings."""
    return re.sub(r"(?m)^(writing the report|drawing).*\n", "", done.stderr)


def assert_refused(done, reason):
    assert done.returncode == 2
    assert complaint(done).startswith("cwp: can't write ")
    assert reason in done.stderr.lower()


def test_a_disk_that_fills_up(written, earlier, tmp_path):
    assert_refused(start(tmp_path, written[0], FULL_DISK), "too large")
    assert contents(tmp_path) == earlier


def test_a_read_only_folder(written, earlier, tmp_path):
    # The superuser may write anywhere, unless it gives up that right.
    wrapper = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if wrapper and subprocess.run(" ".join([*wrapper, "true"]), shell=True, capture_output=True).returncode:
        pytest.skip("no folder is read-only to this user")
    tmp_path.chmod(0o555)
    done = start(tmp_path, written[0], wrapper=wrapper)
    tmp_path.chmod(0o755)
    assert_refused(done, "permission denied")
    assert contents(tmp_path) == earlier


def test_ctrl_c_in_the_middle_of_a_write(written, earlier, tmp_path):
    done = start(tmp_path, written[0], CTRL_C)
    assert (done.returncode, complaint(done)) == (130, "cwp: interrupted\n")
    left = contents(tmp_path)
    assert left.keys() == earlier.keys()
    assert [name for name in left if left[name] not in (earlier[name], written[1][name])] == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["report", "-", "-o", "-"], ["report", "-", "-o", "/dev/full"], ["fmt", "-"]])
def test_a_full_device(arguments):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "cwplang", *arguments]
        done = subprocess.run(command, input=MODEL, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert_refused(done, "no space left")
