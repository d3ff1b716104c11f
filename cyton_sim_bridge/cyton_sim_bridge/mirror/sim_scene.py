"""Keeps a scene in step with the simulator's world: its bodies, its mounts and its bases."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_sim_bridge.mirror.scene import Scene

# Less than these is not a move: a base trembles, and a joint sags.
_LEAST_SHIFT = 1e-4  # m
_LEAST_TURN = 2e-4  # rad
_LEAST_JOINT = {"revolute": 0.01, "prismatic": 0.0005}  # rad, m


class SimScene:
    """Applies to a scene what has changed in the simulator, and leaves other edits alone."""

    def __init__(self, start: World) -> None:
        """`start` is the world as its file has it, which is taken for the real one."""
        self._start = start
        self._bodies = {placed.name: placed for placed in start.bodies}
        self._robots: tuple[PlacedRobot, ...] | None = None

    def hear_world(self, scene: Scene, world: World) -> Scene:
        """Note the simulator's robots, and return the scene with its bodies added and removed."""
        before, self._bodies = self._bodies, {placed.name: placed for placed in world.bodies}
        self._robots = world.robots
        same = {n for n, new in self._bodies.items() if n in before and _alike(before[n], new)}
        gone = (before.keys() | self._bodies.keys()) - same
        if not gone:
            return scene
        bodies = [placed for placed in scene.world.bodies if placed.name not in gone]
        bodies += [placed for placed in world.bodies if placed.name in gone]
        held = None if scene.held and scene.held.body in gone else scene.held
        return replace(scene, world=replace(scene.world, bodies=tuple(bodies)), held=held)

    def hear_motion(self, bases: Mapping[str, Floats], joints: Mapping[str, float]) -> None:
        """Note the poses of robots that stand in the world, and the values of "robot/joint"s."""
        robots = []
        for placed in self._robots or ():
            names = {f"{placed.name}/{joint.name}": joint for joint in placed.robot.driven}
            values = {
                joint.name: min(max(joints[name], joint.lower), joint.upper)
                for name, joint in names.items()
                if np.isfinite(joints.get(name, np.nan))
            }
            pose = placed.parent_from_base
            pose = pose if placed.mount else bases.get(placed.name, pose)
            robots.append(
                replace(placed, parent_from_base=pose, joints={**placed.joints, **values})
            )
        self._robots = tuple(robots) or self._robots

    def with_robots(
        self, scene: Scene, tracked: Collection[str], *, simulated: bool, fed: Collection[str] = ()
    ) -> Scene:
        """The scene with the simulator's robots, or else the file's. Tracked ones stay as they are.

        The mirror's arm keeps its own hand and carries nothing, whatever the simulator's does.
        `fed` names the tracked robots whose source is the simulator itself, and so proves nothing.
        """
        start = {placed.name: placed for placed in self._start.robots}
        present = {placed.name: placed for placed in scene.world.robots}
        wanted, odd = start, set[str]()
        if simulated and self._robots:
            wanted, odd = self._simulated(self._robots)
        wanted = wanted | {name: present[name] for name in tracked if name in present}
        for name in (start.keys() | wanted.keys()) - (set(tracked) - set(fed)):
            if name not in start or name not in wanted or self._moved(start[name], wanted[name]):
                odd.add(name)
        robots = []
        for name, placed in wanted.items():
            if placed.mount and placed.mount[0] in odd:
                odd.add(name)
            old = present.get(name)
            still = old and old.robot is placed.robot and not self._moved(old, placed)
            robots.append(old if old and still else placed)
        if tuple(robots) == scene.world.robots and odd == set(scene.simulated_only):
            return scene
        world = replace(scene.world, robots=tuple(robots))
        return replace(scene, world=world, simulated_only=tuple(sorted(odd)))

    def _simulated(
        self, robots: tuple[PlacedRobot, ...]
    ) -> tuple[dict[str, PlacedRobot], set[str]]:
        """The simulator's robots as a scene can hold them, and the names of those it cannot."""
        arm, start = self._start.arm, {placed.name: placed for placed in self._start.robots}
        theirs = next((placed for placed in robots if placed.name == arm.name), None)
        if theirs is None or theirs.robot.name != arm.robot.name:  # It runs some other world.
            return start, set()
        missing = _links(arm) - _links(theirs)
        wanted: dict[str, PlacedRobot] = {}
        odd = {arm.name} if missing else set()
        for placed in robots:
            own, carrier = start.get(placed.name), placed.mount[0] if placed.mount else None
            aboard = carrier == arm.name or (carrier is not None and carrier not in wanted)
            if own is arm:
                wanted[arm.name] = replace(placed, robot=arm.robot, joints=arm.joints)
            elif own and aboard and own.mount == placed.mount:
                wanted[own.name] = own
            elif aboard or _links(placed) <= missing:
                odd.add(placed.name)
            else:
                known = own and _links(own) == _links(placed)  # Only ours has its visuals.
                wanted[placed.name] = replace(placed, robot=own.robot) if own and known else placed
        carriers = {placed.mount[0] for placed in wanted.values() if placed.mount}
        if World(tuple(wanted.values())).arm.name != arm.name or not carriers <= wanted.keys():
            return start, {arm.name}
        return wanted, odd

    def _moved(self, first: PlacedRobot, second: PlacedRobot) -> bool:
        if first.mount != second.mount or first.robot is not second.robot:
            return True
        shift, turn = difference(first.parent_from_base, second.parent_from_base)
        least = [_LEAST_JOINT[joint.kind] for joint in first.robot.driven]
        bent = first.joints is not second.joints and np.any(
            abs(first.posture - second.posture) > least
        )
        return bool(shift > _LEAST_SHIFT or turn > _LEAST_TURN or bent)


def _links(placed: PlacedRobot) -> set[str]:
    return {link.name for link in placed.robot.links}


def _alike(first: PlacedBody, second: PlacedBody) -> bool:
    """Whether two entries are of one body, though either may have crossed the wire."""
    one, other = first.body, second.body
    if first.fixed != second.fixed or one is other:
        return first.fixed == second.fixed
    facts = [(b.material, b.given_mass, b.mesh.faces.shape) for b in (one, other)]
    return facts[0] == facts[1] and np.allclose(one.mesh.bounds, other.mesh.bounds, atol=1e-7)
