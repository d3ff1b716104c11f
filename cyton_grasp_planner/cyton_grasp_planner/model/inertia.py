"""A usable mass and inertia for every link and body, whatever its file left out."""

from collections.abc import Sequence

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.body import DEFAULT_DENSITY, Body
from cyton_grasp_planner.model.robot import Inertial, Link

_FRAME_MASS = 1e-6  # kg, for a link that is only a frame: MuJoCo moves nothing without mass.
_POINT_INERTIA = 1e-5  # m^2 for each kilogram of a link without shapes: a ball of 5 mm radius.
_LEAST_INERTIA = 1e-13  # kg m^2. Less is a file's way of saying none, and MuJoCo may refuse it.


def body_inertial(body: Body) -> Inertial:
    """The body's mass and centre, and its own inertia if that is possible, or else its shape's."""
    unit = body.unit_inertia if _possible(body.unit_inertia) else body.mesh.unit_inertia
    return Inertial(body.mass, body.center_of_mass, body.mass * unit)


def link_inertial(link: Link) -> Inertial:
    """The link's own values where a real solid could have them, and otherwise its shapes'."""
    given = link.inertial if link.inertial and link.inertial.mass > 0 else None
    if given and _possible(given.inertia, _LEAST_INERTIA):
        return given
    if shapes := link.collisions or link.visuals:
        mesh = Mesh.join([shape.mesh for shape in shapes])
        mass, center, unit = DEFAULT_DENSITY * mesh.volume, mesh.center_of_mass, mesh.unit_inertia
    else:
        mass, center, unit = 0.0, np.zeros(3), _POINT_INERTIA * np.eye(3)
    mass, center = (given.mass, given.center) if given else (mass, center)
    mass = max(mass, _FRAME_MASS)
    return Inertial(mass, center, mass * unit)


def joined(parts: Sequence[Inertial]) -> Inertial:
    """Parts that are given in one frame, as one solid. At least one must have mass."""
    mass = sum(part.mass for part in parts)
    center = np.sum([part.mass * part.center for part in parts], axis=0) / mass
    inertia = np.zeros((3, 3))
    for part in parts:
        arm = part.center - center
        inertia += part.inertia + part.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    return Inertial(mass, center, inertia)


def _possible(inertia: Floats, floor: float = 0.0) -> bool:
    least, middle, most = np.linalg.eigvalsh(inertia)
    return bool(least > floor and least + middle >= most)
