"""What the follower needs from an arm: a servo board or a simulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from cyton_hw_driver.config.arm import Array


class Mode(Enum):
    """Whether an arm takes commands. Only an enabled one does."""

    DISABLED = "disabled"
    STARTING = "starting"
    ENABLED = "enabled"
    FAULT = "fault"


@dataclass(frozen=True)
class Status:
    """An arm's condition.

    Attributes:
        mode: Whether it takes commands.
        measured: False if its positions are only what the servos were told.
        device: The serial port, "emulator" or "simulator".
        message: The reason for the mode, for the user.
        paused: True while its time stands still.
    """

    mode: Mode
    measured: bool
    device: str
    message: str = ""
    paused: bool = False


@dataclass(frozen=True)
class ArmState:
    """A snapshot of every joint. Arrays have shape (joints,), in the arm's order and units.

    Attributes:
        position: Where the joints are.
        setpoint: Where they were last told to be. A gripper that holds something is not there.
        velocity: Their speeds, if known.
        effort: Their torques or forces, if known.
        pending: Whether each one's servo has yet to confirm the setpoint, if there is a wire.
    """

    position: Array
    setpoint: Array
    velocity: Array | None = None
    effort: Array | None = None
    pending: NDArray[np.bool_] | None = None


class Backend(Protocol):
    """An arm that takes position setpoints.

    No method may block, and none raises because the device failed: that shows in `status`.
    """

    def now(self) -> float:
        """Return the arm's own steady time [s]. While it stands still, goals wait."""

    def read(self) -> ArmState | None:
        """Return the newest state, or None while it is unknown. An enabled arm knows it."""

    def write(self, setpoint: Array) -> None:
        """Move every joint to `setpoint`, shape (joints,), a short step from the last one."""

    def halt(self, joints: Sequence[int]) -> None:
        """Hold the joints with these indices where they are now, making that their setpoint."""

    def set_enabled(self, enabled: bool) -> None:
        """Begin or cease to take commands. A disabled arm keeps holding its position."""

    def status(self) -> Status:
        """Return the arm's condition."""


@runtime_checkable
class GovernedBackend(Backend, Protocol):
    """A back end that limits acceleration itself, and so needs to see a little way ahead.

    Attributes:
        lead: How long a setpoint takes to become a position [s].
    """

    lead: float

    def preview(self, velocity: Array, travel: Array) -> None:
        """Learn how fast each setpoint moves, and how much farther it is sure to go."""

    def freeze(self, joints: Sequence[int]) -> None:
        """Keep these joints' commands as they are. Unlike `halt`, this keeps up any pressure."""
