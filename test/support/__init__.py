"""Helpers for tests that run real nodes: `support.processes` and `support.ros`."""
