"""Judgments that an answer offers ready to paste do what it says."""

import pytest
from exact_oracle import Exact
from oracle import Oracle
from random_models import Degenerate, Extreme, Generator, seeds
from support import ends, result, results


def first(kind, seed, is_wanted, **options):
    generators = (kind(1000 * seed + attempt, **options) for attempt in range(1000))
    return next(each for each in generators if is_wanted(each.model))


@pytest.mark.parametrize("kind", [Generator, Extreme])
@pytest.mark.parametrize("seed", seeds(12))
def test_facets_add_nothing(kind, seed):
    generator = kind(seed, coherent=True)
    # A pasted bound makes one group of its variables, which changes nothing while they are coherent.
    asked = f"mbr {generator.term().text}", f"bounds {generator.term().text} at 0.1", "check"
    print(generator.model.text(*asked))
    before = results(generator.model.text(*asked))
    pasted = [facet["judgment"] for facet in before[0]["facets"]]
    print(*pasted, sep="\n")
    _, ranges, check = results(generator.model.text(*pasted, *asked))
    assert check["verdict"] == "coherent"
    assert ends(ranges) == pytest.approx(ends(before[1]), rel=1e-6, abs=0)
    for facet in before[0]["facets"]:
        claim = facet["judgment"].partition("@")[0]
        assert result(generator.model.text(f"infer {claim}"))["confidence"] >= facet["confidence"] * (1 - 1e-6)


@pytest.mark.parametrize("seed", seeds(9))
def test_facets_alone_give_the_same_curve(seed):
    generator = first(Generator, seed, lambda model: "assume" not in model.text(), coherent=True)
    term = generator.term(linear=False)
    curve = result(generator.model.text(f"mbr {term.text}"))
    generator.model.judgments.clear()
    again = result(generator.model.text(*(facet["judgment"] for facet in curve["facets"]), f"mbr {term.text}"))
    assert again["points"] == [pytest.approx(point, abs=1e-3) for point in curve["points"]]


@pytest.mark.parametrize("kind", [Generator, Extreme, Degenerate])
@pytest.mark.parametrize("seed", seeds(12))
def test_revisions_make_the_model_coherent(kind, seed):
    model = first(kind, seed, lambda model: Oracle(model, Exact).check()[1] != "coherent", coherent=False).model
    lines, reconciled = model.lines(), result(model.text("reconcile"))
    for replacement in reconciled["replacements"]:
        lines[replacement["line"] - 1] = "; ".join(replacement["judgments"])
    print(model.text(), *lines, sep="\n")
    assert {each["line"] for each in reconciled["replacements"]} == {each["line"] for each in reconciled["revisions"]}
    check, again = results("\n".join([*lines, "check", "reconcile"]))
    assert (check["verdict"], again["revisions"]) == ("coherent", [])


@pytest.mark.parametrize(
    "judgments",
    [
        "uniform oil within 10% @ 0.5\nP(dry) >= 0.5",
        "0.5 <= P(dry) <= 0.6\nP(dry) = 0.1 +/- 0.05",
        "P(dry) / P(wet) in [2, 3]\nP(wet) >= 0.6",
        "P(dry) >= P(wet) >= P(soaking); P(soaking) >= 0.6 @ 1/3",
        "prefer drill to 10 given rain @ 0.4\nP(dry | rain) >= 0.99",
        "P(wet | rain or dry) >= 0.7 given not soaking\nP(dry | rain or dry, not soaking) >= 0.9",
        "assume P(dry) = 1/3\nP(dry) = 0.33",
        "P(dry) >= 1\nP(wet) >= 1e-12",
        "E(drill + 1e15) = 1e15 + 190\nE(drill + 1e15) <= 1e15 - 1/3",
    ],
)
def test_every_form_of_judgment_has_a_replacement(judgments):
    text = f"variable oil: dry, wet, soaking\nvariable rain\nlet drill = [dry: -70, wet: 50, else: 200]\n{judgments}\n"
    assert result(text + "check")["verdict"] != "coherent"
    for replacement in result(text + "reconcile")["replacements"]:
        text = text.replace(replacement["text"], "; ".join(replacement["judgments"]))
    assert result(text + "check")["verdict"] == "coherent"


def test_what_stands_for_independence_stays_each_experts_own():
    said = [
        "settle least_loss; variable a, b",
        "expert al {",
        "P(a) >= 0.6",
        "}",
        "expert bo {",
        "P(b) >= 0.5",
        "P(a | b) <= 0.2",
        "}",
    ]
    said.append("independent a, b")
    for each in result("\n".join([*said, "reconcile"]))["replacements"]:
        said[each["line"] - 1] = "\n".join(each["judgments"])
    check, shown = results("\n".join([*said, "check", "show"]))
    assert check["verdict"] == "coherent"
    lower = {(bound["term"], bound["expert"]) for bound in shown["bounds"] if bound["side"] == "lower"}
    assert lower == {(f"P(a{given})", "al") for given in ("", " | b", " | not b")} | {
        (f"P(b{given})", "bo") for given in ("", " | a", " | not a")
    }
