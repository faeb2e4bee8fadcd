"""Everything that makes bounds. `lowering` is the way in for a judgment; `carnap` and `independence` derive more."""
