"""A world in motion."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import mujoco
import numpy as np

from cyton_grasp_planner.errors import CytonGraspError, InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, from_rotation
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.model.shapes import Surface
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.physics.builder import Compiled, compile_world
from cyton_grasp_planner.physics.carry import carry_state
from cyton_grasp_planner.physics.convex import quick_parts
from cyton_grasp_planner.physics.geoms import Splitter, placement
from cyton_grasp_planner.physics.motors import Motors, ServoBank
from cyton_grasp_planner.physics.servo import Servo
from cyton_grasp_planner.physics.servo_file import shipped_servo
from cyton_grasp_planner.physics.wheels import Drive, Wheels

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


class Physics:
    """A world under gravity, with a servo on each driven joint. Use it from one thread.

    A robot's base is fixed to the world or to its mount, until `drive` gives it wheels. A hand
    alone is a world of one robot.

    Attributes:
        world: What is simulated, with each thing where it started.
        model: MuJoCo's model, for what this class does not offer, such as `opt.gravity`.
        data: MuJoCo's state. `change` and `drive` replace both.
    """

    def __init__(
        self,
        world: World,
        *,
        friction: float | None = None,
        floor: bool = True,
        split: Splitter = quick_parts,
        servo: Callable[[Robot, Joint], Servo] = shipped_servo,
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
        self._friction, self._split, self._servo = friction, split, servo
        self._parts: dict[str, Sequence[Floats]] = {}
        self._banks: dict[str, ServoBank] = {}
        self._drives: dict[str, Drive] = {}
        self._adopt(world, *self._build(world, "lowest" if floor else None, ()))
        self.reset()

    @property
    def time(self) -> float:
        """[s] Since the start or the last `reset`."""
        return float(self.data.time)

    @property
    def mobile(self) -> Mapping[str, Drive]:
        """The drives that `drive` has made, by robot."""
        return self._drives

    def reset(self) -> None:
        """Put everything where it starts, at rest and under position control."""
        mujoco.mj_resetData(self.model, self.data)
        for placed in self.world.robots:
            self._compiled.pose(self.data, placed, placed.posture)
        self._come_to_rest(self.data.qpos[self._motors.positions])

    def servos(self, robot: str) -> ServoBank:
        """A robot's servos, which stay valid for as long as the robot is in the world."""
        return self._banks.setdefault(self.world.robot(robot).name, ServoBank(robot, self._motors))

    def drive(self, robot: str, wheels: Wheels) -> Drive:
        """Put a robot's base on wheels, or return the drive that it has. Mounting it ends that.

        Raises:
            InputError: It is unknown or mounted.
        """
        if mount := self.world.robot(robot).mount:
            raise InputError(f"robot {robot!r} cannot drive while it is mounted on {mount[0]!r}")
        if robot not in self._drives:
            self._rebuild(self.world, self._drives | {robot: Drive(wheels)}, math.inf)
        return self._drives[robot]

    def change(self, world: World, max_depth: float = math.inf) -> None:
        """Go on with another world, such as one from `physics.rigging`. The model is compiled anew.

        A body or a base whose entry is the same object as in `self.world` carries on as it is, and
        so do the joints of a robot that keeps its name. The rest start as `world` has them.

        Raises:
            InputError: It cannot be simulated, or something new would be more than `max_depth` [m]
                inside another thing. Nothing has changed then.
        """
        standing = {placed.name for placed in world.robots if not placed.mount}
        drives = {name: drive for name, drive in self._drives.items() if name in standing}
        self._rebuild(world, drives, max_depth)

    def prepare(self, world: World) -> None:
        """Split a world's meshes, which is the slow part of `change`. Any thread may do this."""
        shapes = [shape for placed in world.bodies for shape in placed.body.shapes]
        shapes += [s for r in world.robots for link in r.robot.links for s in link.collisions]
        for shape in shapes:
            if isinstance(shape.geometry, Surface):
                self._split_once(shape.geometry.mesh)

    def snapshot(self) -> World:
        """The world with each body, base and joint where it is now."""
        robots = []
        for placed in self.world.robots:
            robot, base = placed.robot, placed.parent_from_base
            values = np.clip(self.servos(placed.name).position, *robot.limits).tolist()
            joints = dict(zip((joint.name for joint in robot.driven), values, strict=True))
            if placed.name in self._drives:
                base = self.link_pose(placed.name, robot.base_link)
            robots.append(replace(placed, parent_from_base=base, joints=joints))
        bodies = [replace(b, world_from_body=self.body_pose(b.name)) for b in self.world.bodies]
        return replace(self.world, robots=tuple(robots), bodies=tuple(bodies))

    def step(self, count: int = 1, ramps: Mapping[ServoBank, Floats] | None = None) -> None:
        """Advance by `count` steps of `builder.TIMESTEP`.

        Args:
            count: How many steps.
            ramps: New targets, each to be reached evenly by the last step. A stiff servo would
                otherwise meet each new target as a jolt.

        Raises:
            BlowUpError: It diverged. Everything is back where it was before the call, at rest.
        """
        if count < 1:
            raise InputError(f"count is {count}; it must be 1 or more")
        model, data, drives = self.model, self.data, self._drives.values()
        time, positions, start = data.time, data.qpos.copy(), self._motors.target.copy()
        for bank, target in (ramps or {}).items():
            bank.target = target
        try:
            for _ in self._motors.run(start, count):
                for drive in drives:
                    drive.roll()
                mujoco.mj_step(model, data)
            problem = self._divergence()
        except mujoco.FatalError as error:
            problem = str(error)
        if problem:
            mujoco.mj_resetData(model, data)
            data.time, data.qpos = time, positions
            motors = self._motors
            self._come_to_rest(np.where(motors.by_torque, positions[motors.positions], start))
            raise BlowUpError(f"the simulation blew up after {time:.2f} s: {problem}")
        mujoco.mj_kinematics(model, data)  # A step leaves the poses from before it.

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
        _check_depth(_contacts(self._compiled, trial), poses, max_depth)
        for name, pose in poses.items():
            self._place(self.data, name, pose)
        mujoco.mj_kinematics(self.model, self.data)

    def place_joints(self, robot: str, posture: Floats) -> None:
        """Put a robot in a posture, at rest and holding it; raises `InputError` past a limit."""
        placed, motors = self.world.robot(robot), self._motors
        posture = placed.robot.posture(posture)
        self._compiled.pose(self.data, placed, posture)
        self.data.qvel[self.model.jnt_dofadr[self._compiled.joints[robot]]] = 0.0
        motors.settle(posture, motors.slots[robot])
        mujoco.mj_kinematics(self.model, self.data)

    def contacts(self) -> list[ContactForce]:
        """Every contact, now. Asking does not change the motion."""
        return _contacts(self._compiled, self._awake_copy())

    def mass_matrix(self, robot: str, posture: Floats | None = None) -> Floats:
        """(driven, driven): the inertia that a robot's servos feel, now or in a posture.

        It includes their rotors, the mimic joints and whatever is mounted on the robot.
        """
        data, spread = self._driven_space(robot, posture)
        momenta = np.zeros_like(spread)
        for momentum, speeds in zip(momenta, spread, strict=True):
            mujoco.mj_mulM(self.model, data, momentum, speeds)
        return np.asarray(spread @ momenta.T)

    def bias_forces(self, robot: str, posture: Floats | None = None) -> Floats:
        """(driven,): the efforts that balance gravity and speed now, or at rest in a posture."""
        data, spread = self._driven_space(robot, posture)
        return np.asarray(spread @ data.qfrc_bias)

    def _driven_space(self, robot: str, posture: Floats | None) -> tuple[mujoco.MjData, Floats]:
        """A computed state, and all of MuJoCo's speeds for a unit speed of each driven joint."""
        placed, data = self.world.robot(robot), self._awake_copy()
        if posture is not None:
            data.qvel = 0.0
            self._compiled.pose(data, placed, posture)
        mujoco.mj_forward(self.model, data)
        spread = np.zeros((len(placed.robot.driven), self.model.nv))
        spread[:, self.model.jnt_dofadr[self._compiled.joints[robot]]] = placed.robot.coupling[0].T
        return data, spread

    def _split_once(self, mesh: Mesh) -> Sequence[Floats]:
        if (parts := self._parts.get(mesh.digest)) is None:
            parts = self._parts[mesh.digest] = self._split(mesh)
        return parts

    def _build(
        self, world: World, floor: float | Literal["lowest"] | None, mobile: Collection[str]
    ) -> tuple[Compiled, Motors]:
        compiled = compile_world(
            world, self._friction, floor, self._split_once, self._servo, mobile
        )
        data = mujoco.MjData(compiled.model)
        for placed in world.robots:
            compiled.pose(data, placed, placed.posture)
        servos = [self._servo(r.robot, joint) for r in world.robots for joint in r.robot.driven]
        motors = Motors(compiled.model, data, compiled.servos, servos)
        motors.settle(data.qpos[motors.positions])
        return compiled, motors

    def _rebuild(self, world: World, drives: dict[str, Drive], max_depth: float) -> None:
        compiled, motors = self._build(world, self._compiled.floor, drives)
        compiled.model.opt.gravity = self.model.opt.gravity
        moved = carry_state((self.world, self._compiled, self._motors), (world, compiled, motors))
        if moved and max_depth < math.inf:
            trial = mujoco.MjData(compiled.model)
            trial.qpos = motors.data.qpos
            _check_depth(_contacts(compiled, trial), moved, max_depth)
        self._adopt(world, compiled, motors)
        self._drives = drives
        for name, drive in drives.items():
            drive.bind(self.model, self.data, compiled.bases[name])
            if name in moved:
                drive.rest()
        mujoco.mj_kinematics(self.model, self.data)

    def _adopt(self, world: World, compiled: Compiled, motors: Motors) -> None:
        self.world, self._compiled, self._motors = world, compiled, motors
        self.model, self.data = compiled.model, motors.data
        self._scratch = mujoco.MjData(self.model)
        for bank in self._banks.values():
            bank.rebind(motors)

    def _come_to_rest(self, target: Floats) -> None:
        self._motors.settle(target)
        for drive in self._drives.values():
            drive.rest()
        mujoco.mj_kinematics(self.model, self.data)

    def _pose(self, body: int) -> Floats:
        return from_rotation(self.data.xpos[body], self.data.xmat[body].reshape(3, 3))

    def _place(self, data: mujoco.MjData, name: str, pose: Floats) -> None:
        joint = data.joint(self._compiled.free_joint(name))
        pose = pose @ from_position(self._compiled.pivot(name))
        joint.qpos, joint.qvel = np.concatenate(list(placement(pose).values())), 0.0

    def _awake_copy(self) -> mujoco.MjData:
        """The state with no body asleep, since sleeping ones have no contacts."""
        copy = self._scratch
        mujoco.mj_resetData(self.model, copy)
        copy.qpos, copy.qvel, copy.ctrl = self.data.qpos, self.data.qvel, self.data.ctrl
        copy.qacc_warmstart, copy.xfrc_applied = self.data.qacc_warmstart, self.data.xfrc_applied
        return copy

    def _divergence(self) -> str:
        speeds = np.abs(self.data.qvel)
        if not speeds.max(initial=0.0) < _MAX_SPEED:
            name = self._compiled.names[self.model.dof_bodyid[speeds.argmax()]]
            return f"{name!r} reached a speed of {speeds.max():.3g}"
        if self.data.warning.number.any():
            kind = int(self.data.warning.number.argmax())
            return str(mujoco.mju_warningText(kind, self.data.warning[kind].lastinfo))
        return ""


def _contacts(compiled: Compiled, data: mujoco.MjData) -> list[ContactForce]:
    model, wrench, found = compiled.model, np.zeros(6), []
    mujoco.mj_forward(model, data)
    for index, contact in enumerate(data.contact):
        mujoco.mj_contactForce(model, data, index, wrench)
        first, second = (compiled.names.get(b, FLOOR) for b in model.geom_bodyid[contact.geom])
        axes = np.reshape(contact.frame, (3, 3)).copy()
        force = wrench[:3] @ axes
        found.append(ContactForce(first, second, contact.pos.copy(), axes[0], force, -contact.dist))
    return found


def _check_depth(contacts: list[ContactForce], moved: Collection[str], most: float) -> None:
    """Raise `InputError` if one of the moved bodies or robots is too deep in another thing."""
    for contact in sorted(contacts, key=lambda contact: -contact.depth):
        for name, other in ((contact.first, contact.second), (contact.second, contact.first)):
            owner, is_link, _ = name.partition("/")
            if contact.depth > most and owner in moved and not other.startswith(f"{owner}/"):
                kind, depth = "link" if is_link else "body", contact.depth * 1000
                raise InputError(f"{kind} {name!r} would be {depth:.1f} mm inside {other!r}")
