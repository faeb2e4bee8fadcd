"""The Python interface, which `cwplang` itself hands out. The text stays the model: Python only supplies its data."""

from cwplang.api.answers import (
    Answer,
    Ask,
    Audit,
    Bounds,
    Check,
    Choose,
    Explain,
    Infer,
    Mbr,
    Panel,
    Posterior,
    Rank,
    Recommend,
    Reconcile,
    Show,
    Sweep,
    Tornado,
    Value,
)
from cwplang.api.errors import ModelError, ModelWarning
from cwplang.api.magic import load_ipython_extension
from cwplang.api.results import Results
from cwplang.api.running import Session, load, run
from cwplang.diagnostics import Diagnostic

__all__ = [
    "Answer", "Ask", "Audit", "Bounds", "Check", "Choose", "Diagnostic", "Explain", "Infer", "Mbr", "ModelError",
    "ModelWarning", "Panel", "Posterior", "Rank", "Recommend", "Reconcile", "Results", "Session", "Show", "Sweep",
    "Tornado", "Value", "load", "load_ipython_extension", "run",
]  # fmt: skip
