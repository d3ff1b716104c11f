"""What a worker does. A job carries all that it needs, so a worker needs no shared disk."""

import pickle
import time
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from cyton_grasp_planner.dataset.database.rows import Row, digest, grasp_of, grasp_row, shake_label
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.grasping.grasp_file import grasps_to_json
from cyton_grasp_planner.grasping.planner import MOST_GRASPS, plan_grasps
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import MOST_FRICTION
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.shapes import Surface
from cyton_grasp_planner.physics.convex import convex_parts
from cyton_grasp_planner.physics.geoms import Splitter
from cyton_grasp_planner.physics.hold import HoldTest, mute_mujoco

PLANNER = "cyton-grasp"

Parts = dict[str, list[Floats]]
"""Convex parts, by their mesh's digest."""


@dataclass(frozen=True)
class Settings:
    """How each hand is tried on each object with each seed.

    Attributes:
        steps: Of annealing.
        count: The most grasps to keep. They are spread evenly from the best to the worst.
        friction: Overrides the materials.

    Raises:
        InputError: A value is out of range.
    """

    steps: int = 10_000
    count: int = 100
    friction: float | None = None

    def __post_init__(self) -> None:
        for name, low, high in (
            ("steps", 1, 10**9),
            ("count", 1, MOST_GRASPS),
            ("friction", 0, MOST_FRICTION),
        ):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high:,}, not {value}")


@dataclass(frozen=True)
class Parcel:
    """A model and its convex parts, on their way to a worker. They are never stored like this."""

    id: str
    name: str
    content: bytes = field(repr=False)

    @classmethod
    def of(cls, key: str, name: str, model: Robot | Body, parts: Parts) -> "Parcel":
        """Protocol 5 keeps arrays read-only, as the compiled code expects them."""
        return cls(key, name, pickle.dumps((model, parts), protocol=5))


@dataclass(frozen=True)
class Job:
    """One search, and the hold test of what it finds."""

    hand: Parcel
    body: Parcel
    seed: int
    settings: Settings

    @property
    def key(self) -> str:
        """The same for jobs that give the same rows."""
        return job_key(self.hand.id, self.body.id, self.seed, self.settings)


@dataclass(frozen=True)
class Result:
    """A job's rows, or why there are none; and the CPU time [s] that it took."""

    rows: list[Row]
    cause: str
    cpu_seconds: float


def job_key(hand_id: str, body_id: str, seed: int, settings: Settings) -> str:
    """See `Job.key`."""
    return digest(hand_id, body_id, seed, vars(settings))


def meshes_of(model: Robot | Body) -> dict[str, Mesh]:
    """Those that the hold test needs as convex parts, by digest."""
    groups = (
        [link.collisions for link in model.links] if isinstance(model, Robot) else [model.shapes]
    )
    geometries = [shape.geometry for shapes in groups for shape in shapes]
    return {each.mesh.digest: each.mesh for each in geometries if isinstance(each, Surface)}


def split_meshes(meshes: dict[str, Mesh]) -> Parts:
    """Search for convex parts, which can take minutes."""
    return {key: convex_parts(mesh) for key, mesh in meshes.items()}


def hold_test(
    hand: Robot, body: Body, friction: float | None, split: Splitter = convex_parts
) -> HoldTest:
    """The test as `cyton-grasp shake` sets it up."""
    mute_mujoco()
    return HoldTest(hand, body, friction, split=split)


def run_job(job: Job) -> Result:
    """Plan and shake, on one thread. The rows depend on the job alone."""
    began, settings = time.thread_time(), job.settings
    try:
        plan = plan_grasps(
            _unpack_hand(job.hand)[0],
            _unpack_body(job.body)[0],
            count=MOST_GRASPS,
            steps=settings.steps,
            seed=job.seed,
            threads=1,
            friction=settings.friction,
        )
    except NoSolutionError as error:
        return Result([], str(error), time.thread_time() - began)
    kept = np.linspace(0, len(plan.grasps) - 1, min(settings.count, len(plan.grasps))).round()
    planned = time.thread_time()  # The search has a thread of its own, and counts its own time.
    test, rows = _test(job.hand, job.body, settings.friction), []
    for entry in grasps_to_json([plan.grasps[int(index)] for index in kept]):
        row = grasp_row(entry, job.hand.name, job.body.name, settings.friction)
        row |= {"job": job.key, "planner": PLANNER, "seed": job.seed}
        rows.append(row | shake_label(test.run(grasp_of(row))))
    seconds = plan.prepare_seconds + plan.plan_seconds + time.thread_time() - planned
    return Result(rows, "", seconds)


def _unpack(parcel: Parcel) -> Any:
    return pickle.loads(parcel.content)


# The planner keeps what it has prepared for as long as it is given the same objects.
_unpack_hand, _unpack_body = lru_cache(16)(_unpack), lru_cache(4)(_unpack)


@lru_cache(maxsize=2)
def _test(hand: Parcel, body: Parcel, friction: float | None) -> HoldTest:
    (robot, own), (target, theirs) = _unpack_hand(hand), _unpack_body(body)
    return hold_test(robot, target, friction, lambda mesh: (own | theirs)[mesh.digest])
