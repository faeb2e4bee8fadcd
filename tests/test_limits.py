"""Input just inside each limit is answered, and input past it is refused by name."""

import pytest
from support import cwp, diagnostics, ends, result

from cwplang import limits

STATES = "states a, b\n"


def squarings(first, count):
    return f"let x0 = {first}\n" + "".join(f"let x{k + 1} = x{k} * x{k}\n" for k in range(count))


WITHIN = {
    "long sum": ("bounds E(" + " + ".join(["a"] * 5000) + ")", [0, 5000]),
    "long linear form": (" + ".join(["P(a)"] * 5000) + " >= 2500\nbounds P(a)", [0.5, 1]),
    "long disjunction": ("P(" + " or ".join(["a"] * 5000) + ") >= 0.5\nbounds P(a)", [0.5, 1]),
    "many nots": ("P(" + "not " * 5001 + "a) = 0.25\nbounds P(a)", [0.75, 0.75]),
    "many minus signs": ("bounds E(" + "-" * 5001 + "a)", [-1, 0]),
    "many else-ifs": ("bounds E(" + "if a then 2 else " * 1000 + "3)", [2, 3]),
    "brackets": ("let x = " + "(" * 100 + "a" + ")" * 100 + "\nbounds P(x)", [0, 1]),
    "calls": ("let x = " + "abs(1 + -" * 100 + "a" + ")" * 100 + "\nbounds E(x)", [0, 1]),
    "digits": (f"let x = {'9' * 5000}\nbounds E(x - (x - 1))", [1, 1]),
    "squarings": (squarings(10, 12) + "bounds E(x12 / 1e4096)", [1, 1]),
    "doublings": (
        "let x0 = a\n" + "".join(f"let x{k + 1} = x{k} + x{k}\n" for k in range(60)) + "bounds E(x60)",
        [0, 2**60],
    ),
    "a power of one": ("bounds E(1^1e100)", [1, 1]),
}
PAST = {
    "brackets": ("let x = " + "(" * 101 + "1" + ")" * 101, "100"),
    "square brackets": ("let x = " + "[" * 101 + "1" + "]" * 101, "100"),
    "unclosed brackets": ("let x = " + "(" * 10_000, "100"),
    "digits": ("let x = " + "9" * 5001, "5,000 digits"),
    "tower": ("let x = 9^9^9", "5,000 digits"),
    "exponent": ("let x = 1e999999999", "5,000 digits"),
    "negative exponent": ("let x = 1e-999999999", "5,000 digits"),
    "long exponent": ("let x = 1e" + "9" * 5000, "5,000 digits"),
    "exp": ("let x = exp(1e9)", "5,000 digits"),
    "long product": ("let x = " + " * ".join(["1e999"] * 5000), "5,000 digits"),
    "squarings": (squarings(10, 60), "5,000 digits"),
    "squarings of a fraction": (squarings("1/3", 60), "5,000 digits"),
    "squarings of a quantity": (squarings("[10, 3]", 60), "5,000 digits"),
    "range": ("variable x: 0..1e12", "4,000,000"),
    "fine range": ("variable x: 0..1 step 1e-12", "4,000,000"),
    "joint table": ("variable x: 1..2001\nvariable y: 1..2000\nP(x * y > 5) >= 0.5", "4,000,000"),
}


@pytest.mark.parametrize("name", WITHIN)
def test_within(name):
    text, expected = WITHIN[name]
    assert ends(result(STATES + text)) == expected


@pytest.mark.parametrize("name", PAST)
def test_past(name):
    text, limit = PAST[name]
    (error,) = diagnostics(STATES + text)
    assert error["code"] == "limit"
    assert limit in error["message"]


@pytest.mark.parametrize(("limit", "statement"), [("DECISIONS", "decision d{} = a"), ("BOUNDS", "P(a) >= 0.{}1")])
def test_counts(monkeypatch, limit, statement):
    monkeypatch.setattr(limits, limit, 3)
    lines = [STATES, *(statement.format(index) + "\n" for index in range(5))]
    assert diagnostics("".join(lines[:4]) + "check") == []
    first = diagnostics("".join(lines))[0]
    assert (first["code"], first["line"]) == ("limit", 5)


def test_the_number_of_states_has_no_limit():
    names = [f"v{index}" for index in range(70)]
    assert ends(result(f"variable {', '.join(names)}\nE({' + '.join(names)}) >= 69.5\nbounds P(v7)")) == [0.5, 1]


@pytest.mark.parametrize(("extra", "status"), [(0, 0), (1, 1)])
def test_the_size_of_a_file(tmp_path, extra, status):
    (tmp_path / "big.cwp").write_bytes(b"states a, b #".ljust(8 * 2**20 + extra, b"x"))
    done = cwp("lint", tmp_path / "big.cwp")
    assert (done.returncode, "8 MB" in done.stderr) == (status, bool(extra))
