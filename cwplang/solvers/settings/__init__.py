"""Answers over settings, for what holds chances or unknowns. `network` compiles it, and `search` finds and proves."""
