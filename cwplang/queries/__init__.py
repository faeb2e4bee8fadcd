"""A module for each query, with its typed result. Queries see models and programs, never syntax."""
