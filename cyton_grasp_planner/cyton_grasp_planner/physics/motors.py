"""What the servos do between their targets and MuJoCo's actuators."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.physics.actuation import MOTOR, actuate
from cyton_grasp_planner.physics.servo import Servo


class Motors:
    """Every servo of one compiled model. Arrays have shape (servos,), in the actuators' order.

    Attributes:
        slots: Each robot's indices into them.
        target: Where each servo was last told to be.
        by_torque: Whether each applies its `torque` instead.
        torque: [N m] or [N].
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        slots: Mapping[str, Sequence[int]],
        servos: Sequence[Servo],
    ) -> None:
        self.model, self.data, self.servos = model, data, servos
        self.slots = {name: np.array(indices, dtype=np.int64) for name, indices in slots.items()}
        count = len(servos)
        joints = model.actuator_trnid[:count, 0]
        self.positions, self.speeds = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        self._gains = np.array([(s.stiffness, s.damping) for s in servos]).reshape(count, 2)
        self._table = table = np.zeros(count, MOTOR)
        table["position"], table["speed"] = self.positions, self.speeds
        table["delay"] = [round(servo.delay / model.opt.timestep) for servo in servos]
        table["deadband"] = [servo.deadband for servo in servos]
        table["stall"] = [servo.effort for servo in servos]
        table["slope"] = [servo.effort / servo.free_speed for servo in servos]
        self.target, self.torque, self.by_torque = (
            table["target"],
            table["torque"],
            table["by_torque"],
        )
        self._start = table["start"]
        self._sent = np.zeros((count, table["delay"].max(initial=0) + 1))
        self._arrays = (self._sent, data.qpos, data.qvel, data.ctrl, model.actuator_forcerange)
        actuate(table, 0.0, *self._arrays)  # It is loaded now, and not in the first step.

    def settle(self, target: Floats, indices: Ints | None = None) -> None:
        """Put these servos, or all, under position control, as if this had long been the target."""
        indices = np.arange(len(self.servos)) if indices is None else indices
        self.switch(indices, by_torque=False)
        self.target[indices] = self._sent.T[:, indices] = self.data.ctrl[indices] = target

    def take_over(self, other: "Motors", sources: Ints, sinks: Ints) -> None:
        """Go on with what some of another model's servos were told, even if it is yet to arrive."""
        self.settle(other.target[sources], sinks)
        kept = min(self._sent.shape[1], other._sent.shape[1])
        self._sent[sinks, :kept] = other._sent[sources, :kept]
        self.switch(sinks[other.by_torque[sources]], by_torque=True)
        self.torque[sinks], self.data.ctrl[sinks] = other.torque[sources], other.data.ctrl[sources]

    def switch(self, indices: Ints, *, by_torque: bool) -> None:
        """Change how some servos are controlled. One that leaves torque control holds its place."""
        if not by_torque:
            leaving = indices[self.by_torque[indices]]
            place = self.data.qpos[self.positions[leaving]]
            self.target[leaving] = self._sent.T[:, leaving] = self.data.ctrl[leaving] = place
        self.by_torque[indices] = by_torque
        gains = self._gains[indices]
        self.model.actuator_gainprm[indices, 0] = 1.0 if by_torque else gains[:, 0]
        self.model.actuator_biasprm[indices, 1:3] = 0.0 if by_torque else -gains

    def run(self, start: Floats, count: int) -> Iterator[None]:
        """Set the actuators for each of `count` steps, in which the targets come from `start`."""
        self._start[:] = start
        for left in range(count - 1, -1, -1):
            actuate(self._table, left / count, *self._arrays)
            yield


class ServoBank:
    """One robot's servos. Arrays are copies, of shape (driven,), in the order of `robot.driven`.

    Units are rad and N m, or m and N for a sliding joint.
    """

    def __init__(self, robot: str, motors: Motors) -> None:
        self._robot, self._motors = robot, motors

    def rebind(self, motors: Motors) -> None:
        """Follow the robot into a model that has been compiled anew."""
        self._motors = motors

    @property
    def _slots(self) -> Ints:
        if self._robot not in self._motors.slots:
            raise UnknownNameError("robot", self._robot, self._motors.slots)
        return self._motors.slots[self._robot]

    @property
    def position(self) -> Floats:
        """Where the joints are."""
        return np.asarray(self._motors.data.qpos[self._motors.positions[self._slots]])

    @property
    def velocity(self) -> Floats:
        """Their speeds, per second."""
        return np.asarray(self._motors.data.qvel[self._motors.speeds[self._slots]])

    @property
    def effort(self) -> Floats:
        """All that each servo applied in the last step."""
        return np.asarray(self._motors.data.actuator_force[self._slots])

    @property
    def armature(self) -> Floats:
        """Each rotor's inertia, which adds to the diagonal of the mass matrix."""
        return np.array([self._motors.servos[slot].armature for slot in self._slots])

    @property
    def by_torque(self) -> np.ndarray:
        """Whether each joint is under torque control."""
        return np.asarray(self._motors.by_torque[self._slots])

    @property
    def target(self) -> Floats:
        """The posture that the servos under position control pull toward. Set it to move."""
        return np.asarray(self._motors.target[self._slots])

    @target.setter
    def target(self, posture: Floats) -> None:
        self._motors.target[self._slots] = posture

    def apply_torque(self, torques: ArrayLike, joints: Iterable[int] | None = None) -> None:
        """Have the joints with these indices, or all, apply torques until further notice.

        A torque acts from the next step, with no delay or deadband, within the motor's limits.

        Raises:
            InputError: There is not one finite number for each joint.
        """
        slots, values = self._some(joints), np.asarray(torques, dtype=float)
        if values.shape != slots.shape or not np.isfinite(values).all():
            raise InputError(f"{len(slots)} finite torques are needed, not {values.tolist()}")
        if not self._motors.by_torque[slots].all():
            self._motors.switch(slots, by_torque=True)
        self._motors.torque[slots] = self._motors.data.ctrl[slots] = values

    def hold(self, joints: Iterable[int] | None = None) -> None:
        """End torque control of these joints, or of all. Each then holds the place it is in."""
        self._motors.switch(self._some(joints), by_torque=False)

    def _some(self, joints: Iterable[int] | None) -> Ints:
        return self._slots if joints is None else self._slots[list(joints)]
