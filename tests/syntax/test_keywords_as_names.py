"""A keyword that opens a statement is a name where it plainly starts a judgment."""

import pytest
from support import diagnostics, ends, result


@pytest.mark.parametrize("name", ["chance", "even", "quantiles", "recommend", "settle", "unit", "unknown", "value"])
@pytest.mark.parametrize("judgment", [" = P(a)", " ≤ P(a)", " - 0 <= P(a)", "[1] <= P(a)", " ^ 1 <= P(a)"])
def test_a_likely_name_opens_a_judgment(name, judgment):
    model = f"variable a; let {name} = 0.3; let {name}[1] = 0.3; {name}{judgment}; bounds P(a)"
    assert ends(result(model))[0] == 0.3


def test_a_sign_after_another_keyword_is_a_slip():
    assert [each["code"] for each in diagnostics("decision = 4")] == ["syntax"]
