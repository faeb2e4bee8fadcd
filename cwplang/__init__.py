"""cwplang: deciding when the probabilities are vague, contradictory or disputed."""

__version__ = "0.1.0"
