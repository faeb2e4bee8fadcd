"""`tornado` and `recommend` where the inputs or the options are too many to ask the whole model about each."""

import random
from functools import partial
from itertools import product

import pytest
from pytest import approx
from support import diagnostics, result

from cwplang.control import Control
from cwplang.lp.glop import Glop
from cwplang.queries import tornado
from cwplang.search.extremes import extremes


def recipe(seed, vagueness):
    """Events under and, or and not, with a common cause, a chance of three values and a shared unknown."""
    rng = random.Random(seed)

    def judged(term, p):
        return f"{term} in [{p * (1 - vagueness):.12g}, {p * (1 + vagueness):.12g}]"

    lines = [f"chance {name}\n" + judged(f"P({name})", 10 ** rng.uniform(-7, -0.5)) for name in "abc"]
    lines += ["unknown rate in [0, 0.5]", judged("rate", 0.2), "chance d = if a then 0.9 else rate", "chance e = rate"]
    lines += ["chance g: low, mid, high", judged("P(low)", 0.5), judged("P(mid)", 0.3), judged("P(high)", 0.2)]
    first, second, third = (rng.choice(["and", "or", "and not"]) for _ in range(3))
    return "\n".join([*lines, f"let top = (b {first} d) or (c {second} e) or (high {third} b)\n"])


@pytest.mark.parametrize("term", ["P(top)", "P(a | top)", "E(3 * top - mid)"])
@pytest.mark.parametrize(("seed", "vagueness"), [(0, 0), (1, 0), (2, 0.1), (3, 0.1)])
def test_bars_found_together_are_those_found_one_by_one(monkeypatch, seed, vagueness, term):
    model = recipe(seed, vagueness) + f"tornado {term}"
    together = {each["input"]: each for each in result(model)["bars"]}
    monkeypatch.setattr(tornado, "_all_at_once", lambda *_: {})
    singly = result(model)["bars"]
    assert len(singly) == len(together) == 7
    for each in singly:
        for key in "ends", "low", "high":
            assert together[each["input"]][key] == approx(each[key], rel=1e-6, abs=1e-14), (each["input"], key)


def budget(seed, settling):
    """A sum of unrelated items: linked events, a contradiction, experts, an assumption and unknowns."""
    rng = random.Random(seed)

    def judged(term, low=0.1, high=0.5):
        p = rng.uniform(low, high)
        return f"{term} in [{p:.3f}, {p * rng.choice([1, 1.3]):.3f}] @ {rng.choice([0.3, 1])}"

    lines = [f"settle {settling}", "variable a, b, c, d, e, f, g, h", "variable x: 1..3", "assume e implies f"]
    lines += [judged(term) for term in ("P(a)", "P(b | a)", "P(b | not a)", "P(c)", "P(d)", "P(e)", "P(f)")]
    lines += [judged(f"P(x = {value})", 0.3, 0.4) for value in (1, 2, 3)]
    lines += [f"expert {name} {{ {judged('P(g)')} }}" for name in ("ann", "bo")]
    lines += ["unknown u in [1, 4]", "unknown v in [0, 9] near 2", judged("P(h)"), "independent c, h"]
    return "\n".join([*lines, "tornado E(7 + 3 * b - 5 * (c and d) + 2 * e - x + 4 * g) + u - v"])


@pytest.mark.parametrize("settling", ["evenly", "least_loss"])
@pytest.mark.parametrize("seed", range(4))
def test_the_bars_of_a_sum_are_those_found_one_by_one(monkeypatch, seed, settling):
    with monkeypatch.context() as patch:
        patch.setattr(tornado, "_one_by_one", lambda *_: {})
        together = result(budget(seed, settling))
    monkeypatch.setattr(tornado, "_all_at_once", lambda *_: {})
    singly = result(budget(seed, settling))
    assert len(together["bars"]) >= 12
    for kind in "bars", "singles":
        expected = {each["input"]: each for each in singly[kind]}
        for each in together[kind]:
            for key in "ends", "low", "high":
                assert each[key] == approx(expected[each["input"]][key], rel=1e-7), (each["input"], key)


def test_every_item_of_a_long_sum_is_ranked_with_next_to_no_work_allowed():
    items = "for i in 1..250 { variable f[i]; P(f[i]) in [0.1, 0.3] }\n"
    found = result(items + "tornado E(sum(i * f[i] for i in 1..250))", control=Control(effort=1e-4))
    assert [each["gap"] for each in found["bars"]] == approx([0.2 * i for i in range(250, 0, -1)])


def test_a_sum_of_many_unknowns_keeps_its_name_and_each_item_takes_a_small_program(monkeypatch):
    widths, load = [], Glop.__init__
    monkeypatch.setattr(Glop, "__init__", lambda *given: widths.append(given[2]) or load(*given))
    found = result("for i in 1..40 { unknown u[i] in [1, 2] }\nlet cost = sum(i * u[i] for i in 1..40)\ntornado cost")
    assert (found["term"], found["now"], len(found["bars"])) == ("cost", [820, 1640], 40)
    assert sum(width > 10 for width in widths) <= 2


def test_inputs_beyond_reach_are_named_and_get_no_range(monkeypatch):
    asked, find = [], tornado.find_all_stated
    monkeypatch.setattr(tornado, "_MOST_ONE_BY_ONE", 4)
    monkeypatch.setattr(tornado, "find_all_stated", lambda *given: asked.extend(given[2]) or find(*given))
    found = result("variable x: 1..30\nfor v in 1..30 { P(x = v) in [0.02, 0.05] }\ntornado E(x)")
    assert (len(asked), len(found["bars"]), len(found["untried"])) == (4, 4, 26)


def series(count, width):
    lines = [f"chance e[{i}]; P(e[{i}]) in [{i}e-5, {i * width}e-5]" for i in range(1, count + 1)]
    return "\n".join([*lines, f"let top = any(e[i] for i in 1..{count})\n"])


@pytest.mark.parametrize("width", [1, 2])
def test_every_event_of_a_large_tree_is_ranked_with_next_to_no_work_allowed(width):
    found = result(series(60, width) + "tornado P(top)", control=Control(effort=1e-4))
    assert [each["input"] for each in found["bars"]] == [f"P(e[{i}])" for i in range(60, 0, -1)]
    assert (found["untried"], found["proved"]) == ([], True)


def test_a_recommendation_ranks_every_input_of_a_large_recipe():
    found = result(series(40, 2) + "decision run = -100 * top\ndecision stop = -3\nrecommend")
    assert [each["input"] for each in found["what_if"]] == [f"P(e[{i}])" for i in range(40, 28, -1)]
    assert (len(found["left_out"]), found["untried"]) == (28, [])


def test_a_tornado_names_the_inputs_that_the_work_allowed_did_not_reach():
    model = "variable x: 1..30\nfor v in 1..30 { P(x = v) in [0.02, 0.05] }\ntornado E(x)"
    found = result(model, control=Control(effort=0.02))
    assert found["bars"]
    assert found["untried"]
    assert len(found["bars"]) + len(found["untried"]) == 30


def test_too_many_plans_to_weigh_are_refused_before_any_is(monkeypatch):
    monkeypatch.setattr("cwplang.queries.recommend._MOST_OPTIONS", 7)
    model = "variable x: 1..3\nuniform x\nlet a = x\nlet b = 2\ndecision look = pick(a, b | x)\nrecommend"
    (error,) = diagnostics(model)
    assert (error["code"], "`rank`" in error["help"], "--effort 2" in error["help"]) == ("limit", True, True)
    assert result(model, control=Control(effort=2))["regret"] == 0


@pytest.mark.parametrize("rival", ["", "decision keep = 4\n"])
def test_a_tree_that_is_searched_is_recommended_by_the_strategies_that_nothing_beats(rival):
    model = "variable x: 1..12\nuniform x\nvariable a\nP(a) = 0.5\nlet risk = x\nlet safe = 6.5\n"
    found = result(model + rival + "decision look = pick(risk, safe | x) - a\nrecommend")
    (name,) = found["choice"]
    assert [rule.endswith("risk") for rule in found["plans"][name]] == [False] * 6 + [True] * 6
    assert (found["regret"], [each["input"] for each in found["what_if"]]) == (0, ["P(a)"])


def test_bars_whose_searches_keep_failing_are_bounded_without_one(monkeypatch):
    lines = [f"chance e[{i}]; P(e[{i}]) in [0.3, 0.{60 + i}]" for i in range(8)]
    gates = " or ".join(f"(e[{i}] and not e[{(i + 1) % 8}] and e[{(i + 3) % 8}])" for i in range(8))
    model = "\n".join([*lines, f"tornado P({gates})"])
    exact = {each["input"]: each for each in result(model)["bars"]}
    searched = []
    monkeypatch.setattr("cwplang.solvers.settings.variants.extremes", partial(_without_work, searched))
    rough = result(model)
    assert not rough["proved"] and len(searched) < len(exact)
    for bar, key in product(rough["bars"], ("low", "high")):
        (least, greatest), (low, high) = rough["now"], exact[bar["input"]][key]
        assert least - 1e-6 <= bar[key][0] <= low + 1e-6 and high - 1e-6 <= bar[key][1] <= greatest + 1e-6


def _without_work(searched, goal, region, budget):
    searched.append(region)
    return extremes(goal, region, budget.part(0))
