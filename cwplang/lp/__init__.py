"""Linear programs: lowering beliefs to them, solving them with GLOP, and proving the answers.

Every program is `minimise cost·x` over `x >= 0`, with rows `a·x >= b` or `a·x = b`. A row's *price* is its dual value.
"""

owns_process = False
"""Set by the command. OR-Tools' log can be silenced only once in a process, and a second try aborts it, so a library can't."""
