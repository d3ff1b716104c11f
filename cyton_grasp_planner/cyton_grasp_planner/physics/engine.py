"""A world in motion."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import mujoco
import numpy as np

from cyton_grasp_planner.errors import CytonGraspError, InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_rotation
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.physics.builder import compile_world
from cyton_grasp_planner.physics.convex import convex_parts
from cyton_grasp_planner.physics.geoms import Splitter, placement
from cyton_grasp_planner.physics.servo import Servo, stiff_servo

FLOOR = "floor"
"""The floor's name in contacts."""

_MAX_SPEED = 1e4  # m/s or rad/s. MuJoCo itself objects only at 1e10.


class BlowUpError(CytonGraspError):
    """The simulation has diverged."""


@dataclass(frozen=True, eq=False)
class ContactForce:
    """A contact, in the world's frame.

    Attributes:
        first: A body's name, "robot/link" or `FLOOR`.
        second: The same.
        position: (3,) [m].
        normal: (3,) A unit vector from `first` into `second`.
        force: (3,) On `second` [N].
        depth: How far the two overlap [m].
    """

    first: str
    second: str
    position: Floats
    normal: Floats
    force: Floats
    depth: float


class ServoBank:
    """One robot's servos. Arrays are copies, of shape (driven,), in the order of `robot.driven`."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, actuators: list[int]) -> None:
        self._data, self._actuators = data, np.array(actuators, dtype=int)
        joints = model.actuator_trnid[self._actuators, 0]
        self._positions, self._speeds = model.jnt_qposadr[joints], model.jnt_dofadr[joints]

    @property
    def position(self) -> Floats:
        """[rad] or [m]."""
        return np.asarray(self._data.qpos[self._positions])

    @property
    def velocity(self) -> Floats:
        """[rad/s] or [m/s]."""
        return np.asarray(self._data.qvel[self._speeds])

    @property
    def effort(self) -> Floats:
        """All that each servo applied in the last step [N m] or [N]."""
        return np.asarray(self._data.actuator_force[self._actuators])

    @property
    def target(self) -> Floats:
        """The posture that the servos pull toward. Set it to move the robot."""
        return np.asarray(self._data.ctrl[self._actuators])

    @target.setter
    def target(self, posture: Floats) -> None:
        self._data.ctrl[self._actuators] = posture


class Physics:
    """A world under gravity, with a position servo on each driven joint. Use it from one thread.

    A robot's base is fixed to the world or to its mount. A hand alone is a world of one robot.

    Attributes:
        world: The world as it starts.
        model: MuJoCo's model, for what this class does not offer, such as `opt.gravity`.
        data: MuJoCo's state.
    """

    def __init__(
        self,
        world: World,
        *,
        friction: float | None = None,
        floor: bool = True,
        split: Splitter = convex_parts,
        servo: Callable[[Robot, Joint], Servo] = stiff_servo,
    ) -> None:
        """Start a world at rest.

        Args:
            world: What to simulate.
            friction: Overrides all materials.
            floor: Whether to add a wooden floor at height zero, or under whatever starts lower.
            split: Gives the convex parts of each mesh.
            servo: Gives the servo of each driven joint.

        Raises:
            InputError: The world cannot be simulated.
        """
        if friction is not None and not 0 <= friction < math.inf:
            raise InputError(f"friction is {friction}; it must be a finite number, 0 or more")
        _stop_log_file()
        self.world = world
        self._compiled = compiled = compile_world(world, friction, floor, split, servo)
        self.model, self.data = compiled.model, mujoco.MjData(compiled.model)
        self._scratch = mujoco.MjData(self.model)
        self._names = {body: name for name, body in compiled.bodies.items()}
        self._names |= {body: "/".join(key) for key, body in compiled.links.items()}
        self.reset()

    def reset(self) -> None:
        """Put everything where it starts, at rest."""
        mujoco.mj_resetData(self.model, self.data)
        for placed in self.world.robots:
            self._compiled.pose(self.data, placed, placed.posture)
        mujoco.mj_kinematics(self.model, self.data)

    def servos(self, robot: str) -> ServoBank:
        """A robot's servos, which stay valid through a reset."""
        return ServoBank(self.model, self.data, self._compiled.servos[self.world.robot(robot).name])

    def step(self, count: int = 1, ramps: Mapping[ServoBank, Floats] | None = None) -> None:
        """Advance by `count` steps of `builder.TIMESTEP`.

        Args:
            count: How many steps.
            ramps: New targets, each to be reached evenly by the last step. A stiff servo would
                otherwise meet each new target as a jolt.

        Raises:
            BlowUpError: It diverged. Everything is back where it was before the call, at rest.
        """
        model, data = self.model, self.data
        time, positions, start = data.time, data.qpos.copy(), data.ctrl.copy()
        for bank, target in (ramps or {}).items():
            bank.target = target
        try:
            if (change := data.ctrl - start).any():
                for control in data.ctrl - np.arange(count - 1, -1, -1)[:, None] / count * change:
                    data.ctrl = control
                    mujoco.mj_step(model, data)
            else:
                mujoco.mj_step(model, data, count)
            problem = self._divergence()
        except mujoco.FatalError as error:
            problem = str(error)
        if problem:
            mujoco.mj_resetData(model, data)
            data.time, data.qpos, data.ctrl = time, positions, start
        mujoco.mj_kinematics(model, data)  # A step leaves the poses from before it.
        if problem:
            raise BlowUpError(f"the simulation blew up after {time:.2f} s: {problem}")

    def body_pose(self, name: str) -> Floats:
        """`world_from_body`, now."""
        return self._pose(self._compiled.bodies[self.world.body(name).name])

    def link_pose(self, robot: str, link: str) -> Floats:
        """`world_from_link`, now."""
        return self._pose(
            self._compiled.links[robot, self.world.robot(robot).robot.link(link).name]
        )

    def place_bodies(self, poses: Mapping[str, Floats], max_depth: float = math.inf) -> None:
        """Put bodies, each at its `world_from_body` and at rest.

        Raises:
            InputError: A body is unknown or fixed, or would be more than `max_depth` [m] inside
                something. Then none is moved.
        """
        trial = self._awake_copy()
        for name, pose in poses.items():
            if self.world.body(name).fixed:
                raise InputError(f"body {name!r} is fixed, so it cannot be moved")
            self._place(trial, name, pose)
        for contact in sorted(self._contacts(trial), key=lambda contact: -contact.depth):
            for name, other in ((contact.first, contact.second), (contact.second, contact.first)):
                if name in poses and contact.depth > max_depth:
                    depth = f"{contact.depth * 1000:.1f} mm"
                    raise InputError(f"body {name!r} would be {depth} inside {other!r}")
        for name, pose in poses.items():
            self._place(self.data, name, pose)
        mujoco.mj_kinematics(self.model, self.data)

    def contacts(self) -> list[ContactForce]:
        """Every contact, now. Asking does not change the motion."""
        return self._contacts(self._awake_copy())

    def _pose(self, body: int) -> Floats:
        return from_rotation(self.data.xpos[body], self.data.xmat[body].reshape(3, 3))

    def _place(self, data: mujoco.MjData, name: str, pose: Floats) -> None:
        joint = data.joint(self.model.body_jntadr[self._compiled.bodies[name]])
        joint.qpos, joint.qvel = np.concatenate(list(placement(pose).values())), 0.0

    def _awake_copy(self) -> mujoco.MjData:
        """The state with no body asleep, since sleeping ones have no contacts."""
        copy = self._scratch
        mujoco.mj_resetData(self.model, copy)
        copy.qpos, copy.qvel, copy.ctrl = self.data.qpos, self.data.qvel, self.data.ctrl
        copy.qacc_warmstart, copy.xfrc_applied = self.data.qacc_warmstart, self.data.xfrc_applied
        return copy

    def _contacts(self, data: mujoco.MjData) -> list[ContactForce]:
        mujoco.mj_forward(self.model, data)
        wrench, found = np.zeros(6), []
        for index, contact in enumerate(data.contact):
            mujoco.mj_contactForce(self.model, data, index, wrench)
            first, second = (
                self._names.get(b, FLOOR) for b in self.model.geom_bodyid[contact.geom]
            )
            axes = np.reshape(contact.frame, (3, 3)).copy()
            force = wrench[:3] @ axes
            found.append(
                ContactForce(first, second, contact.pos.copy(), axes[0], force, -contact.dist)
            )
        return found

    def _divergence(self) -> str:
        speeds = np.abs(self.data.qvel)
        if not speeds.max(initial=0.0) < _MAX_SPEED:
            name = self._names[self.model.dof_bodyid[speeds.argmax()]]
            return f"{name!r} reached a speed of {speeds.max():.3g}"
        if self.data.warning.number.any():
            kind = int(self.data.warning.number.argmax())
            return str(mujoco.mju_warningText(kind, self.data.warning[kind].lastinfo))
        return ""


def _stop_log_file() -> None:
    """Keep MuJoCo from leaving MUJOCO_LOG.TXT in the user's working folder."""
    config = mujoco.MjLogConfig.get()
    config.logto_file = False
    config.set()
