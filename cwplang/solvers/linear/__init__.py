"""Answers about ordinary variables and listed decisions, each from a few linear programs. A module per question."""
