"""`%%cwp`, in a real kernel."""

import os
from collections import defaultdict

import pytest
from jupyter_client.manager import start_new_kernel

MODEL = "variable oil: dry, wet\nP(wet) in [0.2, 0.4]\nlet cost = 70\ndecision drill = 200 * wet - cost\n"


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """Runs a cell, and gives the contents of its messages by their type."""
    folder = tmp_path_factory.mktemp("kernel")
    environment = os.environ | {"IPYTHONDIR": str(folder)}
    manager, client = start_new_kernel(startup_timeout=180, cwd=str(folder), env=environment)

    def execute(code):
        messages = defaultdict(list)
        client.execute_interactive(
            code, timeout=180, output_hook=lambda message: messages[message["msg_type"]].append(message["content"])
        )
        return messages

    try:
        assert not execute("%load_ext cwplang")["error"]
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def shown(messages, kind="text/plain"):
    assert not messages["error"]
    return messages["execute_result"][0]["data"][kind]


def test_a_cell_shows_its_answers_as_html_and_as_text_each_time_that_it_is_run(cell):
    for _ in range(2):
        messages = cell(f"%%cwp\n{MODEL}bounds E(drill)")
        assert shown(messages).startswith("bounds (line 5)   E(drill) lies between -30 and 10.")
        assert "E(drill) lies between" in shown(messages, "text/html")


def test_the_notebooks_numbers_and_tables_go_in_and_the_results_come_out(cell):
    cell("fee = 0.5\nbelief = [0.2, 0.4]\nrows = [{'option': 'drill', 'dry': -10, 'wet': 40}]")
    model = 'decisions from "pay offs.csv"; P(wet) in belief; bounds E(drill - cost)'
    assert not cell(f'%%cwp cost=fee belief "pay offs.csv=rows" --into found\n{model}')["error"]
    assert shown(cell("found['bounds'].bounds[0].upper")) == "9.5"
    assert shown(cell("found.plot()"), "image/png")


def test_a_cell_goes_on_from_the_one_that_it_names_and_leaves_it_as_it_was(cell):
    cell("price = 50")
    cell(f"%%cwp --into base cost=price\n{MODEL}check")
    sharper = shown(cell("%%cwp --after base --into sharper\nP(wet) >= 0.3\nbounds E(drill)"))
    assert sharper.startswith("bounds (line 2)   E(drill) lies between 10 and 30.")
    assert "between 10 and 20" in shown(cell("%%cwp --after sharper\nP(wet) <= 0.35\nbounds E(drill)"))
    assert "between -10 and 30" in shown(cell("%%cwp --after=base\nbounds E(drill)"))


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("%%cwp\nvariable x\nP(x) >= 30", "did you mean 30%?"),
        ("%%cwp nowhere\nvariable x", "the notebook has no variable nowhere"),
        ("%%cwp --onto x\nvariable x", "can't make sense of `--onto`"),
        ("%%cwp --into\nvariable x", "--into needs the name of a variable"),
        ("%%cwp --after In\nvariable x", "In does not hold the results of a cell"),
    ],
)
def test_a_mistake_stops_the_notebook_without_a_traceback(cell, code, advice):
    (error,) = cell(code)["error"]
    text = "\n".join(error["traceback"])
    assert (error["ename"], text[:6]) == ("ModelError", "error[")
    assert advice in text


def test_a_warning_is_shown(cell):
    assert "warning[empty-strict-bound]" in cell("%%cwp\nvariable x\nP(x) > 0")["stream"][0]["text"]


@pytest.mark.parametrize("binding", ["", "cost=50"])
def test_a_later_cell_changes_a_number_on_its_first_line_and_never_ignores_a_let(cell, binding):
    cell(f"%%cwp --into base {binding}\n{MODEL}check")
    (error,) = cell("%%cwp --after base\nlet cost = 30\nbounds E(drill)")["error"]
    assert "--after base cost=NUMBER" in "\n".join(error["traceback"])
    assert "between 10 and 50" in shown(cell("%%cwp --after base cost=30\nbounds E(drill)"))


def test_a_name_that_only_the_notebook_has_is_pointed_out(cell):
    cell("wage = 180")
    (error,) = cell("%%cwp\ndecision hire = -wage")["error"]
    assert "%%cwp wage" in "\n".join(error["traceback"])


def test_the_text_has_neither_colour_nor_padding(cell):
    text = shown(cell(f"%%cwp\n{MODEL}decision sell = 0\nrank"))
    assert "\x1b" not in text
    assert " \n" not in text


def test_a_cell_may_end_with_a_judgment_that_a_later_cell_asks_about(cell):
    messages = cell(f"%%cwp\n{MODEL}rank\nP(wet) >= 0.3")
    assert "drill" in shown(messages)
    assert not messages["stream"]


def test_a_missing_variable_is_not_taken_for_one_of_the_kernels_own(cell):
    (error,) = cell("%%cwp --after inv\ncheck")["error"]
    assert "run the cell that sets it first" in "".join(error["traceback"])
