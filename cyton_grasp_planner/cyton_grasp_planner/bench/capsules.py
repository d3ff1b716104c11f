"""Capsules beside the best of many SciPy runs, and gradients beside finite differences."""

import math
import time

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import ConvexHull

from cyton_grasp_planner.bench.data import HANDS, data_dir, ycb_scans
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.collision.parts import Collidable
from cyton_grasp_planner.collision.signed import signed_distance, warm_up
from cyton_grasp_planner.formats.load import load_body, load_robot
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.capsule import Capsule
from cyton_grasp_planner.geometry.capsule_fit import least_squares_capsule, smallest_capsule
from cyton_grasp_planner.geometry.mesh import Mesh

_STARTS = 20
_NUDGE = 1e-7  # [m]


def scipy_volume(points: Floats, starts: int = _STARTS) -> float:
    """[m^3] The least that SLSQP finds from random segments, with numerical derivatives."""
    cloud = points[ConvexHull(points).vertices] - points.mean(axis=0)
    size, rng = np.abs(cloud).max(), np.random.default_rng(0)
    cloud = cloud / size

    def distances(x: Floats) -> Floats:
        axis = x[3:6] - x[:3]
        shares = np.clip((cloud - x[:3]) @ axis / max(axis @ axis, 1e-30), 0, 1)
        return np.asarray(np.linalg.norm(cloud - x[:3] - np.outer(shares, axis), axis=1))

    def volume(x: Floats) -> float:
        return float(math.pi * x[6] ** 2 * (math.dist(x[:3], x[3:6]) + 4 / 3 * x[6]))

    best = math.inf
    for _ in range(starts):
        x = np.append(cloud[rng.choice(len(cloud), 2, replace=False)] * rng.random(), 0.0)
        x[6] = distances(x).max()
        holds = {"type": "ineq", "fun": lambda x: x[6] - distances(x)}
        x = minimize(volume, x, method="SLSQP", constraints=holds).x
        x[6] = distances(x).max()
        best = min(best, volume(x))
    return float(best * size**3)


def gradient_error(capsule: Capsule, other: Capsule | Collidable) -> float:
    """The most by which the gradient in the capsule's ends differs from central differences."""
    nudges = _NUDGE * np.eye(6).reshape(6, 2, 3)
    ahead, behind = (
        [signed_distance(Capsule(ends, capsule.radius), other).distance for ends in moved]
        for moved in (capsule.ends + nudges, capsule.ends - nudges)
    )
    slopes = np.subtract(ahead, behind) / (2 * _NUDGE)
    return float(np.abs(slopes - signed_distance(capsule, other).by_ends.ravel()).max())


def run() -> list[Figure]:
    """Fits to the links of the Alpha and the Panda, and distances to those and to scans."""
    warm_up()
    robots = "cyton_alpha", data_dir() / "robots" / HANDS["Panda"][0]
    links = [link for robot in robots for link in load_robot(robot, visuals=False).links]
    meshes = [Mesh.join([s.mesh for s in link.collisions]) for link in links if link.collisions]
    clouds = [mesh.vertices for mesh in meshes]
    began = time.process_time()
    capsules = [smallest_capsule(cloud) for cloud in clouds]
    ours = time.process_time() - began
    best = [scipy_volume(cloud) for cloud in clouds]
    theirs = time.process_time() - began - ours
    volumes = np.array([capsule.volume for capsule in capsules])
    starts = [least_squares_capsule(cloud).volume for cloud in clouds]
    outside = sum((c.distances(p) > 0).sum() for c, p in zip(capsules, clouds, strict=True))

    rng, errors, overlaps = np.random.default_rng(0), [], []
    scans = [load_body(path).mesh for path in ycb_scans()[:6]]
    bounds = [mesh.bounds for mesh in (*meshes, *scans, *meshes)]
    others: list[Mesh | Capsule] = [*meshes, *scans, *capsules]
    for other, (low, high) in zip(others, bounds, strict=True):
        for ends in rng.uniform(2 * low - high, 2 * high - low, (10, 2, 3)):
            probe = Capsule((ends + (low + high) / 2) / 2, 0.01)
            errors.append(gradient_error(probe, other))
            overlaps.append(signed_distance(probe, other).distance < 0)
    excess, peer = 100 * (volumes / best - 1).max(), f"SciPy, {_STARTS} starts"
    each, name = 1e3 / len(clouds), f"{len(errors)} gradients, {sum(overlaps)} in overlap"
    return [
        Figure(
            f"Vertices outside the capsules of {len(clouds)} links",
            int(outside),
            "",
            False,
            target=0,
        ),
        Figure(
            "Largest volume, of its start's", 100 * (volumes / starts).max(), "%", False, target=100
        ),
        Figure(
            "Median volume, of its start's", 100 * float(np.median(volumes / starts)), "%", False
        ),
        Figure(f"Most volume over {peer}", excess, "%", False, target=1),
        Figure("Time to fit a link", ours * each, "ms", False, peer, theirs * each),
        Figure(f"Largest error of {name}", max(errors), "", False, target=1e-3),
    ]
