"""What each figure shows, that it stays legible, and `cwp run --plots`."""

import json
import logging
import os
import subprocess
import sys
from dataclasses import replace
from itertools import chain, product
from math import inf
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from support import ROOT, cwp

from cwplang.diagnostics import Source
from cwplang.queries.rank import Ranked, Status
from cwplang.queries.result import Interval
from cwplang.render import FIGURE_FORMATS
from cwplang.render.figures import encode, figure, figures, with_narrow
from cwplang.render.figures.fitting import SMALLEST, flaws, shown_texts
from cwplang.render.figures.labels import breadth, distinct, wrapped
from cwplang.render.figures.sheet import tint
from cwplang.session import Session

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NAU = (ROOT / "examples" / "nau.cwp").read_text().partition("\nrank\n")[0] + "\n"
PANEL = """
    variable oil: dry, wet, soaking
    let cost = 70; let price = 1
    decision drill = [0, 120, 270] * price - cost; decision sell = 20
    expert ann { P(dry) in [0.4, 0.5] @ 0.8 }
    expert bob { P(dry) in [0.55, 0.7] @ 0.6 }
    expert cy { P(soaking) in [0.1, 0.2] }
"""
UTILITY = """
    states a, b, c; decision x = [0, 50, 100]; decision y = 50
    utility on [0, 100] { U(50) in [0.6, 0.8]; U(70) = U(50) }
"""
RARE = """
    states fine, leak, meltdown
    let harm = 1e11
    decision run = [0, -1e4, -harm]; decision refit = [-250, -4e3, -harm / 10]; decision close = -600
    P(meltdown) in [1e-9, 4e-9] @ 0.8; P(leak) in [1e-3, 5e-3]
"""
CROWDED = """
    states "a quiet year, in which nothing whatever goes wrong at the plant", b, c
    let cost = 10
    for k in 1..40 {
        decision "Build the very long and very expensive wall, variant"[k] = [-(k-20)^2 - cost*k, -(k-40)^2, -k^2] * 1e12
    }
    P(b) in [0.1, 0.5] @ 0.7; P(c) in [0.05, 0.4] @ 0.5
"""
NAMES = ["<b>&</b>", "$x$", "$\\frac{$", "[red]", "_low", "炉心", "बारिश", "\a\x1b[31m\uffff"]


def answer(text):
    results, diagnostics = Session().run(Source("model.cwp", text))
    assert [each for each in diagnostics if each.is_error] == []
    return results[-1]


def words(drawn):
    """Every piece of text, as a reader of the SVG gets it."""
    return [each.text for each in ElementTree.fromstring(encode(drawn, "svg")).iterfind(".//{*}text")]


def names(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def bars(axes):
    """Each interval's row and ends."""
    return [(line.get_ydata()[0], *line.get_xdata()) for line in axes.lines if line.get_marker() == "|"]


@pytest.mark.parametrize(
    ("model", "kinds"),
    [
        (NAU + "rank", ["distances", "simplex"]),
        (NAU + "rank given not theta1", ["distances"]),
        (NAU + "reconcile", ["intervals", "simplex"]),
        (NAU + "check", []),
        (NAU + "show", []),
        (PANEL + "settle least_loss; bounds P(dry) at 0", []),
        (PANEL + "settle least_loss; choose at 0", []),
        (PANEL + "settle least_loss; ask at 0", []),
        (PANEL + "panel by ann", []),
        (UTILITY + "rank", ["distances"]),
        (UTILITY + "reconcile utility", ["utility"]),
        ("variable a; assume P(a) = 0.5; mbr P(a)", []),
        ("variable a; mbr P(a)", ["curve"]),
        ("variable a; decision only = 0; choose", ["intervals"]),
    ],
)
def test_which_figures_an_answer_has(model, kinds):
    result = answer(model)
    drawn, main = figures(result), figure(result)
    assert list(drawn) == kinds
    assert (main and main.get_label()) == next((each.get_label() for each in drawn.values()), None)


def test_rank_has_a_row_for_each_decision_and_a_mark_at_its_distance():
    result = answer(NAU + "rank")
    drawn = figures(result)
    (axes,) = drawn["distances"].axes
    assert names(axes) == ["D2", "D3", "D4", "D1", "D5", "D6"]
    marks = [line.get_xdata()[0] for line in axes.lines if line.get_marker() in "Do"]
    assert marks == [each.distance for each in result.decisions[:5]]
    assert "never best" in words(drawn["distances"])
    assert {"theta1", "0.15 to 0.25", "D4", "0.0305", "0.9", "0.1"} <= set(words(drawn["simplex"]))


def test_an_undecided_distance_is_a_range_and_never_a_mark():
    result = answer(NAU + "rank")
    ranges = [Interval(0.1, 0.2), Interval(0.15, inf)]
    undecided = [Ranked(f"open {at}", None, None, Status.UNDECIDED, range=each) for at, each in enumerate(ranges)]
    drawn = figure(replace(result, decisions=(result.decisions[0], *undecided)))
    assert bars(drawn.axes[0]) == [(1, 0.1, 0.2), (2, 0.15, drawn.axes[0].get_xlim()[1])]
    assert {"0.1000 to 0.2000", "0.1500 or more"} <= set(words(drawn))


def test_mbr_cuts_the_curve_where_bounds_does_and_names_its_facets():
    (axes,) = (drawn := figure(answer(NAU + "mbr P(theta1)"))).axes
    assert len(bars(axes)) > 3
    for level, *ends in bars(axes):
        (bounds,) = answer(NAU + f"bounds P(theta1) at {level:.6f}").bounds
        assert ends == pytest.approx([bounds.lower, bounds.upper])
    assert {">= 0.1 @ 1", ">= 0.15 @ 0.5", "<= 0.25 @ 0.5", "<= 0.3 @ 1"} <= set(words(drawn))


def test_bounds_keeps_money_apart_and_marks_a_compromise_beside_the_envelope():
    drawn = figure(answer(PANEL + "settle least_loss; bounds P(dry), E(drill)"))
    assert [axes.get_xlabel() for axes in drawn.axes] == ["probability", "expected value"]
    assert bars(drawn.axes[0]) == [(0, 0, pytest.approx(0.9)), (0, 0.5, 0.5)]
    assert "0.5, compromise" in words(drawn)
    assert "contradict each other" in " ".join(words(drawn))


def test_choose_has_a_dot_for_each_pick():
    result = answer(NAU + "choose at 0.1")
    axes, grid = figure(result).axes
    ranges = {each.name: (each.lower, each.upper) for each in result.expectations}
    assert {names(axes)[row]: tuple(ends) for row, *ends in bars(axes)} == ranges
    (dots,), criteria = grid.collections, list(result.chosen)
    large = dots.get_offsets()[dots.get_sizes() == dots.get_sizes().max()]
    picks = {(criterion, name) for criterion, picked in result.chosen.items() for name in picked}
    assert {(criteria[int(x)], names(axes)[int(y)]) for x, y in large} == picks


def test_ask_draws_each_decisions_part_of_each_range():
    result = answer(NAU + "ask at 0.1")
    for axes, question in zip(figure(result).axes, result.questions, strict=True):
        assert axes.get_title("left").startswith(question.term)
        assert {names(axes)[row]: tuple(ends) for row, *ends in bars(axes)} == question.decisions


def test_posterior_draws_prior_frequency_and_posterior():
    (axes,) = figure(answer("variable rain; carnap lambda = 4 { P(rain) = 0.5 }; observe rain: 4; posterior")).axes
    assert [ends for _, *ends in bars(axes)] == [[0.5, 0.5], [0.25, 0.25], [0.5, 0.5], [0.75, 0.75]]
    assert [line.get_xdata()[0] for line in axes.lines if line.get_marker() == "D"] == [0, 1]


def test_a_sweep_of_one_number_draws_its_values_in_order():
    result = answer(PANEL + "sweep cost in [120, 20, 70]")
    axes, lanes = figure(result).axes
    cells = sorted(result.cells, key=lambda cell: cell.values["cost"])
    for name, line in zip(names(lanes), axes.lines[:-1], strict=True):
        assert line.get_xydata().tolist() == [[cell.values["cost"], cell.distances[name]] for cell in cells]
    assert axes.lines[-1].get_xdata() == [70, 70]


def test_a_sweep_marks_a_decision_as_best_right_up_to_the_change():
    model = "let cost = 1; decision go = 25 - cost; decision stay = 0; sweep cost in [10, 20, 40]"
    lanes = figure(answer(model)).axes[1].lines
    drawn = {(*line.get_xdata(), line.get_ydata()[0]) for line in lanes if len(line.get_xdata()) == 2}
    assert drawn >= {(20, 25, 0), (25, 40, 1)}


def test_a_sweep_of_two_numbers_labels_each_patch_with_its_best():
    result = answer(PANEL + "sweep cost in [120, 20], price in [0.1, 1, 3]")
    (axes,) = figure(result).axes
    best = {tuple(cell.values.values()): " or ".join(cell.best) for cell in result.cells}
    assert {text.get_text() for text in axes.texts} == set(best.values())
    for text in axes.texts:
        x, y = text.get_position()
        assert text.get_text() == best[[20, 120][x], [0.1, 1, 3][y]]


def test_the_heat_map_is_the_disagreement():
    result = answer(PANEL + "panel")
    axes = figure(result).axes[0]
    assert names(axes) == ["ann", "bob", "cy"]
    assert axes.collections[0].get_array().filled(0).tolist() == list(map(list, result.disagreement))


def test_the_utility_band_shows_a_forced_flat_stretch():
    (axes,) = figure(answer(UTILITY + "check utility")).axes
    assert [line.get_ydata().tolist() for line in axes.lines[:2]] == [[0, 0.6, 0.6, 1], [0, 0.8, 0.8, 1]]
    assert [(patch.get_x(), patch.get_width()) for patch in axes.patches] == [(50, 20)]


@pytest.mark.parametrize(
    ("query", "kind"), [("bounds", "intervals"), ("mbr P(meltdown)", "curve"), ("rank", "simplex")]
)
def test_a_range_near_1e_9_is_wide_enough_to_see(query, kind):
    (axes,) = (drawn := figures(answer(RARE + query))[kind]).axes
    xs = axes.patches[1].get_xy()[:, 0] if kind == "simplex" else (1e-9, 4e-9)
    left, right = (axes.transData.transform((x, 0))[0] for x in (min(xs), max(xs)))
    assert axes.bbox.x0 <= left < right - 0.15 * drawn.dpi < axes.bbox.x1
    assert "1e-9 to 4e-9" in " ".join(words(drawn))


@pytest.mark.parametrize(
    "model",
    [
        NAU + "rank",
        RARE + "sweep harm in [1e8, 1e10, 1e13]",
        *(CROWDED + query for query in ("rank", "choose", "ask")),
        CROWDED.replace("a quiet year", "A WARM WINTER") + "bounds",
        NAU + "mbr P(theta1)",
        RARE + "rank",
        PANEL + "panel",
        PANEL + "sweep cost in 20..120 step 10, price in [0.1, 1, 3]",
        UTILITY + "check utility",
    ],
    ids=[
        "nau",
        "rare sweep",
        "crowded rank",
        "crowded choose",
        "crowded ask",
        "capitals",
        "mbr",
        "close-up",
        "panel",
        "map",
        "utility",
    ],
)
def test_text_stays_large_on_the_sheet_and_apart(model):
    pairs = list(with_narrow(answer(model)))
    # Forty regions are too many for a phone.
    assert [wide.get_label()[:19] for wide, narrow in pairs if not narrow] == ["Where each decision"] * (
        model == CROWDED + "rank"
    )
    for drawn in filter(None, chain(*pairs)):
        assert len(texts := shown_texts(drawn)) > 10
        assert min(text.get_fontsize() for text in texts) >= SMALLEST
        assert flaws(drawn) == 0, (drawn.get_label(), drawn.get_figwidth())


def test_text_that_overlaps_or_leaves_the_sheet_is_a_flaw():
    drawn = figure(answer(NAU + "bounds"))
    for x in 0.5, 0.99:
        drawn.text(x, 0.995, "misplaced", va="top")
    drawn.text(0.5, 0.995, "misplaced too", va="top")
    assert flaws(drawn) == 2


def test_a_decision_has_one_colour_in_every_figure():
    def colours(axes):
        return {
            names(axes)[round(np.nanmax(line.get_ydata()))]: line.get_color()
            for line in axes.lines
            if line.get_ls() == "-" and line.get_color() != "#e6e9ec"
        }

    model = NAU + "let k = 1\n"
    ranked = figures(answer(model + "rank"))
    expected = colours(ranked["distances"].axes[0])
    assert len(set(expected.values())) == 5
    for query, panel in ("choose at 0.1", 0), ("ask at 0.1", 0), ("sweep k in [1, 2]", 1):
        found = colours(figure(answer(model + query)).axes[panel])
        assert len(found.items() & expected.items()) == len(found.keys() - {"D6"}) > 1
    regions = {text.get_text()[:2]: text.get_bbox_patch() for text in ranked["simplex"].axes[0].texts}
    for name, colour in expected.items():
        assert matplotlib.colors.to_hex(regions[name].get_facecolor()) == tint(colour, 0.3)


def test_the_triangle_has_a_scale_for_each_state():
    assert words(figures(answer(NAU + "rank"))["simplex"]).count("40%") == 3


def test_a_title_says_whose_answer_it_is():
    assert figure(answer(PANEL + "rank by ann, cy")).get_label().startswith("By ann and cy alone: ")


@pytest.mark.parametrize(
    ("term", "measure"),
    [("P(a | (b or a))", "probability"), ("Price", "value"), ("P(a) / P(b)", "value"), ("E(2 * a)", "expected value")],
)
def test_an_axis_is_named_for_what_its_terms_are(term, measure):
    model = "variable a, b; P(b) >= 0.5; " + "unknown Price in [1, 2]; " * (term == "Price")
    assert figure(answer(f"{model}bounds {term}")).axes[0].get_xlabel() == measure


@pytest.mark.parametrize(
    ("values", "mark"),
    [
        ("cost in [20, 120]", "the model has cost = 70"),
        ("cost in [20, 30]", "Not on the chart: the model has cost = 70."),
        ("cost in [20, 120], price in [1, 2]", "the model has cost = 70 and price = 1"),
    ],
)
def test_a_sweep_marks_the_present_values(values, mark):
    assert mark in " ".join(words(figure(answer(f"{PANEL}sweep {values}"))))


@pytest.mark.parametrize(
    ("judgment", "query", "kinds"),
    [
        ("P(a) in [1e-20, 2e-20]", "mbr P(not a)", []),
        ("P(a) <= 1e-400", "rank", ["distances", "simplex"]),
        ("P(a) in [0.3, 0.3 + 1e-18]", "bounds P(a)", ["intervals"]),
        ("P(a) >= 0.2", "bounds E(x * 1e290), E(y * 1e-290)", ["intervals"]),
    ],
)
def test_numbers_past_what_floats_resolve_raise_nothing(judgment, query, kinds):
    drawn = figures(answer(f"states a, b, c; decision x = [1, 0, 0]; decision y = [0, 1, 0]; {judgment}; {query}"))
    assert [kind for kind, each in drawn.items() if words(each)] == kinds


def test_a_long_list_is_cut_and_says_so():
    drawn = figure(answer("variable n: 1..80; bounds"))
    assert len(names(drawn.axes[0])) == 50
    assert "Only 50 of the 80 terms are shown." in words(drawn)


@pytest.mark.parametrize("query", ["rank", "sweep k in [1, 2]", "panel"])
def test_names_stay_text(query, caplog):
    model = "states a, b, c; let k = 1\n" + "".join(
        f'decision "{name}" = [{-(at**2)}, {-((at - 7) ** 2)}, 0]; expert "{name}" {{ P(a) <= 0.99 }}\n'
        for at, name in enumerate(NAMES)
    )
    for drawn in figures(answer(model + query)).values():
        text = "\n".join(words(drawn))
        assert [name for name in [*NAMES[:-1], r"\x07\x1b[31m\uffff"] if name not in text] == []
        assert encode(drawn, "png").startswith(b"\x89PNG")
        assert encode(drawn, "pdf").startswith(b"%PDF")
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_names_that_differ_only_in_the_middle_get_different_labels():
    labels = distinct([f"{'a long start ' * 4}{word}{' and a long end' * 4}" for word in ("north", "south")], 32)
    assert ["north" in labels[0], "south" in labels[1], max(map(len, labels)) <= 32] == [True] * 3


@pytest.mark.parametrize("space", [" ", "_"])
def test_names_that_differ_in_several_places_get_different_labels(space):
    filler = space.join(["", *["and then some"] * 3, ""]).replace(" ", space)
    every = [filler.join(["plan", *picks, "end"]) for picks in product(("up", "down"), repeat=3)]
    labels = distinct(every, 32)
    assert len(set(labels)) == 8
    assert max(map(breadth, labels)) <= 32


@pytest.mark.parametrize("name", ["井" * 40, "W" * 90, "two words " * 30, "e" + "\u0301" * 500, " " * 90])
def test_any_name_is_cut_to_its_room(name):
    lines = wrapped(name, 20).split("\n")
    assert len(lines) <= 2
    assert max(map(breadth, lines)) <= 20
    assert name.startswith(lines[0].partition("…")[0])


@pytest.mark.parametrize("file_format", FIGURE_FORMATS)
def test_a_figure_is_the_same_whatever_the_users_settings(file_format):
    result = answer(NAU + "choose")
    first = encode(drawn := figure(result), file_format)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.facecolor": "black"}):
        assert encode(figure(result), file_format) == first == encode(drawn, file_format)
        assert matplotlib.rcParams["font.size"] == 30


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="svg, png, pdf"):
        encode(figure(answer(NAU + "bounds")), "gif")


def test_matplotlib_is_loaded_only_to_draw_and_pyplot_never(tmp_path):
    script = f"""
import sys
from cwplang.cli.main import execute
import cwplang.render.figures, cwplang.render.page
execute(["run", "examples/nau.cwp"])
assert "matplotlib" not in sys.modules
execute(["run", "examples/nau.cwp", "-q", "bounds", "--plots", {str(tmp_path)!r}])
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


def test_plots_are_written_beside_an_unchanged_answer(tmp_path):
    model, folder = tmp_path / "oil.cwp", tmp_path / "new" / "plots"
    model.write_text(NAU.replace("D1", '"炉心 \U00013000"') + "check; rank", encoding="utf-8")
    done = cwp("run", model, "--json", "--plots", folder, "--plot-format", "png")
    assert done.returncode == 0
    assert [each["query"] for each in json.loads(done.stdout)["results"]] == ["check", "rank"]
    written = [folder / "oil-2-rank.png", folder / "oil-2-rank-simplex.png"]
    assert set(folder.iterdir()) == set(written)
    # Apart from these there may be progress, which ends in the seconds taken.
    assert [line for line in done.stderr.splitlines() if not line.endswith(" s")] == [
        f"cwp: wrote {each}" for each in written
    ]


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (NAU, ["--plot-format", "png"], 2, "add --plots DIR"),
        (NAU, ["--plots", "model.cwp"], 2, "is not a folder"),
        (NAU + "bounds", ["--plots", "model.cwp/plots"], 2, "can't write"),
        (NAU + "check", ["--plots", "plots"], 0, "none of these answers has a figure"),
        (NAU + "rank; P(nonsense) = 1", ["--plots", "plots"], 1, "nonsense"),
    ],
    ids=["no folder", "a file", "under a file", "no figure", "errors"],
)
def test_plots_that_cannot_be_written_say_why(tmp_path, text, options, status, message):
    (tmp_path / "model.cwp").write_text(text)
    done = cwp("run", "model.cwp", *options, cwd=tmp_path)
    assert (done.returncode, os.listdir(tmp_path)) == (status, ["model.cwp"])
    assert message in done.stderr


def test_the_manuals_images_can_be_drawn_again(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs" / "images" / "draw.py", tmp_path], check=True, timeout=120)
    assert sorted(os.listdir(tmp_path)) == sorted(each.name for each in (ROOT / "docs" / "images").glob("*.png"))
