"""Servo files: a robot's gains, how its servos behave, and its wheels. See docs/servos.md."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache
from pathlib import Path

import yaml

from cyton_grasp_planner.errors import UnknownNameError
from cyton_grasp_planner.formats.fields import Fields
from cyton_grasp_planner.formats.files import write_atomic
from cyton_grasp_planner.formats.yaml_file import read_yaml
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.physics.servo import Servo, stiff_servo
from cyton_grasp_planner.physics.wheels import Wheels
from cyton_grasp_planner.resources import models_dir

FORMAT = "cyton-grasp/servos"

_ATTRIBUTES = {"kp": "stiffness", "kd": "damping"} | {
    key: key for key in ("effort", "armature", "free_speed", "deadband", "delay")
}
_MAY_BE_ZERO = ("kd", "deadband", "delay")
_MAX_DELAY = 1.0  # s


@dataclass(frozen=True)
class ServoFile:
    """What one file says.

    Attributes:
        robot: The name in the robot's own file, which need not be its name in a world.
        joints: For some driven joints, some of `kp`, `kd` and the other keys.
        wheels: Its drive, if it has one.
        where: The file, for messages.
    """

    robot: str
    joints: Mapping[str, Mapping[str, float]]
    wheels: Wheels | None = None
    where: str = ""

    def check(self, robots: Iterable[Robot]) -> None:
        """Raise `UnknownNameError` unless it is for one of these robots, and its joints."""
        known = {robot.name: [joint.name for joint in robot.driven] for robot in robots}
        if self.robot not in known:
            raise UnknownNameError("robot", self.robot, known, self.where)
        for name in self.joints:
            if name not in known[self.robot]:
                raise UnknownNameError("driven joint", name, known[self.robot], self.where)


def read_servos(path: str | Path) -> ServoFile:
    """Read a servo file; raises `InputError`."""
    data = read_yaml(path)
    if (kind := Fields(data, str(path)).text("format")) != FORMAT:
        raise UnknownNameError("format", kind, [FORMAT], str(path))
    Fields(data, str(path)).check_version()
    top = Fields(data, str(path), ("format", "version", "robot", "joints", "wheels"))
    joints = {}
    for name in top.value("joints") if "joints" in top and top.section("joints") else ():
        entry = top.section("joints").section(name, _ATTRIBUTES)
        joints[str(name)] = {
            key: entry.number(key, minimum=0) if key in _MAY_BE_ZERO else entry.positive(key)
            for key in _ATTRIBUTES
            if key in entry
        }
        if (delay := entry.number("delay", 0.0)) > _MAX_DELAY:
            raise entry.error(f"delay is {delay:g} s, and the most is 1. Is it in milliseconds?")
    wheels = None
    if "wheels" in top:
        keys = {f.name: None if f.default is MISSING else f.default for f in fields(Wheels)}
        entry = top.section("wheels", keys)
        wheels = Wheels(**{key: entry.positive(key, default) for key, default in keys.items()})
    return ServoFile(top.text("robot"), joints, wheels, str(path))


def write_servos(path: str | Path, file: ServoFile) -> None:
    """Write a servo file, all or nothing."""
    joints = {name: {k: float(v) for k, v in keys.items()} for name, keys in file.joints.items()}
    content = {"format": FORMAT, "version": 1, "robot": file.robot, "joints": joints}
    if file.wheels:
        content["wheels"] = vars(file.wheels)
    write_atomic(path, yaml.safe_dump(content, sort_keys=False, default_flow_style=None))


class Fittings:
    """Each robot's servos and wheels: its model's, then the shipped files', then these files'."""

    def __init__(self, files: Iterable[ServoFile] = ()) -> None:
        self._files = (*_shipped(), *files)

    def servo(self, robot: Robot, joint: Joint) -> Servo:
        """The servo of a driven joint."""
        given: dict[str, float] = {}
        for file in self._files:
            if file.robot == robot.name:
                given |= file.joints.get(joint.name, {})
        usual = stiff_servo(
            robot, replace(joint, effort=given["effort"]) if "effort" in given else joint
        )
        return replace(usual, **{_ATTRIBUTES[key]: value for key, value in given.items()})

    def wheels(self, robot: Robot) -> Wheels | None:
        """The robot's drive, if it has one."""
        found = [file.wheels for file in self._files if file.robot == robot.name and file.wheels]
        return found[-1] if found else None


def shipped_servo(robot: Robot, joint: Joint) -> Servo:
    """The hobby servo of a shipped arm's joint, and a `stiff_servo` for any other."""
    return Fittings().servo(robot, joint)


@cache
def _shipped() -> tuple[ServoFile, ...]:
    return tuple(map(read_servos, sorted((models_dir() / "servos").glob("*.yaml"))))
