"""Loading grammar/cwp.lark, and what it says about words."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from lark import Lark
from platformdirs import user_cache_path

from cwplang.model.names import RESERVED
from cwplang.syntax.builder import TreeBuilder


def grammar_text() -> str:
    """A wheel carries the grammar beside this file; a checkout has it at the top."""
    packaged = Path(__file__).with_name("cwp.lark")
    return (packaged if packaged.exists() else packaged.parents[2] / "grammar" / "cwp.lark").read_text("utf-8")


def build(*, cache_file: Path | None = None, strict: bool = False) -> Lark:
    return Lark(
        grammar_text(),
        start=["statement", "trivia"],
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        transformer=TreeBuilder(),
        strict=strict,
        cache=str(cache_file) if cache_file else False,
    )


@cache
def grammar() -> Lark:
    """Building the tables takes longer than answering a small model, so Lark keeps them, and checks that they are fresh.

    They are a pickle: they go in the user's own cache folder, never in the shared temporary one that Lark would choose.
    """
    with suppress(OSError, RuntimeError):
        folder = user_cache_path("cwplang", appauthor=False, ensure_exists=True)
        return build(cache_file=folder / "grammar.tables")
    return build()


@cache
def spellings() -> dict[str, str]:
    """The text of each keyword and sign, by its terminal's name."""
    return {terminal.name: terminal.pattern.value for terminal in grammar().terminals if terminal.pattern.type == "str"}


@cache
def keywords() -> frozenset[str]:
    return frozenset(text for text in spellings().values() if text.isalpha())


@cache
def kinds_of_keywords() -> dict[str, str]:
    return {text: kind for kind, text in spellings().items() if text in keywords()}


@cache
def token_pattern() -> re.Pattern[str]:
    """The grammar's terminals as one pattern, in Lark's order, which scans three times as fast as Lark's lexer.

    Keywords match as names. The end of the text matches with no group, so that trailing space is passed over once.
    """
    terminals = sorted(grammar().terminals, key=lambda each: (-each.priority, -each.pattern.max_width))
    ignored = "|".join(each.pattern.to_regexp() for each in terminals if each.name in grammar().lexer_conf.ignore)
    skipped = {*grammar().lexer_conf.ignore, *kinds_of_keywords().values()}
    choices = "|".join(f"(?P<{each.name}>{each.pattern.to_regexp()})" for each in terminals if each.name not in skipped)
    return re.compile(rf"(?:{ignored})*+(?:{choices}|\Z)")


@cache
def statement_keywords() -> frozenset[str]:
    """The keywords that open a statement."""
    opening = grammar().parse_interactive(start="statement").choices()
    return frozenset(spellings()[kind] for kind in opening if kind in spellings()) & (keywords() - RESERVED | {"for"})
