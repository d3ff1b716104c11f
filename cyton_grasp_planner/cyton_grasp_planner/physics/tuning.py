"""Servo gains from each joint's inertia and a wanted response, checked by simulated steps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import mujoco
import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.inertia import link_inertial
from cyton_grasp_planner.model.robot import Gains, Inertial, Joint, Link, Robot
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.physics.builder import TIMESTEP
from cyton_grasp_planner.physics.convex import hull_only
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.physics.servo import Servo
from cyton_grasp_planner.physics.servo_file import Fittings

BAND = 0.02
"""Of its travel: a joint has settled once it stays this near to where it ends."""

_SAMPLES = 200  # Postures in which the inertia and the load are looked up.
_METRES_PER_RADIAN = 0.1  # Turns a wanted step or sag into a sliding joint's.
_PAYLOAD_RADIUS = 0.02  # m
_PAYLOAD_SHARE, _FAIR_LOAD = 0.1, 0.8  # Of the robot's mass; of a joint's effort.
_MAX_SPEED = 0.25 / TIMESTEP  # rad/s. A faster response than this is lost between two steps.
_SLACK = 0.02  # Overshoot beyond the wanted, above which a joint gets more damping ...
_MORE_DAMPING, _ROUNDS = 1.25, 5  # ... by this factor, at most so many times less one.


@dataclass(frozen=True)
class Wanted:
    """The response to a small step of a joint at its greatest inertia.

    Attributes:
        settling_time: [s] To come within `BAND`, the servo's delay aside.
        overshoot: A fraction of the step.
        sag: [rad] The most that gravity may deflect a joint; a tenth of it in metres.
        step: [rad] The largest for which the overshoot must hold; likewise. It is the one tried.
    """

    settling_time: float = 0.2
    overshoot: float = 0.0
    sag: float = 0.004
    step: float = 0.3

    @property
    def damping_ratio(self) -> float:
        """That of a second-order system with this overshoot."""
        if not self.overshoot:
            return 1.0
        decay = -math.log(self.overshoot)
        return decay / math.hypot(math.pi, decay)

    @property
    def frequency(self) -> float:
        """[rad/s] The natural frequency at which that system settles in time."""
        ratio, phase = self.damping_ratio, np.linspace(0, 8 / self.damping_ratio, 8000)
        ringing = math.sqrt(1 - ratio**2)
        shape = np.cos(ringing * phase) + ratio * phase * np.sinc(ringing * phase / math.pi)
        return float(phase[np.abs(np.exp(-ratio * phase) * shape) > BAND][-1] / self.settling_time)

    def gains(self, inertia: float, load: float, effort: float, joint: Joint) -> Gains:
        """For a joint's inertia [kg m^2 or kg], its load from gravity and its effort [N m or N].

        Where the load calls for a stiffer servo than the response does, the damping grows with
        it, so that one pole stays near the wanted frequency and only the other moves out. It is
        also enough to brake in time, when the step saturates the servo and gravity helps it on.
        """
        speed = self.frequency
        extra = max(load / _scaled(self.sag, joint.kind) - inertia * speed**2, 0.0)
        damping = 2 * self.damping_ratio * inertia * speed + extra / speed
        stiffness = inertia * speed**2 + extra
        if load < effort:
            push, brake = (effort + load) / inertia, (effort - load) / inertia
            peak = math.sqrt(2 * self.step_of(joint) * push * brake / (push + brake))
            damping = max(damping, stiffness * min(peak / (2 * brake), self.settling_time))
        return Gains(stiffness, damping)

    def step_of(self, joint: Joint) -> float:
        """[rad or m] A joint's step, which is at most 0.4 of its range."""
        return min(_scaled(self.step, joint.kind), 0.4 * (joint.upper - joint.lower))


@dataclass(frozen=True, eq=False)
class Response:
    """One joint's simulated step, while the others hold.

    Attributes:
        posture: The name of the posture that it began in.
        payload: [kg].
        travel: (steps,) How far it had gone after each step of the physics, over how far it went.
        step: [rad or m] What it was asked to go.
        reached: [rad or m] What it went.
    """

    posture: str
    payload: float
    travel: Floats
    step: float
    reached: float

    @property
    def overshoot(self) -> float:
        """How far it passed the place where it ended, as a fraction of its travel."""
        return float(self.travel.max() - 1)

    @property
    def settling_time(self) -> float:
        """[s] From the command until it stayed within `BAND`."""
        return (
            float(np.flatnonzero(np.abs(np.append(0, self.travel) - 1) > BAND)[-1] + 1) * TIMESTEP
        )


@dataclass(frozen=True, eq=False)
class TunedJoint:
    """A joint's gains, what they were computed from, and what they do.

    Attributes:
        inertia: [kg m^2 or kg] The greatest that its servo feels, with the rotor and the payload.
        load: [N m or N] The greatest from gravity, likewise.
    """

    joint: Joint
    inertia: float
    load: float
    gains: Gains
    responses: Sequence[Response]

    @property
    def overshoot(self) -> float:
        """The worst of its responses'."""
        return max((response.overshoot for response in self.responses), default=0.0)

    @property
    def overloaded(self) -> bool:
        """Whether some step was not followed: the servo is too weak there."""
        return any(not 0.5 < each.reached / each.step < 1.5 for each in self.responses)


def tune(
    robot: Robot,
    wanted: Wanted,
    *,
    payload: float = 0.0,
    tip: str | None = None,
    postures: Mapping[str, Floats] | None = None,
    fittings: Fittings | None = None,
) -> tuple[list[TunedJoint], Mapping[str, Floats]]:
    """Tune each driven joint of a robot that stands upright. Return them, and the postures.

    Args:
        robot: The robot.
        wanted: The response.
        payload: [kg] Each step is simulated with this and without.
        tip: The link that carries it; by default the tool, or the last link of the longest chain.
        postures: Where to step from, by name. By default: at rest, and where the robot's inertia
            is greatest and least.
        fittings: Its servos, but for their gains.

    Raises:
        InputError: It has no driven joint, the tip is unknown, or the response is too fast.
    """
    if not robot.driven:
        raise InputError(f"{robot.name} has no driven joint to tune")
    if wanted.frequency > _MAX_SPEED:
        least = wanted.settling_time * wanted.frequency / _MAX_SPEED
        raise InputError(
            f"the physics steps by {TIMESTEP} s; allow {least:.3f} s or more to settle"
        )
    fittings = fittings or Fittings()
    servos = {joint: fittings.servo(robot, joint) for joint in robot.driven}
    robots = {0.0: robot} | ({payload: with_payload(robot, payload, tip)} if payload else {})

    heaviest = _bench(robots[payload], servos)
    samples = np.vstack([_samples(robot), *(postures or {}).values()])
    inertias = np.array([heaviest.mass_matrix("robot", each).diagonal() for each in samples])
    loads = np.abs([heaviest.bias_forces("robot", each) for each in samples])
    spread = (inertias / inertias.mean(axis=0)).sum(axis=1)
    postures = postures or {
        "rest": robot.rest,
        "stretched": samples[spread.argmax()],
        "folded": samples[spread.argmin()],
    }
    tuned = [
        TunedJoint(
            joint, inertia, load, wanted.gains(inertia, load, servos[joint].effort, joint), ()
        )
        for joint, inertia, load in zip(
            robot.driven, inertias.max(axis=0).tolist(), loads.max(axis=0).tolist(), strict=True
        )
    ]

    for attempt in range(_ROUNDS):
        for each in tuned:
            gains = each.gains
            servos[each.joint] = replace(servos[each.joint], stiffness=gains.kp, damping=gains.kd)
        benches = {mass: _bench(loaded, servos) for mass, loaded in robots.items()}
        lag = max(8 * s.damping / s.stiffness + s.delay for s in servos.values())
        seconds = 0.2 + max(3 * wanted.settling_time, lag)
        found = _responses(benches, postures, wanted, math.ceil(seconds / TIMESTEP))
        tuned = [replace(t, responses=each) for t, each in zip(tuned, found, strict=True)]
        ringing = [t for t in tuned if t.overshoot > wanted.overshoot + _SLACK and not t.overloaded]
        if not ringing or attempt == _ROUNDS - 1:
            break
        for each in ringing:  # Its neighbours swing it, or its torque gives out as it brakes.
            gains = replace(each.gains, kd=each.gains.kd * _MORE_DAMPING)
            tuned[tuned.index(each)] = replace(each, gains=gains)
    return tuned, postures


def usual_payload(robot: Robot, tip: str | None, fittings: Fittings) -> float:
    """[kg] A tenth of the robot's mass, or less if some joint would have little effort to spare."""
    share = _PAYLOAD_SHARE * sum(link_inertial(link).mass for link in robot.links)
    servos = {joint: fittings.servo(robot, joint) for joint in robot.driven}
    bare, laden = (
        np.abs([bench.bias_forces("robot", each) for each in _samples(robot)]).max(axis=0)
        for bench in (_bench(robot, servos), _bench(with_payload(robot, share, tip), servos))
    )
    spare = _FAIR_LOAD * np.array([servo.effort for servo in servos.values()]) - bare
    fraction = np.min(spare / np.maximum(laden - bare, 1e-12), initial=1.0)
    return float(f"{share * max(fraction, 0.0):.2g}")


def with_payload(robot: Robot, mass: float, tip: str | None = None) -> Robot:
    """The robot with a small ball of this mass [kg] at a link's origin; see `tune`."""
    deepest = max(reversed(robot.links), key=lambda link: len(robot.path_to(link.name))).name
    tip = robot.link(tip or (robot.arm.tool if robot.arm else deepest), "tip").name
    inertial = Inertial(mass, np.zeros(3), 0.4 * mass * _PAYLOAD_RADIUS**2 * np.eye(3))
    name = f"{tip} payload"
    links = (*robot.links, Link(name, inertial=inertial))
    return replace(robot, links=links, joints=(*robot.joints, Joint(name, "fixed", tip, name)))


def _samples(robot: Robot) -> Floats:
    low, high = np.where(np.isfinite(robot.limits), robot.limits, np.add(robot.rest, [[-3], [3]]))
    drawn = np.random.default_rng(0).uniform(low, high, (_SAMPLES, len(robot.driven)))
    return np.vstack([drawn, robot.rest])


def _scaled(angle: float, kind: str) -> float:
    return angle if kind == "revolute" else angle * _METRES_PER_RADIAN


def _bench(robot: Robot, servos: Mapping[Joint, Servo]) -> Physics:
    """The robot alone. It passes through itself, so that any posture will do."""
    world = World((PlacedRobot("robot", robot),))
    physics = Physics(world, floor=False, split=hull_only, servo=lambda _, joint: servos[joint])
    physics.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    return physics


def _responses(
    benches: Mapping[float, Physics], postures: Mapping[str, Floats], wanted: Wanted, count: int
) -> list[list[Response]]:
    found: list[list[Response]] = [[] for _ in benches[0.0].world.robots[0].robot.driven]
    for payload, physics in benches.items():
        robot, bank = physics.world.robots[0].robot, physics.servos("robot")
        for name, posture in postures.items():
            physics.place_joints("robot", posture)
            physics.step(count)
            for index, joint in enumerate(robot.driven):
                if not (size := wanted.step_of(joint)):
                    continue
                size *= -1 if joint.upper - posture[index] < posture[index] - joint.lower else 1
                start, trace = bank.position[index], np.empty(count)
                bank.target = bank.target + size * np.eye(len(posture))[index]
                for tick in range(count):
                    physics.step()
                    trace[tick] = bank.position[index] - start
                reached = float(trace[-1]) or 1e-12
                found[index].append(Response(name, payload, trace / reached, size, reached))
                bank.target = posture
                physics.step(count // 2)
    return found
