"""A decision's later choices, as the indented tree that an analyst would draw."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from cwplang.diagnostics import listed
from cwplang.model.rules import are_nested, parts_of
from cwplang.queries.choices import After, Choice
from cwplang.render.prose import MOST_ROWS, Block, Listing, Paragraph, aside

MOST_LINES = 40
_LONGEST_SENTENCE = 200
_REST = "The JSON result has the rest of the plan."


class Line(NamedTuple):
    depth: int
    choice: Choice


def lines_of(choices: Sequence[Choice], decision: str) -> list[Line]:
    """The choices that a decision leads to by options that can be best, each under the one before it."""

    def below(after: After, depth: int) -> Iterator[Line]:
        for at, choice in enumerate(choices):
            if after in choice.after and choice.open:
                yield Line(depth, choice)
                for option in choice.open:
                    yield from below(After(at, option), depth + 1)

    return list(islice(below(After(None, decision), 0), MOST_LINES + 1))


def is_open(choices: Sequence[Choice], decision: str) -> bool:
    """Whether more than one option can be best somewhere in the plan that is shown."""
    return any(choice.open[1:] for _, choice in lines_of(choices, decision))


def said(choice: Choice) -> str:
    action = listed(choice.open, "or") + (" (open)" if len(choice.open) > 1 else "")
    return f"if {choice.sees}: {action}" if choice.sees else action


def plan(choices: Sequence[Choice], decision: str) -> list[Block]:
    if not (lines := lines_of(choices, decision)):
        return []
    blocks: list[Block] = [
        Paragraph(f"The plan for {decision}:"),
        Listing(["  " * depth + said(choice) for depth, choice in lines[:MOST_LINES]]),
    ]
    if is_open(choices, decision):
        blocks.append(
            aside("An open choice is one that the judgments don't settle: any option named can be best there.")
        )
    return blocks + ([aside(_REST)] if len(lines) > MOST_LINES else [])


def in_one_line(rules: Sequence[str]) -> str:
    """Empty if the strategy is too long for a sentence, or has choices within choices."""
    text = "; ".join(rules)
    return text if len(text) <= _LONGEST_SENTENCE and not are_nested(rules) else ""


def spelt_out(rules: Sequence[str]) -> str:
    """For a headline, since a strategy's name alone tells a client nothing."""
    return f" That is: {text}." if (text := in_one_line(rules)) else ""


def strategy(name: str, rules: Sequence[str]) -> list[Block]:
    if text := in_one_line(rules):
        return [Paragraph(f"{name} is: {text}.")]
    return [Paragraph(f"The plan for {name}:"), *_listing(list(_steps(rules)))] if rules else []


def strategies(plans: Mapping[str, Sequence[str]], decisions: Mapping[str, str]) -> Iterator[list[Block]]:
    """Each in turn. After a decision's first, a long one shows only the branches where it differs."""
    firsts: dict[str, str] = {}
    for name, rules in plans.items():
        first = firsts.setdefault(decisions[name], name)
        changed = list(_steps(rules, plans[first]))
        if first == name or in_one_line(rules) or changed == list(_steps(rules)):
            yield strategy(name, rules)
        else:
            yield [Paragraph(f"{name} is the same as {first}, except:"), *_listing(changed)]


def _steps(rules: Sequence[str], known: Sequence[str] = (), depth: int = 0) -> Iterator[str]:
    """A line for each rule under the one that leads to it, without the branches that a known strategy has too."""
    for at, rule in enumerate(rules):
        if rule != (other := known[at] if len(known) == len(rules) else ""):
            (step, later), (known_step, known_later) = parts_of(rule), parts_of(other)
            yield "  " * depth + step
            yield from _steps(later, known_later if known_step == step else (), depth + 1)


def _listing(lines: Sequence[str]) -> list[Block]:
    return [Listing(lines[:MOST_ROWS]), *([aside(_REST)] if len(lines) > MOST_ROWS else [])]
