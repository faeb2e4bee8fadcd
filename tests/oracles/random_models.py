"""Seeded random models, each both as text for the product and as dense vectors of fractions for `oracle.Oracle`."""

import os
import random
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import ceil, floor

import numpy as np

SHAPES = ("states", "variables", "chain")


def seeds(count):
    """CWP_TEST_SCALE=50 tries fifty times as many."""
    return range(round(count * float(os.environ.get("CWP_TEST_SCALE", 1))))


@dataclass(frozen=True, eq=False)
class Term:
    """`x` and `given` have an entry per possible state. A bare event or quantity is a term with no condition."""

    text: str
    x: np.ndarray
    given: np.ndarray
    variables: frozenset
    sides: tuple | None = None
    """For a difference of probabilities: what is added, and what is taken away."""


@dataclass(frozen=True, eq=False)
class Bound:
    """`E(x | given) >= 0`. One that sets a single term against a number keeps that number."""

    x: np.ndarray
    given: np.ndarray
    confidence: Fraction | None
    expert: str | None = None
    side: str = "lower"
    number: Fraction | None = None
    smaller: np.ndarray | None = None
    """If it only compares probabilities, the side that it says is the smaller."""

    @property
    def is_fact(self):
        return self.confidence is None


@dataclass(frozen=True, eq=False)
class Judgment:
    text: str
    bounds: tuple
    variables: frozenset


@dataclass
class Model:
    variables: dict
    states: list
    assumptions: list = field(default_factory=list)
    judgments: list = field(default_factory=list)
    decisions: dict = field(default_factory=dict)
    experts: dict = field(default_factory=dict)
    stakes: str = "loss"
    settling: str = "least_loss"

    @property
    def always(self):
        return np.array([Fraction(1)] * len(self.states))

    def lines(self):
        """The judgments come last, one to a line."""
        return [
            *(declaration(name, values) for name, values in self.variables.items()),
            f"stakes {self.stakes}; settle {self.settling}",
            *(f"expert {name} weight {weight} {{}}" for name, weight in self.experts.items()),
            *(f"assume {each.text}" for each in self.assumptions),
            *(f"decision {name} = {payoff.text}" for name, payoff in self.decisions.items()),
            *(each.text for each in self.judgments),
        ]

    def text(self, *queries):
        return "\n".join([*self.lines(), *queries])

    def bound_of(self, ref):
        """The bound that a REF in an answer names."""
        bounds = self.judgments[ref["line"] - 1 - len(self.lines()) + len(self.judgments)].bounds
        (bound,) = [each for each in bounds if len(bounds) == 1 or (each.side == "lower") == (">=" in ref["text"])]
        return bound

    def term(self, text, value, *variables):
        return Term(text, np.array([Fraction(value(s)) for s in self.states]), self.always, frozenset(variables))

    def event(self, name, value):
        text = value if isinstance(value, str) else name if value else f"not {name}"
        return self.term(text, lambda state: state[name] == value, name)


def declaration(name, values):
    if values == (False, True):
        return f"variable {name}"
    return ("states " if name == "state" else f"variable {name}: ") + ", ".join(values)


def empty_model(variables):
    return Model(variables, [dict(zip(variables, values)) for values in product(*variables.values())])


def judgment(term, lower, upper, confidence, expert=None):
    """Either end may be None. So may the confidence, which makes it a fact."""
    bounds = tuple(
        Bound(sign * (term.x - number), term.given, confidence, expert, side, number, smaller)
        for side, sign, number in (("lower", 1, lower), ("upper", -1, upper))
        if number is not None
        for smaller in [term.sides[sign > 0] if term.sides and not number else None]
    )
    if len(bounds) == 1:
        claim = f">= {lower}" if upper is None else f"<= {upper}"
    else:
        claim = f"= {lower}" if lower == upper else f"in [{lower}, {upper}]"
    return Judgment(_held(f"{term.text} {claim}", confidence, expert), bounds, term.variables)


def _held(claim, confidence, expert):
    text = f"assume {claim}" if confidence is None else claim if confidence == 1 else f"{claim} @ {confidence}"
    return f"expert {expert} {{ {text} }}" if expert else text


class Generator:
    """Makes `model`, and then terms and judgments to ask about it.

    Facts hold under a hidden distribution that gives every possible state some probability, so they never clash or
    rule a condition out. In a coherent model the judgments hold under it too.
    """

    decision_count = 2, 5
    judgment_count = 2, 7

    def __init__(self, seed, *, shape=None, coherent=None, experts=False):
        self.random = random.Random(seed)
        self.shape = shape or SHAPES[seed % len(SHAPES)]
        self.coherent = self.random.random() < 0.35 if coherent is None else coherent
        self.model = model = empty_model(self.declare())
        model.stakes = "range" if self.random.random() < 0.2 else "loss"
        if experts:
            model.experts = {name: self.random.randint(1, 3) for name in ("ann", "bo", "cy")[: 2 + seed % 2]}
        while len(model.variables) > 1 and len(model.assumptions) < 2 and self.random.random() < 0.3:
            self.rule_out()
        self.truth = np.array([self.weight() for _ in model.states])
        for index in range(self.random.randint(*self.decision_count)):
            model.decisions[f"d{index}"] = self.quantity(self.scope())
        for _ in range(self.random.randint(*self.judgment_count)):
            model.judgments.append(self.judgment(is_fact=self.random.random() < 0.12))
        if not self.coherent and self.random.random() < 0.35:
            model.judgments += self.quarrel()

    # The numbers, which a subclass can make harder

    def weight(self):
        return Fraction(self.random.randint(1, 6) ** 2)

    def payoff(self):
        return Fraction(self.random.randint(-5, 9))

    def confidence(self):
        return Fraction(self.random.choice([10, 10, 10, 8, 5, 5, 3, 1]), 10)

    def interval(self, term, holds):
        least, most = min(term.x[term.given == 1]), max(term.x[term.given == 1])
        step = (most - least) / 20 or 1
        centre = (self.expectation(term) - least) / step if holds else self.random.randint(0, 20)
        ends = floor(centre) - self.random.choice([0, 0, 1, 3]), ceil(centre) + self.random.choice([0, 0, 1, 3])
        return [min(max(least + end * step, least), most) for end in ends]

    # The structure

    def declare(self):
        if self.shape == "states":
            return {"state": tuple(f"s{index}" for index in range(self.random.randint(2, 6)))}
        sizes = [2] * self.random.randint(4, 5) if self.shape == "chain" else [3, 2, self.random.randint(2, 3)]
        return {
            name: (False, True) if size == 2 else tuple(f"{name}{index}" for index in range(size))
            for name, size in zip("abcfg", sizes[self.shape == "variables" and self.random.random() < 0.4 :])
        }

    def scope(self):
        """One variable or two. In a chain they are neighbours, and the last is next to the first."""
        names = list(self.model.variables)
        if len(names) == 1 or self.random.random() < (0.2 if self.shape == "chain" else 0.55):
            return [self.random.choice(names)]
        start = self.random.randrange(len(names))
        return self.random.sample([names[start - 1], names[start]], 2)

    def rule_out(self):
        """One pair of values, unless that would leave a variable's value impossible."""
        model = self.model
        names = self.random.sample(list(model.variables), 2)
        one, other = (model.event(name, self.random.choice(model.variables[name])) for name in names)
        states = [state for state, both in zip(model.states, one.x * other.x) if not both]
        if all({state[name] for state in states} == set(values) for name, values in model.variables.items()):
            model.states = states
            model.assumptions.append(model.term(f"not ({one.text} and {other.text})", lambda _: 1, *names))

    def event(self, scope):
        """One that is possible."""
        if len(scope) == 2:
            one, other = self.event(scope[:1]), self.event(scope[1:])
            both = one.x * other.x
            options = {"and": both, "or": one.x + other.x - both, "xor": one.x + other.x - 2 * both}
            word = self.random.choice([word for word, x in options.items() if x.any()])
            return Term(f"({one.text}) {word} ({other.text})", options[word], one.given, frozenset(scope))
        values = self.model.variables[scope[0]]
        chosen = self.random.sample(values, self.random.choice([1, self.random.randint(1, len(values) - 1)]))
        parts = [self.model.event(scope[0], value) for value in chosen]
        return Term(" or ".join(p.text for p in parts), sum(p.x for p in parts), self.model.always, frozenset(scope))

    def quantity(self, scope):
        if len(scope) == 2:
            one, other = self.quantity(scope[:1]), self.quantity(scope[1:])
            if self.random.random() < 0.6:
                return Term(f"{one.text} + {other.text}", one.x + other.x, one.given, frozenset(scope))
            return Term(f"max({one.text}, {other.text})", np.maximum(one.x, other.x), one.given, frozenset(scope))
        (name,) = scope
        payoffs = {value: self.payoff() for value in self.model.variables[name]}
        cases = [
            ("" if name == "state" else f"{self.model.event(name, v).text}: ") + str(x) for v, x in payoffs.items()
        ]
        return self.model.term(f"[{', '.join(cases)}]", lambda state: payoffs[state[name]], name)

    def term(self, *, linear=True):
        scope, condition = self.scope(), None
        if self.random.random() < 0.45 and self.model.variables[scope[-1]][2:] + tuple(scope[1:]):
            scope, condition = scope[:1], self.event(scope[-1:])
        term = self.single_term(scope, condition)
        if not linear or self.random.random() < 0.8:
            return term
        other, factor = self.single_term(scope, condition), self.random.choice([1, 2, Fraction(1, 2)])
        sides = (term.x, factor * other.x) if term.text[0] == other.text[0] == "P" else None
        return Term(
            f"{term.text} - {factor} * {other.text}", term.x - factor * other.x, term.given, term.variables, sides
        )

    def single_term(self, scope, condition):
        letter, inner = ("P", self.event(scope)) if self.random.random() < 0.75 else ("E", self.quantity(scope))
        if condition is None:
            return Term(f"{letter}({inner.text})", inner.x, inner.given, inner.variables)
        text = f"{letter}({inner.text} | {condition.text})"
        return Term(text, inner.x, condition.x, inner.variables | condition.variables)

    def expectation(self, term):
        return (term.x * term.given) @ self.truth / (term.given @ self.truth)

    def expert(self):
        return self.random.choice([None, *self.model.experts, *self.model.experts])

    def judgment(self, *, is_fact=False, is_question=False):
        holds = is_fact or self.coherent or self.random.random() < 0.4
        confidence = None if is_fact else 1 if is_question else self.confidence()
        expert = None if is_fact or is_question else self.expert()
        if not is_fact and self.random.random() < 0.1:
            return self.preference(confidence, expert)
        term = self.term()
        lower, upper = self.interval(term, holds)
        ends = [(lower, None), (None, upper), *[(lower, upper)] * (" * " not in term.text)]
        return judgment(term, *self.random.choice(ends), confidence, expert)

    def preference(self, confidence, expert):
        pair = self.random.sample(list(self.model.decisions.items()), 2)
        (worse, low), (better, high) = sorted(pair, key=lambda each: self.expectation(each[1]))
        bound = Bound(high.x - low.x, high.given, confidence, expert)
        text = _held(f"prefer {better} to {worse}", confidence, expert)
        return Judgment(text, (bound,), high.variables | low.variables)

    def quarrel(self):
        """Two bounds that both hold only if their condition never happens: the seed of a partial loss."""
        for _ in range(30):
            term = self.term(linear=False)
            if not term.given.all() and len(set(term.x[term.given == 1])) > 1:
                low, high = sorted(self.interval(term, False)[0] for _ in range(2))
                ends = (high, None), (None, low)
                return [judgment(term, *each, self.confidence(), self.expert()) for each in ends]
        return []


class Extreme(Generator):
    """Probabilities down to 1e-12, payoffs from 1e-9 to 1e15, and bounds that touch or miss by a hair."""

    def declare(self):
        if self.shape == "states":
            return {"state": tuple(f"s{index}" for index in range(self.random.randint(2, 4)))}
        return dict.fromkeys("abc" if self.shape == "chain" else "ab", (False, True))

    def weight(self):
        return Fraction(self.random.randint(1, 9), 10 ** self.random.choice([0, 0, 3, 6, 9, 11]))

    def payoff(self):
        return self.random.randint(-9, 9) * Fraction(10) ** self.random.choice([-9, 0, 0, 0, 3, 9, 14])

    def interval(self, term, holds):
        least, most = min(term.x[term.given == 1]), max(term.x[term.given == 1])
        if least == most:
            return least, most
        share = (self.expectation(term) - least) / (most - least)
        unit = Fraction(1, 10 ** next(k for k in range(1, 99) if min(share, 1 - share) * 10**k >= 1))
        centre = share / unit + (0 if holds else self.random.choice([-3, -1, 1, 3, 30]))
        ends = (floor(centre), ceil(centre)) if holds else (round(centre), round(centre))
        return [least + min(max(end * unit, 0), 1) * (most - least) for end in ends]


class Degenerate(Generator):
    """So few different numbers that decisions tie, bounds repeat and optima are whole faces."""

    declare = Extreme.declare

    def weight(self):
        return Fraction(1)

    def payoff(self):
        return Fraction(self.random.randint(0, 2))

    def confidence(self):
        return Fraction(1)

    def interval(self, term, holds):
        if holds:
            return [self.expectation(term)] * 2
        least, most = min(term.x[term.given == 1]), max(term.x[term.given == 1])
        return [least + (most - least) * Fraction(self.random.randint(0, 2), 2)] * 2


class Small(Generator):
    """Few enough states for bisection in fractions."""

    declare = Extreme.declare


class Spread(Generator):
    """Nothing but probability intervals on the values of one variable."""

    judgment_count = 4, 9

    def declare(self):
        return {"state": tuple(f"s{index}" for index in range(self.random.randint(3, 5)))}

    def term(self, *, linear=True):
        event = self.model.event("state", self.random.choice(self.model.variables["state"]))
        is_negated = self.random.random() < 0.2
        return Term(f"P({'not ' * is_negated}{event.text})", abs(is_negated - event.x), event.given, event.variables)

    def preference(self, confidence, expert):
        return judgment(term := self.term(), *self.interval(term, True), confidence, expert)


class Sample(Generator):
    """Many states that are judged alike, as simulated rows are, and a few judgments about them all."""

    judgment_count = 0, 2

    def __init__(self, seed):
        super().__init__(seed, shape="states", coherent=True)
        model, states = self.model, self.model.variables["state"]
        spreads = [(Fraction(self.random.choice([0, 2, 10]), 10), self.confidence()) for _ in range(1 + seed % 2)]
        for spread, confidence in spreads:
            for state in states:
                event, ends = model.event("state", state), ((1 + sign * spread) / len(states) for sign in (-1, 1))
                term = Term(f"P({state})", event.x, event.given, event.variables)
                model.judgments.append(judgment(term, *ends, confidence))

    def declare(self):
        return {"state": tuple(f"s{index}" for index in range(40))}

    def weight(self):
        return Fraction(1)


class Large(Generator):
    """Enough decisions, bounds and states that the engine shows its solver only some of them at a time."""

    decision_count = 35, 45
    judgment_count = 25, 35

    def declare(self):
        if self.shape == "states":
            return {"state": tuple(f"s{index}" for index in range(30))}
        sizes = [2, 2, 3, 2, 2] if self.shape == "chain" else [5, 4, 3]
        return {name: tuple(f"{name}{index}" for index in range(size)) for name, size in zip("abcfg", sizes)}

    def payoff(self):
        return Fraction(self.random.randint(0, 99))


class LargeExtreme(Large, Extreme):
    """Too slow for the exact oracle, and large enough that the engine tries to prove its answers in floats."""

    decision_count = 8, 12
    judgment_count = 12, 20
    payoff = Extreme.payoff
