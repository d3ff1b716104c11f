"""GraspIt! robot XML to `Robot`.

A GraspIt! link's frame is at its far end, and ours turn about their joints. So each joint moves an
auxiliary link, to which the real one is fixed. The real links come first, in GraspIt!'s order.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cyton_grasp_planner.formats.export import as_link
from cyton_grasp_planner.formats.graspit import hints, outline
from cyton_grasp_planner.formats.graspit.body import read_graspit_body
from cyton_grasp_planner.formats.graspit.elements import Element, read_element
from cyton_grasp_planner.formats.graspit.joints import VALUE_UNITS, Row, couple, read_row
from cyton_grasp_planner.formats.graspit.rules import LINK_RULES, collision_rules
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.traits import ARM_TYPES, HAND_TYPES, Chain, Dof, Traits

JOINTS_USED = {"Fixed": 0, "Revolute": 1, "Prismatic": 1, "Universal": 2, "Ball": 3}

_MOST_PARTS = 1000  # Joints, links and DOFs together.
_TAGS = """palm dof chain approachDirection eigenGrasps virtualContacts disableCollision
flockOfBirds cyberGlove tendon tendonWrapper filter cyton_grasp"""


@dataclass(frozen=True, eq=False)
class RobotFile:
    """A robot, and for each chain of its file a link and the pose there of the chain's end."""

    robot: Robot
    ends: outline.Ends


def read_graspit_robot(path: Path) -> RobotFile:
    """Read a robot and all the files that it names; raises `InputError`."""
    root = read_element(path, "robot")
    root.expect(_TAGS)
    kind = root.choice("type", ARM_TYPES + HAND_TYPES)
    if sum(len(c.children) if c.tag == "chain" else 1 for c in root.children) > _MOST_PARTS:
        raise root.place.error(f"it has more than {_MOST_PARTS} joints, links and DOFs")
    tree = _Tree(path, root)
    chains = tuple(tree.add_chain(n, element) for n, element in enumerate(root.all("chain")))
    dofs = tuple(tree.add_dof(n, element) for n, element in enumerate(root.all("dof")))
    robot = Robot(
        path.stem,
        (*tree.links, *tree.frames),
        tree.ordered_joints(dofs),
        source=path.resolve(),
        rules=collision_rules(root, tree.palm, chains),
    )
    thetas = {row.joint.name: row.theta for row in tree.rows if row.joint.kind == "revolute"}
    traits = Traits(kind, dofs, chains, thetas=thetas)
    if element := root.optional("approachDirection"):
        traits = replace(traits, palm_from_approach=hints.approach_frame(element))
    if file := hints.named_file(root, "eigenGrasps", path.parent):
        units = np.array([VALUE_UNITS[joint.kind] for joint in robot.driven])
        space = hints.read_eigengrasps(file, robot.limits, units, traits.amplitude_limit)
        traits = replace(traits, eigengrasps=space)
    if file := hints.named_file(root, "virtualContacts", path.parent):
        traits = replace(traits, contacts=hints.read_contacts(file, tree.palm, chains))
    if element := root.optional(outline.TAG):
        return RobotFile(*outline.restore(element, robot, traits))
    ends = tuple((chain.links[-1], np.eye(4)) for chain in chains)
    return RobotFile(replace(robot, traits=traits), ends)


class _Tree:
    """Gathers the links and joints."""

    def __init__(self, path: Path, root: Element) -> None:
        self._stem, self._folder, self._dofs = path.stem, path.parent, len(root.all("dof"))
        self._bodies: dict[str, Body] = {}
        self.rows: list[Row] = []
        self._joints: dict[str, Joint] = {}
        self.palm = f"{path.stem}Base"
        self.links = [self._link(root.one("palm"), self.palm)]
        self.frames: list[Link] = []

    def _link(self, element: Element, name: str) -> Link:
        rule = element.choice("collisionRule", LINK_RULES, "Normal")
        if element.text not in self._bodies:
            path = element.place.find(f"iv/{element.text}", self._folder)
            self._bodies[element.text] = body = read_graspit_body(path, element.text)
            if not body.shapes and rule != "Off":
                element.place.warn(f"{element.text} has no shapes")
        link = as_link(self._bodies[element.text], name)
        return replace(link, collisions=()) if rule == "Off" else link

    def _hang(self, joint: Joint, parent: str, pose: Floats) -> Joint:
        """Put a moving joint in the tree, with an auxiliary link as its child."""
        self.frames.append(Link(f"{joint.name}_frame", auxiliary=True))
        placed = replace(joint, parent=parent, child=self.frames[-1].name, parent_from_joint=pose)
        self._joints[joint.name] = placed
        return placed

    def add_chain(self, number: int, element: Element) -> Chain:
        element.expect("transform joint link disableCollision")
        prefix, links = f"{self._stem}_chain{number}", element.all("link")
        rows = [
            read_row(joint, f"{prefix}_joint{index}", self._dofs)
            for index, joint in enumerate(element.all("joint"))
        ]
        counts = _joints_used(element, rows)
        chain = Chain(
            tuple(f"{prefix}_link{index}" for index in range(len(links))),
            tuple(row.joint.name for row in rows),
        )
        parent, pose, waiting = self.palm, element.transform(), iter(rows)
        for name, link, count in zip([*chain.links, ""], [*links, None], counts, strict=True):
            for _ in range(count):
                row = next(waiting)
                self.rows.append(replace(row, joint=self._hang(row.joint, parent, pose)))
                parent, pose = self.frames[-1].name, row.child_from_next
            if link:
                self.links.append(self._link(link, name))
                self._joints[f"{name}_fixed"] = Joint(f"{name}_fixed", "fixed", parent, name, pose)
                parent, pose = name, np.eye(4)
        return chain

    def add_dof(self, number: int, element: Element) -> Dof:
        rows = {index: row for index, row in enumerate(self.rows) if row.dof == number}
        dof, joints = couple(element, rows, f"{self._stem}_dof{number}")
        self._joints |= {joint.name: joint for joint in joints}
        if not joints[0].parent:
            self._hang(joints[0], self.palm, np.eye(4))
        return dof

    def ordered_joints(self, dofs: tuple[Dof, ...]) -> tuple[Joint, ...]:
        """Chain by chain, except that the driven ones trade places to come in their DOFs' order."""
        names = [dof.joint for dof in dofs]
        driven = iter(names)
        return tuple(self._joints[next(driven) if n in names else n] for n in self._joints)


def _joints_used(chain: Element, rows: list[Row]) -> list[int]:
    """How many joints come before each link, and lastly how many follow the last."""
    if not (links := chain.all("link")):
        raise chain.place.error("<chain> has no <link>")
    counts = [JOINTS_USED[link.choice("dynamicJointType", JOINTS_USED)] for link in links]
    for index, link in enumerate(links):
        if counts[index] == 0:
            # Its author may have kept a joint for it, and held that still with equal limits.
            used, spare = sum(counts[:index]), len(rows) - sum(counts)
            counts[index] = int(spare > 0 and rows[used].joint.lower == rows[used].joint.upper)
            how = "on the locked joint before it" if counts[index] else "to the link before it"
            link.place.warn(f"GraspIt! refuses a Fixed link; we fix it {how}")
    if (spare := len(rows) - sum(counts)) < 0:
        raise chain.place.error(f"its links use {sum(counts)} joints, but it has {len(rows)}")
    if spare:
        chain.place.warn(f"its last {spare} joint(s) move no link")
    return [*counts, spare]
