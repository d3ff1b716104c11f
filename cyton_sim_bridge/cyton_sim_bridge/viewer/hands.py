"""The hands that the page offers."""

from collections.abc import Callable
from functools import cache, partial

from cyton_grasp_planner.formats.catalog import URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.grasping.setting import hand_of
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World

ARM_HAND = "The arm's"


def hands_for(world: World, given: Robot | None = None) -> dict[str, Callable[[], Robot]]:
    """By name, the likeliest first: the user's, the arm's, the world's own, the shipped ones."""
    hands: dict[str, Callable[[], Robot]] = {}
    if given:
        hands[f"{given.name} (given)"] = lambda: given
    if any(each.robot.arm for each in world.robots):
        hands[ARM_HAND] = partial(hand_of, world.arm.robot)
    for each in world.robots:
        robot = each.robot
        is_hand = robot.traits.is_hand if robot.traits else is_shipped(robot.name)
        if is_hand and not (given and given.name == robot.name):
            hands[f"{each.name} (in the world)"] = partial(hand_of, robot)
    return hands | {name: partial(_load, name) for name in _shipped_hands()}


def is_shipped(name: str) -> bool:
    """Whether the planner node knows a hand by that name."""
    return name in _shipped_hands()


@cache
def _load(name: str) -> Robot:
    return load_robot(name)


@cache
def _shipped_hands() -> tuple[str, ...]:
    return tuple(name for name in shipped(URDF_SUFFIXES) if "hand" in name or "gripper" in name)
