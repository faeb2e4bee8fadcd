"""Inputs for a fuzzer to start from, and changes to them that the parser is likely to let through."""

import datetime
import io
import re
import zipfile
from functools import cache

from openpyxl import Workbook
from support import EXAMPLES, ROOT

from cwplang.syntax.grammar import spellings

EXTREMES = ["0", "1", "-1", "2", "0.5", "1e-12", "1e15", "1e308", "1e400", "1e-400", "1e4999", "1e-4999", "1/3", "1/0"]
EXTREMES += ["100%", "0.999999999999", "(1 - 1e-30)", "sqrt(2)", "exp(-700)"]
WORDS = [*EXTREMES, *spellings().values(), "P(", "E(", "U(", "W(", '""', '"a b"']

CELLS = [
    "",
    " ",
    "NA",
    "nan",
    "inf",
    "-",
    "#DIV/0!",
    "0",
    "-0",
    "1",
    "1,200",
    "1.200",
    "1.200,5",
    "(5)",
    "$1",
    "5 €",
    "30%",
]
CELLS += [
    "1e400",
    "1e-400",
    "1e99999",
    "9" * 5001,
    "1/3",
    "1/0",
    "１２",
    "²",
    "٣",
    "total",
    "true",
    "yes",
    "dry",
    "Wet",
]
CELLS += [
    "low",
    "high",
    "name",
    "oil",
    "rain",
    "demand",
    "else",
    "not",
    "not low",
    "low or mid",
    "demand > 100",
    "P(low)",
]
CELLS += [
    "demand = 100",
    "state",
    "s1",
    "a[1]",
    "[",
    '"',
    'a"b',
    "a\nb",
    "\0",
    "\ufeff",
    ",",
    ";",
    "\t",
    "|",
    "\r",
    "\x1b[2J",
]
TABLES = [
    [["name", "low", "mid", "high"], ["drill", -70, 50, 200], ["sell", 10, 10.5, 10], ["total", -60, 60.5, 210]],
    [["Payoffs"], [], ["name", 100, 200, 300], ["small", "$1,200.50", "($3)", "$0"], ["large", 1, 2, 3]],
    [["oil", "rain", "demand"], ["dry", True, 100], ["Wet", "NA", 200], ["", False, ""]],
    [["name", "low", "base", "high", "confidence"], ["a", "1%", "2%", "5%", 0.5], ["b", -3, "", 4, ""]],
    [["name", "low", "high", "seen"], ["ann", "10,5", "20,5", datetime.date(2020, 1, 2)], ["bo", "", 30, "30%"]],
]

IMPORTS = sorted((ROOT / "tests" / "importing" / "data").iterdir())
WIDENINGS = "0", "0.1", "1"
_SCRAPS = [*'"#;,|(){}<>/\\\n\r\0é\u2028', "", "/*", "//", "&#10;", "&quot;", "&x;", "chance", "true", "rest", "P"]
_AMOUNTS = ["0", "1", "-1", "0.5", "1e999", "1e-499", "1e400", "1e-95", "1e95", "1e-12", "0.999999999999999999", "40"]

_KINDS = [r"(?<![\w.])\d+(?:\.\d+)?%?", r"\b[a-z_]\w*\b(?!\()", r"[<>]=?|[-+*/^]", r"\b\w+(?=\()", r"\w+\([^()]*\)"]
_XML_PIECES = re.compile(r'(?<=>)[^<]+(?=<)|(?<==")[^"]*(?=")')
_XML_VALUES = [
    "A0",
    "A1",
    "B2",
    "A1:C3",
    "C3:A1",
    "A9:B12",
    "ZZ1",
    "A9999",
    "XFD1048576",
    "4294967295",
    "b",
    "e",
    "s",
    "d",
]


@cache
def models():
    """Without comments, where a mutation would be wasted."""
    paths = [*EXAMPLES, *sorted((ROOT / "tests").glob("*.cwp"))]
    return [re.sub(r"(?m)^#.*\n| +#.*", "", path.read_text("utf-8")) for path in paths]


def mutated_model(text, random):
    """With a word changed for another of its kind, or a line dropped, moved or borrowed."""
    lines = text.split("\n")
    at = random.randrange(len(lines))
    match random.randrange(8):
        case 0:
            del lines[at]
        case 1:
            lines.insert(random.randrange(len(lines)), lines.pop(at))
        case 2:
            lines.insert(at, random.choice(random.choice(models()).split("\n")))
        case 3 | 4:
            return _replaced(text, re.compile(_KINDS[0]), EXTREMES, random)
        case _:
            kind = re.compile(random.choice(_KINDS))
            return _replaced(text, kind, kind.findall(random.choice([text, text, random.choice(models())])), random)
    return "\n".join(lines)


def mutated_import(text, random):
    """With a number, a word or a tag changed. A word changed everywhere often leaves the file well-formed."""
    pieces = re.findall(random.choice([r"<[^<>]*/>|", ""]) + r"[\w.]+|\s+|.", text) or [""]
    at, new = random.randrange(len(pieces)), random.choice(random.choice([_SCRAPS, _AMOUNTS, pieces, pieces]))
    match random.randrange(5):
        case 0:
            return _replaced(text, re.compile(r"(?<![\w.])\d[\d.]*([eE]-?\d+)?"), _AMOUNTS, random)
        case 1:
            kind = re.compile(random.choice([r"<[^<>]*/>", r'(?<==")[^"]*', r"(?m)^.*$"]))
            return _replaced(text, kind, kind.findall(text), random)
        case 2 | 3:
            old = random.choice([each for each in pieces if each.isalnum()] or [""])
            new = random.choice([new, old + new])
            pieces = [new if each == old else each for each in pieces]
        case _:
            pieces[at : at + random.randint(0, 3)] = [new]
    return "".join(pieces)


def tables():
    for rows in TABLES:
        yield workbook(rows)
        for separator, encoding in (",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16"):
            yield delimited(rows, separator).encode(encoding)


def delimited(rows, separator, line_end="\n"):
    def written(cell):
        return '"' + cell.replace('"', '""') + '"' if re.search(f'["\n{separator}]', cell) else cell

    return "".join(separator.join(written(str(cell)) for cell in row) + line_end for row in rows)


def workbook(rows, merged=None):
    book, stream = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([re.sub(r"[\0-\x08\x0b-\x1f]", "", cell) if isinstance(cell, str) else cell for cell in row])
    if merged:
        book.active.merge_cells(merged)
    book.save(stream)
    return stream.getvalue()


def mutated_table(data, random):
    """A workbook is changed inside its archive, whose checksums would stop any other change."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # Whatever is wrong with it, it is then mutated as text.
        members = {}
    if not members:
        return _replaced(data.decode("latin-1"), re.compile(r"[^,;\t\n]*"), _BYTE_CELLS, random).encode("latin-1")
    name = random.choice([*members, *(name for name in members if "sheet" in name for _ in range(12))])
    changed = _replaced(members[name].decode("latin-1"), _XML_PIECES, _BYTE_CELLS + _XML_VALUES * 3, random)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for each, content in (members | {name: changed.encode("latin-1")}).items():
            archive.writestr(zipfile.ZipInfo(each), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


_BYTE_CELLS = [cell.encode().decode("latin-1") for cell in CELLS]


def _replaced(text, kind, others, random):
    places = list(kind.finditer(text))
    if not places or not others:
        return text
    place = random.choice(places)
    return text[: place.start()] + random.choice(others) + text[place.end() :]
