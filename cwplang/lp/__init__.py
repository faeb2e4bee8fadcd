"""Linear programs: lowering beliefs to them, solving them with GLOP, and proving the answers.

Every program is `minimise cost·x` over `x >= 0`, with rows `a·x >= b` or `a·x = b`. A row's *price* is its dual value.
"""
