"""Sizes past which input is refused, before the memory is spent."""

MODEL_BYTES = 8 * 2**20
TABLE_BYTES = 512 * 2**20
IMPORTED_PROBABILITIES = 1_000_000
IMPORTED_DIGITS = 500
IMPORTED_NAME = 1_000
IMPORTED_PARENTS = 100
BIF_WORDS = 500_000
XML_ELEMENTS = 500_000
XML_DECLARED_ATTRIBUTES = 200
NESTING = 100
DIGITS = 5_000
LEVEL = 10**300
"""Also for its inverse, since a search holds a level as a float."""
LOOP_ROUNDS = 1_000_000
DECISIONS = 100_000
BOUNDS = 1_000_000
PRUNED_BOUNDS = 1_000
ROWS = 100_000
INDEPENDENT_SIZE = 100_000_000
"""The bounds that one `independent` adds, times the combinations of its variables' values. Effort raises it."""
LISTED_PAYOFFS = 4_000_000
"""In all the strategies of one tree, each of which has a table of its own. Effort raises it."""
CELLS = 4_000_000
POINTS = 200_000
CUTS = 10_000
CUTS_TIMES_POINTS = 250_000_000
"""Each cut of a continuous variable is an event, with a table over all its points."""
CHAIN_CELLS = 100_000
TABLE_DIGITS = 500_000_000
CIRCUIT_STEPS = 2_000_000
JOINT_CELLS = 4_096
