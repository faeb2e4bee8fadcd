"""Sizes past which input is refused, before the memory is spent."""

MODEL_BYTES = 8 * 2**20
TABLE_BYTES = 512 * 2**20
NESTING = 100
DIGITS = 5_000
LOOP_ROUNDS = 1_000_000
DECISIONS = 100_000
BOUNDS = 1_000_000
INDEPENDENT_SIZE = 250_000_000
"""The bounds that one `independent` adds, times the combinations of its variables' values."""
CELLS = 4_000_000
CHAIN_CELLS = 100_000
TABLE_DIGITS = 500_000_000
