"""Checks the kinds in an expression, and turns it into an `Operand`: most often a node of the typed graph.

`reader` is what a statement, or one rule, asks of an expression. `checker` is the reader that knows every rule.
"""
