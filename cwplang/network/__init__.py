"""From chances and unknowns to what `search` works on: formulas become circuits, and judgments become regions."""
