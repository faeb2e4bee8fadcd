"""What an xlsx file says of a sheet besides its values: how far it reaches, what is hidden, what was never calculated."""

import posixpath
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

_TRUE = ("1", "true")


@dataclass
class Survey:
    """Rows and columns count from 0."""

    rows: set[int] = field(default_factory=set)
    """Those with a value or a formula. A sheet's own record of its size counts formats too."""
    columns: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    """The row and column of each formula that has no result."""


class Package:
    """An xlsx file's parts. Raises LookupError, ValueError, SyntaxError or ExpatError if they are damaged."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self._sheets: dict[str, str] = {}
        self._has_results = True
        main = next((part for kind, part in self._links("").values() if kind.endswith("/officeDocument")), "")
        if main.endswith(".xml"):
            book, links = ElementTree.fromstring(archive.read(self._parts[main])), self._links(main)
            for sheet in book.iterfind("{*}sheets/{*}sheet"):
                for link in (value for key, value in sheet.items() if key.endswith("}id") and value in links):
                    self._sheets[sheet.get("name", "")] = links[link][1]
            # A script can't calculate. It leaves a 0, or an old result, and this request to whoever opens the file.
            self._has_results = not any(each.get("fullCalcOnLoad") in _TRUE for each in book.iterfind("{*}calcPr"))

    def survey(self, sheet: str) -> Survey | None:
        """None if the sheet is not kept as xlsx keeps one, as in an xlsb or ods file."""
        if sheet not in self._sheets:
            return None
        with self._archive.open(self._parts[self._sheets[sheet]]) as stream:
            surveyor = _Surveyor(has_results=self._has_results)
            surveyor.parser.ParseFile(stream)
        return surveyor.found

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the target of each link from a part, by its id."""
        folder, name = posixpath.split(part)
        listing = self._parts.get(posixpath.join(folder, "_rels", f"{name}.rels"))
        links = {}
        for link in ElementTree.fromstring(self._archive.read(listing)) if listing else ():
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
            links[link.get("Id", "")] = link.get("Type", ""), target.lstrip("/").lower()
        return links


class _Surveyor:
    """Reads a sheet's XML as a stream. A formula counts as uncalculated until its result turns up."""

    def __init__(self, *, has_results: bool) -> None:
        self.found = Survey()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self._has_results = has_results
        self._row = self._column = -1
        self._is_text = self._awaits_result = self._is_in_cell = False

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        found, name = self.found, tag.rpartition(":")[2]
        if name not in ("v", "is"):
            self._expect_no_result()
        if name == "c":
            place = attributes.get("r", "")
            self._column = _column_number(letters) if (letters := place.rstrip("0123456789")) else self._column + 1
            self._row = int(place[len(letters) :]) - 1 if letters else self._row
            self._is_text, self._is_in_cell = attributes.get("t") == "str", True
        elif name in ("v", "is", "f") and self._is_in_cell:
            found.rows.add(self._row)
            found.columns.add(self._column)
            if name == "f":
                found.uncalculated.append((self._row, self._column))
                self._awaits_result = self._has_results
            elif self._awaits_result and (self._is_text or name == "is"):
                self._take_result()  # It may be the empty text.
            elif self._awaits_result:
                self.parser.CharacterDataHandler = lambda text: self._take_result() if text.strip() else None
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in _TRUE or attributes.get("ht") == "0":
                found.hidden_rows.add(self._row)
        elif name == "col" and "min" in attributes:
            if attributes.get("hidden") in _TRUE or attributes.get("width") == "0":
                found.hidden_columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))
        elif name == "extLst":  # The rules of validation and formatting in it have formulas too.
            self._is_in_cell = False

    def _take_result(self) -> None:
        self.found.uncalculated.pop()
        self._expect_no_result()

    def _expect_no_result(self) -> None:
        if self._awaits_result:
            self._awaits_result, self.parser.CharacterDataHandler = False, None


@cache
def _column_number(letters: str) -> int:
    if len(letters) > 3:
        raise ValueError(f"there is no column {letters[:10]}")
    return int(sum(26**at * (ord(letter) - ord("@")) for at, letter in enumerate(reversed(letters.upper())))) - 1
