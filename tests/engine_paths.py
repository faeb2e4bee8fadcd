"""Small models take only the engine's simplest path. These settings send them down the ones that large models take."""

import pytest
from support import results

from cwplang.graph.chain import ChainTabulator

FLOATS = {"cwplang.lp.program.ALWAYS_EXACT": 0} | {
    f"cwplang.engine.descent._FEWEST_{kind}": 0 for kind in ("BOUNDS", "INTERVALS")
}
WIDE = {f"cwplang.lp.layout.{name}": 0 for name in ("_WIDE_CELLS", "_WIDE_RATIO", "_LONGEST_WRITTEN")}
RESCALED = {"cwplang.lp.program.COSTLY_EXACT": 0, "cwplang.lp.units._LEAST_CHANGE": 0.3}
BUNDLED = {"cwplang.lp.twins._FEWEST": 4, "cwplang.lp.bundles._LEAST_SHRINKING": 0}
PRESOLVED = {
    "cwplang.lp.presolve.PresolvedGlop.suits": lambda constraints, _: not constraints.matrix.has_wide_part,
    "cwplang.lp.presolve._STATES_PER_SOLVE": 0.1,
}
FOLDED = {
    "cwplang.lp.folding._FEWEST_LIMITS": 0,
    "cwplang.lp.folding._STATES_PER_LIMIT": 1000,
    "cwplang.engine.distances._FEWEST_SCREENED": 2,
}
TRANSPOSED = {"cwplang.lp.transposed._FEWEST_ROWS": 0, "cwplang.lp.transposed._ROWS_PER_COLUMN": 0}
SHARED = {
    "cwplang.engine.batches._FEWEST_SHARED": 2,
    "cwplang.engine.distances._COLUMNS_PER_TIE": 1,
    "cwplang.engine.comparisons._FEWEST_SHARED": 2,
    "cwplang.engine.ranges._CELLS_KEPT": 30,
    "cwplang.engine.credal._LARGE": 0,
    "cwplang.lp.averages._FEWEST_VIEWS": 2,
}


class _EagerChains(ChainTabulator):
    """Stands in for the joint tables, so that small models use chains too."""

    def named(self, table):
        self._cells = 0
        return super().named(table)


PATHS = {
    "as shipped": {},
    "proved in floats, on several solvers": FLOATS | SHARED,
    "in other units, or enclosed": FLOATS | RESCALED,
    "twins in bundles": FLOATS | BUNDLED,
    "presolved": FLOATS | PRESOLVED,
    "rows folded into limits": FLOATS | FOLDED,
    "solved as its dual": FLOATS | TRANSPOSED,
    "wide cliques": WIDE | FLOATS,
    "chains of hidden variables": {"cwplang.graph.lower._JOINT": _EagerChains(), "cwplang.graph.chain._LINK_CELLS": 4},
    "one table": {"cwplang.model.junction.WIDEST_SEPARATOR": 0},
}


def on_every_path(text):
    """The results on each path in turn. A failing test's output has the model, and ends with the path at fault."""
    print(text)
    for name, settings in PATHS.items():
        print(f"# {name}")
        with pytest.MonkeyPatch.context() as patch:
            for target, value in settings.items():
                patch.setattr(target, value)
            found = results(text)
        yield found
