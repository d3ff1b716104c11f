"""What a task asks of a robot. The nodes offer it over ROS, and the simulator in this process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from cyton_grasp_planner.errors import CytonGraspError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.destination import Destination
from cyton_grasp_planner.motion.scene import Held


class HaltError(CytonGraspError):
    """A motion failed or was stopped, or a node is absent. A task does not try again."""


class SlipError(CytonGraspError):
    """The fingers never came to rest on a body. They have opened again, so a task may go on."""


@dataclass(frozen=True, eq=False)
class View:
    """The scene, the posture (driven,) that the arm was last sent to, and what its hand holds."""

    world: World
    posture: Floats
    held: Held | None = None


@dataclass(frozen=True, eq=False)
class Odometry:
    """One report of the base.

    Attributes:
        stand: Its x [m], y [m] and yaw [rad], in a frame of its own.
        speed: [m/s] Forward.
        turn_rate: [rad/s].
        time: [s] On a clock that stands still while the base cannot move.
    """

    stand: Floats
    speed: float
    turn_rate: float
    time: float


class Rig(Protocol):
    """Each call returns when it is done.

    One that cannot be planned raises `NoSolutionError`, and has moved nothing. Any call may raise
    `HaltError`.
    """

    def look(self) -> View:
        """The scene, once things have had a moment to come to rest."""

    def pick(
        self, body: str, destination: Destination | None, seed: int, grasps: Sequence[Grasp] = ()
    ) -> None:
        """Pick a body up, with a grasp that also suits the destination, if there is one.

        If any `grasps` are given, in the body's frame, only they are tried.

        Raises:
            SlipError: It slid away between the fingers.
        """

    def place(self, destination: Destination | None) -> None:
        """Set the held body down, or put it back."""

    def home(self) -> None:
        """Send the arm to rest, and leave its hand alone."""

    def why_not_drive(self) -> str:
        """Why the base must not or cannot drive, or "" if it may."""

    def odometry(self) -> Odometry:
        """Wait for the base's next report."""

    def set_speed(self, speed: float, turn_rate: float) -> None:
        """Command the base [m/s, rad/s]. It does not block."""
