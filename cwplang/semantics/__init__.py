"""Syntax tree to plan: names, kinds, and the lowering of every judgment to bounds.

`elaborate` is the way in. It has `statements` hand each statement to `declarations`, `judgments`, `questions`, `tables`
or `blocks`. Those work out `expressions`, and record what they establish in the `context`, which `snapshot` freezes
for each query.
"""
