"""Writes a model from another tool's file: a Bayesian network (BIF, XMLBIF) or a fault tree (Open-PSA)."""
