"""The linear equations known to hold on a face, in floats, to tell which other forms they leave no freedom."""

import numpy as np

from cwplang.model.rational import Floats

_INDEPENDENT = 1e-6
"""An equation with less than this share of itself outside the others adds nothing, or nothing that can be trusted."""


class Span:
    WIDEST = 3000
    """It holds up to a square of the columns, and each new equation is compared with all of it."""

    def __init__(self, width: int) -> None:
        self._basis, self._rank = np.zeros((min(width, 64), width)), 0
        self.probe: Floats = np.random.default_rng(0).normal(size=width)
        """A generic direction that keeps all the equations. A form that is 0 on it follows from them."""

    def add(self, equation: Floats, size: float = 1.0) -> None:
        """`size` is that of the terms that went into the equation, which may have cancelled."""
        # Once is not enough to keep the basis orthogonal.
        rest = self.projected(self.projected(equation))
        if (length := np.linalg.norm(rest)) > _INDEPENDENT * max(size, float(np.linalg.norm(equation))):
            if self._rank == len(self._basis):
                self._basis = np.concatenate([self._basis, np.zeros_like(self._basis)])
            self._basis[self._rank] = unit = rest / length
            self._rank += 1
            self.probe = self.probe - (self.probe @ unit) * unit

    def projected(self, point: Floats) -> Floats:
        """The nearest point that meets the equations."""
        basis = self._basis[: self._rank]
        return np.asarray(point - (basis @ point) @ basis)
