"""The top of a report: the recommendation of the whole model or, if it has no decisions, its main answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cwplang.diagnostics import Code, Diagnostic
from cwplang.queries.bounds import BoundsResult
from cwplang.queries.result import Result
from cwplang.render.answers import what_if
from cwplang.render.page.contents import Contents
from cwplang.render.page.listing import Link, Listings
from cwplang.render.page.section import Section, section
from cwplang.render.page.tables import Table


class Opening(NamedTuple):
    advice: Section
    """Its blocks are those above the figure."""
    as_table: Table | None
    """What the figure shows."""
    notes: Section
    """Its blocks are those below."""
    unasked: Link | None
    """The first line that it takes in and no other answer does."""


def opening(recommendation: Result, listings: Listings, contents: Contents) -> Opening:
    """The model's title heads the page, so the headline goes without it."""
    whole = section(replace(recommendation, title=None), "conclusion", listings, contents)
    blocks, unasked = whole.blocks, recommendation.change and listings.link(recommendation.change.span)
    tables = {at: each for at, each in enumerate(blocks) if isinstance(each, Table)}
    at = next((at for at, each in tables.items() if list(each.headings) == what_if.HEADINGS), len(blocks))
    above, below = whole._replace(blocks=blocks[:at]), whole._replace(blocks=blocks[at + 1 :], pictures=())
    return Opening(above, tables.get(at), below, unasked)


def main_answer(results: Sequence[Result]) -> int:
    """The position of the first plain `bounds` of the model as it ends, which says how likely or how much.

    Failing that it is the last answer, but `show` concludes nothing and comes only for want of another.
    """
    concluding = [at for at, each in enumerate(results) if each.query != "show"] or [len(results) - 1]
    final = max((at for at in concluding if results[at].change), default=0)
    return next((at for at in concluding if at >= final and _is_plain_bounds(results[at])), concluding[-1])


def _is_plain_bounds(result: Result) -> bool:
    return isinstance(result, BoundsResult) and result.at is None and result.confidence is None and not result.by


def is_overtaken(diagnostic: Diagnostic, recommendation: Result | None) -> bool:
    """Whether it warns that a statement below the last query changes nothing, although the recommendation takes it in."""
    change = recommendation and recommendation.change
    return bool(change and diagnostic.code is Code.NO_EFFECT and diagnostic.span == change.span)
