"""Pick dice with servo zeros that are up to 3 degrees off: guided by the camera, and without it.

Each trial is that of `demo --servo-error 3 --seed N`, from seed 1000 on. They run in this process,
as fast as they go. `CYTON_GRASP_BENCH_DEMOS` sets how many also run as whole demos with `--camera`,
in real time.
"""

import asyncio
import math
import os
from functools import partial
from typing import Any

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.errors import CytonGraspError, InputError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.pick import PickPlan, plan_pick
from cyton_grasp_planner.motion.placement import random_placement
from cyton_grasp_planner.perception.servoing.picking import Situation, guided_pick
from cyton_sim_bridge.demo.trial import HOLD_TIME, REQUIRED_LIFT
from cyton_sim_bridge.simulation.arm import with_servo_error
from cyton_sim_bridge.tasks.sighted import SightedRig

_WORLD, _DIE = "box_world", "d20"
_DEGREES = 3.0
_TRIALS, _FIRST_SEED = 20, 1000
_TARGET_SHARE = 18 / 20
_READINGS = 20  # Of the height, during the hold.


def run() -> list[Figure]:
    """Count the picks that lift the die 5 cm and hold it 2 s."""
    text = os.environ.get("CYTON_GRASP_BENCH_DEMOS") or str(_TRIALS)
    if not text.isdecimal():
        raise InputError(f"CYTON_GRASP_BENCH_DEMOS is {text!r}, not a whole number")
    world, counts = load_world(_WORLD), []
    for camera in (True, False):
        failures = [try_pick(world, _DIE, seed, camera=camera) for seed in _seeds(_TRIALS)]
        for seed, failure in enumerate(failures, _FIRST_SEED):
            progress(f"seed {seed}, {'camera' if camera else 'blind'}: {failure or 'picked'}")
        counts.append(failures.count(""))
    figures = [
        _figure("picked with the camera, in one process", counts[0], _TRIALS),
        Figure("picked without it, told the die's true pose", counts[1], f"of {_TRIALS}"),
    ]
    if demos := int(text):
        picked = sum(_demo(world, seed) for seed in _seeds(demos))
        figures.append(_figure("picked with the camera, through the nodes", picked, demos))
    return figures


def try_pick(world: World, body: str, seed: int, *, camera: bool, degrees: float = _DEGREES) -> str:
    """One trial in this process. Return why it failed, or ""."""
    moved = world.with_body_at(body, random_placement(world, body, seed))
    rig = SightedRig(world if camera else moved, with_servo_error(moved, degrees, seed), seed=seed)
    physics, center = rig.rig.simulator.physics, world.body(body).body.center_of_mass

    def height() -> float:
        rig.rig.advance(HOLD_TIME / _READINGS)
        return float(transform_points(physics.body_pose(body), center)[2])

    def plan(now: Situation, **options: Any) -> PickPlan:
        return plan_pick(now.world, body, now.posture, seed=seed, **options)

    async def blind_pick() -> None:
        await rig.perform((await rig.plan(plan)).steps)

    start, pick = height(), partial(guided_pick, rig, body, plan) if camera else blind_pick
    try:
        asyncio.run(pick())
        lift = min(height() for _ in range(_READINGS)) - start
    except CytonGraspError as error:
        return str(error)
    return "" if lift >= REQUIRED_LIFT else f"it rose {1000 * lift:.0f} mm"


def _demo(world: World, seed: int) -> bool:
    from cyton_sim_bridge.demo import session

    compile_missing(cameras=True)
    body = world.with_body_at(_DIE, random_placement(world, _DIE, seed)).body(_DIE)
    with session.running_demo(_WORLD, camera=True, servo_error=_DEGREES, seed=seed) as client:
        trial = session.try_pick(client, body, seed, lambda _stage: None)
    progress(f"seed {seed}, demo: {trial.failure or 'picked'}")
    return not trial.failure


def _seeds(count: int) -> range:
    return range(_FIRST_SEED, _FIRST_SEED + count)


def _figure(name: str, picked: int, count: int) -> Figure:
    return Figure(name, picked, f"of {count}", target=math.ceil(_TARGET_SHARE * count))
