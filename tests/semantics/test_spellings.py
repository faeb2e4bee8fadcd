"""However a judgment or a payoff is spelled, it is lowered to what plain fractions say that it means."""

import operator
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from random_models import seeds
from support import diagnostics, ends, result

from cwplang.diagnostics import Source
from cwplang.session import Session

VARIABLES = "variable x: lo, mid, hi; variable a; variable n: -1, 0, 2\n"
STATES = list(product(range(3), range(2), range(3)))
IF, IMPLIES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(11)
TESTS = {"<": operator.lt, "<=": operator.le, "≥": operator.ge, ">": operator.gt, "==": operator.eq, "≠": operator.ne}


class Written:
    """Some text, how tightly it binds, and its value in each state. Brackets are added only where they are needed."""

    def __init__(self, text, level, values):
        self.text, self.level, self.values = text, level, [Fraction(value) for value in values]

    def at(self, level):
        return self.text if self.level >= level else f"({self.text})"


def constant(text, level, value):
    return Written(text, level, [value] * len(STATES))


def joined(left, sign, right, level, operation):
    return Written(f"{left.at(level)} {sign} {right.at(level + 1)}", level, map(operation, left.values, right.values))


class Speller(Random):
    def number(self, depth=1):
        k = self.randint(0, 12)
        if depth and self.random() < 0.4:
            return self.arithmetic(lambda: self.number(depth - 1))
        return self.choice(
            [
                constant(str(k), ATOM, k),
                constant(f"{k}0%", ATOM, Fraction(k, 10)),
                constant(f".{k:02}", ATOM, Fraction(k, 100)),
                constant(f"{k}e-1", ATOM, Fraction(k, 10)),
                constant(f"{k}/7", PRODUCT, Fraction(k, 7)),
                constant(f"-{k}", SIGN, -k),
            ]
        )

    def arithmetic(self, operand):
        left, right = operand(), operand()
        return self.choice(
            [
                joined(left, "+", right, SUM, operator.add),
                joined(left, self.choice("-−"), right, SUM, operator.sub),
                joined(left, self.choice("*×"), right, PRODUCT, operator.mul),
                joined(left, "/", right, PRODUCT, operator.truediv) if all(right.values) else left,
                Written(f"-{left.at(SIGN)}", SIGN, (-value for value in left.values)),
                Written(f"{left.at(ATOM)} ^ 2 ^ 1", POWER, (value**2 for value in left.values)),
                Written(f"max({left.text}, {right.text})", ATOM, map(max, left.values, right.values)),
                Written(f"abs({left.text})", ATOM, map(abs, left.values)),
            ]
        )

    def event(self, depth=2):
        if not depth:
            k = self.randrange(3)
            name = ("lo", "mid", "hi")[k]
            return self.choice(
                [
                    Written(name, ATOM, (x == k for x, _, _ in STATES)),
                    Written(f"{name} != x", COMPARISON, (x != k for x, _, _ in STATES)),
                    Written("a", ATOM, (a for _, a, _ in STATES)),
                    Written("a = false", COMPARISON, (not a for _, a, _ in STATES)),
                    Written("n in [0, 2]", COMPARISON, (n > 0 for _, _, n in STATES)),
                    Written("-1 < n <= 1", COMPARISON, (n == 1 for _, _, n in STATES)),
                    Written("n = -2 +/- 2", COMPARISON, (n < 2 for _, _, n in STATES)),
                ]
            )
        left, right = self.event(self.randrange(depth)), self.event(depth - 1)
        low, sign, high = self.quantity(depth - 1), self.choice(list(TESTS)), self.quantity(depth - 1)
        return self.choice(
            [
                joined(left, "and", right, AND, min),
                joined(left, "or", right, OR, max),
                joined(left, "xor", right, OR, operator.ne),
                Written(f"not {right.at(NOT)}", NOT, (not value for value in right.values)),
                Written(
                    f"{left.at(OR)} implies {right.at(IMPLIES)}", IMPLIES, map(operator.le, left.values, right.values)
                ),
                Written(f"{low.at(SUM)} {sign} {high.at(SUM)}", COMPARISON, map(TESTS[sign], low.values, high.values)),
            ]
        )

    def quantity(self, depth=2):
        if not depth:
            n = Written("n", ATOM, ((-1, 0, 2)[n] for _, _, n in STATES))
            return self.choice([n, self.number(), self.event(0)])
        if self.random() < 0.7:
            return self.arithmetic(lambda: self.quantity(self.randrange(depth)))
        key, one, other = self.event(depth - 1), self.quantity(depth - 1), self.quantity(depth - 1)
        values = [y if holds else z for holds, y, z in zip(key.values, one.values, other.values)]
        return self.choice(
            [
                Written(f"if {key.text} then {one.text} else {other.text}", IF, values),
                Written(f"[{key.text}: {one.text}, else: {other.text}]", ATOM, values),
            ]
        )

    def form(self, condition, depth=2):
        """A linear form. Its values are those of the quantity whose expectation it is."""
        if not depth:
            function, inside = self.choice([("P", self.event(1)), ("E", self.quantity(1))])
            return Written(f"{function}({inside.text}{condition})", ATOM, inside.values)
        form, number = self.form(condition, depth - 1), self.number()
        other = self.choice([number, self.form(condition, self.randrange(depth))])
        pair, factors = self.sample([form, other], 2), self.sample([form, number], 2)
        return self.choice(
            [
                joined(pair[0], "+", pair[1], SUM, operator.add),
                joined(pair[0], "-", pair[1], SUM, operator.sub),
                joined(factors[0], "*", factors[1], PRODUCT, operator.mul),
                joined(form, "/", number, PRODUCT, operator.truediv) if all(number.values) else form,
                Written(f"-{form.at(SIGN)}", SIGN, (-value for value in form.values)),
                Written(f"sum(i * {form.at(SIGN)} for i in [2, -5])", ATOM, (-3 * value for value in form.values)),
            ]
        )

    def judgment(self, condition):
        """Its text, and for each bound the two sides of a `>=`."""
        form, other = self.form(condition, 3), self.choice([self.number(), self.form(condition)])
        third, radius = self.form(condition), Fraction(self.randint(0, 9), 10)
        f, o, t = form.at(SUM), other.at(SUM), third.at(SUM)
        near = [Written("", ATOM, (value + shift for value in other.values)) for shift in (-radius, radius)]
        above, below, number = self.form(condition, 1), self.event(1), self.number()
        ratio = f"{above.at(PRODUCT)} / P({below.text}{condition})"
        times = joined(number, "*", below, PRODUCT, operator.mul)
        return self.choice(
            [
                (f"{f} >= {o}", [(form, other)]),
                (f"{o} > {f}", [(other, form)]),
                (f"{o} = {f}", [(form, other), (other, form)]),
                (f"{o} ≤ {f} >= {t}", [(form, other), (form, third)]),
                (f"{f} in [{other.text}, {third.text}]", [(form, other), (third, form)]),
                (f"{f} = {o} +/- {radius}", [(form, near[0]), (near[1], form)]),
                (f"{ratio} <= {number.at(SUM)}", [(times, above)]),
                (f"{number.at(SUM)} <= {ratio}", [(above, times)]),
            ]
        )


def in_each_state(part):
    """The values of a table or an event's table."""
    cells = (part.values[int(part.codes[tuple(state[each] for each in part.scope)])] for state in STATES)
    return [Fraction(int(cell.p), int(cell.q)) for cell in cells]


def lowered(text):
    return Session().compile(Source("model.cwp", VARIABLES + text))


def bets(bounds):
    return sorted(list(map(operator.mul, in_each_state(b.x().joined()), in_each_state(b.given.table))) for b in bounds)


@pytest.mark.parametrize("seed", seeds(3))
def test_payoffs(seed):
    speller = Speller(seed)
    for payoff in (speller.quantity(4) for _ in range(20)):
        (decision,) = lowered(f"decision d = {payoff.text}").model.decisions
        assert in_each_state(decision.payoff.joined()) == payoff.values, payoff.text


@pytest.mark.parametrize("seed", seeds(3))
def test_judgments_and_the_text_that_they_are_shown_as(seed):
    speller, accepted = Speller(seed), 0
    for _ in range(40):
        given = speller.event(1)
        inner, outer = speller.choice([("", ""), (f" | {given.text}", ""), ("", f" given {given.text}")])
        weights = given.values if inner or outer else [1] * len(STATES)
        text, pairs = speller.judgment(inner)
        expected = sorted([w * (h - k) for w, h, k in zip(weights, high.values, low.values)] for high, low in pairs)
        plan = lowered(text + outer)
        if errors := {each.code for each in plan.diagnostics if each.is_error}:
            refusals = {"unsatisfiable-bound", "impossible-condition", "probability-range", "negative-denominator"}
            assert errors <= refusals, text
            continue
        accepted += 1
        assert bets(plan.model.beliefs.bounds) == expected, text
        again = "\n".join(f"{b.term.text} {b.side.operator} {b.number}" for b in plan.model.beliefs.bounds)
        assert bets(lowered(again).model.beliefs.bounds) == expected, again
    assert accepted >= 10


@pytest.mark.parametrize("chain", ["P(b) <= 0.2 <= W(a)", "W(a) >= 0.2 >= P(b)"])
def test_only_the_weights_of_a_chain_are_corrected(chain):
    found = result(f"variable a, b; weighting goldstein_einhorn(1, 0.25); {chain}; bounds P(a), P(b)")
    assert [end for each in found["bounds"] for end in (each["lower"], each["upper"])] == pytest.approx(
        [0.5, 1, 0, 0.2]
    )


def test_a_number_between_two_weights_is_a_probability():
    assert [each["code"] for each in diagnostics("variable a, b; W(a) >= 30 <= W(b)")] == ["probability-range"]


@pytest.mark.parametrize("bound", ["log(1000) / log(10)", "sqrt(3) ^ 2", "exp(log(3))", "sqrt(2) * sqrt(4.5)"])
def test_rounding_decides_no_comparison_and_ends_no_range(bound):
    assert ends(result(f"variable x: 1..5; assume x >= {bound} and x <= {bound}; bounds E(x)")) == [3, 3]
    assert ends(result(f"variable x: 1..{bound}; bounds E(x)")) == [1, 3]


@pytest.mark.parametrize(
    ("utility", "low", "high", "sure"),
    [("log(x)", 2, 18, 6), ("log(x / 7)", 0.4, 0.9, 0.6), ("sqrt(x)", 2, 18, 8), ("-x ^ -0.5", 3, 27, 6.75)],
)
def test_a_gamble_ties_with_its_certainty_equivalent(utility, low, high, sure):
    model = f"states a, b; uniform state; utility(x) = {utility}; decision g = [{low}, {high}]; decision s = {sure}"
    assert [each["distance"] for each in result(f"{model}; rank")["decisions"]] == [0, 0]


@pytest.mark.parametrize("shape", ["stakes range; {}", "{}; stakes range"])
def test_stakes_hold_for_a_utility_above_or_below(shape):
    model = shape.format("utility on [0, 100] { U(50) >= 0.2; U(50) <= 0.1 }")
    assert result(f"{model}; check utility")["incoherence"] == pytest.approx(0.05)


def test_a_rounded_bet_is_widened_whatever_was_worked_out_before_it():
    model = "utility(x) = sqrt(x); bet 64 on a ~ 4; bet 64 on a ~ 2"
    *_, lower, upper = lowered(model).model.beliefs.bounds
    assert lower.number < upper.number


@pytest.mark.parametrize("equal", ["a = n", "n = a"])
def test_an_event_is_0_or_1_opposite_a_numeric_variable(equal):
    assert ends(result(f"variable a; variable n: 0..2; assume {equal}; P(a) = 0.3; bounds E(n)")) == [0.3, 0.3]


def ranks(one, other):
    model = f"states a, b; uniform state; decision one = {one}; decision other = {other}; rank"
    return {each["name"]: each["rank"] for each in result(model)["decisions"]}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("sqrt(2) ^ 2", "2"),
        ("sqrt(2) ^ 2 - 2", "0"),
        ("sqrt([2, 3]) * sqrt([2, 3])", "2.5"),
        ("exp(log([0.7, 1/3]))", "[1/3, 0.7]"),
        ("log(exp(2.5))", "2.5"),
        ("10 ^ (log(3) / log(10))", "3"),
        ("100 * 1.05 ^ 0.3 * 1.05 ^ 0.7", "105"),
        ("sqrt(2) * sqrt(3)", "sqrt(6)"),
        ("[100, 50] * exp(-0.05) ^ 2 - 7", "[50, 100] * exp(-0.1) - 7"),
        ("[0, 1] + 2 / sqrt(2)", "[sqrt(2), 1 + sqrt(2)]"),
    ],
)
def test_rounding_parts_no_equal_payoffs(one, other):
    assert ranks(one, other) == ranks(other, one) == {"one": 1, "other": 1}


@pytest.mark.parametrize("shape", ["1 - exp(-{})", "(1 - exp(-{})) ^ 2", "(1 - exp(-{})) / (1 - exp(-200))"])
def test_payoffs_that_really_differ_by_less_than_rounding_stay_apart(shape):
    assert ranks(shape.format(101), shape.format(100)) == {"one": 1, "other": None}


def test_a_variables_values_stay_marked_as_rounded():
    model = "variable x: sqrt(2), 2; uniform x; decision one = x ^ 2; decision other = [2, 4]; rank"
    assert [each["rank"] for each in result(model)["decisions"]] == [1, 1]


def test_a_utilitys_points_stay_marked_as_rounded():
    model = "variable a; utility [0: 0, 1: sqrt(2) ^ 3, 2: sqrt(32)]; bet 2 on a ~ 1; P(a) = 0.5; check"
    assert result(model)["verdict"] == "coherent"
