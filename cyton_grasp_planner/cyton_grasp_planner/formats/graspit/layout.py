"""Any tree of joints as GraspIt! needs it: Denavit-Hartenberg chains that all start at the palm.

Where the tree branches, each later chain repeats the joints before the fork, with empty links.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from cyton_grasp_planner.formats.graspit.frames import along_z, link_frames
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.lines import dh_matrix, to_next_axis
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.model.traits import SNAP

_PARALLEL = 1e-5  # [rad] Calling axes this near parallel costs 0.01 mm in a metre.
_FAR = 20  # A common normal this many link lengths away wastes GraspIt!'s single precision.
_Dh = tuple[float, float, float, float]


@dataclass(eq=False)
class Step:
    """One row of a chain, with every DOF at 0.

    Attributes:
        joint: None for a spacer: a joint that never moves, where one row cannot say it all.
        dh: Theta, d, a and alpha [rad, m].
        before: The pose, in the palm's frame, of the frame whose Z is its axis.
        own: Whether this is the joint's first appearance, which carries its links.
        link: The number in the chain of the link that it ends; None if a later step ends that.
    """

    joint: Joint | None
    dh: _Dh
    before: Floats
    own: bool = False
    link: int | None = None

    @property
    def after(self) -> Floats:
        """The pose of the frame at its far end."""
        return np.asarray(self.before @ dh_matrix(*self.dh))


@dataclass(eq=False)
class Layout:
    """A robot's chains.

    Attributes:
        robot: The robot.
        frames: Its links' poses with every driven joint at 0.
        carriers: For each link, the last moving joint before it; None for those of the palm.
        chains: The steps of each.
    """

    robot: Robot
    frames: dict[str, Floats]
    carriers: dict[str, Joint | None]
    chains: list[list[Step]] = field(default_factory=list)

    def group(self, joint: Joint | None) -> list[str]:
        """The links that a joint moves as one piece."""
        return [link.name for link in self.robot.links if self.carriers[link.name] is joint]

    def home(self, link: str) -> tuple[int, int, Floats]:
        """The chain and number of the GraspIt! link that holds one of ours, and its pose."""
        for number, chain in enumerate(self.chains):
            for step in chain:
                if step.own and step.joint is self.carriers[link] and step.link is not None:
                    return number, step.link, step.after
        return -1, 0, np.eye(4)

    def end(self, chain: int) -> Joint | None:
        """The last joint of a chain that moves."""
        return next((step.joint for step in reversed(self.chains[chain]) if step.joint), None)


def lay_out(robot: Robot, mounts: Iterable[str] = ()) -> Layout:
    """A chain to each tip, and one to each of the `mounts`: links that will carry a robot."""
    paths = {
        link.name: [joint for joint in robot.path_to(link.name) if joint.kind != "fixed"]
        for link in robot.links
    }
    carriers = {name: path[-1] if path else None for name, path in paths.items()}
    layout = Layout(robot, link_frames(robot), carriers)
    inner = {joint for path in paths.values() for joint in path[:-1]}
    leaders = {joint.mimic.leader for joint in robot.moving if joint.mimic}
    solid = {carriers[k.name] for k in robot.links if k.collisions or k.visuals}
    # A driver that carries nothing, such as a gripper's gap, is a DOF and needs no joint.
    kept = [j for j in robot.moving if j in inner | solid or j.mimic or j.name not in leaders]
    inner = {above for joint in kept for above in paths[joint.child][:-1]}
    tips: list[Joint | None] = [joint for joint in kept if joint not in inner]
    order = robot.traits.joints if robot.traits else ()
    tips.sort(key=lambda tip: order.index(tip.name) if tip and tip.name in order else len(order))
    seen: set[Joint] = set()
    for tip in dict.fromkeys([*tips, *(carriers[link] for link in mounts)]) or [None]:
        steps = _steps(layout, paths[tip.child]) if tip else [Step(None, (0, 0, 0, 0), np.eye(4))]
        _number_links(layout, steps, seen)
        layout.chains.append(steps)
    return layout


def _number_links(layout: Layout, steps: list[Step], seen: set[Joint]) -> None:
    """Each step ends a link, but for those within a GraspIt! robot's Universal and Ball links."""
    traits, count, run = layout.robot.traits, 0, 0
    named = {link for chain in traits.chains for link in chain.links} if traits else set()
    for step in steps:
        run, bare = run + 1, False
        if step.joint and step.joint not in seen:
            step.own = True
            seen.add(step.joint)
            links = [layout.robot.link(name) for name in layout.group(step.joint)]
            bare = not any(
                k.name in named or k.collisions or k.visuals or k.inertial for k in links
            )
        if not (named and bare and run < 3 and step is not steps[-1]):
            step.link, count, run = count, count + 1, 0


def _steps(layout: Layout, joints: list[Joint]) -> list[Step]:
    steps = []
    frame = layout.frames[joints[0].child] @ along_z(np.zeros(3), np.array(joints[0].axis))
    for joint, following in zip(joints, [*joints[1:], None], strict=True):
        local, line = invert(frame), None
        wanted = [layout.frames[name] for name in layout.group(joint) if name != joint.child]
        if following:
            pose = local @ layout.frames[following.child]
            line = pose[:3, 3], pose[:3, :3] @ following.axis
            wanted.append(layout.frames[following.child])
        rows = _rows([local @ pose for pose in wanted], line)
        theta, d, a, alpha = rows[0]
        if joint.kind == "prismatic" and 1e-9 < abs(theta) < 2 * SNAP:  # It would be taken as 0.
            after = [(row[0] + math.pi, *row[1:]) for row in rows[1:]]
            rows = [(theta + math.pi, d, -a, -alpha), *after]
        for index, dh in enumerate(rows):
            steps.append(Step(None if index else joint, dh, frame))
            frame = steps[-1].after
    return steps


def _rows(wanted: list[Floats], line: tuple[Floats, Floats] | None) -> list[_Dh]:
    """Rows that take Z to the line. They end at one of the `wanted` frames if one row can."""
    for pose in wanted:
        theta, alpha = math.atan2(pose[1, 0], pose[0, 0]), math.atan2(pose[2, 1], pose[2, 2])
        dh = theta, float(pose[2, 3]), float(pose[:2, 3] @ pose[:2, 0]), alpha
        misses = [np.abs(dh_matrix(*dh) - pose).max()]
        if line:
            misses += [*(line[1] - pose[:3, 2]), *np.cross(line[0] - pose[:3, 3], line[1])]
        if np.abs(misses).max() < 1e-9 and not 1e-9 < abs(alpha) < SNAP:
            return [dh]
    if line is None:
        return [(0.0, 0.0, 0.0, 0.0)]
    point, z = line
    if math.hypot(z[0], z[1]) < _PARALLEL:
        return [to_next_axis(point, np.array([0.0, 0.0, np.sign(z[2])]))]
    dh = to_next_axis(point, z)
    if abs(dh[3]) > 2 * SNAP and abs(dh[1]) <= _FAR * np.linalg.norm(point) + 1e-6:
        return [dh]
    first = to_next_axis(point, np.array([1.0, 0.0, 0.0]))
    back = invert(dh_matrix(*first))
    return [first, to_next_axis(back[:3] @ [*point, 1.0], back[:3, :3] @ z)]
