"""A decision's later choices, as the indented tree that an analyst would draw."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cwplang.diagnostics import listed
from cwplang.queries.choices import After, Choice
from cwplang.render.prose import Block, Listing, Paragraph, aside

MOST_LINES = 40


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
    if any(choice.open[1:] for _, choice in lines):
        blocks.append(
            aside("An open choice is one that the judgments don't settle: any option named can be best there.")
        )
    return blocks + ([aside("The JSON result has the rest of the plan.")] if len(lines) > MOST_LINES else [])
