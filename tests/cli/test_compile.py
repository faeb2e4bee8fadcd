"""`cwp compile`: another solver reads the programs, and finds the answers that `cwp run` gives."""

import json
import subprocess
import sys

import pytest
from random_models import Generator, seeds
from support import ROOT, results

from cwplang.cli.main import execute

# In a process of its own: highspy and OR-Tools each bring a copy of the HiGHS library.
SOLVER = """
import json, pathlib, sys
import highspy

found = {}
for path in pathlib.Path(sys.argv[1]).glob("*/*"):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk, path
    highs.run()
    status = highs.modelStatusToString(highs.getModelStatus())
    assert status in ("Optimal", "Infeasible"), (path, status)
    found.setdefault(path.parent.name, {})[path.stem] = highs.getObjectiveValue() if status == "Optimal" else None
print(json.dumps(found))
"""


def compiled(model, folder, file_format="lp"):
    source = folder.with_suffix(".cwp")
    source.write_text(model, "utf-8")
    assert execute(["compile", str(source), "--format", file_format, "-o", str(folder)]) == 0
    return sorted(folder.iterdir())


@pytest.mark.parametrize("file_format", ["lp", "mps"])
def test_highs_finds_the_same_optima(tmp_path, file_format):
    models = {"nau": (ROOT / "examples" / "nau.cwp").read_text("utf-8")}
    for seed in seeds(15):
        generator = Generator(seed, experts=seed % 5 == 4)
        generator.model.settling = ("evenly", "least_loss")[seed % 2]
        models[f"seed{seed}"] = generator.model.text(
            "check", "rank", f"rank given {generator.event(generator.scope()).text}"
        )
    for name, model in models.items():
        compiled(model, tmp_path / name, file_format)
    optima = json.loads(subprocess.check_output([sys.executable, "-c", SOLVER, tmp_path]))

    for name, model in models.items():
        for found in results(model):
            stem = f"{found['query']}_line{found['line']}-"
            own = {key.removeprefix(stem): value for key, value in optima[name].items() if key.startswith(stem)}
            if found["query"] == "check":
                worst = max((value for key, value in own.items() if "layer" not in key), default=0)
                assert worst == pytest.approx(found["incoherence"], abs=1e-8), model
            elif found["query"] == "rank":
                expected = {row["name"]: row["distance"] for row in found["decisions"]}
                if any(row["reconciled"] is not None for row in found["decisions"]):
                    expected |= {f"{row['name']}-reconciled": row["reconciled"] for row in found["decisions"]}
                assert own == pytest.approx(expected, abs=1e-8), model


@pytest.mark.parametrize("file_format", ["lp", "mps"])
def test_rows_are_named_after_their_lines(tmp_path, file_format):
    (path,) = compiled("states a, b\n\nP(a) in [0.2, 0.4]\nP(b) >= 0.1\ncheck", tmp_path / "out", file_format)
    assert all(name in path.read_text() for name in ("line3_lower", "line3_upper", "line4_lower"))


def test_any_name_makes_a_file_of_its_own_inside_the_folder(tmp_path):
    names = "../up", "a b", "a_b", "A_B", "a_b__2", "雨", "雪", "x" * 300
    model = "states s, t\nP(s) = 0.5\n" + "".join(
        f'decision "{name}" = [{at}, {-at}]\n' for at, name in enumerate(names)
    )
    assert len({path.name.lower() for path in compiled(model + "rank", tmp_path / "out")}) == len(names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "out.cwp"]


def test_a_model_with_errors_writes_nothing(tmp_path):
    (tmp_path / "bad.cwp").write_text("states a, b\ncheck\nP(c) = 1")
    assert execute(["compile", str(tmp_path / "bad.cwp"), "-o", str(tmp_path / "out")]) == 1
    assert not (tmp_path / "out").exists()
