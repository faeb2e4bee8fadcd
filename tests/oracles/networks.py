"""Random networks and formulas, with their answers by plain enumeration and sampling."""

from fractions import Fraction
from itertools import permutations, product

import numpy as np


class Network:
    """Chances `c0`, `c1`, ... with the values `v0`, `v1`, ..., and an interval for each probability."""

    def __init__(self, rng, count, *, vague_rows, sizes=(2, 2, 3), rare=False):
        self.rng, self.sizes = rng, [rng.choice(sizes) for _ in range(count)]
        self.parents = [sorted(rng.sample(range(at), min(at, rng.choice([0, 1, 1, 2])))) for at in range(count)]
        keys = [
            (at, cell) for at, own in enumerate(self.parents) for cell in product(*(range(self.sizes[p]) for p in own))
        ]
        vague = set(rng.sample(keys, min(vague_rows, len(keys))))
        self.rows = {key: self.row(self.sizes[key[0]], key in vague, rare) for key in keys}

    def row(self, size, is_vague, rare):
        weights = [
            Fraction(self.rng.randint(1, 9), 10 ** self.rng.choice([0, 9] if rare else [0])) for _ in range(size)
        ]
        centre = [each / sum(weights) for each in weights]
        spread = [min(p, 1 - p) * Fraction(self.rng.randint(1, 9), 10) * is_vague for p in centre]
        return [(p - each, p + each) for p, each in zip(centre, spread)]

    def text(self, keyword="chance"):
        lines = []
        for at, parents in enumerate(self.parents):
            given = " given " + ", ".join(f"c{p}" for p in parents) if parents and keyword == "chance" else ""
            lines.append(f"{keyword} c{at}: " + ", ".join(f"v{v}" for v in range(self.sizes[at])) + given)
        for (at, cell), row in self.rows.items():
            condition = ", ".join(f"c{p} = v{v}" for p, v in zip(self.parents[at], cell))
            others = [f"c{each}" for each in range(at) if each not in self.parents[at] and keyword == "variable"]
            for value, (low, high) in enumerate(row):
                term = f"P(c{at} = v{value}{' | ' + condition if condition else ''})"
                lines.append(f"{term} in [{low}, {high}]" + (f" regardless of {', '.join(others)}" if others else ""))
        return "\n".join(lines)

    @property
    def states(self):
        return list(product(*map(range, self.sizes)))

    def distributions(self, level=0):
        """The joint distribution at every corner of the rows, as a row of floats each."""
        corners = [
            _corners([(low * (1 - level), high + (1 - high) * level) for low, high in row])
            for row in self.rows.values()
        ]
        places = {key: at for at, key in enumerate(self.rows)}
        choices = np.array(list(product(*(range(len(each)) for each in corners))))
        joint = np.ones((len(choices), len(self.states)))
        for column, state in enumerate(self.states):
            for at, parents in enumerate(self.parents):
                row = places[at, tuple(state[p] for p in parents)]
                joint[:, column] *= np.array(corners[row], float)[choices[:, row], state[at]]
        return joint

    def event(self):
        """Its text, and whether it holds in each state."""
        chosen = self.rng.sample(range(len(self.sizes)), self.rng.randint(1, min(3, len(self.sizes))))
        tests = [(at, self.rng.randrange(self.sizes[at])) for at in chosen]
        word, combine = self.rng.choice([("and", all), ("or", any)])
        text = f" {word} ".join(f"c{at} = v{value}" for at, value in tests)
        return f"({text})", np.array([combine(state[at] == v for at, v in tests) for state in self.states], float)

    def payoff(self):
        parts = [(self.rng.randint(-9, 9), *self.event()) for _ in range(3)]
        return " + ".join(f"{factor} * {text}" for factor, text, _ in parts), sum(f * values for f, _, values in parts)


def _corners(row):
    found = set()
    for order in permutations(range(len(row))):
        corner, left = [low for low, _ in row], 1 - sum(low for low, _ in row)
        for at in order:
            step = min(left, row[at][1] - row[at][0])
            corner[at], left = corner[at] + step, left - step
        found.add(tuple(corner))
    return sorted(found)


class Formula:
    """Arithmetic on the unknowns `x0`, `x1`, ..., which is defined everywhere."""

    def __init__(self, rng, count, depth):
        self.rng = rng
        self.limits = [
            (low := rng.randint(-20, 15) / 10, round(low + rng.randint(1, 25) / 10, 1)) for _ in range(count)
        ]
        self.text = self.grown(depth)

    @property
    def declarations(self):
        return "\n".join(f"unknown x{at} in [{low}, {high}]" for at, (low, high) in enumerate(self.limits))

    def grown(self, depth):
        if not depth:
            return f"(x{self.rng.randrange(len(self.limits))} + {self.rng.randint(-10, 10) / 10})"
        shapes = ["{} + {}", "{} - {}", "{} * {}", "{} * {}", "max({}, {})", "min({}, {})", "abs({}) - {}", "{}^2 - {}"]
        shapes += ["{}^3 / 9 + {}", "{} / (0.05 + {}^2)", "exp(min({}, 2)) * {}", "log(0.1 + abs({})) + {}"]
        shapes += ["sqrt(abs({})) * {}", "(1 - exp(-abs({}))) * {}", "(0.5 + abs({}))^min(1, abs({}))"]
        return "(" + self.rng.choice(shapes).format(self.grown(depth - 1), self.grown(self.rng.randrange(depth))) + ")"

    def samples(self, count):
        """Its values at the corners, and at random points."""
        low, high = np.array(self.limits).T
        shares = np.random.default_rng(self.rng.randrange(2**32)).uniform(-0.1, 1.1, (count, len(low))).clip(0, 1)
        points = np.vstack([list(product(*self.limits)), low + shares * (high - low)])
        return self.at(points.T, self.text)

    @staticmethod
    def at(columns, text):
        names = {"min": np.minimum, "max": np.maximum, "exp": np.exp, "log": np.log, "sqrt": np.sqrt}
        return eval(text.replace("^", "**"), names | {f"x{at}": each for at, each in enumerate(columns)})
