"""Pick a body through the real nodes, and measure what happened."""
