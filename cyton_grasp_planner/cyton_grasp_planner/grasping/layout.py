"""The hand, the object and its surroundings as the compiled search reads them.

They are kept apart from the code that fills them in, so that editing that code recompiles nothing.
"""

from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.collision.cages import Cages
from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.field import Field
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.vec import Vec

MOST_LINKS = 256
"""That have shapes."""
MOST_JOINTS = 48
"""That are driven."""

TIP, PHALANX, PALM = 0, 1, 2

PAD = np.dtype(
    [
        ("link", "i8"),
        ("kind", "i8"),
        ("side", "i8"),  # Which working finger, or fixed jaw, a tip pad belongs to.
        ("weight", "f8"),  # Those of one kind sum to 1.
        ("point", "f8", (3,)),  # In the link's frame.
        ("normal", "f8", (3,)),
    ],
    align=True,
)

LINK = np.dtype(
    [
        ("index", "i8"),  # Into Robot.links.
        ("group", "i8"),  # The fingers that it closes with, or -1 if closing does not move it.
        ("radius", "f8"),  # [m] From its origin to its farthest point.
        ("spheres", "i8", (2,)),  # Its range in Hand.spheres.
        ("bound", "f8", (4,)),  # A sphere around those.
        ("shyness", "f8"),  # [m] How far the search keeps it from the object: 0 if it has a pad.
        ("push", "f8", (3,)),  # For a gripper: the way this side closes, in the hand's frame.
    ],
    align=True,
)

DRIVER = np.dtype(
    [
        ("lower", "f8"),
        ("upper", "f8"),
        ("closing", "f8"),  # The travel from open to shut; 0 if it is no flexor.
        ("group", "i8"),
        ("slides", "?"),
        ("in_finger", "?"),  # False for a joint that planning leaves alone, such as a wrist.
    ],
    align=True,
)


class Hand(NamedTuple):
    """A hand, for compiled code. Points and directions are in its base link's frame."""

    joints: Records  # The joint table.
    links: Records  # LINK, for those with shapes, from the fingertips inward.
    drivers: Records  # DRIVER.
    pads: Records  # PAD.
    forest: Forest  # One tree for each of Robot.links.
    cages: Cages  # The same links, for queries against the object and the obstacles.
    spheres: Floats  # (n, 4), in their links' frames.
    pairs: Ints  # (n, 2) links that must stay apart.
    origin: Floats  # (driven,) of the eigengrasps.
    basis: Floats  # (k, driven)
    apertures: Floats  # [m] The gap between the pads, at evenly spaced closures.
    center: Vec  # Between the pads.
    approach: Vec
    across: Vec
    way_in: Vec  # From the pregrasp to the grasp: the approach, but for a gripper with a fixed jaw.
    depth: float  # [m] From the palm to the centre.
    length: float  # [m] From the palm to the fingertips.
    groups: int  # How many sets of fingers close independently; 1 for a gripper.
    sides: int  # How many tips, or fixed jaws, have pads.


class Target(NamedTuple):
    """An object, for compiled code, in its own frame."""

    forest: Forest  # One tree of triangles.
    field: Field
    surface: Floats  # (n, 6): points spread evenly, and their normals, which may point inward.
    center: Vec  # Of mass.
    radius: float  # [m] The torque radius.


class Surroundings(NamedTuple):
    """Everything in the way, as one tree and one field in the object's frame."""

    forest: Forest  # Its one root is -1 when there is nothing.
    field: Field
    clearance: float  # [m]
