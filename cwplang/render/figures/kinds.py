"""Which figures each query has, the main one first. A function returns None if the result leaves nothing to draw."""

from collections.abc import Callable
from typing import Any

from cwplang.render.figures import (
    distributions,
    experts,
    intervals,
    network,
    ranking,
    risk,
    simplex,
    strips,
    sweeps,
    thresholds,
    tornado,
    tree,
)
from cwplang.render.figures.sheet import Sheet

KINDS: dict[str, dict[str, Callable[[Any], Sheet | None]]] = {
    "check": {"utility": experts.utility},
    "reconcile": {"utility": experts.utility, "intervals": intervals.reconcile, "simplex": simplex.reconcile},
    "rank": {"distances": ranking.rank, "plan": tree.rank, "simplex": simplex.rank},
    "bounds": {"distribution": distributions.bounds, "intervals": intervals.bounds},
    "mbr": {"curve": risk.mbr},
    "posterior": {"intervals": intervals.posterior},
    "choose": {"intervals": ranking.choose},
    "ask": {"thresholds": thresholds.ask},
    "sweep": {"distances": sweeps.distances, "map": sweeps.best},
    "recommend": {"strips": strips.recommend},
    "tornado": {"bars": tornado.tornado, "singles": tornado.singles},
    "show": {"network": network.show},
    "panel": {"disagreement": experts.panel},
}
