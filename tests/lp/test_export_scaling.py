"""`cwp compile` on rare events: a solver with absolute tolerances still finds each distance."""

import json
import subprocess
import sys

import pytest
from support import result

from cwplang.cli.main import execute

# In a process of its own: highspy and OR-Tools each bring a copy of the HiGHS library.
SOLVER = """
import highspy, json, pathlib, sys

def minimum(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.readModel(str(path))
    highs.run()
    status = highs.modelStatusToString(highs.getModelStatus())
    return highs.getObjectiveValue() if status == "Optimal" else None if status == "Infeasible" else status

folders = pathlib.Path(sys.argv[1]).glob("*/")
print(json.dumps({folder.name: {path.stem: minimum(path) for path in folder.glob("*")} for folder in folders}))
"""

MODEL = """
variable fault, alarm
P(fault) in [2e-{0}, 5e-{0}] @ 0.4
P(alarm | fault) in [0.6, 0.9] @ 0.5
P(alarm) in [0.01, 0.2]
decision ignore_it = -9e{0} * fault
decision watch = -10 - 3 * alarm - 4e{0} * fault + 1e{0} * (fault and not alarm)
decision shield = -40 - 3.7e{0} * fault
decision stop = -3.9e{0}
rank {1}
"""


def compiled(model, folder, file_format):
    folder.with_suffix(".cwp").write_text(model)
    assert execute(["compile", str(folder.with_suffix(".cwp")), "--format", file_format, "-o", str(folder)]) == 0
    return sorted(folder.iterdir())


@pytest.mark.parametrize("file_format", ["lp", "mps"])
def test_highs_finds_the_distances(tmp_path, file_format):
    clauses = "", "given fault", "given alarm"
    models = {f"m{rarity}_{at}": MODEL.format(rarity, each) for rarity in (6, 9, 11) for at, each in enumerate(clauses)}
    for name, model in models.items():
        compiled(model, tmp_path / name, file_format)
    optima = json.loads(subprocess.check_output([sys.executable, "-c", SOLVER, tmp_path]))
    for name, model in models.items():
        expected = {f"rank_line10-{each['name']}": each["distance"] for each in result(model)["decisions"]}
        assert optima[name] == pytest.approx(expected, abs=1e-6), model


def test_a_file_says_what_it_is_and_how_it_is_scaled(tmp_path):
    text = compiled(MODEL.format(9, "given fault"), tmp_path / "out", "mps")[0].read_text()
    assert text.startswith("* Free-format MPS\n* Column total is counted in units of 2^")
    assert "* Row line3_lower is multiplied by 2^" in text
