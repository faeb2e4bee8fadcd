"""Which coordinate of a setting holds each input."""

from cwplang.model.table import Scope
from cwplang.search.region import RESERVED


class Coordinates:
    """Each input gets its own when a formula first needs it."""

    def __init__(self) -> None:
        self.count = RESERVED
        self.unknowns: dict[int, int] = {}
        """By the id of the unknown's variable."""
        self.rows: dict[Scope, range] = {}
        """The probabilities of the cells over some variables: one row of a chance, or ordinary variables together."""

    def of_unknown(self, variable: int) -> int:
        if variable not in self.unknowns:
            self.unknowns[variable], self.count = self.count, self.count + 1
        return self.unknowns[variable]

    def of_row(self, scope: Scope, cells: int) -> range:
        if scope not in self.rows:
            self.rows[scope], self.count = range(self.count, self.count + cells), self.count + cells
        return self.rows[scope]
