"""Seeded sweeps of every kind, against python-fcl's static queries at many moments of each."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, product
from typing import Any

import fcl
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation, Slerp

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.collision import continuous
from cyton_grasp_planner.collision.continuous import TOLERANCE, Impact
from cyton_grasp_planner.collision.robots import neighbours
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, from_rotation, transform_points
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Joint, Link, Mimic, Robot
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, World

_Solid = Mesh | Box | Sphere
_Path = Callable[[Floats], Floats]
"""Poses (n, 4, 4) from times (n,)."""

_MM = 1000.0  # FCL is given millimetres: in metres, it overstates distances to tiny triangles.
_VARIANTS = 6  # Of each family of shapes, at each size.


@dataclass(frozen=True)
class Case:
    """One sweep.

    Attributes:
        ours: Runs it.
        sampled: The first sampled time at which FCL finds a collision, or infinity.
        gap: FCL's distance [m] between the two things that an impact names, at its time.
        slack: [m] How much of that may come of the two sides' prisms for a cylinder.
    """

    ours: Callable[[], Impact | None]
    sampled: Callable[[], float]
    gap: Callable[[Impact], float]
    slack: float = 1e-8


@dataclass
class Tally:
    """Counts of sweeps, and CPU time [s]."""

    contacts: int = 0
    missed: int = 0
    false: int = 0
    changed: int = 0
    between_samples: int = 0
    seconds: float = 0.0
    sampling_seconds: float = 0.0


def _model(vertices: Floats, faces: Any) -> Any:
    model = fcl.BVHModel()
    model.beginModel(len(vertices), len(faces))
    model.addSubModel(_MM * vertices, np.array(faces))
    model.endModel()
    return fcl.CollisionObject(model)


def _mesh(solid: _Solid) -> Mesh:
    return solid if isinstance(solid, Mesh) else solid.mesh


@cache
def _reference(solid: _Solid, copy: int) -> Any:
    if isinstance(solid, Sphere):
        return fcl.CollisionObject(fcl.Sphere(_MM * solid.radius))
    return _model(_mesh(solid).vertices, _mesh(solid).faces)


def _placed(thing: Any, pose: Floats) -> Any:
    thing.setRotation(pose[:3, :3])
    thing.setTranslation(_MM * pose[:3, 3])
    return thing


def _first_sample(a: _Solid, poses_a: Floats, b: _Solid, poses_b: Floats) -> float:
    """The index of the first poses that collide. Those where one ball misses a box are skipped."""
    close = np.ones(len(poses_a), dtype=bool)
    for ball, at, box, frame in ((a, poses_a, b, poses_b), (b, poses_b, a, poses_a)):
        bounds, (low, high) = _mesh(ball).bounds, _mesh(box).bounds
        center = at[:, :3, :3] @ bounds.mean(axis=0) + at[:, :3, 3] - frame[:, :3, 3]
        center = np.einsum("nij,ni->nj", frame[:, :3, :3], center)
        outside = np.linalg.norm(center - center.clip(low, high), axis=1)
        close &= outside < 0.51 * np.linalg.norm(bounds[1] - bounds[0]) + 0.01 * (high - low).max()
    first, second = _reference(a, 0), _reference(b, 1)
    for k in np.flatnonzero(close):
        if fcl.collide(_placed(first, poses_a[k]), _placed(second, poses_b[k])):
            return float(k)
    return math.inf


def _gap(a: _Solid, pose_a: Floats, b: _Solid, pose_b: Floats) -> float:
    pair = _placed(_reference(a, 0), pose_a), _placed(_reference(b, 1), pose_b)
    return 0.0 if fcl.collide(*pair) else float(fcl.distance(*pair)) / _MM


def _path(start: Floats, end: Floats) -> _Path:
    turn = Slerp([0, 1], Rotation.from_matrix([start[:3, :3], end[:3, :3]]))

    def poses(times: Floats) -> Floats:
        result = start + times[:, None, None] * (end - start)
        result[:, :3, :3] = turn(times).as_matrix()
        return np.asarray(result)

    return poses


def _turned(rng: Generator, pose: Floats, position: Floats, angle: float) -> Floats:
    turn = Rotation.from_rotvec(rng.normal(size=3) * angle).as_matrix()
    return from_rotation(position, turn @ pose[:3, :3])


def _ring(rng: Generator, around: int, across: int) -> Mesh:
    """A lumpy torus."""
    i, j = np.indices((around, across)).reshape(2, -1)
    u, v = i * 2 * math.pi / around, j * 2 * math.pi / across
    tube = rng.uniform(0.05, 0.25) * (1 + 0.3 * np.sin(3 * u + v))
    radius = 0.65 + tube * np.cos(v)
    points = np.column_stack([radius * np.cos(u), radius * np.sin(u), tube * np.sin(v)])
    a, b, c, d = ((i + m) % around * across + (j + n) % across for m in (0, 1) for n in (0, 1))
    return Mesh(points, np.vstack([np.column_stack([a, c, d]), np.column_stack([a, d, b])]))


@cache
def _solid(family: str, variant: int, size: float) -> _Solid:
    """A shape that fits a ball of radius `size` [m]."""
    rng = np.random.default_rng(variant)
    if family == "sphere":
        return Sphere(size * rng.uniform(0.05, 1))
    if family == "box":
        x, y, z = size * rng.uniform(0.3, 1.1, 3) * (1, 1, 0.01 if variant % 2 else 1)
        return Box((x, y, z))
    if family == "hull":
        return Mesh(rng.uniform(-0.57, 0.57, (30, 3)), np.empty((0, 3), int)).hull.scaled(size)
    if family == "ring":
        return _ring(rng, *((16, 6), (40, 12), (100, 40))[variant % 3]).scaled(size)
    corners = rng.uniform(-0.45, 0.45, (40 * (variant + 1), 1, 3))
    corners = corners + rng.uniform(-0.12, 0.12, (len(corners), 3, 3))
    return Mesh(corners.reshape(-1, 3) * size, np.arange(corners.size // 3).reshape(-1, 3))


def _choose(rng: Generator, families: str, size: float) -> _Solid:
    return _solid(str(rng.choice(families.split())), int(rng.integers(_VARIANTS)), size)


def rigid_case(a: _Solid, a0: Floats, a1: Floats, b: _Solid, b0: Floats, b1: Floats) -> Case:
    """Two rigid things, sampled 1,000 times."""
    path_a, path_b, times = _path(a0, a1), _path(b0, b1), np.linspace(0, 1, 1000)

    def gap(impact: Impact) -> float:
        now = np.array([impact.time])
        return _gap(a, path_a(now)[0], b, path_b(now)[0])

    return Case(
        partial(continuous.sweep, a, a0, a1, b, b0, b1),
        lambda: _first_sample(a, path_a(times), b, path_b(times)) / (len(times) - 1),
        gap,
    )


def _crossing(rng: Generator, first: str, second: str, size: float = 0.05, far: float = 0) -> Case:
    """Two things that start apart, and tumble through or past each other."""
    a, b, origin = _choose(rng, first, size), _choose(rng, second, size), far * rng.normal(size=3)
    way = rng.normal(size=3)
    way *= size * rng.choice([1.1, 2, 20]) / np.linalg.norm(way)
    a0, b0 = (_turned(rng, np.eye(4), origin + side * way, 3) for side in (1, -1))
    a1, b1 = (
        _turned(rng, pose, end + size * rng.normal(size=3), rng.choice([0, 0.1, 1.5, 1.5]))
        for pose, end in ((a0, origin - way), (b0, origin + way))
    )
    return rigid_case(a, a0, a1, b, b0, b1)


def _far_origin(rng: Generator) -> Case:
    """A mesh that swings past another, on a lever of 10 m from its own origin."""
    a, b = _levered(int(rng.integers(_VARIANTS))), _choose(rng, "box ring soup", 0.05)
    pivot = _turned(rng, np.eye(4), 1000 * rng.normal(size=3), 3)
    a0, a1 = (
        pivot @ from_rotation((0, 0, 0), Rotation.from_euler("z", angle).as_matrix())
        for angle in (-rng.uniform(0.02, 0.2), rng.uniform(0.02, 0.2))
    )
    place = transform_points(pivot, (10, 0, 0)) + rng.normal(size=3) * 0.04
    b0 = _turned(rng, pivot, place, 3)
    return rigid_case(a, a0, a1, b, b0, _turned(rng, b0, place, 1))


@cache
def _levered(variant: int) -> Mesh:
    return _mesh(_solid("ring", variant, 0.05)).transformed(from_position((10, 0, 0)))


def _grazing(rng: Generator) -> Case:
    """A thing that spins and slides over a slab, within a hair of it."""
    a, slab = _mesh(_choose(rng, "box hull ring", 0.05)), Box((0.3, 0.3, 0.02))
    a0 = _turned(rng, np.eye(4), np.zeros(3), rng.choice([0, 3]))
    level = 0.01 - transform_points(a0, a.vertices)[:, 2].min()
    a1 = from_rotation((0, 0, 0), Rotation.from_euler("z", rng.choice([0, 3])).as_matrix()) @ a0
    a1 = _turned(rng, a1, np.zeros(3), rng.choice([0, 0, 1e-3]))
    a0[:3, 3] = -rng.choice([0.1, 0.25]), 0, level + 10 ** rng.uniform(-7, -3)
    a1[:3, 3] = 0.1, 0, level + rng.choice([-1, 1, 1]) * 10 ** rng.uniform(-7, -3)
    frame = _turned(rng, np.eye(4), rng.normal(size=3), rng.choice([0, 3]))
    return rigid_case(a, frame @ a0, frame @ a1, slab, frame, frame)


@cache
def _robot(variant: int) -> Robot:
    """The Cyton Alpha, or a branching robot with skewed axes, slides and a mimic joint."""
    if variant == 0:
        return load_robot("cyton_alpha", visuals=False)
    rng, joints = np.random.default_rng(variant), []
    for i, parent in enumerate((0, 1, 2, 3, 4, 1, 6, 7)):
        axis, slides = rng.normal(size=3), i in (2, 6)
        x, y, z = axis / np.linalg.norm(axis)
        origin = _turned(rng, np.eye(4), rng.uniform(-0.1, 0.1, 3), 3)
        ends, limit = (f"l{parent}", f"l{i + 1}"), 0.1 if slides else 4.0
        kind: Any = "prismatic" if slides else "revolute"
        mimic = Mimic("j3", -1.5, 0.2) if i == 4 else None
        joints.append(Joint(f"j{i}", kind, *ends, origin, (x, y, z), -limit, limit, mimic=mimic))
    shapes = (Shape(Box((0.004, 0.02, 0.1)), from_position((0.01, 0, 0.02))),)
    return Robot("branching", tuple(Link(f"l{i}", shapes) for i in range(9)), tuple(joints))


def _fine_mesh(shape: Shape) -> Mesh:
    """A shape's triangles. Those of a cylinder lie within 0.008% of its radius."""
    if not isinstance(shape.geometry, Cylinder):
        return shape.mesh
    angle, radius = np.arange(512) * math.pi / 128, shape.geometry.radius
    points = np.column_stack([np.cos(angle), np.sin(angle), np.repeat([-0.5, 0.5], 256)])
    prism = Mesh(points, np.empty((0, 3), int)).hull.scaled((radius, radius, shape.geometry.length))
    return prism.transformed(shape.owner_from_shape)


@cache
def _link_meshes(robot: Robot) -> dict[str, Mesh]:
    shaped = [link for link in robot.links if link.collisions]
    return {link.name: Mesh.join([_fine_mesh(s) for s in link.collisions]) for link in shaped}


def _articulated(rng: Generator) -> Case:
    """A robot among thin things, often on a moving base, sampled 300 times."""
    robot = _robot(int(rng.choice([0, 0, 0, 1, 2, 3])))
    start, end = rng.uniform(robot.limits[0], robot.limits[1], (2, len(robot.driven)))
    start = start * 0.3 + robot.rest * 0.7
    base0 = _turned(rng, np.eye(4), np.zeros(3), 1)
    base1 = _turned(rng, base0, rng.normal(size=3) * 0.1, 1) if rng.random() < 0.5 else base0
    meshes, base = dict(_link_meshes(robot)), _path(base0, base1)
    pairs = [p for p in combinations(meshes, 2) if not {p, p[::-1]} & neighbours(robot)]
    pairs += product(meshes, ("box", "ring", "soup"))
    bodies = []
    for name in ("box", "ring", "soup"):
        meshes[name] = _mesh(_solid(name, 3, 0.1))
        pose = _turned(rng, np.eye(4), rng.normal(size=3) * 0.2, 3)
        bodies.append(PlacedBody(name, Body.from_mesh(meshes[name]), pose))
    world = World(bodies=tuple(bodies))

    def poses(times: Floats) -> dict[str, Floats]:
        links = base(times)[:, None] @ link_poses(robot, start + times[:, None] * (end - start))
        still = {body.name: np.tile(body.world_from_body, (len(times), 1, 1)) for body in bodies}
        return still | {link.name: links[:, i] for i, link in enumerate(robot.links)}

    def sampled() -> float:
        at, first, count = poses(np.linspace(0, 1, 300)), math.inf, 300
        for a, b in pairs:
            first = min(first, _first_sample(meshes[a], at[a][:count], meshes[b], at[b][:count]))
            count = int(min(first, count))
        return first / 299

    def gap(impact: Impact) -> float:
        at, (a, b) = poses(np.array([impact.time])), impact.names
        return _gap(meshes[a], at[a][0], meshes[b], at[b][0])

    ours = partial(
        continuous.sweep_robot, robot, start, end, world, base_start=base0, base_end=base1
    )
    shapes = [shape.geometry for link in robot.links for shape in link.collisions]
    widest = max((shape.radius for shape in shapes if isinstance(shape, Cylinder)), default=0.0)
    return Case(ours, sampled, gap, 1e-8 + 4e-4 * widest)


def _deforming(rng: Generator) -> Case:
    """A ring and a soup that crumple as they pass each other, sampled 200 times."""
    ring, soup = _ring(rng, 5, 3), _mesh(_solid("soup", 0, 1.0))
    a = Mesh(0.05 * ring.vertices + (0.06, 0, 0), ring.faces)
    b = Mesh(0.05 * soup.vertices[:36] - (0.06, 0, 0), soup.faces[:12])
    a_end, b_end = (
        mesh.vertices + rng.normal((x, 0, 0), 0.05) + rng.normal(0, 0.01, mesh.vertices.shape)
        for mesh, x in ((a, -0.1), (b, 0.1))
    )

    def at(t: float) -> tuple[Floats, Floats]:
        return a.vertices + t * (a_end - a.vertices), b.vertices + t * (b_end - b.vertices)

    def sampled() -> float:
        for t in np.linspace(0, 1, 200):
            p, q = at(t)
            close = (p.min(axis=0) <= q.max(axis=0)) & (q.min(axis=0) <= p.max(axis=0))
            if close.all() and fcl.collide(_model(p, a.faces), _model(q, b.faces)):
                return float(t)
        return math.inf

    def gap(impact: Impact) -> float:
        p, q = at(impact.time)
        return float(fcl.distance(_model(p, a.faces), _model(q, b.faces))) / _MM

    return Case(partial(continuous.sweep_meshes, a, a_end, b, b_end), sampled, gap)


_ANY = "box hull ring soup"

KINDS: dict[str, tuple[int, Callable[[Generator], Case]]] = {
    "convex": (2000, partial(_crossing, first="box hull sphere", second="box hull sphere")),
    "non-convex": (2000, partial(_crossing, first="ring", second="ring box sphere")),
    "soup": (2000, partial(_crossing, first="soup", second=_ANY)),
    "tiny": (700, partial(_crossing, first=_ANY, second=_ANY, size=5e-4, far=100)),
    "far origin": (500, _far_origin),
    "grazing": (800, _grazing),
    "robot": (1000, _articulated),
    "deforming": (1000, _deforming),
}
"""How many sweeps of each kind the benchmark runs, and what makes one."""


def cases(kind: str, count: int) -> Iterator[Case]:
    """The first sweeps of a kind."""
    for index in range(count):
        yield KINDS[kind][1](np.random.default_rng([list(KINDS).index(kind), index]))


def _answer(impact: Impact | None) -> object:
    return impact and [np.asarray(value).tolist() for value in vars(impact).values()]


def judge(sweeps: Iterator[Case]) -> Tally:
    """Run each sweep twice, and compare it with the samples. The second run is the one timed.

    A contact is missed if a sample collides before the time that we give. It is false if FCL finds
    more than the tolerance between the two things at that time.
    """
    tally = Tally()
    for case in sweeps:
        impact, began = case.ours(), time.process_time()
        again, middle = case.ours(), time.process_time()
        sampled = case.sampled()
        tally.seconds += middle - began
        tally.sampling_seconds += time.process_time() - middle
        tally.changed += _answer(impact) != _answer(again)
        tally.missed += sampled < (impact.time if impact else math.inf)
        if impact:
            tally.contacts += 1
            tally.false += not case.gap(impact) <= TOLERANCE + case.slack
            tally.between_samples += sampled == math.inf
    return tally


def run() -> list[Figure]:
    """Missed, false and changed answers over 10,000 sweeps, and the time for each kind."""
    continuous.warm_up()
    tallies = {kind: judge(cases(kind, count)) for kind, (count, _) in KINDS.items()}

    def total(field: str) -> float:
        return float(sum(getattr(tally, field) for tally in tallies.values()))

    figures = [
        Figure("swept", sum(count for count, _ in KINDS.values()), "sweeps", target=10_000),
        Figure("with a contact", total("contacts"), "sweeps"),
        Figure("with a contact that no sample shows", total("between_samples"), "sweeps"),
        Figure("missed contacts", total("missed"), "sweeps", False, target=0),
        Figure("false contacts", total("false"), "sweeps", False, target=0),
        Figure("changed on a second run", total("changed"), "sweeps", False, target=0),
    ]
    for kind, tally in tallies.items():
        ours, theirs = (1e3 * s / KINDS[kind][0] for s in (tally.seconds, tally.sampling_seconds))
        figures.append(Figure(f"{kind} sweep", ours, "ms", False, "sampled python-fcl", theirs))
    return figures
