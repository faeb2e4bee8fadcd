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
from cwplang.queries.choose import ChooseResult
from cwplang.queries.rank import RankResult
from cwplang.queries.result import Result
from cwplang.render.page.contents import Contents, anchor
from cwplang.render.page.listing import Listings
from cwplang.render.page.section import Section, remark, section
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
) -> str:
    """A whole page: the conclusion, each answer, and then the model."""
    control = control or Control()
    control.begin("writing the report", len(results))
    listings, contents, sections = Listings(inputs.sources), Contents(results), []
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
            conclusion=_conclusion(results, sections),
            panels=[section for result, section in zip(results, sections) if result.query == "panel"][-1:],
            answers=sections,
            remarks=[remark(each, listings) for each in diagnostics],
            tables=[listings.name(path) for path in inputs.tables],
            settings=inputs.settings,
            files=listings.files(),
        )
    )


def _conclusion(results: Sequence[Result], sections: Sequence[Section]) -> Section | None:
    """The last plain word on the decision, since a later query sees more of the model. Failing that, the last answer."""

    def weight(at: int) -> tuple[int, ...]:
        result = results[at]
        if not isinstance(result, RankResult | ChooseResult):
            return (0, at)
        is_at_level = isinstance(result, ChooseResult) and result.at is not None
        return (1, not result.given, not result.by, len(result.by or ()), not is_at_level, at)

    return sections[max(range(len(results)), key=weight)] if results else None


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
