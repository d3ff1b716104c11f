"""The <cyton_grasp> element of a GraspIt! robot, which GraspIt! skips.

GraspIt! has no names, forks, fixed frames or speed limits. A robot that we wrote lists its own
links and joints there, each tied to a place on the chains. Axes, ranges, ratios, shapes and masses
still come from the rest of the file, so an edit made for GraspIt! counts for us too.
"""

import math
from dataclasses import replace

import numpy as np

from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.formats.graspit.elements import MM, Element
from cyton_grasp_planner.formats.graspit.frames import (
    link_frames,
    motion,
    moved_contact,
    moved_link,
)
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.materials import MATERIALS
from cyton_grasp_planner.model.robot import (
    ArmRoles,
    CollisionRules,
    Inertial,
    Joint,
    Link,
    Mimic,
    Robot,
)
from cyton_grasp_planner.model.traits import Chain, Traits

TAG, VERSION = "cyton_grasp", "1"

Ends = tuple[tuple[str, Floats], ...]
"""For each chain of a file: a link, and the pose in its frame of the chain's last link."""


def restore(top: Element, flat: Robot, traits: Traits) -> tuple[Robot, Ends]:
    """The robot that the element outlines, from the one that its chains give."""
    top.choice("version", (VERSION,))
    top.expect("part hinge end arm")
    outline = _Outline(top, flat, traits)
    robot = outline.robot()
    if arm := top.optional("arm"):
        hand_base, tool = (arm.choice(key, outline.frames) for key in ("hand_base", "tool"))
        rest = {joint.name: joint.rest for joint in robot.driven if joint.rest}
        robot = replace(robot, arm=ArmRoles(hand_base, tool, rest))
    names = [end.choice("part", outline.frames) for end in top.all("end")]
    if len(names) != len(traits.chains):
        raise _stale(top, "chains")
    lasts = (outline.flat_frames[chain.links[-1]] for chain in traits.chains)
    return robot, tuple(
        (n, invert(outline.frames[n]) @ p) for n, p in zip(names, lasts, strict=True)
    )


def _stale(top: Element, what: str) -> Exception:
    return top.place.error(f"<{TAG}> no longer fits the robot's {what}; delete the element")


class _Outline:
    def __init__(self, top: Element, flat: Robot, traits: Traits) -> None:
        self._top, self._flat, self._traits = top, flat, traits
        self.flat_frames = link_frames(flat)
        self._parts = {part.word("name"): part for part in top.all("part")}
        self._hinges = {hinge.word("name"): hinge for hinge in top.all("hinge")}
        self._names: dict[str, str] = {}  # Ours, by those of the flat robot's links and joints.
        self._drivers = {
            traits.dofs[hinge.index("dof", len(traits.dofs))].joint: name
            for name, hinge in self._hinges.items()
            if "dof" in hinge.attributes
        }
        bare = [
            Joint(n, "fixed", h.word("parent"), h.word("child")) for n, h in self._hinges.items()
        ]
        with located(top.place):
            self._tree = Robot(top.word("name"), tuple(map(Link, self._parts)), tuple(bare))
        self.frames = {self._tree.base_link: np.eye(4)}

    def robot(self) -> Robot:
        above, flat = {joint.child: joint for joint in self._tree.joints}, self._flat
        placed = {
            n: self._joint(above[n]) for n in self._tree.descendants(self._tree.base_link)[1:]
        }
        links = tuple(self._link(name, part) for name, part in self._parts.items())
        if sum(len(k.visuals) for k in flat.links) != sum(len(k.visuals) for k in links):
            raise _stale(self._top, "links")
        rules = CollisionRules()
        if self._top.choice("rules", ("none", "graspit")) == "graspit":
            pairs = [[self._names.get(name, "") for name in pair] for pair in flat.rules.pairs]
            rules = replace(flat.rules, pairs=frozenset((min(p), max(p)) for p in pairs if all(p)))
        joints = tuple(placed[joint.child] for joint in self._tree.joints)
        with located(self._top.place):
            robot = Robot(self._tree.name, links, joints, None, flat.source, rules=rules)
        return replace(robot, traits=self._renamed_traits()) if robot.moving else robot

    def _joint(self, joint: Joint) -> Joint:
        hinge, parent = self._hinges[joint.name], self.frames[joint.parent]
        given, pose = hinge.attributes, hinge.transform()
        if "joint" in given:
            row = self._flat.joint(
                self._traits.joints[hinge.index("joint", len(self._traits.joints))]
            )
            self._names[row.name] = joint.name
            axis, pose = pose[2, :3], invert(parent) @ self.flat_frames[row.child] @ pose
        elif "dof" in given:
            row, axis = self._driver(hinge), hinge.direction("axis")
        else:
            self.frames[joint.child] = parent @ pose
            return replace(joint, parent_from_joint=pose)
        self.frames[joint.child] = parent @ pose
        x, y, z = (axis.round(10) / np.linalg.norm(axis.round(10)) + 0.0).tolist()
        joint = replace(
            row, name=joint.name, parent=joint.parent, child=joint.child, axis=(x, y, z)
        )
        joint = replace(joint, velocity=hinge.attribute("velocity", math.inf))
        if "dof" in given:
            return replace(_driven(joint, self._driver(hinge), hinge), parent_from_joint=pose)
        follows, offset = row.mimic or Mimic(row.name), hinge.attribute("offset", 0.0)
        if follows.leader not in self._drivers:
            raise _stale(self._top, "DOFs")
        return replace(
            joint,
            parent_from_joint=pose @ motion(joint, -offset),
            lower=row.lower + offset,
            upper=row.upper + offset,
            effort=hinge.attribute("effort", math.inf),
            mimic=Mimic(self._drivers[follows.leader], follows.multiplier, offset),
            gains=None,
            rest=0.0,
        )

    def _driver(self, hinge: Element) -> Joint:
        return self._flat.driven[hinge.index("dof", len(self._flat.driven))]

    def _link(self, name: str, part: Element) -> Link:
        if "chain" not in part.attributes:
            return Link(name, auxiliary="auxiliary" in part.attributes)
        held, chains = self._flat.base_link, self._traits.chains
        if (chain := part.index("chain", len(chains), -1)) >= 0:
            held = chains[chain].links[part.index("link", len(chains[chain].links))]
        flat, ours = self._flat.link(held), str(self._tree.link_index(name))
        labels = {ours}
        if "holder" in part.attributes:  # It also takes any shape that was added for GraspIt!.
            self._names[held], labels = name, {ours, ""}
        visuals = tuple(shape for shape in flat.visuals if shape.label in labels)
        link = replace(flat, visuals=visuals, collisions=visuals if flat.collisions else ())
        link = moved_link(link, invert(self.frames[name]) @ self.flat_frames[held])
        unstated, inertial = part.attributes.get("unstated", "").split(), link.inertial
        if inertial and part.optional("share"):
            mass, moments = inertial.mass * part.number("share"), part.one("inertia_matrix")
            center = part.one("cog").numbers(3) * MM
            inertial = Inertial(mass, center, mass * moments.numbers(9).reshape(3, 3) * MM**2)
        material = part.choice("material", MATERIALS, link.material or "wood")
        return replace(
            link,
            name=name,
            material=None if "material" in unstated else material,
            inertial=None if "mass" in unstated else inertial,
        )

    def _ours_from(self, flat_link: str) -> Floats:
        return invert(self.frames[self._names[flat_link]]) @ self.flat_frames[flat_link]

    def _renamed_traits(self) -> Traits:
        names, traits = self._names, self._traits
        if len(self._drivers) != len(traits.dofs):
            raise _stale(self._top, "DOFs")
        dofs = tuple(
            replace(
                dof,
                joint=self._drivers[dof.joint],
                ratios={names[j]: ratio for j, ratio in dof.ratios.items() if j in names},
                springs={names[j]: spring for j, spring in dof.springs.items() if j in names},
            )
            for dof in traits.dofs
        )
        chains = (
            Chain(*(tuple(names[n] for n in part if n in names) for part in (c.links, c.joints)))
            for c in traits.chains
        )
        contacts = tuple(
            moved_contact(contact, names[contact.link], self._ours_from(contact.link))
            for contact in traits.contacts
            if contact.link in names
        )
        kept = tuple(chain for chain in chains if chain.links)
        return replace(traits, dofs=dofs, chains=kept, contacts=contacts, thetas={})


def _driven(joint: Joint, driver: Joint, hinge: Element) -> Joint:
    unstated = hinge.attributes.get("unstated", "").split()
    return replace(
        joint,
        lower=-math.inf if "lower" in unstated else driver.lower,
        upper=math.inf if "upper" in unstated else driver.upper,
        effort=math.inf if "effort" in unstated else driver.effort,
        gains=None if "gains" in unstated else driver.gains,
        rest=driver.rest,
        mimic=None,
    )
