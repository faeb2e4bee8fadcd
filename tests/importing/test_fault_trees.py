"""The text that Open-PSA files become, and the errors that they give."""

import math
import re
from pathlib import Path

import pytest
from importing_support import define, events, imported, number, open_psa, parameter, refusal, statements

PLANT = (Path(__file__).parent / "data" / "plant.xml").read_text()
TOP = define("gate", "top", events("a"))


def exponential(rate, time):
    return f"<exponential>{rate}{time}</exponential>"


def limits_of_unknown(text, within):
    return [float(end) for end in re.search(r"^unknown \w+ in \[(.*), (.*)\]$", imported(text, within), re.M).groups()]


def test_a_tree_is_written_with_each_gate_below_those_that_it_uses():
    assert statements(PLANT) == [
        "let mission_time = 8760",
        "let rate = 1e-5",
        "let bypass = false",
        "chance a = 1 - exp(-rate * mission_time)",
        "chance b = 1 - exp(-rate * mission_time)",
        "chance c = 1 - exp(-2e-5 * 1000)",
        "chance valve; P(valve) = 0.001",
        "let pumps = a + b + c >= 2",
        'let "no-cooling" = pumps or (valve and (not bypass))',
        "let alarm = a xor valve",
    ]
    assert "\n# No water reaches the core\n" in imported(PLANT)
    assert imported(PLANT).endswith('\n# bounds P("no-cooling"), P(alarm)\n')


@pytest.mark.parametrize("time", [1e-20, 1e-6, 1, 600, 700, 5000])
def test_a_rate_moves_as_far_as_widens_its_probability(time):
    event = define("basic-event", "a", exponential(parameter("rate"), number(time)))
    ends = limits_of_unknown(open_psa(TOP, event, define("parameter", "rate", number(0.001))), "0.3")
    p = -math.expm1(-0.001 * time)
    reach = 0.3 * min(p, 1 - p)
    assert [-math.expm1(-end * time) for end in ends] == pytest.approx([p - reach, p + reach], rel=1e-8, abs=0)


def test_a_rate_with_several_times_takes_the_narrowest_limits():
    def ends(*times):
        uses = [define("basic-event", name, exponential(parameter("r"), number(t))) for name, t in zip("abc", times)]
        return limits_of_unknown(open_psa(TOP, *uses, define("parameter", "r", number(0.01))), "1")

    assert ends(1, 500, 0) == [max(ends(1)[0], ends(500)[0]), min(ends(1)[1], ends(500)[1])]


def test_a_shared_parameter_is_one_unknown_under_any_name():
    text = open_psa(
        TOP,
        define("basic-event", "a", parameter("same")),
        define("basic-event", "b", parameter("a")),
        define("basic-event", "c", parameter("sure")),
        define("basic-event", "d"),
        define("parameter", "same", parameter("a")),
        define("parameter", "a", number(0.9)),
        define("parameter", "sure", number(1)),
    )
    assert statements(text, "0.1") == [
        "unknown a_2 in [0.89, 0.91]",
        "let same = a_2",
        "let sure = 1",
        "chance a = same",
        "chance b = a_2",
        "chance c = sure",
        "chance d",
        "let top = a",
    ]
    assert "# a_2 is called a in the imported file." in imported(text)


def test_a_label_stays_a_comment():
    gate = define("gate", "top", "<label>one&#10;rank&#13;rank&#x202e;</label>" + events("a"))
    assert "\n# one rank rank\\u202e\n" in imported(open_psa(gate, define("house-event", "a")))


def test_depth_needs_no_recursion():
    chain = [define("gate", f"g{at}", f"<not>{events(f'g{at + 1}')}</not>") for at in range(5000)]
    nest = define("gate", "g5000", "<not>" * 20_000 + events("a") + "</not>" * 20_000)
    lines = statements(open_psa(*chain, nest, define("basic-event", "a", number(0.1))))
    assert lines[-1] == "let g0 = not g1"
    assert max(line.count("(") for line in lines) < 50


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("xor>", "iff>", 17, "`<iff>` in `<define-gate>` can't be imported"),
        ('<float value="1.0E-3"/>', "<Weibull/>", 24, "`<Weibull>` in `<define-basic-event>` can't be imported"),
        ('<float value="2e-5"/>', "<mul/>", 23, "`<mul>` in `<exponential>` can't be imported"),
        ("<model-data>", "<define-CCF-group/><model-data>", 20, "`<define-CCF-group>` in `<opsa-mef>`"),
        ('name="alarm"', 'name="alarm" role="private"', 17, 'role="private"'),
        ('name="alarm"', 'name="valve"', 24, "the definition of `valve` is given twice"),
        (' name="alarm"', "", 17, "`<define-gate>` has no name"),
        ('<gate name="pumps"/>', '<gate name="pump"/>', 9, "`pump` is not defined"),
        ('<gate name="pumps"/>', '<gate name="a"/>', 9, "used as `gate`, and defined as `basic-event`"),
        ('<event name="b"/>', '<event name="no-cooling"/>', 5, "`no-cooling` -> `pumps` -> `no-cooling`"),
        ('<float value="1e-5"/>', parameter("rate"), 25, "`rate` depends on itself"),
        ('<float value="1e-5"/>', exponential(number(1), number(1)), 21, "is another `<exponential>`"),
        ('min="2"', 'min="4"', 15, "asks for `4` of 3 events"),
        ("<not>", "<not>" + events("a"), 10, "`<not>` holds 2 elements, and takes 1"),
        ("<or>", "<or><and/>", 8, "`<and>` holds 0 elements"),
        ('<int value="1000"/>', "", 23, "holds 1 element, and takes 2"),
        ("1.0E-3", "1.5", 24, "`1.5`, which is above 1"),
        ("1.0E-3", "0,5", 24, "`0,5` is not a number"),
        ("2e-5", "-2e-5", 23, "is negative"),
        ('value="false"', 'value="no"', 18, "a constant can't be `no`"),
    ],
)
def test_a_bad_file_is_refused_at_the_place(old, new, line, message):
    error = refusal(PLANT.replace(old, new))
    assert (error.code, error.span.line) == ("bad-import", line)
    assert message in error.message
