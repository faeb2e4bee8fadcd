"""cwplang: deciding when the probabilities are vague, contradictory or disputed.

`run` answers a model's text, `load` a file, and a `Session` takes statements a few at a time.
"""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from cwplang.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """The interface is imported on first use: every part of the package, even the lexer, comes through here."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import cwplang.api

        return getattr(cwplang.api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [  # noqa: F405
    "Answer", "Ask", "Audit", "Bounds", "Check", "Choose", "Diagnostic", "Explain", "Infer", "Mbr", "ModelError",
    "ModelWarning", "Panel", "Posterior", "Rank", "Recommend", "Reconcile", "Results", "Session", "Show", "Sweep",
    "Tornado", "Value", "load", "load_ipython_extension", "run",
]  # fmt: skip
