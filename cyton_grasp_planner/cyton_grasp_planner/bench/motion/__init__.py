"""Paths for the Panda on shelves, tables and in cages, beside OMPL's RRT-Connect on python-fcl."""

from cyton_grasp_planner.bench.motion.paths import run

__all__ = ["run"]
