"""Paths, trajectories, pick and place."""
