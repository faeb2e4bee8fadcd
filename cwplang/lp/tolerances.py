"""Every tolerance. Each is relative to the sum of the magnitudes of the terms that went into the number it tests."""

ROUNDING = 2.0**-52

RESIDUAL = 1e-12
"""How far a float solution may miss a row, or a reduced cost fall below zero. Also bounds the rounding in one sum."""

ACCURACY = 1e-9
"""The largest estimated error, relative to the optimum, with which a float optimum is accepted."""

MARGIN = 1e-7
"""Floats that differ by more than this, a hundred times their accuracy, differ for certain."""

NOISE = 1e-14
"""Entries this far below the largest may be rounding noise. They are zeroed only to try the check again."""
