"""`posterior`, in words."""

from cwplang.diagnostics import plural
from cwplang.queries.posterior import BlockUpdate, PosteriorResult
from cwplang.render.numbers import between, number
from cwplang.render.prose import Answer, Block, Paragraph, aside, table


def describe(result: PosteriorResult) -> Answer:
    first = result.updates[0]
    is_flag = {value.name for value in first.values} == {"false", "true"}
    shown = max(first.values, key=lambda value: value.name == "true" if is_flag else sum(value.posterior))
    event = (
        first.variable + (f" = {shown.name}" if not is_flag else "") + (f" given {first.given}" if first.given else "")
    )
    whose = f"{first.expert}'s" if first.expert else "the"
    headline = (
        f"After {plural(first.count, 'case')}, {whose} chance of {event} next time is {between(*shown.posterior)}."
    )
    blocks = [block for update in result.updates for block in _block(update)]
    return Answer(
        headline, [*blocks, aside("These bound the probability of the next case. They are not credible intervals.")]
    )


def _block(update: BlockUpdate) -> list[Block]:
    subject = (
        update.variable
        + (f" given {update.given}" if update.given else "")
        + (f", by {update.expert}" if update.expert else "")
    )
    text = f"{subject} (line {update.line}): a prior worth {plural(update.lambda_, 'case')}, and {number(update.count)} observed."
    if update.skipped:
        text += f" {plural(update.skipped, 'case')} left it open and did not count."
    rows = ([each.name, number(each.count), between(*each.prior), between(*each.posterior)] for each in update.values)
    return [Paragraph(text), *table(["value", "cases", "prior", "posterior"], rows)]
