"""The hold test: close a hand on an object in MuJoCo, and pull the object six ways."""

import copy
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.grasping.breakaway import released
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.grasping.setting import check_models
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import check_friction
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.physics.convex import convex_parts
from cyton_grasp_planner.physics.geoms import Splitter
from cyton_grasp_planner.physics.hold_model import OBJECT, compile_hold, joint_addresses
from cyton_grasp_planner.physics.hold_protocol import (
    DIRECTIONS,
    MAX_DRIFT,
    MAX_TURN,
    OBJECT_MASS,
    STANDARD,
    Protocol,
)

_STEPS_PER_TARGET = 10
_DRAG = (1.0, 1.0, 1.0, 1e-3, 1e-3, 1e-3)  # N s/m and N m s/rad, on the object while closing.
_STEPS_PER_LOOK = 25
_AT_REST = 0.1  # Of the room that is left: the most that an object at rest would still move.
_LOST = 2.0  # Times the limits. From here an object does not come back.


@dataclass(frozen=True)
class Verdict:
    """How one grasp fared.

    Attributes:
        failure: "" if it held; else "drifts", "turns", "starts in collision" or "unstable".
        direction: Of the pull that moved the object most, such as "-z"; "" if none was tried.
        drift: [m] The farthest that the object's centre was from its start, at any check.
        turn: [rad] Likewise, its largest rotation.
        joints: Every moving joint once the hand has closed [rad or m].
    """

    failure: str
    direction: str = ""
    drift: float = 0.0
    turn: float = 0.0
    joints: dict[str, float] = field(default_factory=dict, repr=False)

    @property
    def held(self) -> bool:
        """Whether the object stayed within 5 cm and 15 degrees under every pull."""
        return not self.failure


class HoldTest:
    """Tests grasps of one hand on one object. Any number of threads may share it.

    Args:
        hand: From its base link down.
        body: The object. It weighs 100 g here, whatever its own mass.
        friction: Overrides the materials.
        protocol: One of `hold_protocol.PROTOCOLS`, or your own.
        split: Gives a mesh's convex parts, if you have them ready.

    Raises:
        InputError: The friction is out of range, or a mesh cannot be simulated.
    """

    def __init__(
        self,
        hand: Robot,
        body: Body,
        friction: float | None = None,
        *,
        protocol: Protocol = STANDARD,
        split: Splitter = convex_parts,
    ) -> None:
        check_models(hand, body)
        check_friction(friction)
        hand = released(hand).robot  # A grasp says where each breakaway joint went on to.
        self.hand, self.body, self.protocol = hand, body, protocol
        self._model = compile_hold(hand, body, friction, protocol, split)
        self._local = threading.local()

    def run(self, grasp: Grasp, *, friction_scale: float = 1.0, thorough: bool = False) -> Verdict:
        """Test one grasp. The verdict depends on the arguments alone.

        Args:
            grasp: Only its poses and its driven joints are used.
            friction_scale: Multiplies every friction.
            thorough: Run every pull to its end. Otherwise the test stops at the first that fails,
                and a pull stops once the object is at rest or lost.

        Raises:
            InputError: The grasp lacks a value for a driven joint.
        """
        postures = _postures(self.hand, grasp)
        if not hasattr(self._local, "rig"):
            self._local.rig = _Rig(copy.copy(self._model), self.hand, self.protocol)
        rig: _Rig = self._local.rig
        rig.model.geom_friction[:] = friction_scale * self._model.geom_friction
        try:
            return rig.run(grasp, postures, thorough)
        except mujoco.FatalError:  # Its solver gives up on some states that are far from sane.
            return Verdict("unstable")


def mute_mujoco() -> None:
    """Drop MuJoCo's warnings, which it writes to stdout and to a file. A verdict tells as much."""
    mujoco.set_mju_user_warning(lambda _text: None)


def check_grasps(hand: Robot, grasps: Sequence[Grasp]) -> None:
    """Raise `InputError` if a grasp names a joint that the hand lacks, or omits a driven one."""
    for index, grasp in enumerate(grasps):
        with located(f"grasps[{index}]"):
            _postures(hand, grasp)


def _postures(hand: Robot, grasp: Grasp) -> Floats:
    """(3, driven): the servo targets at the pregrasp, at first touch and at the squeeze."""
    stages = {
        "pregrasp.joints": grasp.pregrasp_joints,
        "joints": grasp.joints,
        "squeeze": grasp.squeeze,
    }
    for stage, values in stages.items():
        for name in values:
            hand.joint(name, stage)
        if missing := [joint.name for joint in hand.driven if joint.name not in values]:
            raise InputError(f"{stage}: no value for joint {missing[0]!r} of {hand.name}")
    return np.array([[values[joint.name] for joint in hand.driven] for values in stages.values()])


class _Rig:
    """One thread's own model and state."""

    def __init__(self, model: mujoco.MjModel, hand: Robot, protocol: Protocol) -> None:
        self.model, self._hand, self._protocol = model, hand, protocol
        self._closed, self._pulled = mujoco.MjData(model), mujoco.MjData(model)
        self._joints = joint_addresses(model, hand)

    def run(self, grasp: Grasp, postures: Floats, thorough: bool) -> Verdict:
        protocol, data = self._protocol, self._closed
        floating = protocol.hand == "floating"
        place = grasp.object_from_hand
        start = grasp.object_from_pregrasp if floating else place
        self._reset(start, postures[0])
        if -data.contact.dist.min(initial=0.0) > protocol.max_overlap:
            return Verdict("starts in collision")

        self.model.dof_damping[:6] = 0.0 if floating else _DRAG
        if floating:  # A grasp's way in is free only while the fingers are open.
            self._move(start, place, postures[0], postures[0], protocol.closing[0])
        self._move(place, place, postures[0], postures[1], protocol.closing[0])
        self._move(place, place, postures[1], postures[2], protocol.closing[1])
        self.model.dof_damping[:6] = 0.0
        names = (joint.name for joint in self._hand.moving)
        joints = dict(zip(names, data.qpos[self._joints].tolist(), strict=True))

        errors: dict[str, Floats] = {}
        if protocol.lift:
            errors["-z"] = self._lift(place, postures[2])
        else:
            for name, direction in DIRECTIONS.items():
                errors[name] = self._pull(direction, thorough)
                if not thorough and not errors[name].max() <= 1:
                    break
        if unstable := [name for name, error in errors.items() if not np.isfinite(error).all()]:
            return Verdict("unstable", unstable[0])
        worst = max(errors, key=lambda name: errors[name].max())
        drift, turn = np.max(list(errors.values()), axis=0).tolist()
        failure = "drifts" if errors[worst][0] > 1 else "turns" if errors[worst][1] > 1 else ""
        return Verdict(failure, worst, drift * MAX_DRIFT, turn * MAX_TURN, joints)

    def _reset(self, object_from_hand: Floats, posture: Floats) -> None:
        model, data = self.model, self._closed
        mujoco.mj_resetData(model, data)
        data.qpos[self._joints] = list(self._hand.joint_values(posture).values())
        if self._protocol.hand == "floating":
            turn = Rotation.from_matrix(np.array(object_from_hand[:3, :3]))
            data.qpos[7:10], data.qpos[10:14] = object_from_hand[:3, 3], np.roll(turn.as_quat(), 1)
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
        if self._protocol.lift:
            data.xfrc_applied[OBJECT, 2] = -OBJECT_MASS * self._protocol.pull

    def _move(self, start: Floats, end: Floats, first: Floats, last: Floats, count: int) -> None:
        """Lead the wrist from pose to pose, and the servos from posture to posture."""
        data = self._closed
        turns = Slerp([0, 1], Rotation.from_matrix([start[:3, :3], end[:3, :3]]))
        for position, quaternion, posture in zip(
            np.linspace(start[:3, 3], end[:3, 3], count),
            np.roll(turns(np.linspace(0, 1, count)).as_quat(), 1, axis=1),
            np.linspace(first, last, count),
            strict=True,
        ):
            data.mocap_pos[0], data.mocap_quat[0], data.ctrl[:] = position, quaternion, posture
            mujoco.mj_step(self.model, data, _STEPS_PER_TARGET)

    def _lift(self, place: Floats, squeeze: Floats) -> Floats:
        protocol, rise = self._protocol, np.array([0.0, 0.0, self._protocol.lift])
        count = round(protocol.duration / protocol.timestep / _STEPS_PER_TARGET)
        self._move(place, from_position(rise) @ place, squeeze, squeeze, count)
        return _error(self._closed, self.model.body_ipos[OBJECT] + rise)

    def _pull(self, direction: tuple[float, float, float], thorough: bool) -> Floats:
        """The largest `_error` at any check, in one pull on the closed hand's object."""
        model, data, protocol = self.model, self._pulled, self._protocol
        mujoco.mj_copyData(data, model, self._closed)
        data.xfrc_applied[OBJECT, :3] = OBJECT_MASS * protocol.pull * np.array(direction)
        steps = round(protocol.duration / protocol.timestep)
        checks = {steps * (check + 1) // protocol.checks for check in range(protocol.checks)}
        center, worst, done = model.body_ipos[OBJECT], np.zeros(2), 0
        before, speeds = _state(data), [0.0]
        for look in sorted(checks.union(range(_STEPS_PER_LOOK, steps, _STEPS_PER_LOOK))):
            mujoco.mj_step(model, data, look - done)
            error, now = _error(data, center), _state(data)
            speeds.append(float(np.linalg.norm(now - before)) / (look - done))
            before, done = now, look
            if look in checks:
                worst = np.maximum(worst, error)
            room = 1 - error.max()
            resting = speeds[-1] <= speeds[-2] and speeds[-1] * (steps - done) < _AT_REST * room
            over = resting or not error[0] < _LOST or worst.max() > 1
            if not np.isfinite(room) or (over and not thorough):
                return np.asarray(np.maximum(worst, error))
        return worst


def _state(data: mujoco.MjData) -> Floats:
    """The object's position and orientation, in units of the limits."""
    return np.concatenate([data.xipos[OBJECT] / MAX_DRIFT, 2 * data.xquat[OBJECT] / MAX_TURN])


def _error(data: mujoco.MjData, center: Floats) -> Floats:
    """The object's drift from a point and its turn, over their limits; infinite if it blew up."""
    if data.warning.number.any():
        return np.full(2, np.inf)
    turn = 2 * math.acos(min(abs(data.xquat[OBJECT, 0]), 1.0))
    return np.array([math.dist(data.xipos[OBJECT], center) / MAX_DRIFT, turn / MAX_TURN])
