"""Work on the expression graph of `model.nodes`: building it, substituting in it, and lowering it to tables."""
