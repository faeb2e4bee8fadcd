"""A seeded fuzz test: a damaged file gives either a clear error or a model with no errors."""

import random
import re
from pathlib import Path

import pytest
from importing_support import imported
from support import diagnostics

from cwplang.diagnostics import Problem, Source
from cwplang.syntax.formatter import formatted

FILES = sorted((Path(__file__).parent / "data").iterdir())
SCRAPS = [
    *'"#;,|(){}<>/\\\n\r\0é\u2028',
    "",
    "/*",
    "//",
    "&#10;",
    "&quot;",
    "&x;",
    "1e999",
    "-1",
    "0",
    "1",
    "chance",
    "true",
]


def damaged(text, rng):
    """Half of the changes put one word in place of another everywhere, which often leaves the file well-formed."""
    pieces = re.findall(r"<[^<>]*/>|[\w.]+|\s+|.", text) if rng.random() < 0.5 else re.findall(r"[\w.]+|\s+|.", text)
    for _ in range(rng.randint(1, 2)):
        at, new = rng.randrange(len(pieces)), rng.choice(rng.choice([SCRAPS, pieces]))
        if rng.random() < 0.5:
            old = rng.choice([each for each in pieces if each.isalnum()])
            pieces = [rng.choice([new, old + new]) if each == old else each for each in pieces]
        else:
            pieces[at : at + rng.randint(0, 3)] = [new]
    return "".join(pieces)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_damage_gives_an_error_or_a_sound_model(path):
    rng, original, models = random.Random(path.name), path.read_text(), set()
    for _ in range(1000):
        text = damaged(original, rng)
        try:
            models.add(imported(text, rng.choice(["0", "0.1", "1"])))
        except Problem as problem:
            error = problem.diagnostic
            assert error.code in ("bad-import", "limit") and error.help, text
            assert 0 <= error.span.start <= error.span.end <= len(text), text
    assert len(models) > 5
    for model in sorted(models):
        assert formatted(Source("model.cwp", model)) == (model, ()), model
        assert diagnostics(model) == [], model
