"""Which world goes with which arm."""

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.model.world import World
from cyton_hw_driver.boards import shipped_arms
from cyton_hw_driver.config.arm import load_arm

_WORLDS = {
    "": "box_world",
    "cyton_alpha": "box_world",
    "cyton_gamma_300": "gamma_300_world",
    "cyton_gamma_1500": "gamma_1500_world",
}


def choose_world(world: str, arm: str) -> str:
    """Return `world`, or if that is empty the name of the shipped world for `arm`."""
    if not world and arm not in _WORLDS:
        raise UnknownNameError("arm", arm, filter(None, _WORLDS))
    return world or _WORLDS[arm]


def load_world_for(world: str, arm: str, calibration: str = "", *, visuals: bool = True) -> World:
    """Load a world whose arm has the same joints as the driver's.

    Args:
        world: A name or path; empty for the arm's shipped world.
        arm: The driver's `arm`. If it is empty, any arm will do.
        calibration: The driver's arm file, if it is not the shipped one.
        visuals: Whether to load the shapes that are only drawn.

    Raises:
        InputError: The arm is unknown, or the world has another.
    """
    name, files = choose_world(world, arm), shipped_arms()
    if arm and arm not in files:
        raise UnknownNameError("arm", arm, files)
    loaded = load_world(name, visuals=visuals)
    if not arm:
        return loaded
    robot, driven = loaded.arm.robot, load_arm(calibration or files[arm])
    if odd := {joint.name for joint in robot.driven} ^ set(driven.names):
        hint = (
            f"Choose the arm {robot.name}, or" if robot.name in files else "Give its arm file, or"
        )
        raise InputError(
            f"the arm in {name} is {robot.name}, but the driver's is {driven.name}; only one of "
            f"them has {', '.join(sorted(odd))}. {hint} another world."
        )
    return loaded
