"""A pool: the averages, by share, of one distribution from each expert's view."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from cwplang.model.bound import Bound, Condition, Term
from cwplang.model.intervals import Intervals
from cwplang.model.table import Event
from cwplang.model.variable import Variable


class View(NamedTuple):
    """What one expert is taken to believe about a group. Its bounds are coherent."""

    expert: str
    share: fmpq
    bounds: tuple[Bound, ...]
    intervals: Intervals | None
    """The same bounds, if they are all probability intervals."""
    is_filled: bool = False
    """Whether it has taken bounds from the others, where its expert is silent."""


@dataclass(frozen=True, eq=False)
class Pool:
    views: tuple[View, ...]
    tied: tuple[Event, ...] = ()
    """The conditions to which the distributions that are averaged all give the same probability."""
    needs_bets: bool = False
    """Whether a program must have a row for each bound, even if there is a smaller one without."""

    def given_each_view(self, whose: Variable) -> list[Bound]:
        """Every view's bounds, conditional on a variable with a value for each view, whose probabilities are the shares.

        A view then has only its share of the mass, so its confidences are divided by that to leave its loss as it was.
        """
        bounds = []
        for position, view in enumerate(self.views):
            terms: dict[Term, Term] = {}
            for bound in view.bounds:
                if (term := bound.term) not in terms:
                    condition = Condition(term.condition.text, term.given & whose.equals(position))
                    terms[term] = term._replace(condition=condition)
                confidence = None if bound.confidence is None else bound.confidence / view.share
                bounds.append(replace(bound, term=terms[term], confidence=confidence, expert=view.expert))
        return bounds
