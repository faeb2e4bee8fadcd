"""Queries, checked and turned into steps of the plan. `cwplang.queries` answers them."""
