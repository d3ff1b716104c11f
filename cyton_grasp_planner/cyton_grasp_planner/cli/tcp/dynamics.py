"""Steps a stage in MuJoCo, with each DOF's own gains and effort limit."""

import math
from collections.abc import Hashable
from dataclasses import replace

import mujoco
import numpy as np

from cyton_grasp_planner.cli.tcp.contacts import Touch
from cyton_grasp_planner.cli.tcp.rig import Rig, stated_servo
from cyton_grasp_planner.cli.tcp.stage import Stage
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.physics.builder import TIMESTEP
from cyton_grasp_planner.physics.convex import quick_parts
from cyton_grasp_planner.physics.engine import Physics

_SHORTEST = 2e-5  # s. The step is not halved below this, however stiff a servo is.


def structure(stage: Stage) -> Hashable:
    """What is compiled into a model. While it stays equal, a `Dynamics` can go on."""
    robots = tuple(
        (rig, rig.parent_from_base.tobytes(), *((j, round(lag, 9)) for j, lag in rig.lags.items()))
        for rig in stage.rigs
    )
    return robots, tuple(each if each.fixed else each.body for each in stage.bodies.values())


class Dynamics(Physics):
    """The motion of a stage. What is moved there between steps starts again from rest.

    Attributes:
        structure: That of the stage when this was made.
    """

    def __init__(self, stage: Stage, before: "Dynamics | None" = None) -> None:
        """Start from the stage as it is, at the speeds of `before`. Raises `InputError`."""
        known = before._parts if before else {}
        super().__init__(
            stage.world(),
            floor=stage.floor,
            split=lambda mesh: known.get(mesh.digest) or quick_parts(mesh),
            servo=stated_servo,
        )
        self._stage, self.structure = stage, structure(stage)
        self._lags = {rig: rig.lags for rig in stage.rigs}
        self._leads = {
            rig: np.array([lags.get(joint.name, 0.0) for joint in rig.robot.driven])
            for rig, lags in self._lags.items()
        }
        self._numbers = {
            self._compiled.links[t.owner, t.link] if t.link else self._compiled.bodies[t.owner]: k
            for k, t in enumerate(stage.things)
        }
        self._seen = self._places()
        for name, place in self._seen.items():
            if before and before._seen.get(name) is place:
                self.data.qvel[self._speeds(name)] = before.data.qvel[before._speeds(name)]
        self._longest = self._stable_step()

    def _places(self) -> dict[str, Floats]:
        """The stage's arrays for all that can move. One that has been replaced was moved."""
        places = {n: b.world_from_body for n, b in self._stage.bodies.items() if not b.fixed}
        return places | {rig.name: rig.values for rig in self._stage.rigs}

    def _speeds(self, name: str) -> list[int]:
        if name in self._compiled.joints:
            return list(self.model.jnt_dofadr[self._compiled.joints[name]])
        return list(self.model.jnt_dofadr[self._compiled.free_joint(name)] + np.arange(6))

    def _stable_step(self) -> float:
        """[s] Stiffness is integrated explicitly, so the step has to resolve the fastest servo."""
        step = TIMESTEP
        for rig in self._stage.rigs:
            servos = rig.servos
            kp, kd = np.diag([s.stiffness for s in servos]), np.diag([s.damping for s in servos])
            mass = self.mass_matrix(rig.name)
            while servos and step > _SHORTEST:
                if np.linalg.eigvalsh(mass + step * kd - step**2 * kp)[0] > 0:
                    break
                step /= 2
        return step

    def take_up(self) -> None:
        """Bring the simulation up to date with the stage's poses, targets and torques."""
        places = self._places()
        moved = {name for name, place in places.items() if place is not self._seen[name]}
        for rig in self._stage.rigs:
            if rig.name in moved:
                self._compiled.pose(self.data, self.world.robot(rig.name), self._posture(rig))
                self.data.qvel[self._speeds(rig.name)] = 0.0
            if rig.torques is None:
                self.servos(rig.name).hold()
                self.servos(rig.name).target = rig.targets - self._leads[rig]
            else:
                self.servos(rig.name).apply_torque(rig.torques)
        for name in moved & self._stage.bodies.keys():
            self._place(self.data, name, places[name])
        self._seen = places

    def _posture(self, rig: Rig) -> Floats:
        return np.asarray(rig.values - self._leads[rig])

    def advance(self, seconds: float) -> None:
        """Step for exactly this long, and move the stage.

        Raises:
            BlowUpError: It diverged. Everything is back where it was, at rest.
        """
        count = math.ceil(seconds / self._longest - 1e-9)
        self.model.opt.timestep = seconds / count
        self.step(count)
        for rig in self._stage.rigs:
            rig.follow(self.servos(rig.name).position + self._leads[rig], self._lags[rig])
            rig.applied = self.servos(rig.name).effort
        for name, placed in self._stage.bodies.items():
            if not placed.fixed:
                self._stage.bodies[name] = replace(placed, world_from_body=self.body_pose(name))
        self._seen = self._places()

    def touches(self) -> dict[int, list[Touch]]:
        """Each thing's contacts, by its number, with the forces that act now."""
        model, data, wrench = self.model, self._awake_copy(), np.zeros(6)
        mujoco.mj_forward(model, data)
        found: dict[int, list[Touch]] = {}
        for index, contact in enumerate(data.contact):
            mujoco.mj_contactForce(model, data, index, wrench)
            axes, bodies = contact.frame.reshape(3, 3), model.geom_bodyid[contact.geom].tolist()
            on_second = np.vstack([axes[0], wrench.reshape(2, 3) @ axes])
            friction = float(contact.friction[0]) if contact.dim > 1 else 0.0
            for body, other, sign in zip(bodies, bodies[::-1], (-1, 1), strict=True):
                if (number := self._numbers.get(body)) is None:
                    continue
                rotation = data.xmat[body].reshape(3, 3)
                point = (contact.pos - data.xpos[body]) @ rotation
                normal, force, twist = sign * on_second @ rotation
                arm = point - self._stage.things[number].body.center_of_mass
                where = Contact(tuple(point), tuple(normal), friction), self._numbers.get(other)
                touch = Touch(*where, force, np.cross(arm, force) + twist, -contact.dist)
                found.setdefault(number, []).append(touch)
        return found
