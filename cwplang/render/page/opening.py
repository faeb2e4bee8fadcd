"""The top of a report: the recommendation of the whole model or, if it has no decisions, the last answer."""

from dataclasses import replace
from typing import NamedTuple

from cwplang.diagnostics import Code, Diagnostic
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


def is_overtaken(diagnostic: Diagnostic, recommendation: Result | None) -> bool:
    """Whether it warns that a statement below the last query changes nothing, although the recommendation takes it in."""
    change = recommendation and recommendation.change
    return bool(change and diagnostic.code is Code.NO_EFFECT and diagnostic.span == change.span)
