"""Expressions to values. `evaluator` is the way in, and hands each kind of node to the module that works it out."""
