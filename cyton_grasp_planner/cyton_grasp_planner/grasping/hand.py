"""Prepares a hand once, into the arrays that the compiled search reads."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.collision.cages import cages_of
from cyton_grasp_planner.collision.reference import ReferenceMesh
from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.spheres import inner_spheres
from cyton_grasp_planner.grasping.anatomy import Anatomy, analyse
from cyton_grasp_planner.grasping.fingers import driver_of, finger_chains, travel
from cyton_grasp_planner.grasping.layout import (
    DRIVER,
    LINK,
    MOST_JOINTS,
    MOST_LINKS,
    PALM,
    TIP,
    Hand,
)
from cyton_grasp_planner.grasping.pads import find_pads
from cyton_grasp_planner.grasping.self_collision import SelfCollision
from cyton_grasp_planner.grasping.skin import Skin
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.kinematics.tree import joint_table
from cyton_grasp_planner.model.hand import overrides_of
from cyton_grasp_planner.model.robot import Joint, Robot

_BOX_CORNERS = 32  # A convex shape with more vertices is rounded, and is faster as triangles.
_SLANT = 0.2  # [rad]
_MOST_SPHERES = 16  # For each link.
_LONGEST_LINK = 3.0  # [m]


@dataclass(frozen=True, eq=False)
class PreparedHand:
    """A hand's model, its anatomy, both for compiled code, and its links for the last check."""

    robot: Robot
    anatomy: Anatomy
    arrays: Hand
    references: dict[int, ReferenceMesh]


@lru_cache(maxsize=16)
def prepare_hand(robot: Robot) -> PreparedHand:
    """Analyse a hand. The result is kept for as long as the same `Robot` is passed.

    Raises:
        InputError: The robot is not a hand.
    """
    chains = finger_chains(robot)
    if len(chains) > MOST_LINKS or len(robot.driven) > MOST_JOINTS:
        raise InputError(
            f"{robot.source or robot.name}: it has {len(chains)} links with shapes and "
            f"{len(robot.driven)} driven joints; a hand may have {MOST_LINKS} and {MOST_JOINTS}"
        )
    _check_radians(robot, chains)
    _check_metres(robot, chains)
    forest = forest_of([link.collisions for link in robot.links], _BOX_CORNERS)
    skin, self_collision = Skin.of(robot), SelfCollision(robot, forest)
    anatomy = analyse(robot, skin, self_collision)
    _check_strokes(robot, anatomy)
    pads = find_pads(skin, anatomy)

    posture = anatomy.posture(anatomy.ready)
    points, poses = skin.posed(posture)[0], link_poses(robot, posture)[pads["link"]]
    pad_points = np.einsum("nij,nj->ni", poses[:, :3, :3], pads["point"]) + poses[:, :3, 3]
    tips = pads["kind"] == TIP
    between = np.average(pad_points[tips], axis=0, weights=pads["weight"][tips])
    center = between if (given := overrides_of(robot).center) is None else given
    heights = (points - center) @ anatomy.approach
    palm = (pad_points[pads["kind"] == PALM] - center) @ anatomy.approach
    depth = max(-float(palm.max() if len(palm) else heights.min()), 1e-3)
    length = depth + float(heights.max())
    # The anatomy measures between the middles of the tips, and the pads stand proud of those.
    ready_gap = 2 * np.average(np.abs((pad_points[tips] - between) @ anatomy.across))
    closures = np.linspace(0, 1, len(anatomy.apertures))
    apertures = (
        anatomy.apertures + ready_gap - np.interp(anatomy.ready, closures, anatomy.apertures)
    )

    drivers = _drivers(robot, anatomy)
    links = np.zeros(len(chains), dtype=LINK)
    spheres: list[Floats] = []
    for record, index in zip(links, sorted(chains, key=lambda i: -len(chains[i])), strict=True):
        own = skin.links == index
        spheres.append(
            inner_spheres(skin.points[own], skin.normals[own], 0.03 * length, _MOST_SPHERES)
        )
        middle, end = skin.points[own].mean(axis=0), sum(map(len, spheres))
        reach = np.linalg.norm(spheres[-1][:, :3] - middle, axis=1) + spheres[-1][:, 3]
        corners = np.vstack([shape.mesh.vertices for shape in robot.links[index].collisions])
        record["index"], record["radius"] = index, np.linalg.norm(corners, axis=1).max()
        groups = [drivers["group"][driver_of(robot, joint)[0]] for joint in chains[index]]
        record["group"] = max(groups, default=-1)
        record["spheres"], record["bound"] = (end - len(spheres[-1]), end), (*middle, reach.max())
        gripping = pads["link"][tips] if len(anatomy.groups) == 1 else list(chains)
        record["shyness"] = 0.0 if index in gripping else 0.05 * length
        record["push"] = _push(anatomy, center, points[own])
    arrays = Hand(
        joint_table(robot),
        links,
        drivers,
        pads,
        forest,
        cages_of([link.collisions for link in robot.links]),
        np.vstack(spheres),
        self_collision.pairs,
        np.array(anatomy.eigengrasps.origin),
        np.array(anatomy.eigengrasps.basis),
        apertures,
        tuple(center.tolist()),
        tuple(anatomy.approach.tolist()),
        tuple(anatomy.across.tolist()),
        tuple(_way_in(anatomy, links, pads).tolist()),
        depth,
        length,
        len(anatomy.groups),
        int(pads["side"].max()) + 1,
    )
    meshes = {i: Mesh.join([shape.mesh for shape in robot.links[i].collisions]) for i in chains}
    return PreparedHand(robot, anatomy, arrays, {i: ReferenceMesh(m) for i, m in meshes.items()})


def _check_metres(robot: Robot, chains: dict[int, tuple[Joint, ...]]) -> None:
    for link in robot.links:
        for shape in link.collisions:
            if (size := np.ptp(shape.mesh.bounds, axis=0).max()) > _LONGEST_LINK:
                raise InputError(
                    f"{robot.source or robot.name}: link {link.name!r} is {size:.3g} m long, too "
                    'long for a hand. A mesh in millimetres needs scale="0.001 0.001 0.001"'
                )
    for joint in (joint for chain in chains.values() for joint in chain):
        if (offset := np.abs(joint.parent_from_joint[:3, 3]).max()) > _LONGEST_LINK:
            raise InputError(
                f"{robot.source or robot.name}: joint {joint.name!r} has its origin {offset:.3g} m "
                "from its parent, too far for a hand; URDF takes metres"
            )


def _check_strokes(robot: Robot, anatomy: Anatomy) -> None:
    """A finger opens by its limits, unless the hand file says how far."""
    strokes, opened = np.ptp(travel(robot), axis=0), overrides_of(robot).open
    for flexor in (j for group in anatomy.groups for finger in group for j in finger.flexors):
        joint = robot.driven[index := driver_of(robot, flexor)[0]]
        if (
            joint.kind == "prismatic"
            and strokes[index] > _LONGEST_LINK
            and joint.name not in opened
        ):
            raise InputError(
                f"{robot.source or robot.name}: joint {joint.name!r} slides {strokes[index]:.3g} "
                "m, too far for a finger; give its limits in metres"
            )


def _check_radians(robot: Robot, chains: dict[int, tuple[Joint, ...]]) -> None:
    """No finger turns more than once around; a huge limit, though, is a way of saying "none"."""
    for joint in dict.fromkeys(joint for chain in chains.values() for joint in chain):
        if (
            joint.kind == "revolute"
            and 7 < max(-joint.lower, joint.upper) <= 360
            and not joint.mimic
        ):
            raise InputError(
                f"{robot.source or robot.name}: joint {joint.name!r} has the limits "
                f"{joint.lower:g} to {joint.upper:g}, which look like degrees; URDF takes radians"
            )


def _drivers(robot: Robot, anatomy: Anatomy) -> Records:
    drivers = np.zeros(len(robot.driven), dtype=DRIVER)
    drivers["lower"], drivers["upper"] = travel(robot)
    drivers["closing"], drivers["group"] = anatomy.closing, -1
    drivers["in_finger"] = np.abs(anatomy.eigengrasps.basis).max(axis=0) > 1e-9
    drivers["slides"] = [joint.kind == "prismatic" for joint in robot.driven]
    for index, group in enumerate(anatomy.groups):
        drivers["group"][[driver_of(robot, j)[0] for f in group for j in f.flexors]] = index
    return drivers


def _way_in(anatomy: Anatomy, links: Records, pads: Records) -> Floats:
    """A fixed jaw cannot open, so it comes in at a slant, or it would scrape along the object."""
    fixed = links[(links["group"] < 0) & np.isin(links["index"], pads["link"][pads["kind"] == TIP])]
    if not len(fixed):
        return anatomy.approach
    return np.asarray(np.cos(_SLANT) * anatomy.approach + np.sin(_SLANT) * fixed["push"][0])


def _push(anatomy: Anatomy, center: Floats, points: Floats) -> Floats:
    """The unit direction, square to the approach, from a link toward the hand's middle."""
    inward = center - points.mean(axis=0)
    if len(anatomy.working) <= 2:
        return np.asarray(np.copysign(1.0, inward @ anatomy.across) * anatomy.across)
    inward -= anatomy.approach * (inward @ anatomy.approach)
    return np.asarray(inward / max(float(np.linalg.norm(inward)), 1e-9))
