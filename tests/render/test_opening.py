"""A report opens with the recommendation of the final, whole model, whatever the file asks."""

import html
import re

import pytest

from cwplang.cli.main import execute

SUPPLIER = """\
title "Inspect <the> batches?"
unit "<€>"
variable bad
decision accept = -100 * bad
decision inspect = -30
carnap lambda = 2 { P(bad) = 0.1 }
"""


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Gives the text of each section of a model's page, by its id, and that of the heading."""
    monkeypatch.setattr("cwplang.render.figures.figures", lambda *_: {})

    def sections(model, *options):
        (tmp_path / "model.cwp").write_text(model, encoding="utf-8")
        assert execute(["report", str(tmp_path / "model.cwp"), *options]) == 0
        page = (tmp_path / "model.html").read_text(encoding="utf-8")
        found = re.findall(r'<section id="([-\w]+)".*?>(.*?)</section>', page, re.DOTALL)
        found += re.findall(r"<(h1)>(.*?)</h1>", page)
        return {name: " ".join(html.unescape(re.sub(r"<.*?>", "", body)).split()) for name, body in found}

    return sections


def test_data_below_the_last_query_count(report):
    found = report(SUPPLIER + "rank\nobserve bad: 9")
    assert found["h1"] == "Inspect <the> batches?"
    assert 'Recommendation Choose "inspect".' in found["conclusion"]
    assert "expected payoff (<€>)" in found["conclusion"]
    assert "leave out line 8" in found["conclusion"]
    assert "changes no answer" not in found["conclusion"]
    assert "accept is best" in found["answer-1"]


@pytest.mark.parametrize("queries", ["rank given bad", "recommend given bad", "recommend by ann", "bounds", ""])
def test_no_branch_and_no_one_expert_becomes_the_conclusion(report, queries):
    model = "variable bad\ndecision accept = -100 * bad\ndecision inspect = -30\n"
    model += "expert ann { P(bad) = 0.4 }\nexpert bob weight 3 { P(bad) = 0.1 }\n"
    assert 'Choose "accept".' in report(model + queries)["conclusion"]


def test_the_files_own_recommendation_is_shown_once_unless_it_is_overtaken(report):
    assert list(report(SUPPLIER + "recommend\nbounds")) == ["conclusion", "answer-1", "model", "h1"]
    found = report(SUPPLIER + "recommend\nobserve bad: 9\nbounds", "--title", "Other")
    assert ('"inspect"' in found["conclusion"], '"accept"' in found["answer-1"], found["h1"]) == (True, True, "Other")


def test_a_contradiction_that_only_the_recommendation_rests_on_gets_its_check(report):
    found = report(SUPPLIER + "rank\nP(bad) >= 0.5")
    assert "contradict each other" in found["conclusion"]
    assert "check" in found["answer-2"]


def test_without_decisions_it_opens_with_the_first_range_of_the_final_model(report):
    model = "variable a, b\nbounds P(a)\nP(a) = 0.25\nbounds P(a) at 0.1\nbounds P(a)\nbounds P(b)\ninfer P(a) <= 0.5"
    assert "The main answer P(a) is 0.25." in report(model)["conclusion"]
    assert "Coherent" in report("variable a\nP(a) = 0.25\ncheck")["conclusion"]
    assert "P(a) is 0.25" in report("variable a\nP(a) = 0.25\ncheck\nbounds P(a)")["conclusion"]


def test_the_figure_of_a_network_does_not_displace_the_last_answer(report):
    found = report("chance a\nchance b given a\nP(a) = 0.5; P(b | a) = 0.5; P(b | not a) = 0\nbounds P(b)")
    assert "P(b) is 0.25" in found["conclusion"]
    assert "show" in found["answer-2"]


def test_a_recommendation_that_cannot_be_made_is_explained_and_the_answers_stand(report):
    found = report("variable a\nP(a) = 0.25\nutility(x) = x ^ 2\ndecision x = 5 * a - 9\nbounds P(a)")
    assert "No recommendation" in found["conclusion"]
    assert "utility" in found["conclusion"]
    assert "0.25" in found["answer-1"]


@pytest.mark.parametrize("queries", ["rank", "rank given x = 1", "bounds"])
def test_a_tree_too_large_for_a_recommendation_opens_with_its_best_decision(report, monkeypatch, queries):
    monkeypatch.setattr("cwplang.queries.recommend._MOST_OPTIONS", 1)
    model = "variable x: 1..4\nuniform x\nlet a = x\ndecision b = 2.5\ndecision look = pick(a, b | x) - 0.1\n"
    found = report(model + queries)
    assert "The best option look is best" in found["conclusion"]
    assert "were not worked out" in found["conclusion"]
    assert ("answer-2" in found) == (queries != "rank")
