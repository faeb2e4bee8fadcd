"""The solver for models whose every question is a few linear programs. A module per method of `solver`."""
