"""The hands that a request may name."""

from cyton_grasp_planner.errors import UnknownNameError
from cyton_grasp_planner.formats.catalog import URDF_SUFFIXES, shipped
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.model.robot import Robot

DEFAULT_HAND = "cyton_gripper"


class Hands:
    """The shipped hands, by name. All are read at the start, so no request opens a file."""

    def __init__(self) -> None:
        robots = {n: load_robot(path, visuals=False) for n, path in shipped(URDF_SUFFIXES).items()}
        self._hands = {name: robot for name, robot in robots.items() if _is_hand(robot)}

    def get(self, name: str) -> Robot:
        """The hand of that name, or the default for an empty one; raises `UnknownNameError`."""
        if (name or DEFAULT_HAND) not in self._hands:
            raise UnknownNameError("hand", name, self._hands, "hand")
        return self._hands[name or DEFAULT_HAND]

    def name_of(self, hand: Robot) -> str:
        """The name of the known hand that has the same links and joints, or an empty string."""
        same = (name for name, known in self._hands.items() if _parts(known) == _parts(hand))
        return next(same, "")


def _is_hand(robot: Robot) -> bool:
    return robot.arm is None and bool(robot.driven)


def _parts(robot: Robot) -> tuple[set[str], set[str]]:
    return {link.name for link in robot.links}, {joint.name for joint in robot.joints}
