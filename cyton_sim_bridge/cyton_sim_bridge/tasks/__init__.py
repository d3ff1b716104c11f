"""Tasks of many steps, for an arm on a base: fetching and sorting."""
