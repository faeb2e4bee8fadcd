"""Holds each kind of answer against the oracle, and each certificate in it against its definition.

Each function takes a `random_models.Generator` and an `oracle.Oracle`, and gives a query with the check of its result.
"""

from fractions import Fraction
from functools import cache
from itertools import pairwise

import pytest
from engine_paths import on_every_path
from even_oracle import eased


def near(expected, oracle):
    """Six significant digits. Against the exact oracle, 0 must be 0."""
    if isinstance(expected, list | tuple):
        return [near(each, oracle) for each in expected]
    return None if expected is None else pytest.approx(float(expected), rel=1e-6, abs=oracle.solver.tolerance)


def assert_agreement(generator, oracle, questions, answers=on_every_path):
    queries, checks = zip(*(question(generator, oracle) for question in questions))
    for found in answers(generator.model.text(*queries)):
        for query, verify, result in zip(queries, checks, found, strict=True):
            print(f"# checking {query}")
            verify(result)


def check(generator, oracle):
    model, (incoherence, verdict) = generator.model, oracle.check()
    has_sure_loss = cache(lambda bounds: oracle.least_loss(bounds) > oracle.solver.tolerance)
    facts = frozenset(bound for each in model.judgments for bound in each.bounds if bound.is_fact)

    def verify(result):
        assert (result["incoherence"], result["verdict"]) == (near(incoherence, oracle), verdict)
        if verdict == "sure_loss":
            _verify_dutch_book(model, oracle, result["dutch_book"], incoherence)
        assert bool(result["conflicts"]) == (verdict != "coherent")
        left = frozenset(bound for each in model.judgments for bound in each.bounds)
        for conflict in result["conflicts"]:
            bounds = frozenset(map(model.bound_of, conflict["bounds"])) - facts
            assert conflict["lines"] == sorted({r["line"] for r in conflict["bounds"] if model.bound_of(r) in bounds})
            assert bounds <= left
            if has_sure_loss(left):
                assert has_sure_loss(bounds | facts)
                assert not any(has_sure_loss(bounds - {bound} | facts) for bound in bounds)
            else:
                assert oracle.verdict(bounds | facts) == "partial_loss"
                assert all(oracle.verdict(bounds - {bound} | facts) == "coherent" for bound in bounds)
            left -= bounds
        assert oracle.verdict(left) == "coherent"

    return "check", verify


def _verify_dutch_book(model, oracle, book, incoherence):
    stakes = [(model.bound_of(ref), Fraction(ref["stake"])) for ref in book]
    assert all(stake > 0 for _, stake in stakes)
    assert sum(stake for bound, stake in stakes if not bound.is_fact) <= 1 + 1e-9
    for expert in model.experts:
        assert sum(stake for bound, stake in stakes if bound.expert == expert) <= oracle.weights[expert] + 1e-9
    for spared in (bound for bound, _ in stakes if not bound.is_fact):
        assert (
            oracle.least_loss([bound for bound, _ in stakes if bound is not spared])
            < incoherence - oracle.solver.tolerance
        )
    gains = sum(stake * oracle.bet(bound) for bound, stake in stakes)
    # Stakes are printed as floats, so a sum of large terms is only as good as their last digits.
    sizes = sum(stake * abs(oracle.bet(bound)) for bound, stake in stakes)
    assert max(gains - sizes / 10**12) <= -incoherence * (1 - Fraction(1, 10**6))


def reconcile(generator, oracle):
    model, revisions = generator.model, oracle.revisions()
    in_order = [bound for each in model.judgments for bound in each.bounds if bound in revisions]
    distribution = {
        name: {str(value).lower(): near(oracle.bounds(model.event(name, value))[:2], oracle) for value in values}
        for name, values in model.variables.items()
    }

    def verify(result):
        assert result["incoherence"] == near(oracle.check()[0], oracle)
        assert [model.bound_of(ref) for ref in result["revisions"]] == in_order
        for ref, bound in zip(result["revisions"], in_order):
            if bound.number is None:
                expected = 0, revisions[bound]
            else:
                assert ref["side"] == bound.side
                expected = bound.number, bound.number + revisions[bound] * (1 if bound.side == "lower" else -1)
            assert [ref["stated"], ref["revised"]] == near(expected, oracle)
        assert result["distribution"] == distribution

    return "reconcile", verify


def rank(generator, oracle, condition=None):
    model, rows = generator.model, oracle.rank(condition)
    expected = [row | {key: near(row[key], oracle) for key in ("distance", "reconciled", "confidence")} for row in rows]
    facts = [bound for each in model.judgments for bound in each.bounds if bound.is_fact]
    given = condition.x if condition else model.always
    incoherence = min(row["distance"] for row in rows if row["distance"] is not None)

    def verify(result):
        assert result["incoherence"] == near(incoherence, oracle)
        assert [{key: row[key] for key in expected[0]} for row in result["decisions"]] == expected
        for row in result["decisions"]:
            assert (row["mixture"] is not None) == (row["status"] == "dominated")
            if mixture := row["mixture"]:
                assert min(mixture.values()) > 0
                assert sum(mixture.values()) == pytest.approx(1, abs=1e-12)
                own = model.decisions[row["name"]].x
                gains = [Fraction(weight) * (model.decisions[name].x - own) for name, weight in mixture.items()]
                rounding = sum(map(abs, gains)) / 10**15 if len(gains) > 1 else 0
                assert oracle.range_at(facts, sum(gains) + rounding, given, None)[0] > oracle.solver.tolerance

    return "rank" + (f" given {condition.text}" if condition else ""), verify


def rank_given(generator, oracle):
    return rank(generator, oracle, generator.event(generator.scope()))


def _ranges(query, expected, oracle):
    def verify(result):
        assert [[each["lower"], each["upper"], each["level"]] for each in result["bounds"]] == near(expected, oracle)

    return query, verify


def bounds(generator, oracle):
    terms = generator.term(), generator.term()
    return _ranges(f"bounds {terms[0].text}, {terms[1].text}", [oracle.bounds(term) for term in terms], oracle)


def bounds_given(generator, oracle):
    scope, condition = generator.scope(), generator.event(generator.scope())
    state = generator.random.getstate()
    plain = generator.single_term(scope, None)
    generator.random.setstate(state)
    expected = oracle.bounds(generator.single_term(scope, condition))
    return _ranges(f"bounds {plain.text} given {condition.text}", [expected], oracle)


def bounds_at(generator, oracle):
    term, level = generator.term(), Fraction(generator.random.choice([0, 1, 7, 23, 61]), 101)
    return _ranges(f"bounds {term.text} at {level}", [(*oracle.bounds_at(term, level), level)], oracle)


def bounds_with_confidence(generator, oracle):
    term, confidence = generator.term(), generator.confidence()
    return _ranges(f"bounds {term.text} @ {confidence}", [(*oracle.bounds_with(term, confidence), None)], oracle)


def infer(generator, oracle):
    judgment = generator.judgment(is_question=True)
    expected = near(oracle.infer(judgment), oracle)

    def verify(result):
        assert result["confidence"] == expected

    return f"infer {judgment.text}", verify


def mbr(generator, oracle):
    term = generator.term()
    points = oracle.corners(term)
    least, most = oracle.extremes(term.x, term.given)
    facets = []
    for (left, low), (right, high) in pairwise(points):
        if abs(high - low) > oracle.solver.tolerance:
            slope = (high - low) / (right - left)
            bound = left + (1 - low) / slope
            scale = most - least if generator.model.stakes == "range" else bound - least if slope > 0 else most - bound
            facets.append(["lower" if slope > 0 else "upper", *near([bound, min(1, abs(slope) * scale)], oracle)])

    def verify(result):
        assert result["points"] == near(points, oracle)
        assert result["peak"] == near(max(risk for _, risk in points), oracle)
        assert [[facet["side"], facet["bound"], facet["confidence"]] for facet in result["facets"]] == facets

    return f"mbr {term.text}", verify


def revisions(generator, oracle):
    expected = {}
    for own in (own for group in oracle.groups() for own in oracle.own(group)):
        for bound, t in oracle.easings(own).items():
            expected[bound] = max(expected.get(bound, 0), t)

    def figure(bound, t):
        change = eased(bound, t).x - bound.x
        if bound.smaller is not None:
            return 1 - max(change) / max(bound.smaller)
        return (bound.number or 0) - change[0] * (1 if bound.side == "lower" else -1)

    def verify(found):
        revised = {generator.model.bound_of(ref): ref["revised"] for ref in found["revisions"]}
        # The oracle's own easing is a hair too much, which shows where a figure comes to exactly 0.
        for bound, t in expected.items():
            if revised.get(bound) == 0 and figure(bound, t * 0.999999) * figure(bound, t) < 0:
                revised[bound] = float(figure(bound, t))
        assert revised == {bound: near(figure(bound, t), oracle) for bound, t in expected.items()}

    return "reconcile", verify


def envelope(generator, oracle):
    term = generator.term()
    expected = oracle.envelope(term)

    def verify(found):
        assert not expected or found["bounds"][0]["envelope"] == near(expected, oracle)

    return f"bounds {term.text}", verify


_EITHER_WAY = rank, rank_given, bounds, bounds_given, bounds_at, bounds_with_confidence, infer, mbr
QUESTIONS = check, reconcile, *_EITHER_WAY
EVEN_QUESTIONS = revisions, envelope, *_EITHER_WAY
"""For `settle evenly` and its oracle."""
