"""Spelling never changes meaning, and a misspelling is an error wherever it stands.

A random expression is a tree. It is spelled in several ways, and each spelling must have the values that an independent
evaluation of the tree gives, in 120 digits.
"""

import operator
from concurrent.futures import ThreadPoolExecutor
from decimal import Context, Decimal, localcontext
from itertools import product
from pathlib import Path
from random import Random

import flint
import pytest
from random_models import seeds
from support import diagnostics, ends, result, run

PRELUDE = 'variable oil: dry, wet; variable n: 0, 2, 3\nfor s in [north, south] { for row from "rows.csv" {\n'
ROWS = [("oil", "dry", "2", "north"), ("n", "3", "0.5", "east")]
STATES = list(product(("dry", "wet"), (0, 2, 3)))
ROUNDS = list(product(("north", "south"), ROWS))
DIGITS = Context(prec=120)


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("variable,value,amount,site\n" + "".join(",".join(row) + "\n" for row in ROWS))


# A tree is (operator, operand, ...), or a leaf's text. A value is a Decimal, a bool, or None where it is undefined.

NUMBERS = {
    "n": lambda oil, n, s, row: n,
    "row.amount": lambda oil, n, s, row: row[2],
    **{text: lambda *_, text=text: text for text in ("1", "2", "3", "6", "0.05", "1e-40")},
}
TESTS = {
    ("oil", "dry"): lambda oil, n, s, row: oil == "dry",
    ("s", "north"): lambda oil, n, s, row: s == "north",
    ("row.site", "east"): lambda oil, n, s, row: row[3] == "east",
    ("row.site", "s"): lambda oil, n, s, row: row[3] == s,
    ("row.variable", "row.value"): lambda oil, n, s, row: row[1] == str({"oil": oil, "n": n}[row[0]]),
}
BARE_WORDS = ("dry", "north", "east")


def difference(a, b):
    return Decimal(0) if abs(a - b) <= abs(a) * Decimal("1e-100") else a - b


OPERATIONS = {
    "+": lambda a, b: difference(a, -b),
    "-": difference,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else None,
    "max": max,
    "sqrt": lambda a: a.sqrt() if a >= 0 else None,
    "log": lambda a: None if a <= 0 else a.ln() if difference(a, 1) else Decimal(0),
    "exp": lambda a: a.exp(),
    "square": lambda a: a * a,
    "=": lambda a, b: not difference(a, b),
    ">": lambda a, b: difference(a, b) > 0,
    "not": operator.not_,
}


def value(tree, world):
    if isinstance(tree, str):
        return Decimal(NUMBERS[tree](*world))
    sign, *operands = tree
    if sign == "is":
        return TESTS[tuple(operands)](*world)
    found = [value(each, world) for each in operands]
    if sign in ("and", "or"):
        decisive = sign == "or"
        return decisive if decisive in found else None if None in found else not decisive
    if sign == "if":
        return None if found[0] is None else found[1] if found[0] else found[2]
    return None if None in found else OPERATIONS[sign](*found)


class Trees(Random):
    def number(self, depth):
        if not depth:
            return self.choice(list(NUMBERS)[:-1])
        a, b, small = self.number(depth - 1), self.number(self.randrange(depth)), self.number(0)
        return self.choice(
            [
                *((sign, a, b) for sign in ("+", "-", "*", "/", "max")),
                *(("sqrt", a), ("log", a), ("exp", small), ("square", a), ("-", *self.equal_pair())),
                ("if", self.event(depth - 1), a, b),
            ]
        )

    def equal_pair(self):
        """Two routes to one number, which rounding would part."""
        a, b = self.number(0), self.number(0)
        return self.choice(
            [
                (("*", ("sqrt", a), ("sqrt", b)), ("sqrt", ("*", a, b))),
                (("*", ("exp", a), ("exp", b)), ("exp", ("+", a, b))),
                (("log", ("exp", a)), a),
                (("square", ("sqrt", a)), a),
            ]
        )

    def event(self, depth):
        if not depth:
            return self.choice(
                [*(("is", *pair) for pair in TESTS), (">", ("+", "1", "1e-40"), "1"), ("=", *self.equal_pair())]
            )
        a, b = self.event(depth - 1), self.event(self.randrange(depth))
        compared = (self.choice("=>"), self.number(depth - 1), self.number(depth - 1))
        return self.choice([("and", a, b), ("or", a, b), ("not", a), compared, compared])


class Speller(Random):
    """Writes a tree with brackets, `let`s and the order of operands chosen at random."""

    def statements(self, tree, shape):
        self.lets = []
        text = self.spell(tree)
        return "\n".join([*self.lets, shape.format(text)])

    def spell(self, tree):
        text = tree if isinstance(tree, str) else self.operation(*tree)
        if text not in BARE_WORDS and self.random() < 0.25:
            self.lets.append(f"let v{len(self.lets)} = {text}")
            text = f"v{len(self.lets) - 1}"
        return f"({text})" if self.random() < 0.25 else text

    def operation(self, sign, *operands):
        parts = list(map(self.spell, operands))
        if sign in ("+", "*", "max", "=", "is", "and", "or"):
            self.shuffle(parts)
        shapes = {
            "max": ["max({}, {})", "max(x for x in [{}, {}])"],
            "square": ["({0} ^ 2)", "({0} * {0})"],
            "=": ["({} = {})", "({} - {} = 0)", "(not {} != {})"],
            "is": ["({} = {})", "(not {} != {})"],
            ">": ["({0} > {1})", "({1} < {0})", "({0} - {1} > 0)"],
            "and": ["({} and {})", "all({}, {})", "(not ({} implies not {}))"],
            "or": ["({} or {})", "any({}, {})"],
            "not": ["(not {})"],
            "if": ["(if {0} then {1} else {2})", "(if not {0} then {2} else {1})", "[{0}: {1}, else: {2}]"],
        }
        usual = f"{sign}({{}})" if len(parts) == 1 else f"({{}} {sign} {{}})"
        return self.choice(shapes.get(sign, [usual])).format(*parts)


def answers(statements):
    """The lower end of every term asked for, or the codes of the errors."""
    found = run(PRELUDE + statements + "\n} }")
    errors = {each["code"] for each in found["diagnostics"] if each["severity"] == "error"}
    return errors or [each["lower"] for asked in found["results"] for each in asked["bounds"]]


def in_each_state(letter):
    return "bounds " + ", ".join(f"{letter}({{0}} | oil = {oil}, n = {n})" for oil, n in STATES)


@pytest.mark.parametrize("seed", seeds(4))
def test_every_spelling_has_the_values_of_its_tree(seed):
    trees, speller, defined = Trees(seed), Speller(seed), 0
    for _ in range(12):
        tree, letters = trees.choice([(trees.number(3), "EE"), (trees.event(3), "PE")])
        with localcontext(DIGITS):
            values = [value(tree, (*state, *world)) for world in ROUNDS for state in STATES]
        defined += None not in values
        expected = {"undefined-value"} if None in values else pytest.approx(list(map(float, values)), rel=1e-9, abs=0)
        for letter in letters:
            statements = speller.statements(tree, in_each_state(letter))
            assert answers(statements) == expected, statements
    assert defined >= 3


PLACES = [
    "bounds P({})",
    "bounds E({})",
    "bounds E(n | {} or wet)",
    "let e = {}\nbounds E(e)",
    "decision d[s, row.site] = if {} then 100 else 0",
    "decision d[s, row.site] = [({}): 1, else: 0]",
    "E(2 * ({})) <= 2",
    "assume {} or true and n >= 0 or n < 9",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("slip", ["s = nroth", "(nroth) = s", "oil = dyr", "(oil) != dyr", "dyr"])
def test_a_misspelt_name_is_an_error_wherever_it_stands(place, slip):
    assert answers(place.format(slip)) == {"unknown-name"}


@pytest.mark.parametrize("place", PLACES[:-1])
@pytest.mark.parametrize(
    ("row", "test"),
    [
        ("oill,dry,1,east", "row.variable = row.value"),
        ("oil,dyr,1,east", "row.value = row.variable"),
        ("nn,3,1,east", "(row.variable) = row.value"),
        ("oil,dry,1,east", "row.site = esat"),
    ],
)
def test_a_misspelt_cell_is_an_error_wherever_it_stands(place, row, test):
    Path("rows.csv").write_text(f"variable,value,amount,site\n{row}\n")
    assert answers(place.format(test)) in ({"unknown-name"}, {"bad-table"})


@pytest.mark.parametrize(
    "unrun",
    ["decision d = if true then 1 else csot", "let e = false and csot > 1", "for i in 2..1 + 0 { E(csot) > 1 }"],
)
def test_a_misspelling_is_an_error_where_it_is_never_worked_out(unrun):
    (error,) = diagnostics(f"let cost = 1\n{unrun}")
    assert (error["code"], error["help"]) == ("unknown-name", "did you mean cost?")


@pytest.mark.parametrize("guarded", ["i > 1 and f[i - 1]", "f[i - 1] and i > 1", "all(f[i - 1], i > 1)"])
def test_a_constant_operand_excuses_the_others_in_any_order(guarded):
    assert ends(result(f"variable f[1]; P(f[1]) = 0.2; bounds E(sum({guarded} for i in 1..2))")) == [0.2, 0.2]


def test_a_loops_if_may_name_a_word_that_no_round_has():
    model = 'variable a; for s in [north] if s != east { for row from "rows.csv" if row.site != west { P(a) = 0.2 } }'
    assert ends(result(model + "; bounds")) == [0.2, 0.2]


def test_threads_leave_one_anothers_precision_alone():
    model = "variable t: 1..40; bounds E(if exp(0.37 * t) * exp(-0.37 * t) = 1 then log(exp(t)) - t else 9)"
    before = flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert {tuple(ends(found)) for found in pool.map(result, [model] * 24)} == {(0, 0)}
    assert flint.ctx.prec == before


def test_a_long_recurrence_loses_no_digits():
    model = """let p = 1 - exp(-0.4); let a[0] = 1; let b[0] = 0
    for t in 1..600 { let moved = p * a[t - 1] - p * b[t - 1]; let a[t] = a[t - 1] - moved; let b[t] = b[t - 1] + moved }
    states x, y; bounds E(a[600])"""
    assert ends(result(model)) == pytest.approx([0.5, 0.5], rel=1e-12)
