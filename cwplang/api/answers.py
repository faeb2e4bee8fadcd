"""A class for each query's answer. Its fields are its JSON keys, with `lambda_` for `lambda`."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from cwplang.api.records import judgment_records, records
from cwplang.queries.ask import AskResult
from cwplang.queries.audit import AuditResult
from cwplang.queries.bounds import BoundsResult
from cwplang.queries.check import CheckResult
from cwplang.queries.choose import ChooseResult
from cwplang.queries.explain import ExplainResult
from cwplang.queries.infer import InferResult
from cwplang.queries.mbr import MbrResult
from cwplang.queries.panel import PanelResult
from cwplang.queries.posterior import PosteriorResult
from cwplang.queries.rank import RankResult
from cwplang.queries.recommend import RecommendResult
from cwplang.queries.reconcile import ReconcileResult
from cwplang.queries.result import Result
from cwplang.queries.show import ShowResult
from cwplang.queries.sweep import SweepResult
from cwplang.queries.tornado import TornadoResult
from cwplang.queries.value import ValueResult
from cwplang.render.answers import describe
from cwplang.render.document import result_data
from cwplang.render.terminal import printed

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Answer(Result):
    """One query's result. It prints as `cwp run` prints it."""

    @property
    def headline(self) -> str:
        """The conclusion, in one sentence."""
        return describe(self).headline

    def to_dict(self) -> dict[str, Any]:
        """Its entry in the JSON document's `results`."""
        return result_data(self)

    def to_frame(self) -> DataFrame:
        """Its main table. This needs pandas."""
        from pandas import DataFrame

        columns, rows = records(self.to_dict())
        return DataFrame(rows, columns=columns)

    def plot(self) -> Figure | None:
        """None if the answer has nothing to draw. The figure is not pyplot's, so it opens no window."""
        from cwplang.render.figures import figure

        return figure(self)

    def __repr__(self) -> str:
        return printed([self])

    def _repr_html_(self) -> str:
        from cwplang.render.page import fragment

        return fragment(self)


def as_answer(result: Result) -> Answer:
    kind = next(each for each in Answer.__subclasses__() if each.query == result.query)
    return kind(**{field.name: getattr(result, field.name) for field in fields(result)})


class Check(Answer, CheckResult):
    """Whether the judgments can all hold, and if not, which clash."""


class Reconcile(Answer, ReconcileResult):
    """The least revision that makes the judgments coherent."""

    def judgments_frame(self) -> DataFrame:
        """A row for each bound, with its number as `stated` and as `revised`. This needs pandas."""
        from pandas import DataFrame

        columns, rows = judgment_records(self)
        return DataFrame(rows, columns=columns)


class Rank(Answer, RankResult):
    """The decisions, by their distance from being best."""


class Bounds(Answer, BoundsResult):
    """The range of each term."""


class Mbr(Answer, MbrResult):
    """A term's marginal Bayes risk."""


class Infer(Answer, InferResult):
    """The confidence with which a judgment follows."""


class Posterior(Answer, PosteriorResult):
    """Each `carnap` block, before and after its cases."""


class Show(Answer, ShowResult):
    """The model as lowered."""


class Explain(Answer, ExplainResult):
    """What keeps a decision from being best."""


class Choose(Answer, ChooseResult):
    """The decisions that each criterion picks."""


class Ask(Answer, AskResult):
    """Which judgment to sharpen next."""


class Value(Answer, ValueResult):
    """What it is worth to see variables before deciding."""


class Sweep(Answer, SweepResult):
    """The best decisions as one or two numbers vary."""


class Recommend(Answer, RecommendResult):
    """What to do, how sure that is, and what would change it."""


class Tornado(Answer, TornadoResult):
    """How far each input moves a term."""


class Panel(Answer, PanelResult):
    """Each expert's part in the pool."""


class Audit(Answer, AuditResult):
    """An expert's updating, held against Carnap's rule."""
