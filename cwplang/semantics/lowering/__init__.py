"""Turns the draft into what the linear engine takes: tables and bounds. `snapshot` is the way in."""
