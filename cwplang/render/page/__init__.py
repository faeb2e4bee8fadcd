"""Answers laid out as HTML: one for a notebook, or a whole model's as a report. Neither needs anything from outside.

Users' text reaches the page only through the templates, which escape it.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cwplang import __version__
from cwplang.control import Control
from cwplang.diagnostics import Diagnostic, Source
from cwplang.queries.result import Result
from cwplang.render.page.contents import Contents, anchor
from cwplang.render.page.listing import Listings
from cwplang.render.page.opening import is_overtaken, main_answer, opening
from cwplang.render.page.section import remark, section
from cwplang.render.prose import printable


class Inputs(NamedTuple):
    """All that a reader needs to get the same answers."""

    sources: Sequence[Source]
    """The model, then the files that it includes and the queries typed beside it."""
    tables: Sequence[str] = ()
    settings: Mapping[str, str] = {}


def fragment(result: Result) -> str:
    """One answer with its figures. Its styles apply to nothing outside it."""
    return _templates().get_template("fragment.html").render(answer=section(result))


def report(
    title: str,
    results: Sequence[Result],
    inputs: Inputs,
    diagnostics: Sequence[Diagnostic] = (),
    control: Control | None = None,
    recommendation: Result | Diagnostic | None = None,
    ranking: Result | None = None,
) -> str:
    """A whole page: the recommendation, each answer, and then the model.

    If an error prevented the recommendation, the page opens with that and with the `ranking`, one of the results.
    """
    control = control or Control()
    control.begin("writing the report", len(results))
    advice = recommendation if isinstance(recommendation, Result) else None
    listings, contents, sections = Listings(inputs.sources), Contents([*results, advice] if advice else results), []
    for number, result in enumerate(results, 1):
        control.checkpoint()
        sections.append(section(result, anchor(number), listings, contents))
        control.advance()
    return (
        _templates()
        .get_template("report.html")
        .render(
            title=title,
            version=__version__,
            opening=advice and opening(advice, listings, contents),
            refusal=recommendation.full_message if isinstance(recommendation, Diagnostic) else None,
            answers=sections,
            main_answer=sections[main_answer(results)] if results else None,
            ranking=next((each for each, result in zip(sections, results) if result is ranking), None),
            remarks=[remark(each, listings) for each in diagnostics if not is_overtaken(each, advice)],
            tables=[listings.name(path) for path in inputs.tables],
            settings=inputs.settings,
            files=listings.files(),
        )
    )


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader(__name__, "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _visible(value: object) -> object:
    """Spells out control characters, and the stray bytes that a file's name may hold."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value).encode(errors="backslashreplace").decode()
    return value
