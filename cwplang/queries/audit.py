"""`audit`: does an expert's updating meet Wakker's conditions, and which Carnap rule comes closest to it?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, product
from typing import NamedTuple

from flint import fmpq

from cwplang.engine.groups import Engine
from cwplang.model.model import Model
from cwplang.model.plan import Audit, Reply
from cwplang.model.rational import ONE
from cwplang.queries.carnap_fit import fit
from cwplang.queries.result import Ref, Result

SAME = fmpq(5, 1000)
"""Answers this close count as equal."""


class Condition(StrEnum):
    RELATEDNESS = "relatedness"
    EXCHANGEABILITY = "exchangeability"
    CAUSALITY = "causality"


class Violation(NamedTuple):
    kind: Condition
    lines: tuple[int, ...]
    answers: tuple[Ref, ...]


@dataclass(frozen=True, kw_only=True)
class AuditResult(Result):
    query = "audit"
    variable: str
    violations: tuple[Violation, ...]
    lambda_: float | None
    never_learns: bool
    """Whether the best fit ignores the cases, as an infinite λ would."""
    prior: dict[str, float | None]
    residual: float


def answer(_: Engine, __: Model, request: Audit) -> AuditResult:
    found = {frozenset(replies): _violation(kind, replies) for kind, replies in _breaches(request.replies)}
    best = fit(request.replies, len(request.variable.values))
    return AuditResult(
        variable=request.variable.name,
        violations=tuple(sorted(found.values(), key=lambda violation: violation.lines)),
        lambda_=best.strength,
        never_learns=best.never_learns,
        prior=dict(zip(request.variable.values, best.prior)),
        residual=best.residual,
    )


def _violation(kind: Condition, replies: Sequence[Reply]) -> Violation:
    origins = sorted({reply.origin for reply in replies}, key=lambda origin: origin.order)
    refs = tuple(Ref.at(origin, origin.span.text) for origin in origins)
    return Violation(kind, tuple(sorted({ref.line for ref in refs})), refs)


def _breaches(replies: Sequence[Reply]) -> Iterator[tuple[Condition, Sequence[Reply]]]:
    by_cases: dict[tuple[int, ...], dict[int, list[Reply]]] = defaultdict(lambda: defaultdict(list))
    by_counts: dict[tuple[int, int, int], list[Reply]] = defaultdict(list)
    for reply in replies:
        by_cases[tuple(sorted(reply.cases))][reply.value].append(reply)
        by_counts[reply.value, len(reply.cases), reply.cases.count(reply.value)].append(reply)

    def after(cases: tuple[int, ...], more: int, value: int) -> list[Reply]:
        return by_cases.get(tuple(sorted((*cases, more))), {}).get(value, [])

    for alike in by_counts.values():
        for one, other in combinations(alike, 2):
            if abs(one.probability - other.probability) > SAME:
                is_reordered = sorted(one.cases) == sorted(other.cases)
                yield Condition.EXCHANGEABILITY if is_reordered else Condition.CAUSALITY, (one, other)
    for cases, by_value in by_cases.items():
        for value, answers in by_value.items():
            for before, later in product(answers, after(cases, value, value)):
                if later.probability <= before.probability:
                    yield Condition.RELATEDNESS, (before, later)
        for i, j in combinations(by_value, 2):
            for four in product(by_value[i], after(cases, i, j), by_value[j], after(cases, j, i)):
                a, b, c, d = (reply.probability for reply in four)
                # Small answers have small products, which a slip in each answer moves far less than SAME.
                if abs(a * b - c * d) > SAME * min(a + b + c + d, ONE):
                    yield Condition.EXCHANGEABILITY, four
