"""The simulator and mirror nodes, the launcher and the demo."""
