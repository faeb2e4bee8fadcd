"""The semantic pass: from the syntax tree to a plan of queries, each with the model that it sees.

`elaborate` is the way in. For each statement it has `symbols` resolve the names, and `statements` hand it to
`declarations`, `judgments`, `questions`, `tables` or `blocks`. Those check their `expressions`, which become nodes of a
typed graph, and add what they establish to the `draft`. At a query, `lowering` turns the draft into tables and bounds.
"""
