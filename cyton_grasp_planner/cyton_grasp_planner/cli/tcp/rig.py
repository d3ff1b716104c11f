"""A robot as the protocol sees it: a vector of DOFs, and joints that may stay behind them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from cyton_grasp_planner.collision.rules import ignored_pairs
from cyton_grasp_planner.formats.graspit.joints import EFFORT_UNITS, VALUE_UNITS
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import CollisionRules, Joint, Mimic, Robot
from cyton_grasp_planner.model.world import PlacedRobot
from cyton_grasp_planner.physics.servo import Servo, stiff_servo
from cyton_grasp_planner.physics.servo_file import shipped_servo

_SLIP = 1e-9  # rad or m. A joint that is nearer than this to its place has not stayed behind.


class Rig:
    """One robot, in SI units. Its arrays are replaced, never changed.

    Attributes:
        name: Unique in the world.
        robot: Its model, whose driven joints are the DOFs.
        loose: The same, with every moving joint driven.
        mount: The robot and the link that carry it, if any.
        parent_from_base: Its pose on the mount, or else in the world.
        values: (dofs,).
        stops: For each joint that has stayed behind, the DOF value at which it stopped.
        targets: (dofs,) Where the servos pull to.
        torques: (dofs,) What is applied in place of the servos, if anything.
        applied: (dofs,) What the motors gave at the end of the last step.
        units: (dofs,) From GraspIt!'s values to ours.
        effort_units: (dofs,) From its forces to ours.
    """

    def __init__(self, placed: PlacedRobot) -> None:
        robot = _coupled(placed.robot, {}) if placed.stops else placed.robot
        self.name, self.robot = placed.name, robot
        self.loose = robot.released([joint.name for joint in robot.moving])
        self.mount, self.parent_from_base = placed.mount, placed.parent_from_base
        self.values = np.array(placed.dofs) if placed.stops else placed.posture
        self.stops = dict(placed.stops)
        self.targets = self.values
        self.torques: Floats | None = None
        self.applied = np.zeros_like(self.values)
        self.units = np.array([VALUE_UNITS[joint.kind] for joint in robot.driven])
        self.effort_units = np.array([EFFORT_UNITS[joint.kind] for joint in robot.driven])
        self._places = {  # Each joint's row in the coupling, and its DOF.
            joint.name: (index, int(np.abs(gains).argmax()))
            for index, (joint, gains) in enumerate(
                zip(robot.moving, robot.coupling[0], strict=True)
            )
        }

    @property
    def is_hand(self) -> bool:
        """Whether it is a hand and nothing more."""
        robot = self.robot
        return robot.traits.is_hand if robot.traits else bool(robot.driven and not robot.arm)

    @cached_property
    def servos(self) -> list[Servo]:
        """That of each DOF."""
        return [stated_servo(self.robot, joint) for joint in self.robot.driven]

    @cached_property
    def efforts(self) -> Floats:
        """(dofs,) The most that each motor gives."""
        return np.array([servo.effort for servo in self.servos])

    @property
    def lags(self) -> dict[str, float]:
        """How far the DOF has gone since each joint stopped."""
        return {j: float(self.values[self._places[j][1]] - stop) for j, stop in self.stops.items()}

    def joints(self, values: Floats) -> Floats:
        """The moving joints (..., moving), if the DOFs went straight to `values` (..., dofs)."""
        matrix, offset = self.robot.coupling
        joints = values @ matrix.T + offset
        for name, lag in self.lags.items():
            index, dof = self._places[name]
            held = (np.minimum if lag > 0 else np.maximum)(values[..., dof], self.stops[name])
            joints[..., index] = matrix[index, dof] * held + offset[index]
        return np.asarray(joints)

    def move(self, values: Floats, joints: Mapping[str, float] | None = None) -> None:
        """Put the DOFs somewhere, and have the servos hold them there.

        Args:
            values: (dofs,).
            joints: Every moving joint. By default those that had stopped stay until they rejoin.
        """
        found = self.joints(values) if joints is None else [joints[name] for name in self._places]
        (matrix, offset), self.stops = self.robot.coupling, {}
        for name, (index, dof) in self._places.items():
            if gain := matrix[index, dof]:
                stop = float((found[index] - offset[index]) / gain)
                if abs(stop - values[dof]) > _SLIP:
                    self.stops[name] = stop
        self.values = self.targets = values
        self.torques = None

    def follow(self, values: Floats, lags: Mapping[str, float]) -> None:
        """Take the values that the dynamics gave, in which each joint kept its lag."""
        self.values = values
        self.stops = {j: float(values[self._places[j][1]] - lag) for j, lag in lags.items()}

    def values_of(self, joints: Mapping[str, float]) -> Floats:
        """The DOF values of a posture, in which some joints may have stopped while closing."""
        values = np.array([joints[joint.name] for joint in self.robot.driven])
        for index, dof in enumerate(self.robot.traits.dofs if self.robot.traits else ()):
            each = [joints[name] / ratio for name, ratio in dof.ratios.items() if ratio]
            if each and dof.kind != "rigid":
                values[index] = min(each) if dof.velocity < 0 else max(each)
        return np.asarray(np.clip(values, *self.robot.limits))

    def placed(self) -> PlacedRobot:
        """The robot as it stands, for the dynamics. Its driven joints are behind by their lags."""
        robot, lags = self.robot, self.lags
        if lags:  # The collision rules are those of the posture at rest, with no lag.
            robot = replace(_coupled(robot, lags), rules=CollisionRules(ignored_pairs(robot)))
        names = [joint.name for joint in robot.driven]
        posture = np.clip(self.values - [lags.get(name, 0.0) for name in names], *robot.limits)
        joints = dict(zip(names, posture.tolist(), strict=True))
        return PlacedRobot(self.name, robot, self.parent_from_base, self.mount, joints)


def stated_servo(robot: Robot, joint: Joint) -> Servo:
    """A servo with just the file's gains and no rotor, or else the simulator's with no delay."""
    if not joint.gains or joint.gains.kp <= 0:
        return replace(shipped_servo(robot, joint), delay=0.0)
    usual = stiff_servo(robot, joint)
    bare = all(robot.link(name).auxiliary for name in robot.descendants(joint.child))
    return Servo(joint.gains.kp, joint.gains.kd, usual.effort, usual.armature if bare else 0.0)


def _coupled(robot: Robot, lags: Mapping[str, float]) -> Robot:
    """A GraspIt! robot whose joints all follow their DOFs, each behind by its lag."""
    joints = {joint.name: joint for joint in robot.joints}
    for dof in robot.traits.dofs if robot.traits else ():
        leader, lead = joints[dof.joint], lags.get(dof.joint, 0.0)
        lower, upper = leader.lower - min(lead, 0.0), leader.upper - max(lead, 0.0)
        joints[dof.joint] = replace(leader, lower=lower, upper=upper)
        for name, ratio in dof.ratios.items():
            if name != dof.joint:
                mimic = Mimic(dof.joint, ratio, ratio * (lead - lags.get(name, 0.0)))
                joints[name] = replace(joints[name], mimic=mimic)
    return replace(robot, joints=tuple(joints.values()))
