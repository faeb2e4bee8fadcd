"""Reads XML into elements that know their place in the file. It expands no entities, and opens no other file."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source, Span, excerpt
from cwplang.importing.refusals import bad_import

_START_TAG = re.compile(r"""<(?:[^>"']+|"[^"]*"|'[^']*')*""")
_ENTITY = re.compile(r"&(?!#|(?:amp|lt|gt|quot|apos);)([^;]*);")


@dataclass(slots=True, eq=False, repr=False)
class Element:
    tag: str
    attributes: dict[str, str]
    span: Span
    """Its opening `<tag`."""
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    """The text between its children."""

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    @property
    def shown(self) -> str:
        """For a message."""
        return excerpt(f"<{self.tag}>")

    def attribute(self, name: str) -> str:
        """One that must be there."""
        if not (value := self.attributes.get(name, "").strip()):
            raise bad_import(self.span, f"{self.shown} has no {name}", f'add {name}="..." to it')
        return value

    def unsupported(self, parent: "Element", allowed: Collection[str]) -> Problem:
        """The error for this element, where only those with the allowed tags can stand."""
        advice = f"remove it, or rewrite it with what can stand here: {', '.join(allowed)}" if allowed else "remove it"
        return bad_import(self.span, f"{self.shown} in {parent.shown} can't be imported", advice)


def read_xml(source: Source) -> Element:
    """The root. The text is decoded already, so an encoding that it declares is ignored."""
    return _Reader(source).root()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._open = [Element("", {}, Span(source, 0, 0))]
        self._elements = self._declared_attributes = 0
        self._has_outside_declarations = False
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._open.pop()
        parser.CharacterDataHandler = lambda text: self._open[-1].pieces.append(text)
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        parser.AttlistDeclHandler = self._count_declared_attribute
        parser.NotStandaloneHandler = self._note_outside_declarations

    def root(self) -> Element:
        try:
            self._parser.Parse(self._source.text, True)
        except expat.ExpatError as error:
            message = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            advice = "correct it here, or export the file again; in text, write & as &amp; and < as &lt;"
            raise bad_import(self._here(1), message, advice) from None
        return self._open[0].children[0]

    def _here(self, length: int) -> Span:
        starts, end = self._source.line_starts, len(self._source.text)
        start = starts[min(self._parser.CurrentLineNumber, len(starts)) - 1] + self._parser.CurrentColumnNumber
        return Span(self._source, min(start, end), min(start + length, end))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, self._here(len(tag) + 1))
        self._elements += 1
        if self._elements > limits.XML_ELEMENTS:
            message = f"the file is past the limit of {limits.XML_ELEMENTS:,} XML elements"
            raise Problem(Code.LIMIT, element.span, message, "keep only the part that your question needs")
        if self._has_outside_declarations:
            # Expat then drops an unknown entity from an attribute in silence.
            start_tag = _START_TAG.match(self._source.text, element.span.start)
            if start_tag and (entity := _ENTITY.search(start_tag[0])):
                self._refuse_entity(entity[1])
        self._open[-1].children.append(element)
        self._open.append(element)

    def _note_outside_declarations(self) -> int:
        self._has_outside_declarations = True
        return 1

    def _refuse_entity(self, name: str, *_: object) -> NoReturn:
        message = f"the file has an XML entity, {excerpt(name)}, and entities are not expanded"
        raise bad_import(self._here(1), message, "write its text wherever it is used, and delete its declaration")

    def _count_declared_attribute(self, *_: object) -> None:
        """Expat goes through an element's declared attributes each time that it meets the element."""
        self._declared_attributes += 1
        if self._declared_attributes > limits.XML_DECLARED_ATTRIBUTES:
            message = f"the DOCTYPE is past the limit of {limits.XML_DECLARED_ATTRIBUTES:,} attributes"
            raise Problem(Code.LIMIT, self._here(1), message, "delete the DOCTYPE, which is not needed")
