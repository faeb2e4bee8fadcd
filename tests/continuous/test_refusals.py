"""What can't be said of a continuous variable, and the way out that each error gives."""

import pytest
from support import diagnostics, result

X = "continuous x in [0, 100]\n"
Y = "continuous y in [0, 1]\n"


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("continuous x in [0, 10] log", "out-of-range", "drop `log`"),
        ("continuous x in [1, 10] lg", "unknown-name", "not a scale"),
        ("continuous x in [5, 5]", "reversed-interval", "no room"),
        (X + "continuous x in [0, 50]", "declared-twice", "the same limits"),
        ("variable n: 1, 2\neven n", "wrong-kind", "`uniform`"),
        (X + "bounds P(x = 5)", "wrong-kind", "give a range"),
        (X + "quantiles x [10%: 5, 50%: 5]", "out-of-range", "are both 5"),
        (X + "quantiles x [10%: 5, 10%: 6]", "wrong-arguments", "given twice"),
        (X + "quantiles x [10%: 0]", "out-of-range", "widen the limit"),
        ("continuous x in [1, 9] log\nquantiles x [10%: 0]", "out-of-range", "drop `log`"),
        (X + "quantiles x [P10: 8, P50: 20]", "unknown-name", "as in 10%"),
        (X + "quantiles x [10%: [5, 8]]", "wrong-kind", "quantile(x, 10%) in [5, 8]"),
        ("continuous x in [-inf, 3]", "out-of-range", "finite limits"),
        (X + "unknown u in [1, 2]\ndecision a = u * x\ndecision b = 50\nvalue", "not-linear", "value of x >"),
        (X + Y + "decision a = x\ndecision b = y\nvalue", "not-linear", "since y moves"),
        (X + "median(x) in [50, 200]", "out-of-range", "above its upper limit"),
        (X + "quantiles x [10: 50]", "probability-range", "10%"),
        (X + "median(x) != 3", "not-linear", "judged alone"),
        (X + "bounds quantile(x)", "wrong-arguments", "a probability"),
        (X + "bounds median(x) + 1", "wrong-kind", "stands alone"),
        (X + "mbr median(x)", "not-linear", "P(x <= 100)"),
        (X + "bounds E(log(x))", "undefined-value", "x is just above 0"),
        (X + "bounds E(if x > 0 then 1 / x else 0)", "undefined-value", "room to spare"),
        (X + "bounds E(1 / (x ^ 2 - 2))", "undefined-value", "x is just below 1.41421"),
        (X + "bounds E(1 / (x - 3) ^ 2)", "undefined-value", "x is just below 3"),
        (X + Y + "bounds E(x * y)", "not-linear", "`chance`"),
        (X + Y + "bounds P(x > y)", "not-linear", "`chance`"),
        (X + Y + "utility(m) = sqrt(m)\ndecision d = x + y\nrank", "not-linear", "a utility"),
        (X + "chance c = x / 100", "wrong-kind", "parent"),
        (X + "unknown u in [0, 1]\ndecision d = max(x, u)", "not-linear", "a few values"),
        (X + "chance c\nbounds E(c * sqrt(x))", "not-linear", "`even x`"),
        (X + "unknown u in [0, 1]\ndecision d = if x > 3 then 1 / u else 0", "not-linear", "a few values"),
        (
            X + "for i in 1..30 { variable f[i] }\neven x\nbounds P(x + sum(f[i] for i in 1..30) > 90)",
            "limit",
            "fewer variables",
        ),
        (X + "decision d = x\nvalue of bands(x, 5)", "wrong-kind", "name events"),
        (X + "E(x) = 20\nmbr E(sqrt(x))", "not-linear", "a few levels"),
        (X + "let a = x\ndecision d = pick(a | x)", "wrong-kind", "name events"),
        (X + "observe x > 3", "wrong-kind", "assume big"),
        (X + "variable a\nindependent a, x", "wrong-kind", "assume big"),
        (X + "assume x > 200", "assumptions-clash", "no possible state"),
        (X + "even x\nassume E(x) = 20", "assumptions-clash", "contradicts line 2"),
        (X + "P(x > 200) >= 0.1", "unsatisfiable-bound", "can't happen"),
        (X + "utility [0: 0, 20: 0.5, 100: 1]\ndecision d = x\nvalue", "wrong-kind", "smooth formula"),
    ],
)
def test_an_error_stands_on_the_last_line_and_gives_the_way_out(text, code, words):
    (error,) = [each for each in diagnostics(text) if each["severity"] == "error"]
    assert (error["code"], error["line"]) == (code, text.count("\n") + 1)
    assert words in f"{error['message']} {error['help']}"


def test_quantiles_that_are_counted_from_above_get_a_warning():
    (warning,) = diagnostics(X + "quantiles x [90%: 8, 50%: 38, 10%: 90]\ncheck")
    assert (warning["code"], warning["severity"]) == ("falling-quantiles", "warning")
    assert diagnostics(X + "quantiles x [90%: 90, 50%: 38, 10%: 40]\ncheck") == []


def test_a_condition_that_opens_an_even_stretch_gets_one_note():
    text = X + "variable a\neven x\nmedian(x) = 30\nP(a | x > {0}) = 0.8\nP(a | x <= {0}) = 0.1\ncheck\nbounds E(x)"
    (note,) = diagnostics(text.format(60))
    assert (note["code"], note["line"]) == ("open-cut", 5) and "judge P(x <= 60)" in note["help"]
    assert diagnostics(text.format(30)) == diagnostics(text.format(60).replace("even x", "")) == []


def test_a_bad_row_is_named_and_can_be_skipped(tmp_path):
    (tmp_path / "t.csv").write_text("who,item,low,mid\nann,a,5,10\nbob,a,7,7\ncy,a,20,300\n")
    loop = 'for row from "t.csv" {} {{\ncontinuous x[row.item] in [0, 100]\n'
    loop += "expert row.who {{ quantiles x[row.item] [5%: row.low, 50%: row.mid] }}\n}}\nbounds median(x[a])"
    name = str(tmp_path / "model.cwp")
    equal, outside = diagnostics(loop.format(""), name=name)
    assert "both 7" in equal["message"] and "row 3" in equal["where"]
    assert "300" in outside["message"] and "row 4" in outside["where"]
    assert result(loop.format("if row.low < row.mid and row.mid < 100"), name=name)["bounds"][0]["lower"] == 10


def test_a_percentile_written_as_a_function_is_pointed_to_quantile():
    (error,) = diagnostics("continuous x in [0, 9]; P90(x) = 4")
    assert "`quantile(x, 90%)`" in error["help"]
