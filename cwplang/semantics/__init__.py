"""Syntax tree to plan: resolves names, checks kinds and lowers every judgment to bounds. Solves nothing itself."""
