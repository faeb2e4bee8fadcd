"""Where the best decisions change along a `sweep` of one number, in words."""

from cwplang.diagnostics import listed
from cwplang.queries.sweep import SweepResult
from cwplang.render.numbers import apart
from cwplang.render.prose import Block, aside, table


def where_it_changes(result: SweepResult) -> list[Block]:
    if not result.changes:
        return []
    (name,), text = result.axes, apart(end for change in result.changes for end in change.between)
    rows = (
        [" to ".join(dict.fromkeys(map(text.__getitem__, between))), listed(before, "or", 4), listed(after, "or", 4)]
        for _, before, after, between in result.changes
    )
    blocks = table([f"as {name} passes", "the best changes from", "to"], rows)
    if any(change.at is None for change in result.changes):
        blocks.append(aside("A change that is given as a range lies within it. The values between gave no answer."))
    return blocks
