"""Reading numbers."""

from fractions import Fraction

import pytest

from cwplang.model.rational import read_decimal


@pytest.mark.parametrize("digits", [1, 19, 20, 21, 40, 41])
@pytest.mark.parametrize("shape", ["{}", "-{}", "{}.5", "-0.{}", "{}e-3", "00.{}0"])
def test_a_decimal_of_any_length_is_read_exactly(digits, shape):
    spelling = shape.format(("1234567890" * 5)[:digits])
    assert Fraction(str(read_decimal(spelling))) == Fraction(spelling)
