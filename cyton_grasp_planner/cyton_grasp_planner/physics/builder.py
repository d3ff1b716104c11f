"""Compiles a world into a MuJoCo model."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import mujoco
import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.inertia import body_inertial, link_inertial
from cyton_grasp_planner.model.materials import DEFAULT_HAND_MATERIAL, DEFAULT_MATERIAL
from cyton_grasp_planner.model.robot import Inertial, Joint, Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.physics.geoms import Geoms, Splitter, inertia, placement
from cyton_grasp_planner.physics.neighbours import neighbours
from cyton_grasp_planner.physics.servo import Servo
from cyton_grasp_planner.physics.spec import add_stops, new_spec

TIMESTEP = 0.002
"""[s] Of one physics step."""

_RIGID_SOLREF = (2 * TIMESTEP, 1.0)  # For limits and couplings: as stiff as the step allows.
_RIGID_SOLIMP = (0.999, 0.9999, 0.001, 0.5, 2.0)
_FOLLOWER_ARMATURE = 0.1  # Of the leader's. A coupling is as soft as its lighter joint.
_FLOOR_MATERIAL = "wood"
# How much stiffer friction is than the normal force. A contact inside its cone still creeps, in
# inverse proportion. Friction bears half the squeeze on a wedge: at 10, a d4 creeps out in 8 s.
_IMPRATIO = 300.0
_SLEEP_SPEED = 1e-5  # m/s. A body this slow costs nothing until something touches it.


@dataclass(frozen=True)
class Compiled:
    """A MuJoCo model, and where the world's parts are in it.

    Attributes:
        model: The model. Its own names are serial numbers, since a user's may hold anything.
        bodies: MuJoCo's body id, by body name.
        links: MuJoCo's body id, by robot name and link name.
        joints: MuJoCo's joint ids for each robot's `moving` joints.
        servos: MuJoCo's actuator ids for each robot's `driven` joints. They come first.
        bases: MuJoCo's actuator ids for the x, y and yaw of each base that can move.
        floor: The floor's height [m], if there is one.
    """

    model: mujoco.MjModel
    bodies: dict[str, int]
    links: dict[tuple[str, str], int]
    joints: dict[str, list[int]]
    servos: dict[str, list[int]]
    bases: dict[str, list[int]]
    floor: float | None = None

    @cached_property
    def names(self) -> dict[int, str]:
        """A body's name or "robot/link", by MuJoCo's body id."""
        names = {body: name for name, body in self.bodies.items()}
        names |= {self.model.body_parentid[b]: n for b, n in names.items() if self.pivot(n).any()}
        return names | {body: "/".join(key) for key, body in self.links.items()}

    def free_joint(self, body: str) -> int:
        """MuJoCo's id of the joint that a loose body moves by."""
        return int(self.model.body_jntadr[self.model.body_weldid[self.bodies[body]]])

    def pivot(self, body: str) -> Floats:
        """(3,): where that joint is, in the body's frame."""
        found = self.model.body(self.bodies[body])
        return -found.pos if found.parentid[0] else np.zeros(3)

    def pose(self, data: mujoco.MjData, placed: PlacedRobot, posture: Floats) -> None:
        """Put a robot in a posture, with its mimic joints following."""
        matrix, offset = placed.robot.coupling
        data.qpos[self.model.jnt_qposadr[self.joints[placed.name]]] = matrix @ posture + offset


def compile_world(
    world: World,
    friction: float | None,
    floor: float | Literal["lowest"] | None,
    split: Splitter,
    servo: Callable[[Robot, Joint], Servo],
    mobile: Collection[str] = (),
) -> Compiled:
    """Build and compile the model; `physics.engine.Physics` explains most arguments.

    The `floor` is at that height [m], or at zero unless something starts lower, or absent. The
    bases of the `mobile` robots can slide and turn in their own XY planes.
    """
    builder = _Builder(split, servo)
    for placed_robot in world.robots:
        builder.add_robot(placed_robot)
    for name in mobile:
        builder.free_base(world.robot(name))
    for placed_body in world.bodies:
        builder.add_body(placed_body)
    ground = builder.spec.worldbody.add_body(name="ground")
    if floor is not None:
        builder.geoms.add_plane(ground, _FLOOR_MATERIAL)
    builder.geoms.finish(friction)

    draft = builder.compile()
    height = _floor_height(world, draft) if floor == "lowest" else floor
    ground.pos = (0.0, 0.0, height or 0.0)
    apart = {tuple(sorted(draft.links[link] for link in pair)) for pair in neighbours(world)}
    apart |= {(body, ground.id) for (robot, _), body in draft.links.items() if robot in mobile}
    for pair in sorted(apart | _overlaps_at_rest(world, draft)):
        first, second = (draft.model.body(body).name for body in pair)
        builder.spec.add_exclude(bodyname1=first, bodyname2=second)
    return replace(builder.compile(), floor=height)


class _Builder:
    def __init__(self, split: Splitter, servo: Callable[[Robot, Joint], Servo]) -> None:
        self.spec = new_spec(TIMESTEP, _IMPRATIO)
        option = self.spec.option
        option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
        option.sleep_tolerance = _SLEEP_SPEED
        self.geoms = Geoms(self.spec, split)
        self._servo = servo
        self._serial = map(str, itertools.count())
        self._bodies: dict[str, mujoco.MjsBody] = {}
        self._links: dict[tuple[str, str], mujoco.MjsBody] = {}
        self._joints: dict[str, list[mujoco.MjsJoint]] = {}
        self._servos: dict[str, list[mujoco.MjsActuator]] = {}
        self._bases: dict[str, list[mujoco.MjsActuator]] = {}

    def add_body(self, placed: PlacedBody) -> None:
        parent, pose = self.spec.worldbody, placed.world_from_body
        inertial = body_inertial(placed.body)
        if placed.fixed:
            body = self._add(parent, pose, inertial)
        elif np.linalg.norm(inertial.center) <= placed.body.torque_radius:
            (body := self._add(parent, pose, inertial)).add_freejoint()
        else:  # A joint that is far from the mass swings wide, and flings a tumbling body away.
            at_center = placement(pose @ from_position(inertial.center))
            (pivot := parent.add_body(name=next(self._serial), **at_center)).add_freejoint()
            body = self._add(pivot, from_position(-inertial.center), inertial)
        self.geoms.add(body, placed.body.shapes, placed.body.material, f"body {placed.name!r}")
        self._bodies[placed.name] = body

    def add_robot(self, placed: PlacedRobot) -> None:
        robot = placed.robot
        above = {joint.child: joint for joint in robot.joints}
        hand = robot.descendants(robot.arm.hand_base if robot.arm else robot.base_link)
        for name in robot.descendants(robot.base_link):
            link = robot.link(name)
            if joint := above.get(name):
                parent, pose = self._links[placed.name, joint.parent], joint.parent_from_joint
            else:
                parent = self._links[placed.mount] if placed.mount else self.spec.worldbody
                pose = placed.parent_from_base
            body = self._links[placed.name, name] = self._add(parent, pose, link_inertial(link))
            default = DEFAULT_HAND_MATERIAL if robot.driven and name in hand else DEFAULT_MATERIAL
            where = f"link {name!r} of robot {placed.name!r}"
            self.geoms.add(body, link.collisions, link.material or default, where)

        joints = {joint: self._add_joint(placed.name, joint) for joint in robot.moving}
        servos = [self._servo(robot, joint) for joint in robot.driven]
        self._joints[placed.name] = list(joints.values())
        self._servos[placed.name] = [
            self._drive(joints[joint], joint, servo)
            for joint, servo in zip(robot.driven, servos, strict=True)
        ]
        for joint, gains, offset in zip(robot.moving, *robot.coupling, strict=True):
            if joint.mimic:
                index = abs(gains).argmax()
                self._couple(joints[joint], joints[robot.driven[index]], gains[index], offset)

    def free_base(self, placed: PlacedRobot) -> None:
        """Its servos get their gains later, from the compiled inertia."""
        base, kinds = self._links[placed.name, placed.robot.base_link], mujoco.mjtJoint
        self._bases[placed.name] = []
        for axis, kind in enumerate((kinds.mjJNT_SLIDE, kinds.mjJNT_SLIDE, kinds.mjJNT_HINGE)):
            joint = base.add_joint(name=next(self._serial), type=kind, axis=np.eye(3)[axis])
            self._bases[placed.name].append(self._actuate(joint, Servo(1.0, 1.0, 1.0, 0.0)))

    def compile(self) -> Compiled:
        try:
            model = self.spec.compile()
        except ValueError as error:
            raise InputError(f"MuJoCo cannot simulate this world: {error}") from None
        return Compiled(
            model,
            {name: body.id for name, body in self._bodies.items()},
            {key: body.id for key, body in self._links.items()},
            {name: [joint.id for joint in joints] for name, joints in self._joints.items()},
            {name: [servo.id for servo in servos] for name, servos in self._servos.items()},
            {name: [servo.id for servo in servos] for name, servos in self._bases.items()},
        )

    def _add(self, parent: mujoco.MjsBody, pose: Floats, inertial: Inertial) -> mujoco.MjsBody:
        return parent.add_body(name=next(self._serial), **placement(pose), **inertia(inertial))

    def _add_joint(self, robot: str, joint: Joint) -> mujoco.MjsJoint:
        kinds = mujoco.mjtJoint
        return self._links[robot, joint.child].add_joint(
            name=next(self._serial),
            type=kinds.mjJNT_HINGE if joint.kind == "revolute" else kinds.mjJNT_SLIDE,
            axis=joint.axis,
            damping=joint.damping,
            frictionloss=joint.friction,
        )

    def _drive(self, target: mujoco.MjsJoint, joint: Joint, servo: Servo) -> mujoco.MjsActuator:
        target.armature = servo.armature
        add_stops(target, joint, _RIGID_SOLREF, _RIGID_SOLIMP)
        return self._actuate(target, servo)

    def _actuate(self, target: mujoco.MjsJoint, servo: Servo) -> mujoco.MjsActuator:
        actuator = self.spec.add_actuator(
            target=target.name,
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            forcerange=(-servo.effort, servo.effort),
        )
        actuator.set_to_position(kp=servo.stiffness, kv=servo.damping)
        return actuator

    def _couple(
        self, follower: mujoco.MjsJoint, leader: mujoco.MjsJoint, gain: float, offset: float
    ) -> None:
        follower.armature = _FOLLOWER_ARMATURE * leader.armature / (gain**2 or 1.0)
        equality = self.spec.add_equality(
            type=mujoco.mjtEq.mjEQ_JOINT,
            name1=follower.name,
            name2=leader.name,
            solref=_RIGID_SOLREF,
            solimp=_RIGID_SOLIMP,
        )
        equality.data[:2] = offset, gain


def _overlaps_at_rest(world: World, compiled: Compiled) -> set[tuple[int, int]]:
    """Links that are drawn overlapping, in one robot or in a robot and its carrier."""
    model, data = compiled.model, mujoco.MjData(compiled.model)
    for placed in world.robots:
        compiled.pose(data, placed, placed.robot.rest)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    robots = {body: robot for (robot, _), body in compiled.links.items()}
    joined = {frozenset((r.name, r.mount[0])) for r in world.robots if r.mount}
    joined |= {frozenset((r.name,)) for r in world.robots}
    return {
        (first, second)
        for first, second in np.sort(model.geom_bodyid[data.contact.geom]).tolist()
        if frozenset((robots.get(first), robots.get(second))) in joined
    }


def _floor_height(world: World, compiled: Compiled) -> float:
    """Zero, or the lowest point of anything that starts below it."""
    data = mujoco.MjData(compiled.model)
    shapes = {compiled.bodies[placed.name]: placed.body.shapes for placed in world.bodies}
    for placed in world.robots:
        compiled.pose(data, placed, placed.posture)
        for link in placed.robot.links:
            shapes[compiled.links[placed.name, link.name]] = link.collisions
    mujoco.mj_kinematics(compiled.model, data)
    lows = (
        data.xpos[body, 2] + (shape.mesh.vertices @ data.xmat[body, 6:]).min()
        for body, owned in shapes.items()
        for shape in owned
    )
    return min(0.0, float(min(lows, default=0.0)))
