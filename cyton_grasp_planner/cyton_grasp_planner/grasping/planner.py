"""Plans grasps for any hand on any object."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import Literal, get_args

import numpy as np

from cyton_grasp_planner.collision.parts import checked_pose
from cyton_grasp_planner.errors import InputError, NoSolutionError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.grasping.grasp import Grasp, Plan
from cyton_grasp_planner.grasping.layout import Hand
from cyton_grasp_planner.grasping.outcome import REASONS, Outcome
from cyton_grasp_planner.grasping.rankers import Ranker, find_ranker
from cyton_grasp_planner.grasping.reach import Reach
from cyton_grasp_planner.grasping.search import Search, chain_steps
from cyton_grasp_planner.grasping.selection import FEW, Shortlist
from cyton_grasp_planner.grasping.setting import Setting, check_models, hand_of
from cyton_grasp_planner.grasping.starts import CHAIN, DRAWS
from cyton_grasp_planner.grasping.target import Obstacle
from cyton_grasp_planner.grasping.virtual import ENERGIES
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.tolerances import OBSTACLE_CLEARANCE
from cyton_grasp_planner.wrench.quality import grasp_quality

Style = Literal["any", "power", "precision"]
Method = Literal["anneal", "forward"]
Start = tuple[Floats, Mapping[str, float]]
"""The hand's pose in the object's frame, and its joints near the touch; those left out are open."""

MOST_GRASPS = 100_000
MOST_THREADS = 256

_ROUND = 400  # Chains in a search with no stated budget, and 3 more for each grasp wanted ...
_MOST_ROUNDS = 6  # ... run again, up to this often, while there are too few grasps.
_LIKELY = 0.85  # One more is run if the best ten are not all this likely to hold.
_SPECK = 50  # An object this many times shorter than the hand may be in the wrong unit.
_REPORT_EVERY = 0.1  # [s]
_CHECK_SECONDS, _REACH_SECONDS = 4e-4, 1e-2  # Time set aside for the last checks of each grasp.


def plan_grasps(
    hand: Robot,
    body: Body,
    *,
    obstacles: Sequence[Obstacle] = (),
    count: int = 10,
    time_limit: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    friction: float | None = None,
    clearance: float = OBSTACLE_CLEARANCE,
    style: Style = "any",
    method: Method = "anneal",
    energy: str = "pads",
    ranker: str | Ranker = "hold",
    starts: Sequence[Start] = (),
    reach: Reach | None = None,
    cancel: Event | None = None,
    on_progress: Callable[[tuple[Grasp, ...]], None] | None = None,
) -> Plan:
    """Search for force-closure grasps, each with a free way in.

    Without `time_limit`, the same arguments give the same grasps, whatever `threads` is.

    Args:
        hand: Any hand. Of an arm, its hand is used.
        body: The object. Results are in its frame.
        obstacles: Bodies to keep clear of, each with its pose in the object's frame.
        count: The most grasps to return.
        time_limit: [s] Search for this long. It bounds all but preparing the hand and the object.
        steps: Stop after about this many annealing steps. With neither limit, a short search is
            made, and lengthened if it finds too few grasps, or weak ones.
        seed: Chooses the random starts.
        threads: The default is one for each core.
        friction: Overrides the materials.
        clearance: [m] The least distance from the hand to any obstacle.
        style: "power" draws the palm and phalanges to the object, and "precision" the tips only.
        method: "forward" skips annealing: it samples a pose, moves to contact, closes and scores.
        energy: What annealing minimises: our "pads", or GraspIt!'s "contact", "potential" or
            "guided".
        ranker: What gives each grasp its `score`: a name in `RANKERS`, or a function.
        starts: The first chains begin here, such as at grasps that were found before.
        reach: Keeps the search to what an arm can do.
        cancel: Once this is set, the search ends with what it has.
        on_progress: Called about ten times a second with the best grasps so far.

    Raises:
        InputError: An argument is out of range, or `hand` is not a hand.
        NoSolutionError: No grasp was found. It counts the candidates turned down, by reason.
    """
    check_models(hand, body)
    threads = len(os.sched_getaffinity(0)) if threads is None else threads
    _check(count, time_limit, steps, seed, threads, style, method)
    if energy != "pads" and energy not in ENERGIES:
        raise UnknownNameError("energy", energy, ["pads", *ENERGIES])
    rate = find_ranker(ranker, hand_of(hand))
    began = time.thread_time()
    setting = Setting.prepare(hand, body, obstacles, friction, clearance)
    if energy != "pads":  # Loading its kernel is part of preparing.
        Search(setting, energy=energy).load_energy()
    if rate:  # So is loading the kernel that rankers use.
        grasp_quality([], body.center_of_mass, body.torque_radius)
    prepared, now = time.thread_time(), time.monotonic()

    deadline = math.inf if time_limit is None else now + 0.97 * time_limit
    check_seconds = _REACH_SECONDS if reach else _CHECK_SECONDS
    margin = 0.0 if time_limit is None else 0.25 * time_limit
    search_deadline = deadline - min(0.004 + min(count, FEW) * check_seconds, margin)
    tactics, length = setting.tactics, 0
    if method == "anneal":
        length = max(chain_steps(setting.problem.hand), tactics.least_steps)
    chains: float = math.ceil(steps / (DRAWS + length)) if steps else math.inf
    rounds = 1
    if steps is None and time_limit is None:
        chains, rounds = _ROUND + 3 * count, _MOST_ROUNDS
    # With few grasps wanted, only the best candidates get the last checks, at the end.
    # So too on one thread with no deadline, which then checks no duplicates.
    early = count > FEW and not reach and (threads > 1 or time_limit is not None)
    given = _chains_at(setting, starts)
    chains = max(chains, len(given))
    search = Search(
        setting,
        seed=seed,
        chain_steps=length,
        power_share={"any": tactics.power_share, "power": 1.0, "precision": 0.0}[style],
        reach=reach,
        wanted=2 * count if early else 0,
        energy=energy,
        ranker=(lambda grasp: rate(grasp, body)) if rate else None,
        starts=given,
        count=count,
    )
    refines_epsilon = tactics.breeds and not rate
    shortlist = Shortlist(setting, reach, count, keep_firmest=refines_epsilon and count > 1)
    outcomes, taken, worked = np.zeros(len(Outcome), dtype=np.int64), 0, 0.0
    for index in range(rounds):
        first = int(index * chains) if index else 0
        for batch in search.batches(first, first + chains, threads, search_deadline, cancel):
            shortlist.add(batch.candidates)
            outcomes += batch.outcomes
            taken, worked = taken + batch.steps, worked + batch.cpu_seconds
            if (
                min(min(count, shortlist.unchecked) * check_seconds, margin)
                > deadline - time.monotonic()
            ):
                break
            if on_progress and time.monotonic() > now + _REPORT_EVERY:
                on_progress(shortlist.best(min(time.monotonic() + _REPORT_EVERY, search_deadline)))
                now = time.monotonic()
        cancelled = bool(cancel and cancel.is_set())
        grasps = shortlist.best(time.monotonic() + _REPORT_EVERY if cancelled else deadline)
        sure = len(grasps) == count and (
            index or rate or grasps[min(count, 10) - 1].score > _LIKELY
        )
        if sure or cancelled:
            break

    rejections = Counter({reason: int(outcomes[key]) for key, reason in REASONS.items()})
    rejections += shortlist.refusals
    if not grasps:
        when = " before the search was cancelled" if cancelled else ""
        when = when or (f" in {time_limit:g} s" if time_limit else "")
        clue = _size_clue(body, setting.problem.hand)
        raise NoSolutionError(f"found no grasp on {body.name}{when}.{clue}", rejections)
    planning = worked + time.thread_time() - prepared
    return Plan(grasps, dict(rejections), taken, prepared - began, planning)


def _size_clue(body: Body, hand: Hand) -> str:
    """A sentence about an object that is far too small for the hand, or too large, or ""."""
    sides, opening = np.ptp(body.mesh.bounds, axis=0), hand.apertures[0]
    if sides.max() <= hand.length / _SPECK:
        return f" It is only {1000 * sides.max():.2g} mm long. Are its units right?"
    if sides.min() > opening > 0:
        size = " x ".join(f"{1000 * side:.0f}" for side in sides)
        return f" It measures {size} mm, and the hand opens {1000 * opening:.0f} mm."
    return ""


def _chains_at(setting: Setting, starts: Sequence[Start]) -> Records:
    """`CHAIN` records with the nearest amplitudes, and joint offsets for the remainder."""
    robot, hand, chains = setting.hand.robot, setting.problem.hand, np.zeros(len(starts), CHAIN)
    for index, (chain, (pose, joints)) in enumerate(zip(chains, starts, strict=True)):
        chain["pose"] = checked_pose(pose, f"the pose of starts[{index}]")
        chain["approach"] = chain["pose"][:3, :3] @ hand.approach
        change = robot.posture(joints, np.clip(hand.origin, *robot.limits)) - hand.origin
        amplitudes = np.clip(np.linalg.lstsq(hand.basis.T, change, rcond=None)[0], -1.0, 1.0)
        amplitudes[0] = max(amplitudes[0], 0.0)
        chain["amplitudes"][: len(amplitudes)] = amplitudes
        chain["offsets"][: len(change)] = change - amplitudes @ hand.basis
    return chains


def _check(
    count: int,
    time_limit: float | None,
    steps: int | None,
    seed: int,
    threads: int,
    style: str,
    method: str,
) -> None:
    for name, value, least, most in (
        ("count", count, 1, MOST_GRASPS),
        ("steps", 1 if steps is None else steps, 1, 10**12),
        ("seed", seed, 0, 2**62),
        ("threads", threads, 1, MOST_THREADS),
    ):
        if not least <= value <= most:
            raise InputError(f"{name} must be from {least} to {most:,}, not {value}")
    if time_limit is not None and not 0 < time_limit < math.inf:
        raise InputError(f"the time limit must be a positive number of seconds, not {time_limit}")
    if style not in get_args(Style):
        raise UnknownNameError("style", style, get_args(Style))
    if method not in get_args(Method):
        raise UnknownNameError("method", method, get_args(Method))
