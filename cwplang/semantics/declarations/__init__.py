"""Statements that name things, or say how money and probability are felt."""
