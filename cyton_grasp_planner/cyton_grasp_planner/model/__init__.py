"""Robots, bodies, materials and worlds as plain immutable data."""
