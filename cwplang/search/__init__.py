"""The greatest value of a formula over a region: reached by `ascent`, and proved by `branching`.

It knows nothing of the language. A formula is a `circuit`, and a setting is a column of floats, its coordinates. Most
arrays have a last axis for a batch of points or boxes.
"""
