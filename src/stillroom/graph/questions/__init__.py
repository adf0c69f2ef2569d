"""Questions about one symbol: its callers, its callees, the impact of changing it, and its definition."""
