"""Statements that name things, or declare attitudes to money and to probability."""
