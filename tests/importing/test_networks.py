"""The text that BIF and XMLBIF files become, and the errors that they give."""

from fractions import Fraction
from pathlib import Path

import pytest
from importing_support import imported, refusal, statements

from cwplang import limits, vocabulary

DATA = Path(__file__).parent / "data"
BIF, XMLBIF = (DATA / "garden.bif").read_text(), (DATA / "garden.xml").read_text()


def root(probabilities, name="x"):
    """A network of one variable, with the values v0, v1 and so on."""
    count = len(probabilities.split())
    values = ", ".join(f"v{at}" for at in range(count))
    return f"variable {name} {{ type discrete [{count}] {{ {values} }}; }} probability ({name}) {{ table {probabilities}; }}\n"


def test_a_network_is_written_with_parents_first():
    assert statements(BIF) == [
        'chance rain: "false", "true"',
        "P(rain) = 0.2",
        'chance hose: "on", off given rain',
        'P(hose = "on" | not rain) = 0.4',
        'P(hose = "on" | rain) = 0.01',
        'chance lawn: "<5", "5-12", "Wet/Soaked" given rain, hose',
        'P(lawn = "5-12" | not rain, hose = "on") = 0.25',
        'P(lawn = "Wet/Soaked" | not rain, hose = "on") = 0.75',
        'P(lawn = "<5" | not rain, hose = off) = 1',
        'P(lawn = "5-12" | rain, hose = "on") = 0.25',
        'P(lawn = "Wet/Soaked" | rain, hose = "on") = 0.75',
        'P(lawn = "<5" | rain, hose = off) = 0.1',
        'P(lawn = "5-12" | rain, hose = off) = 0.6',
    ]
    assert imported(BIF).endswith('\n# bounds P(lawn = "<5")\n')


@pytest.mark.parametrize("within", ["0", "0.1"])
def test_both_formats_give_one_model(within):
    assert imported(XMLBIF, within) == imported(BIF, within) == imported(BIF.replace("\n", "\r\n"), within)


@pytest.mark.parametrize(
    ("row", "judgments"),
    [
        ("0.7 0.3", {0: "in [0.67, 0.73]"}),
        ("1e-9 0.999999999", {0: "in [9e-10, 1.1e-9]"}),
        ("0 1", {0: "= 0"}),
        ("0 0 1", {2: "= 1"}),
        ("0.5 0 0.5", {1: "= 0", 2: "in [0.45, 0.55]"}),
        ("0.1 0.6 0.3", {0: "in [0.09, 0.11]", 2: "in [0.27, 0.33]"}),
        ("0.4 0.4 0.2", {0: "in [0.36, 0.44]", 1: "in [0.36, 0.44]", 2: "in [0.18, 0.22]"}),
        ("1", {}),
    ],
)
def test_a_widened_row_has_only_the_judgments_that_it_needs(row, judgments):
    assert statements(root(row), "0.1")[1:] == [f"P(x = v{at}) {text}" for at, text in judgments.items()]


@pytest.mark.parametrize(
    "row", ["0.33 0.33 0.33 0", "0.3333 0.6666 0", "1.0000001 0 0", "0.30000001192092896 0.7 0", "1 1e-30 0"]
)
def test_a_rounded_row_is_scaled_to_exactly_1(row):
    given = [Fraction(each) for each in row.split() if each != "0"]
    written = [Fraction(line.rpartition(" ")[2]) for line in statements(root(row))[1:]]
    assert sum(written) == 1
    assert written == pytest.approx([each / sum(given) for each in given], rel=1e-9, abs=0)
    assert "1 row above missed a sum of 1" in imported(root(row))


@pytest.mark.parametrize("row", ["0.3 0.3 0.3", "0.5 0.49", "0 0", "20 80", "0.5012 0.5012", "0.01 " * 90])
def test_a_row_that_misses_by_more_is_an_error(row):
    assert "too far from 1 to be rounding" in refusal(root(row)).message


def test_every_keyword_is_quoted():
    for word in vocabulary.KEYWORDS:
        assert statements(root("1", word)) == [f'chance "{word}": v0']


def test_commas_may_part_names_that_have_spaces():
    text = "variable a { type discrete [2] { very low, high }; } probability (a) { table 0.5, 0.5; }" + (
        "variable b { type discrete [2] { u v }; } probability (b | a) { (very low) 1 0; (high) 0 1; }"
    )
    assert 'P(b = u | a = "very low") = 1' in statements(text)


def test_a_name_that_quotes_cannot_hold_is_changed_and_noted():
    model = imported(XMLBIF.replace(">5-12<", '>a"&#10;rank #&#x9b;<').replace("Wet/Soaked", "a'\\nrank #\\x9b"))
    assert """chance lawn: "<5", "a'\\nrank #\\x9b_2", "a'\\nrank #\\x9b" given rain, hose""" in model
    assert """# "a'\\nrank #\\x9b_2" is called a"\\nrank #\\x9b in the imported file.""" in model


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("default 0, 0.25, 0.75;", "", 5, "no row for `rain = false` and `hose = on`"),
        ("(false, off)", "(true, off)", 9, "this row of `lawn` is given twice"),
        ("(false, off)", "(false, of)", 9, "`of` is not a value of `hose`"),
        ("(false, off)", "(false)", 9, "names 1 value, and `lawn` has 2 parents"),
        ("1.0, 0.0, 0.0", "1.0, 0.0", 9, "has 2 numbers, and `lawn` has 3 values"),
        ("1.0, 0.0, 0.0", "1.5, -0.5, 0", 9, "`-0.5` is negative"),
        ("1.0, 0.0, 0.0", "NaN, 0, 0", 9, "`NaN` is not a number"),
        ("1.0, 0.0, 0.0", "1, 0, 1", 9, "given `not rain, hose = off` sum to 2"),
        ("1.0, 0.0, 0.0;", "1, 0, 0", 10, "expected `;`"),
        ("default", "table", 7, "both a whole table and single rows"),
        ("rain, hose )", "rain, rain )", 5, "the parent `rain` is given twice"),
        ("rain, hose )", "rain, house )", 5, "no variable is called `house`"),
        ("( rain )", "( rain | lawn )", 5, "`lawn` -> `rain` -> `lawn`"),
        ("( rain )", "( lawn )", 17, "the table of `lawn` is given twice"),
        ("probability ( rain ) { table 0.8, 2e-1; }", "", 15, "`rain` has no probabilities"),
        ("0.6 0.99", "0.6", 18, "has 3 numbers, and needs 4"),
        ("variable hose", "variable lawn", 16, "the variable `lawn` is given twice"),
        ("on, off", "on, on", 16, "the value `on` is given twice"),
        ("[ 3 ]", "[ 4 ]", 12, "said to have 4 values, and lists 3"),
        ("discrete [ 3 ]", "continuous", 12, "found `continuous`"),
        ("soaked */", "soaked", 7, "this comment never ends"),
        ("network", "net", 2, "found `net`"),
    ],
)
def test_a_bad_bif_file_is_refused_at_the_place(old, new, line, message):
    error = refusal(BIF.replace(old, new))
    assert (error.code, error.span.line) == ("bad-import", line)
    assert message in error.message


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('TYPE="nature"', 'TYPE="decision"', 12, "of the type `decision`"),
        ("DEFINITION", "PROBABILITY", 19, "`<PROBABILITY>` in `<NETWORK>` can't be imported"),
        ("<TABLE>0.8 0.2</TABLE>", "", 23, "has no `<TABLE>`"),
        ("</BIF>", "<NETWORK/></BIF>", 26, "`<NETWORK>` is given twice"),
        (">5-12<", "><", 14, "an empty name"),
        ("&lt;5", "<5", 14, "not well-formed"),
        ("&lt;5", "&five;", 14, "undefined entity"),
        ("]>", '<!ENTITY five "5">]>', 8, "entities are not expanded"),
        ("]>", '<!ENTITY % more SYSTEM "more.dtd">]>', 8, "entities are not expanded"),
        ("BIF", "smile", 9, "starts with `<smile>`"),
    ],
)
def test_a_bad_xmlbif_file_is_refused_at_the_place(old, new, line, message):
    error = refusal(XMLBIF.replace(old, new))
    assert (error.code, error.span.line) == ("bad-import", line)
    assert message in error.message


def test_a_place_in_xml_is_counted_in_characters():
    assert refusal("<BIF>\r\n<!-- 天気 é --><ODD/></BIF>").span.text == "<ODD"


@pytest.mark.parametrize(("old", "new"), [("5-12", "&five;"), ('"nature">\n  ', '"nature&five;">')])
def test_an_entity_from_an_outside_dtd_is_not_dropped_in_silence(old, new):
    text = XMLBIF.replace("BIF [", 'BIF SYSTEM "bif.dtd" [')
    assert imported(text) == imported(XMLBIF)
    assert "`five`" in refusal(text.replace(old, new)).message


def test_a_long_chain_needs_no_recursion():
    link = "variable x{0} {{ type discrete [1] {{ v }}; }} probability (x{0} | x{1}) {{ default 1; }}\n"
    lines = statements("".join(link.format(at, at + 1) for at in range(3000)) + root("1", "x3000").replace("v0", "v"))
    assert lines[-1] == "chance x0: v given x1"


def many_parents(count, prefix="x"):
    names = [f"{prefix}{at}" for at in range(count)]
    child = f"variable y {{ type discrete [2] {{ a, b }}; }} probability (y | {', '.join(names)}) {{ default 1, 0; }}"
    return "".join(root("0.5 0.5", name) for name in names) + child


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (lambda: many_parents(100), "1,000,000 probabilities"),
        (lambda: many_parents(101), "100 parents"),
        (lambda: root("1", "x" * 1001), "1,000 characters"),
        (lambda: many_parents(12, "x" * 900), "8 MB"),
        (lambda: root("1 1e-999"), "500 digits"),
        (lambda: root("1 1e99999999999999999999"), "500 digits"),
        (lambda: root("1 0." + "0" * 600), "500 digits"),
        (lambda: XMLBIF.replace("]>", "<!ATTLIST A B CDATA #IMPLIED>" * 200 + "]>"), "200 attributes"),
    ],
)
def test_a_file_past_a_limit_is_refused(build, limit):
    error = refusal(build())
    assert error.code == "limit"
    assert limit in error.message


@pytest.mark.parametrize(("limit", "text"), [("BIF_WORDS", BIF), ("XML_ELEMENTS", XMLBIF)], ids=["bif", "xml"])
def test_reading_stops_after_too_many_parts(limit, text, monkeypatch):
    monkeypatch.setattr(limits, limit, 10)
    assert refusal(text).code == "limit"
