"""Trees that are searched, against the same trees with every strategy listed."""

import random

import pytest
from random_models import seeds
from support import ends, result, results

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
