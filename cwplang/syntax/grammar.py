"""Lark turns grammar/cwp.lark into plain tables, which the lexer and the automaton run."""

from __future__ import annotations

import json
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from platformdirs import user_cache_path

from cwplang.files import write_atomically
from cwplang.model.names import RESERVED

if TYPE_CHECKING:
    from lark import Lark


class Tables(NamedTuple):
    pattern: str
    """Matches the next token, in a group named after its terminal."""
    spellings: dict[str, str]
    """The text of each keyword and sign, by its terminal's name."""
    actions: list[dict[str, int]]
    """For each state and symbol: the state to go to, or the complement of the number of the rule to reduce by."""
    rules: list[tuple[str, list[str], str | None]]
    """Each rule's symbol, its expansion, and the name of what it builds; None if it only hands on its one subtree."""
    start: int
    end: int


def grammar_text() -> str:
    """A wheel carries the grammar beside this file; a checkout has it at the top."""
    packaged = Path(__file__).with_name("cwp.lark")
    return (packaged if packaged.exists() else packaged.parents[2] / "grammar" / "cwp.lark").read_text("utf-8")


@cache
def grammar(*, strict: bool = False) -> Lark:
    from lark import Lark

    starts = ["statement", "trivia"]
    return Lark(grammar_text(), start=starts, parser="lalr", lexer="basic", keep_all_tokens=True, strict=strict)


@cache
def tables() -> Tables:
    """Building them takes longer than answering a small model, and even importing Lark shows, so they are kept."""
    stamp = zlib.crc32(grammar_text().encode() + Path(__file__).read_bytes())
    try:
        kept = user_cache_path("cwplang", appauthor=False, ensure_exists=True) / f"grammar-{stamp:08x}.json"
    except (OSError, RuntimeError):
        return _tabulated(grammar())
    # The file is a JSON list of the tables and their checksum, so that damage of any kind is seen.
    with suppress(OSError, ValueError):
        whole = kept.read_bytes()
        data = whole.rpartition(b",")[0] + b"]"
        if whole == _with_checksum(data):
            return Tables(*json.loads(data))
    built = _tabulated(grammar())
    with suppress(OSError):
        write_atomically(kept, _with_checksum(json.dumps(built).encode()))
    return built


def _with_checksum(data: bytes) -> bytes:
    return b"%s,%d]" % (data[:-1], zlib.crc32(data))


def spellings() -> dict[str, str]:
    return tables().spellings


@cache
def keywords() -> frozenset[str]:
    return frozenset(text for text in spellings().values() if text.isalpha())


@cache
def statement_keywords() -> frozenset[str]:
    """The keywords that open a statement."""
    opening = tables().actions[tables().start]
    return frozenset(spellings()[kind] for kind in opening if kind in spellings()) & (keywords() - RESERVED | {"for"})


def _tabulated(lark: Lark) -> Tables:
    from lark.parsers.lalr_analysis import Shift

    table = lark.parse_interactive(start="statement").parser_state.parse_conf
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    actions = [
        {symbol: target if action is Shift else ~numbers[target] for symbol, (action, target) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    rules = []
    for rule in lark.rules:
        hands_on = rule.options.expand1 and len(rule.expansion) == 1 and not rule.alias
        builds = None if hands_on else rule.alias or rule.origin.name
        rules.append((rule.origin.name, [symbol.name for symbol in rule.expansion], builds))
    spelled = {each.name: each.pattern.value for each in lark.terminals if each.pattern.type == "str"}
    return Tables(_pattern(lark, spelled), spelled, actions, rules, table.start_state, table.end_state)


def _pattern(lark: Lark, spelled: dict[str, str]) -> str:
    """The terminals in Lark's order. Keywords match as names and single signs as strays: their text tells them apart.

    The end of the text matches with no group, so that trailing space is passed over once.
    """
    terminals = sorted(lark.terminals, key=lambda each: (-each.priority, -each.pattern.max_width))
    ignored = "|".join(each.pattern.to_regexp() for each in terminals if each.name in lark.ignore_tokens)
    skipped = {*lark.ignore_tokens, *(kind for kind, text in spelled.items() if text.isalpha() or len(text) == 1)}
    choices = "|".join(f"(?P<{each.name}>{each.pattern.to_regexp()})" for each in terminals if each.name not in skipped)
    return rf"(?:{ignored})*+(?:{choices}|\Z)"
