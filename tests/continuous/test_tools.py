"""Continuous variables in the formatter, at the prompt, in Python and in the report."""

import pytest
from support import ROOT, cwp

import cwplang
from cwplang.diagnostics import Source
from cwplang.syntax.formatter import formatted


def test_the_formatter_tells_the_list_of_quantiles_from_an_index():
    text = "continuous x[a]in[1,9]log\nquantiles x [a][10%:2,90% :8]@0.5\nquantiles y[50%:3]\n"
    expected = "continuous x[a] in [1, 9] log\nquantiles x[a] [10%: 2, 90%: 8] @ 0.5\nquantiles y [50%: 3]\n"
    assert formatted(Source("model.cwp", text)).text == expected


def test_the_prompt_words_a_crossing_and_says_no_more_after_a_query():
    typed = "continuous x in [0, 9]\nmedian(x) = 5\nbounds P(x > 7)\nquantile(x, 90%) = 4\n"
    said = " ".join(cwp("repl", input=typed).stdout.split())
    assert said.count("Coherent.") == 1
    assert "your median of x, 5, is above your 90% point, 4" in said


def test_python_gets_the_quantiles_and_the_figure():
    found = cwplang.run("continuous x in [0, 10]\nmedian(x) = m\neven x\nbounds", values={"m": 2})[-1]
    assert [each.lower for each in found.bounds] == pytest.approx([0.2, 2, 9.2, 3.5])
    assert found.plot().get_label() == "The distribution of x"


def test_the_report_has_the_band(tmp_path):
    assert cwp("report", ROOT / "examples" / "oil_field.cwp", "-o", tmp_path / "r.html").returncode == 0
    assert "The distribution of reserves" in (tmp_path / "r.html").read_text("utf-8")
