"""Compiles the simulator's kernels ahead of their first use."""

from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.physics.engine import Physics


def warm_up() -> None:
    """Compile the servo step, or load it from the cache."""
    Physics(World())
