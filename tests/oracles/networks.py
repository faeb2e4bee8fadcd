"""Random networks and formulas, with their answers by plain enumeration and sampling."""

import re
from decimal import Decimal, localcontext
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

    def distributions(self, level=0, number=float):
        """The joint distribution at every corner of the rows, as a row of numbers each."""
        corners = [
            _corners([(low * (1 - level), high + (1 - high) * level) for low, high in row])
            for row in self.rows.values()
        ]
        corners = [np.array([list(map(number, corner)) for corner in each]) for each in corners]
        places = {key: at for at, key in enumerate(self.rows)}
        choices = np.array(list(product(*(range(len(each)) for each in corners))))
        joint = np.full((len(choices), len(self.states)), number(1))
        for column, state in enumerate(self.states):
            for at, parents in enumerate(self.parents):
                row = places[at, tuple(state[p] for p in parents)]
                joint[:, column] *= corners[row][choices[:, row], state[at]]
        return joint

    def event(self):
        """Its text, and whether it holds in each state."""
        chosen = self.rng.sample(range(len(self.sizes)), self.rng.randint(1, min(3, len(self.sizes))))
        tests = [(at, self.rng.randrange(self.sizes[at])) for at in chosen]
        word, combine = self.rng.choice([("and", all), ("or", any)])
        text = f" {word} ".join(f"c{at} = v{value}" for at, value in tests)
        return f"({text})", np.array([combine(state[at] == v for at, v in tests) for state in self.states], int)

    def payoff(self):
        parts = [(self.rng.randint(-9, 9), *self.event()) for _ in range(3)]
        return " + ".join(f"{factor} * {text}" for factor, text, _ in parts), sum(f * values for f, _, values in parts)


class HardNetwork(Network):
    """Its rows may tie, be certain, be as rare as 1e-12, or reach to 0 or 1."""

    def row(self, size, is_vague, rare):
        choices = self.rng.choice([[1], [0, 1], [1, 2, 7], [1, 3, Fraction(1, 10**6), Fraction(7, 10**12)]])
        weights = [self.rng.choice(choices) for _ in range(size)]
        weights[self.rng.randrange(size)] += not any(weights)
        centre = [Fraction(each) / sum(weights) for each in weights]
        share = self.rng.choice([1, Fraction(1, 2), Fraction(1, 10), Fraction(1, 10**7)]) * is_vague
        spread = [share * (min(p, 1 - p) or Fraction(1, 1000)) for p in centre]
        return [(max(p - each, 0), min(p + each, 1)) for p, each in zip(centre, spread)]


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
        self.text = self.term = self.grown(depth)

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

    def precisely(self, shares):
        """Its value, to 80 digits, where each unknown has gone that share of the way between its limits."""
        names = {"exp": Decimal.exp, "log": Decimal.ln, "sqrt": Decimal.sqrt, "Decimal": Decimal}
        text = re.sub(r"(?<![\w.])\d[\d.]*(e-?\d+)?", r'Decimal("\g<0>")', self.text.replace("^", "**"))
        with localcontext(prec=80):
            for at, (share, limits) in enumerate(zip(shares, self.limits)):
                low, high = (Decimal(str(each)) for each in limits)
                names[f"x{at}"] = low + Decimal(share) * (high - low)
            return round(Fraction(eval(text, names)), 60)

    def extremes(self):
        """The least and greatest of its precise values at the corners, and where ever finer samples in floats lead."""
        low, high = np.array(self.limits).T
        rng, points = np.random.default_rng(self.rng.randrange(2**32)), list(product([0, 1], repeat=len(low)))
        for sign in 1, 1, -1, -1:
            best = np.full(len(low), 0.5)
            for reach in 0.6 * 0.3 ** np.arange(26):
                shares = np.vstack([best, (best + rng.uniform(-reach, reach, (400, len(low)))).clip(0, 1)])
                with np.errstate(all="ignore"):
                    values = sign * self.at((low + shares * (high - low)).T, self.text)
                best = shares[np.nan_to_num(values, nan=np.inf).argmin()]
            points.append(best)
        values = list(map(self.precisely, points))
        return min(values), max(values)


class HardFormula(Formula):
    """With poles just past the limits, narrow peaks inside them, rare events, and parts that cancel or tie."""

    def grown(self, depth):
        if depth:
            ties = "{0} - {0} + {1}", "max({0}, {0}) * {1}", "({0} + {1})^2 - {0}^2", "{0} * (1 - {0}) + {1}"
            shape = self.rng.choice([*ties, "{} + {}", "{} - {}", "{} * {}", "min({}, {})", "{} / (1 + abs({}))"])
            return "(" + shape.format(self.grown(depth - 1), self.grown(self.rng.randrange(depth))) + ")"
        at = self.rng.randrange(len(self.limits))
        low, high = self.limits[at]
        shapes = ["{x}", "{x}", "1 / ({x} - {low} + {gap})", "{gap} / ({high} + {gap} - {x})", "sqrt({high} - {x})"]
        shapes += ["log({x} - {low} + {gap})", "{gap} / ({gap} + ({x} - {inside})^2)", "abs({x} - {inside})"]
        shapes += ["({x} - {low}) * exp(30 * ({low} - {x}))", "({x} - {low}) * ({high} - {x})"]
        shapes += ["1 - exp({gap} * ({low} - {x}))", "1 - (1 - {gap} * ({x} - {low}))^20"]
        inside, gap = round(self.rng.uniform(low, high), 3), f"1e-{self.rng.choice([2, 4, 6, 9, 12])}"
        return "(" + self.rng.choice(shapes).format(x=f"x{at}", low=low, high=high, inside=inside, gap=gap) + ")"


class SharedNetwork(Formula):
    """True/false chances whose rows share unknowns. `term` asks for a probability, which `text` writes out in full."""

    def __init__(self, rng, count):
        self.rng, self.chances = rng, []
        self.limits = [rng.choice([(0.01, 0.99), (0.2, 0.7), (1e-12, 1e-9), (1e-9, 0.5)]) for _ in range(count)]
        network = Network(rng, rng.randint(2, 4), vague_rows=0, sizes=(2,))
        shapes = ["{}", "{}", "1 - {}", "{} * {}", "{}^2", "1 - exp(-3 * {})", "0.3", "1e-9", "({} + {}) / 2"]
        rows = {
            key: "(" + rng.choice(shapes).format(*(f"x{rng.randrange(count)}" for _ in range(2))) + ")"
            for key in network.rows
        }
        for at, parents in enumerate(network.parents):
            cases = "".join(
                f"if {' and '.join(f'c{p} = v{v}' for p, v in zip(parents, cell))} then [rest, {row}] else "
                for (own, cell), row in rows.items()
                if own == at and any(cell)
            )
            self.chances.append(f"chance c{at}: v0, v1 = {cases}[rest, {rows[at, (0,) * len(parents)]}]")

        def probability(holds):
            return " + ".join(
                " * ".join(
                    f"({'1 - ' * (not state[at])}{rows[at, tuple(state[p] for p in parents)]})"
                    for at, parents in enumerate(network.parents)
                )
                for state, is_counted in zip(network.states, holds)
                if is_counted
            )

        (event, holds), (condition, given) = network.event(), network.event()
        self.term = f"P({event} | {condition})"
        self.text = f"({probability(holds * given) or '0 * x0'}) / ({probability(given)})"

    @property
    def declarations(self):
        return "\n".join([super().declarations, *self.chances])
