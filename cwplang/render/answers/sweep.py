"""`sweep`, in words."""

from collections.abc import Sequence
from itertools import groupby

from cwplang.diagnostics import abridged, listed
from cwplang.queries.sweep import Cell, SweepResult
from cwplang.render.answers.caveats import lookalikes
from cwplang.render.answers.rank import distance_text
from cwplang.render.answers.sweep_changes import MOST_RUNS, either, in_turn, where_it_changes
from cwplang.render.numbers import apart, loss, number
from cwplang.render.prose import Answer, Block, Paragraph, aside, sentence, table

_MOST_COLUMNS = 5

_HEADING_ROOM = 40


def describe(result: SweepResult) -> Answer:
    names = list(result.axes)
    winners = list(dict.fromkeys(cell.best for cell in result.cells))
    ever_best = list(dict.fromkeys(name for best in winners for name in best))
    if len(winners) == 1:
        headline = f"The best is {either(winners[0])} at every value of {listed(names)} tried."
    elif result.changes and all(change.at is not None for change in result.changes):
        headline = f"As {names[0]} changes, the best is {in_turn(result)}."
    elif len(names) == 1:
        changes = _changes(result.cells, names[0], apart(result.axes[names[0]]), MOST_RUNS)
        headline = f"As {names[0]} changes, the best is {changes}."
    else:
        headline = f"The best changes with {listed(names)}: it is {listed(ever_best, 'or')}."
    blocks = _along_one(result, ever_best) if len(names) == 1 else _over_two(result)
    blocks = where_it_changes(result) + blocks
    if any(len(best) > 1 for best in [*winners, *(change.after for change in result.changes or ())]):
        blocks.append(aside("Where several are named, the judgments don't separate them; `recommend` chooses one."))
    return Answer(sentence(result.given, headline), [Paragraph(f"At present {present(result)}."), *blocks])


def present(result: SweepResult) -> str:
    return "the model has " + listed(f"{name} = {number(value, 6)}" for name, value in result.now.items())


def _along_one(result: SweepResult, ever_best: list[str]) -> list[Block]:
    ((name, values),) = result.axes.items()
    text, decisions = apart(values), list(result.cells[0].distances)
    if len(decisions) > _MOST_COLUMNS:
        decisions = [each for each in decisions if each in ever_best[:_MOST_COLUMNS]]
    if sum(map(len, decisions)) > _HEADING_ROOM:
        decisions = []
    rows, notes = [], {"The other columns are distances, as in `rank`.": None}
    if any(cell.reconciled for cell in result.cells):
        notes["Where the judgments contradict each other, they are those of the reconciled model."] = None
    for cell in result.cells:
        known = {
            each: distance
            for each in decisions
            if (distance := (cell.reconciled or cell.distances).get(each)) is not None
        }
        shown = apart(known.values(), loss)
        parted = [(min(shown), distance) for each, distance in known.items() if each not in cell.best]
        if not known.keys().isdisjoint(cell.best):
            notes |= dict.fromkeys(lookalikes(parted, shown, result.contradictions))
        distances = (
            shown[known[each]]
            if each in known and each not in cell.ranges
            else distance_text(None, cell.ranges.get(each))
            for each in decisions
        )
        rows.append([text[cell.values[name]] + " (now)" * (cell.values == result.now), either(cell.best), *distances])
    return table([name, "best", *decisions], rows) + ([aside(" ".join(notes))] if decisions else [])


def _over_two(result: SweepResult) -> list[Block]:
    (down, downs), (across, acrosses) = result.axes.items()
    down_text, across_text, width = apart(downs), apart(acrosses), len(acrosses)
    grid = (result.cells[at : at + width] for at in range(0, len(result.cells), width))
    rows = ([down_text[row[0].values[down]], _changes(row, across, across_text)] for row in grid)
    return table([down, f"best, as {across} changes"], rows)


def _changes(cells: Sequence[Cell], name: str, text: dict[float, str], most: int | None = None) -> str:
    """The best in each run of values."""
    # A run of an unordered list would claim the values between its ends.
    cells = sorted(cells, key=lambda cell: cell.values[name], reverse=cells[0].values[name] == max(text))
    runs = [(best, [text[cell.values[name]] for cell in run]) for best, run in groupby(cells, lambda cell: cell.best)]
    parts = [f"{either(best)} {f'at {at[0]}' if len(at) == 1 else f'from {at[0]} to {at[-1]}'}" for best, at in runs]
    return "; then ".join(abridged(parts, most or len(parts)))
