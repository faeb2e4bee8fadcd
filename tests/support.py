"""Running models, in this process or through the command."""

import subprocess
import sys
from pathlib import Path

from cwplang.diagnostics import Source
from cwplang.render.document import document
from cwplang.session import Session

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted((ROOT / "examples").glob("*.cwp"))
CWP = [sys.executable, "-m", "cwplang"]


def run(text, name="model.cwp", **options):
    """The JSON document for a model."""
    return document(*Session(**options).run(Source(name, text)))


def results(text, **options):
    """The results of a model that must have no errors."""
    found = run(text, **options)
    assert [each for each in found["diagnostics"] if each["severity"] == "error"] == []
    return found["results"]


def result(text, **options):
    """The last query's."""
    return results(text, **options)[-1]


def ends(found):
    """The lower and upper end of the one term in a `bounds` result."""
    (only,) = found["bounds"]
    return [only["lower"], only["upper"]]


def diagnostics(text, **options):
    return run(text, **options)["diagnostics"]


def cwp(*arguments, **options):
    """The finished command."""
    return subprocess.run([*CWP, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options)


def text(model):
    """What `cwp run` prints, on one line."""
    return " ".join(cwp("run", "-", input=model).stdout.split())


def calls_of(monkeypatch, owner, name):
    """A list that gains the positional arguments of each call from now on."""
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or real(*given, **named))
    return calls
