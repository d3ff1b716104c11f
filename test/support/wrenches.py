"""Seeded grasps, and their wrench sets worked out plainly, without the planner's kernels."""

import itertools

import numpy as np

from cyton_grasp_planner.model.contact import Contact

ORIGIN = (0.0, 0.0, 0.0)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def scattered(seed, size, friction=0.6, torsion=0.0):
    """Contacts in general position on a lumpy ball of radius 1."""
    rng = np.random.default_rng(seed)
    outward = unit(rng.normal(size=(size, 3)))
    positions = outward * rng.uniform(0.5, 1.0, (size, 1))
    normals = unit(rng.normal(0.0, 0.2, (size, 3)) - outward)
    pairs = zip(positions, normals, strict=True)
    return [Contact(tuple(p), tuple(n), friction, torsion) for p, n in pairs]


def on_box(seed, torsion=0.0):
    """Contacts on a grid on a box's faces: coplanar, collinear and sometimes repeated."""
    rng = np.random.default_rng(seed)
    half, friction = rng.choice([0.25, 0.5], 3), float(rng.choice([0.0, 0.3, 1.0]))
    contacts = []
    for axis, side, a, b in itertools.product(range(3), (-1, 1), (-1, 0, 1), (-1, 0, 1)):
        position, normal = np.roll([side, a, b], axis) * half, np.roll([-side, 0, 0], axis)
        copies = rng.choice(3, p=[0.8, 0.17, 0.03])
        contacts += [Contact(tuple(position), tuple(normal), friction, torsion)] * copies
    return contacts


def pinch(friction, torsion, arm=1.0):
    """Two opposed contacts on the x axis."""
    return [Contact((s * arm, 0, 0), (-s, 0, 0), friction, torsion) for s in (1, -1)]


def _turns(count):
    return np.arange(count) * 2 * np.pi / count


def edge_wrenches(contact, edges):
    """The corners of a contact's polygon cone, for a torque radius of 1."""
    normal = np.array(contact.normal, dtype=float)
    first = unit(np.cross(normal, (0, 0, 1) if abs(normal[0]) > 1 - 1e-9 else (1, 0, 0)))
    rings = -(-edges // 4)
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, 2 * rings + 1) if contact.torsion else [0.0]
    loads = [(turn, np.cos(up), np.sin(up)) for up in latitudes for turn in _turns(edges)]
    if edges == 8 and contact.torsion:  # GraspIt!'s 20, with the torsion arm in millimetres.
        loads, slack = [], contact.friction / (1e3 * contact.torsion)
        for up, count in zip(np.radians([90, 45, 0, -45, -90]), (1, 5, 8, 5, 1), strict=True):
            way = unit(np.array([np.cos(up), np.sin(up) * slack])) if slack else (0, np.sign(up))
            loads += [(turn, *way) for turn in _turns(count)]
    wrenches = []
    for turn, share, twist in loads:
        slide = np.cos(turn) * first + np.sin(turn) * np.cross(normal, first)
        force = normal + contact.friction * share * slide
        torque = np.cross(contact.position, force) + contact.torsion * twist * normal
        wrenches.append([*force, *torque])
    wrenches = np.array(wrenches)
    return wrenches[np.unique(wrenches.round(12) + 0.0, axis=0, return_index=True)[1]]


def polygon_points(contacts, edges, norm="l1"):
    """Points whose convex hull is the wrench set."""
    cones = [edge_wrenches(contact, edges) for contact in contacts]
    if norm == "l1":
        return np.vstack(cones)
    choices = itertools.product(*(np.vstack([np.zeros(6), cone]) for cone in cones))
    return np.array([np.sum(choice, axis=0) for choice in choices])


def support_values(contacts, directions, norm="l1"):
    """The support function with exact cones, for a torque radius of 1."""
    directions = np.asarray(directions)
    values = []
    for contact in contacts:
        pull = directions[..., :3] + np.cross(directions[..., 3:], contact.position)
        slide = contact.friction * np.linalg.norm(np.cross(pull, contact.normal), axis=-1)
        twist = contact.torsion * (directions[..., 3:] @ contact.normal)
        values.append(pull @ contact.normal + np.hypot(slide, twist))
    return np.max(values, axis=0) if norm == "l1" else np.maximum(values, 0).sum(axis=0)
