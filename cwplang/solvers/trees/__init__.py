"""Decision trees over ordinary variables whose strategies are not listed. Each answer comes from a `Forest`."""
