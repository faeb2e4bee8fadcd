"""The theory that queries share, in exact numbers: coherence and revision, sets of distributions, and rival decisions."""
