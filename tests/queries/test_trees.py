"""Trees that are searched, against the same trees with every strategy listed."""

import random
import re

import pytest
from random_models import seeds
from support import ROOT, ends, result, results

import cwplang


def two_tests(seed, kind):
    rng = random.Random(seed)

    def around(p):
        return (
            f"[{p - rng.choice([0, 0.02, 0.05]):.2f}, {p + rng.choice([0, 0.02, 0.05]):.2f}] @ {rng.choice([0.5, 1])}"
        )

    lines = [f"{kind} ill; P(ill) in {around(rng.uniform(0.1, 0.6))}"]
    for test in "a", "b":
        lines.append(f"{kind} {test}" + (" given ill" if kind == "chance" else ""))
        lines += [
            f"P({test} | ill) in {around(rng.uniform(0.6, 0.9))}; P({test} | not ill) in {around(rng.uniform(0.1, 0.4))}"
        ]
    lines += ["independent a, b given ill"] if kind == "variable" and seed % 2 else []
    lines += ["utility(x) = log(x + 200)"] if seed % 3 == 0 else []
    return (
        "\n".join(lines)
        + f"""
        decision treat = if ill then -20 else -30
        decision wait = if ill then -{rng.randint(50, 120)} else 0
        let again = pick(treat, wait | b) - {rng.randint(1, 4)}
        decision start = pick(treat, wait, again | a) - {rng.randint(1, 9)}
    """
    )


def closest(ranking):
    found = {}
    for each in ranking["decisions"]:
        found.setdefault(each["decision"], each)
    return found


@pytest.mark.parametrize(
    ("kind", "seed"), [*(("variable", each) for each in seeds(12)), *(("chance", each) for each in seeds(3))]
)
def test_the_search_agrees_with_the_list(kind, seed, monkeypatch):
    text = two_tests(seed, kind)
    listed, every = results(text + "rank all; choose maximax")
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    searched, best = results(text + "rank; bounds E(start)")
    assert len(searched["decisions"]) == 3
    by_name = {each["name"]: each for each in listed["decisions"]}
    for name, want in closest(listed).items():
        found = closest(searched)[name]
        assert found["distance"] == pytest.approx(want["distance"], abs=1e-5)
        assert (found["status"] == "qualified") == (want["status"] == "qualified")
        assert by_name.get(found["name"], want)["distance"] == pytest.approx(want["distance"], abs=1e-5)
    if not every["has_utility"]:
        strategies = [each for each in every["expectations"] if each["rules"]]
        assert ends(best)[1] == pytest.approx(max(each["upper"] for each in strategies))
        assert ends(best)[0] >= max(each["lower"] for each in strategies) - 1e-5


@pytest.mark.parametrize("seed", seeds(6))
def test_a_later_choice_is_a_ranking_given_what_is_seen(seed):
    text = two_tests(seed, "variable")
    for choice in result(text + "rank")["choices"]:
        given = ", ".join(f"{name} = {value}" for name, value in choice["seen"].items())
        # What the tests have cost by then is the same for every option, but it matters under a utility.
        fees = [line.rpartition("-")[2] for line in text.splitlines() if "pick" in line]
        paid = "+".join(fees if choice["pick"] == "again" else fees[1:])
        options = "".join(f"decision then_{each} = {each} - ({paid})\n" for each in choice["options"])
        ranking = closest(result(text.replace("decision", "let") + options + f"rank given {given}"))
        assert choice["options"] == {
            each: pytest.approx(ranking[f"then_{each}"]["distance"]) for each in choice["options"]
        }


def test_picks_that_are_added_are_made_apart(monkeypatch):
    text = """variable a, b; P(a) = 0.3; P(b) = 0.6; let x = 10 * a - 4; let y = 10 * b - 4; let no = 0
        decision both = pick(x, no | a) + 2 * pick(y, no | b) + 1; decision neither = 5; """
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    ranking, best, named = results(text + "rank; bounds E(both); bounds E(both[no, x, no, y])")
    assert ranking["decisions"][0]["name"] == "both[no, x, no, y]"
    assert ends(best) == ends(named) == pytest.approx([0.3 * 6 + 2 * 0.6 * 6 + 1] * 2)


def test_the_text_is_a_row_for_each_decision_and_then_the_plan():
    ranking, everything = cwplang.run(two_tests(1, "variable") + "rank; rank all")
    assert "start[" not in repr(ranking)
    assert "The plan for start:" in repr(ranking)
    assert "start[" in repr(everything)


@pytest.mark.parametrize(
    ("kind", "seed"), [*(("variable", each) for each in seeds(8)), *(("chance", each) for each in seeds(2))]
)
@pytest.mark.parametrize("level", ["", "at 0.02"])
def test_choose_leaves_out_only_strategies_that_are_never_best(kind, seed, level, monkeypatch):
    text = two_tests(seed, kind) + f"choose admissible, maximax {level}"
    every = result(text)
    monkeypatch.setattr("cwplang.semantics.questions.listing.MOST_STRATEGIES", 0)
    left = result(text)
    assert left["chosen"] == every["chosen"]
    assert left["pruned"] and not every["pruned"]
    names = [each["name"] for each in left["expectations"]]
    assert len(names) < len(every["expectations"])
    kept = [each for each in every["expectations"] if each["name"] in names]
    assert names == [each["name"] for each in kept]
    assert [each["upper"] for each in left["expectations"]] == pytest.approx([each["upper"] for each in kept])


def test_choose_keeps_a_hedge_that_is_never_best():
    found = result("""variable a; variable n: 1..5; uniform n; P(a) in [0.2, 0.8] regardless of n
        let up = 10 * a; let down = 10 * (not a); let hedge = 4.9; let poor = 1
        decision plan = pick(up, down, hedge, poor | n); choose maximin""")
    assert len(found["expectations"]) == 3**5
    assert found["chosen"]["maximin"] == ["plan[hedge, hedge, hedge, hedge, hedge]"]


def test_the_limit_on_strategies_applies_to_those_left():
    text = """variable a; variable n: 1..12; uniform n; P(a) in [0.6, 0.7] regardless of n
        let up = 10 * a; let down = 10 * (not a); let safe = {}
        decision plan = pick(up, down, safe | n); decision none = 0; choose regret"""
    assert result(text.format(4))["chosen"]["regret"] == [f"plan[{', '.join(['up'] * 12)}]"]
    with pytest.raises(cwplang.ModelError, match="531,442 strategies"):
        cwplang.run(text.format(5).replace("[0.6, 0.7]", "[0.2, 0.8]"))


ONE_TEST = """chance ill; chance a given ill; P(ill) in [0.2, 0.3]; P(a | ill) = 0.8; P(a | not ill) = 0.1
    decision treat = if ill then -20 else -30; decision wait = -90 * ill; decision start = pick(treat, wait | a) - 4
"""


@pytest.mark.parametrize(
    "text",
    [
        *(two_tests(each, "variable") for each in (1, 2, 3, 4, 5)),
        ONE_TEST,
        ONE_TEST + "utility(x) = 1 - exp(-x / 200)\n",
    ],
    ids=range(7),
)
def test_a_whole_tree_is_priced_and_explained_as_its_strategies_are(text, monkeypatch):
    text += "value; value of a; explain wait; explain start; rank"
    *listed, ranking = results(text)
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    searched = results(text)
    for want, found in zip(listed[:2], searched):
        assert (found["lower"], found["upper"]) == pytest.approx((want["lower"], want["upper"]), abs=1e-4)
    for name, found in zip(("wait", "start"), searched[2:]):
        assert found["distance"] == pytest.approx(closest(ranking)[name]["distance"], abs=1e-5)


def test_a_whole_tree_shows_what_it_pays_with_the_best_later_choices(monkeypatch):
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    ranking, best = results(two_tests(1, "variable") + "rank; bounds E(start)")
    assert closest(ranking)["start"]["expected"] == pytest.approx(ends(best))


def test_a_decision_is_shown_by_the_best_paid_of_its_closest_strategies():
    (ranking,) = (
        cwplang.run("""variable rich, sign; P(rich) in [0.2, 0.6]; P(sign | rich) >= 0.5; P(sign | not rich) <= 0.5
        let stop = 0; let go = if rich then 100 else -50; decision plan = pick(stop, go | sign); rank""")
    )
    tied = [each for each in ranking.decisions if each.rank == 1]
    assert ranking.leading == [max(tied, key=lambda each: sum(each.expected))] != tied[:1]


@pytest.mark.parametrize("seen", ["n", "n, m"])
def test_a_fact_may_rule_out_what_a_pick_could_see(seen):
    found = result(f"""variable n: 1..3; variable m: 1..4; variable a; assume P(n = 3) = 0; P(a) in [0.3, 0.5]
        let x = if a then 10 else -5; let y = 1; decision d = pick(x, y | {seen}); decision e = 3; rank""")
    assert all((set(each["options"].values()) == {None}) == (each["seen"]["n"] == "3") for each in found["choices"])


def test_picks_side_by_side_are_listed_under_a_utility(monkeypatch):
    text = """variable a, b; P(a) = 0.3; P(b) = 0.6; let x = 10 * a - 4; let y = 10 * b - 4; let no = 0
        decision both = pick(x, no | a) + pick(y, no | b); utility(w) = 1 - exp(-w / 50); rank"""
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    assert result(text)["decisions"][0]["name"] == "both[no, x, no, y]"


def test_a_tornado_takes_a_plan_with_its_best_later_choices():
    bars = result(ONE_TEST + "tornado E(start)")["bars"]
    at_ends = [ends(result(ONE_TEST.replace("in [0.2, 0.3]", f"= {each}") + "bounds E(start)")) for each in (0.2, 0.3)]
    assert [bars[0]["low"], bars[0]["high"]] == [pytest.approx(each) for each in at_ends]


def test_choose_numbers_the_strategies_whose_names_are_too_long_to_read():
    (found,) = cwplang.run("""variable a; variable n: 1..5; uniform n; P(a) in [0.2, 0.8] regardless of n
        let invest_in_the_north = 10 * a; let invest_in_the_south = 9 * (not a)
        decision plan = pick(invest_in_the_north, invest_in_the_south | n); choose maximin, admissible""")
    text = " ".join(repr(found).split())
    assert "plan[" not in text
    assert "plan (plan 1) is: if n = 1: invest_in_the_north;" in text
    assert "The JSON result has 8 more strategies." in text


def test_choices_within_choices_are_laid_out_as_a_tree():
    path = ROOT / "examples" / "diagnosis_two_tests.cwp"
    tree = "    if not screen: wait\n    if screen: retest\n      if not confirm: wait\n      if confirm: treat\n"
    answers = cwplang.load(path, queries=["recommend", "choose", "explain screen_first[wait, retest[wait, treat]]"])
    for text in map(repr, answers):
        assert tree in text
        assert "(if " not in text
    assert "screen_first[" not in repr(answers[1])
    assert "(plan 9) is the same as screen_first, except:\n\n    if not screen: treat\n\n" in repr(answers[0])
    assert answers[2].to_dict()["rules"][1] == "if screen: retest (if not confirm: wait; if confirm: treat)"


@pytest.mark.parametrize("kind", ["variable", "chance"])
def test_a_closest_strategy_follows_the_plan_where_its_distribution_never_goes(kind, monkeypatch):
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    ranking = result(f"""{kind} a; {kind} b; {kind} n: 1..3
        P(a) in [0.7, 0.8] {"regardless of n, b" if kind == "variable" else ""}
        let no = 0; let go = if a then 10 else -5; let later = pick(no, go | b)
        decision plan = pick(no, later | n); decision none = -1; rank""")
    assert ranking["decisions"][0]["name"] == f"plan[{', '.join(['later[go, go]'] * 3)}]"


def test_a_price_against_never_seeing_says_when_it_is_unproved(monkeypatch):
    text = ONE_TEST.replace("= 0.8", "in [0.6, 0.9]").replace("= 0.1", "in [0.1, 0.3]").replace("0.2, 0.3", "0.05, 0.6")
    text += "utility(x) = 1 - exp(-x / 200); value of a"
    whole = result(text)
    monkeypatch.setattr("cwplang.search.budget._PER_QUERY", 0)
    short, (shown,) = result(text), cwplang.run(text)
    assert whole["gross_reached"] is None
    assert short["gross_reached"][1] <= whole["gross"][1] * (1 + 1e-9) < short["gross"][1]
    assert "may be wide" in " ".join(repr(shown).split()).partition("The range against never seeing it")[2]


@pytest.mark.parametrize(("chance", "is_settled"), [("[0.7, 0.8]", True), ("[0.2, 0.8]", False)])
def test_the_headline_spells_out_a_whole_tree_only_if_its_plan_is_settled(chance, is_settled, monkeypatch):
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    (ranking,) = cwplang.run(f"""variable a, b; P(a) in {chance} regardless of b; let no = 0
        let go = if a then 10 else -5; decision plan = pick(no, go | b); decision none = -1; rank""")
    text = " ".join(repr(ranking).split())
    assert ("That is: if not b: go; if b: go." in text) == ("That is:" in text) == is_settled


def test_a_whole_tree_whose_price_under_a_utility_is_cut_short_holds_the_true_range(monkeypatch):
    text = two_tests(0, "variable") + "value of b"
    listed = result(text)
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    whole = result(text)
    monkeypatch.setattr("cwplang.search.budget._PER_QUERY", 0)
    short = result(text)
    assert [whole["lower"], whole["upper"]] == pytest.approx([listed["lower"], listed["upper"]], abs=1e-4)
    assert short["lower"] <= listed["lower"] <= short["reached"][0] + 1e-6
    assert short["reached"][1] - 1e-6 <= listed["upper"] < short["upper"] < 20


def test_a_tree_whose_search_is_cut_short_is_explained_by_the_distribution_that_was_found(monkeypatch):
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    monkeypatch.setattr("cwplang.search.budget._PER_QUERY", 0)
    (found,) = cwplang.run(two_tests(7, "variable") + "explain start")
    text = " ".join(repr(found).split())
    assert found.range and found.witness
    assert "start is best under the distribution below" in text and "the closest that was found" in text


@pytest.mark.parametrize("limit", ["_MOST_CHOICES", "_MOST_ROLLED_BACK"])
def test_a_plan_that_stops_short_says_so_and_leaves_the_ranking_alone(limit, monkeypatch):
    model = (ROOT / "examples" / "diagnosis_two_tests.cwp").read_text() + "\nrank"
    whole = results(model)[-1]
    monkeypatch.setattr(f"cwplang.semantics.questions.later.{limit}", 2)
    short = results(model)[-1]
    assert (whole["all_choices"], short["all_choices"]) == (True, False)
    assert 0 < len(short["choices"]) < len(whole["choices"])
    assert short["decisions"] == whole["decisions"]
    assert "The plan stops short" in str(cwplang.run(model)[-1])


def test_a_tree_over_too_many_combinations_is_refused_with_the_effort_that_allows_it(monkeypatch):
    monkeypatch.setattr("cwplang.semantics.trees.MOST_LISTED", 0)
    monkeypatch.setattr("cwplang.solvers.trees.forest._MOST_WORK", 100)
    model = two_tests(2, "variable") + "\nrank"
    with pytest.raises(cwplang.ModelError, match="occasions of choice") as refused:
        cwplang.run(model)
    (effort,) = set(re.findall(r"--effort (\d+)", str(refused.value)))
    assert cwplang.run(model, effort=int(effort))[-1].best
