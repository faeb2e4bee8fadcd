"""Syntax errors in the analyst's words. No message shows a terminal's name."""

import unicodedata
from itertools import pairwise

from cwplang import limits
from cwplang.diagnostics import Code, Note, Problem, Span, closest, listed
from cwplang.model.names import RESERVED
from cwplang.syntax.grammar import keywords, spellings, statement_keywords
from cwplang.syntax.lexer import Token, Tokens
from cwplang.syntax.tree import ANY_NAME, ANY_VARIABLE

# What people type from habit, and what it is here. Two-character habits are looked for first.
HABITS = {
    "=>": ">=", "=<": "<=", "<>": "!=", "&&": "and", "||": "or", "**": "^", "//": "#", "+-": "+/-", "->": "implies",
    "&": "and", "!": "not", "–": "-", "—": "-", "÷": "/", "·": "*", "∈": "in", "∩": "and", "∪": "or", "∣": "|",
}  # fmt: skip
QUOTES = "'`“”‘’„«»"
CAPTIONS = "title", "unit"

FORMS = {
    "states": "states dry, wet, soaking",
    "variable": "variable oil: dry, wet   or   variable rain, strike",
    "continuous": "continuous reserves in [1, 1000] log",
    "quantiles": "quantiles reserves [10%: 8, 50%: 38, 90%: 248]",
    "even": "even reserves",
    "let": "let cost = 80",
    "decision": "decision drill = [-70, 50, 200]",
    "decisions": 'decisions from "payoffs.csv"',
    "assume": "assume not (dry and closed)",
    "stakes": "stakes range",
    "settle": "settle least_loss",
    "title": 'title "Raise the barrier?"',
    "unit": 'unit "k€"',
    "prefer": "prefer drill to sell @ 0.4",
    "uniform": "uniform oil within 20% @ 0.5",
    "carnap": "carnap oil lambda = 4 { P(dry) = 0.5 }",
    "observe": "observe dry: 22, wet: 12",
    "bet": "bet 1000 on rain ~ 300",
    "tradeoff": "tradeoff 0 to 10 ~ 10 to 25",
    "utility": "utility(x) = 1 - exp(-x / 500)",
    "weighting": "weighting prelec(0.65)",
    "expert": "expert alice weight 2 { P(wet) >= 0.3 }",
    "for": "for q in 1..3 { ... }",
    "include": 'include "common.cwp"',
    "independent": "independent t1, t2 given ill",
    "audit": "audit disease { after flu: P(flu) = 0.36 }",
    "after": "after flu, cold: P(flu) = 0.3",
    "rank": "rank   or   rank given positive",
    "bounds": "bounds P(wet), E(drill) at 0.05",
    "mbr": "mbr P(wet)",
    "recommend": "recommend   or   recommend given positive",
    "tornado": "tornado P(wet)",
    "infer": "infer P(wet) >= 0.2",
    "explain": "explain drill",
    "value": "value of seismic",
    "sweep": "sweep cost in 50..100 step 10",
}


def unclosed(opener: Token, closer: str, stranger: Token | None = None) -> Problem:
    notes = [Note(stranger.span, f"this `{stranger.text}` does not match it")] if stranger else []
    return Problem(Code.UNCLOSED, opener.span, f"this `{opener.text}` is never closed", f"add the `{closer}`", notes)


def unopened(closer: Token) -> Problem:
    return Problem(Code.SYNTAX, closer.span, f"this `{closer.text}` closes nothing", "remove it", fix="")


def brace_on_next_line(brace: Token) -> Problem:
    return Problem(
        Code.SYNTAX, brace.span, "a block opens on its statement's own line", "move this `{` up to the line above"
    )


def too_deep(opener: Token) -> Problem:
    message = f"brackets are nested past the limit of {limits.NESTING} deep"
    return Problem(Code.LIMIT, opener.span, message, "name the inner parts with `let`")


def stray(token: Token) -> Problem:
    """A character that is no part of the language, alone or inside a name."""
    at = next((i for i, each in enumerate(token.text) if not (("_" if i else "") + each).isidentifier()), 0)
    character = token.text[at]
    span = token.span._replace(start=token.span.start + at, end=token.span.start + at + 1)
    if character == '"':
        return Problem(Code.UNCLOSED, span, "this quote is never closed", 'add the `"` on the same line')
    shown = f"`{character}`" if character.isprintable() else f"the hidden character U+{ord(character):04X}"
    message = f"{shown} has no meaning here"
    if character in HABITS:
        return Problem(Code.SYNTAX, span, message, f"did you mean `{HABITS[character]}`?", fix=HABITS[character])
    if character in QUOTES:
        return Problem(Code.SYNTAX, span, message, 'quote a name with straight double quotes: "dry well"')
    if character == "%":
        return Problem(Code.SYNTAX, span, message, "a percent sign follows its number directly: 30%")
    if unicodedata.category(character) == "Sc":
        return Problem(Code.SYNTAX, span, message, "write amounts without a currency sign", fix="")
    return Problem(Code.SYNTAX, span, message, "remove it or, if it is part of a name, put the name in double quotes")


def unexpected(tokens: Tokens, at: int, accepted: set[str]) -> Problem:
    """The parser could not take `tokens[at]`, and could have taken any of `accepted`."""
    token = tokens[at]
    if problem := _wrong_opening(tokens, at) or _habit(tokens, at):
        return problem
    if token.type == "STRAY":
        return stray(token)
    if token.text in (")", "]") and not _inside_brackets(tokens.texts[:at]):
        return unopened(token)

    wanted = "words in double quotes" if at == 1 and tokens.texts[0] in CAPTIONS else _describe(accepted)
    if token.type == "$END":
        message = f"the statement stops short after `{tokens[at - 1].text[:40]}`"
        message += f": expected {wanted}" if wanted else ""
    elif wanted:
        message = f"expected {wanted}, not `{token.text[:40]}`"
    else:
        message = f"`{token.text[:40]}` doesn't belong here"
    return Problem(Code.SYNTAX, token.span, message, _advice(tokens, at, accepted))


def plus_minus(plus: Token, minus: Token) -> Problem:
    """It would parse, as adding a negative number, and the model would be silently wrong."""
    advice = "did you mean `+/-`? To add a negative number, put a space between the signs"
    return Problem(
        Code.SYNTAX, plus.span.through(minus.span), "`+-` is not how a tolerance is written", advice, fix="+/-"
    )


def apparent_declarations(tokens: Tokens) -> frozenset[str]:
    """The names that a statement which could not be parsed was probably meant to declare."""
    words = [
        text.strip('"') for kind, text in zip(tokens.kinds, tokens.texts) if kind == "STRING" or text.isidentifier()
    ]
    keyword = _keyword_like(words[0]) if words else None
    if words[1:2] == ["from"] or (words and words[0] in ("include", "for", "expert")):
        return frozenset([ANY_NAME])
    if keyword in ("states", "variable", "chance"):
        return frozenset([ANY_VARIABLE, *words[1:]])
    if keyword in ("let", "decision", "decisions", "unknown", "unknowns", "continuous"):
        return frozenset(words[1:2])
    return frozenset(words[:1] if tokens.texts[1:2] == ["="] else ())


def misspelt_keyword(word: str, span: Span) -> Problem | None:
    """For the first word of what is no statement."""
    if keyword := _keyword_like(word):
        return Problem(
            Code.SYNTAX, span, f"no statement starts with `{word}`", f"did you mean `{keyword}`?", fix=keyword
        )
    return None


def _keyword_like(word: str) -> str | None:
    """In a tie the commoner wins: `staes` is `states`, and not `stakes`."""
    return closest(word, [*FORMS, *sorted(statement_keywords())])


def _wrong_opening(tokens: Tokens, at: int) -> Problem | None:
    first = tokens[0]
    if at == 1 and first.type == "NAME" and (problem := misspelt_keyword(first.text, first.span)):
        return problem
    if at == 1 and first.text == "decisions":
        return Problem(Code.SYNTAX, first.span, "`decisions` reads a table", "did you mean `decision`?", fix="decision")
    return None


def _habit(tokens: Tokens, at: int) -> Problem | None:
    for first, second in pairwise(tokens[each] for each in range(max(at - 1, 0), min(at + 2, len(tokens)))):
        typed = first.text + second.text
        if first.span.end == second.span.start and len(typed) == 2 and typed in HABITS:
            message, meant = f"`{typed}` has no meaning here", HABITS[typed]
            return Problem(Code.SYNTAX, first.span.through(second.span), message, f"did you mean `{meant}`?", fix=meant)
    token = tokens[at]
    if token.text == "," and at and tokens[at - 1].type == tokens[at + 1].type == "NUMBER":
        before, after = tokens[at - 1], tokens[at + 1]
        if before.span.end == token.span.start and token.span.end == after.span.start:
            advice = f"write a decimal as {before.text}.{after.text}, and thousands as 1_000"
            return Problem(Code.SYNTAX, before.span.through(after.span), "a number can't hold a comma", advice)
    if token.type == "NAME" and (word := token.text.lower()) in RESERVED:
        return Problem(Code.SYNTAX, token.span, "keywords are in lower case", f"did you mean `{word}`?", fix=word)
    return None


def _inside_brackets(texts: list[str]) -> bool:
    return texts.count("(") + texts.count("[") > texts.count(")") + texts.count("]")


def _describe(accepted: set[str]) -> str:
    """Nothing, where the list would be too long to help."""
    if "NUMBER" in accepted:
        return "a number, a name or an expression"
    wanted = ["a name"] if "NAME" in accepted else ["a file name in double quotes"] if "STRING" in accepted else []
    if "STAR" in accepted:
        wanted.append("an operator")
        accepted = accepted & {"RPAR", "RSQB", "LBRACE", "THEN", "ELSE", "TO", "ON", "TILDE", "LAMBDA", "$END"}
    signs = {spellings()[kind] for kind in accepted if kind in spellings()} - {".", "[", "∧", "∨"}
    wanted += [f"`{sign}`" for sign in sorted(signs)] + (["the end of the line"] if "$END" in accepted else [])
    return listed(wanted, "or") if len(wanted) <= 3 else ""


def _advice(tokens: Tokens, at: int, accepted: set[str]) -> str:
    token, texts = tokens[at], tokens.texts
    before, first = tokens[at - 1] if at else token, texts[0]
    wanted_words = [spellings()[kind] for kind in sorted(accepted) if spellings().get(kind) in keywords()]
    meant = closest(token.text, wanted_words) if token.type == "NAME" else None
    is_name_next = token.type == "NAME" and at > 0
    hints = [
        ("λ" in texts[: at + 1] and first == "carnap", "spell λ out: lambda = 4"),
        (token.text == "if" and "NAME" in accepted, "put brackets around the whole `if ... then ... else ...`"),
        (token.text == "if" or (token.type == "$END" and "ELSE" in accepted), "the form is: if rain then 10 else 0"),
        (
            token.text == "{" and first in ("decision", "let"),
            "a value for each event goes in square brackets: [dry: 1, else: 2]",
        ),
        (token.text == "{" and first in ("variable", "states"), "list the values without braces"),
        (
            token.text in RESERVED and "NAME" in accepted and before.text not in RESERVED,
            f'to use the keyword as a name, quote it: "{token.text}"',
        ),
        (
            token.text == "|",
            "`|` goes inside P(...) or E(...); after a query write `given`, and for either event write `or`",
        ),
        (token.text == "~" and "NUMBER" in accepted, "did you mean `not`?"),
        ("in" in texts[:at] and token.text in ("..", ",") and first not in FORMS, "an interval is written [0.2, 0.4]"),
        (token.text == "," and first not in FORMS, "put each judgment on its own line, or separate them with `;`"),
        (
            token.type == "$END" and "NUMBER" in accepted and before.text != ",",
            "finish it here; to go on over a line end, open a bracket first",
        ),
        (meant, f"did you mean `{meant}`?"),
        (is_name_next and "TO" in accepted, "did you mean `to`?"),
        (
            token.type in ("NAME", "LPAR") and before.type == "NUMBER",
            "to multiply, write `*`; a name that starts with a digit needs quotes",
        ),
        (
            is_name_next and before.type == "NAME",
            'join them with an operator or a comma; a name with a space needs quotes: "dry well"',
        ),
    ]
    form = FORMS.get(first, "P(wet | not closed) in [0.2, 0.4] @ 0.8")
    return next((hint for applies, hint in hints if applies), f"the form is: {form}")
