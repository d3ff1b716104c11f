"""Runs batches of chains on threads, and hands back their results in a fixed order.

A chain depends only on the seed and on its own number, so the threads cannot change the outcome.
"""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event

import numpy as np

from cyton_grasp_planner.geometry.arrays import Ints, Records
from cyton_grasp_planner.grasping.batch import Problem, anneal_chains, finish_chains
from cyton_grasp_planner.grasping.outcome import Outcome
from cyton_grasp_planner.grasping.reach import Reach
from cyton_grasp_planner.grasping.settle import Results, new_results, new_scratch
from cyton_grasp_planner.grasping.starts import CHAIN, DRAWS, draw_starts
from cyton_grasp_planner.wrench.polytope import Polytope, new_workspace

CHAIN_STEPS = 150
"""Annealing steps in one chain. Many short chains find more varied grasps than a few long."""

_BATCH = 32
_REACH_DRAWS = 4  # With an arm, this many starts are drawn for each chain that might be run.
_REACH_LOYALTY = 20.0  # A start that the arm attains is precious, so its chain stays near it.
_POLL = 0.02  # [s] How often a waiting search looks for a cancellation.

_polytopes: SimpleQueue[Polytope] = SimpleQueue()  # They are large, so searches pass them on.


@dataclass(frozen=True, eq=False)
class Batch:
    """The good grasps of some chains, the count of each `Outcome`, and what they cost."""

    results: Results
    outcomes: Ints
    steps: int
    cpu_seconds: float


@dataclass(frozen=True, eq=False)
class Search:
    """A numbered, endless supply of chains for one problem.

    Attributes:
        problem: What to plan for.
        seed: Chooses the chains.
        chain_steps: Annealing steps in each; with 0, a start goes straight to approach and close.
        power_share: The share of chains that look for a power grasp.
        reach: The arm, if there is one.
    """

    problem: Problem
    seed: int
    chain_steps: int
    power_share: float
    reach: Reach | None

    def batches(
        self, first: int, last: float, threads: int, deadline: float, cancel: Event | None
    ) -> Iterator[Batch]:
        """Run chains `first` up to `last`, or until `time.monotonic()` passes the deadline."""
        stop = np.zeros(1, dtype=np.int64)
        running: deque[Future[Batch]] = deque()
        with ThreadPoolExecutor(threads, "grasp-search") as pool:
            try:
                while running or (first < last and not stop[0]):
                    while first < last and not stop[0] and len(running) < 2 * threads:
                        size = int(min(_BATCH, last - first))
                        running.append(pool.submit(self._run, first, size, stop))
                        first += size
                    left = deadline - time.monotonic()
                    if left <= 0 or (cancel and cancel.is_set()):
                        stop[0], left = 1, math.inf
                    if wait([running[0]], min(left, _POLL)).done:
                        yield running.popleft().result()
            finally:
                stop[0] = 1

    def _run(self, first: int, size: int, stop: Ints) -> Batch:
        began = time.thread_time()
        hand, target, around, _ = self.problem
        outcomes = np.zeros(len(Outcome), dtype=np.int64)
        if stop[0]:
            return Batch(new_results(hand, 0), outcomes, 0, 0.0)
        work, draws = new_scratch(hand), _REACH_DRAWS if self.reach else 1
        chains = np.zeros(size * draws, dtype=CHAIN)
        chains["number"], chains["pose"] = first * draws + np.arange(len(chains)), np.eye(4)
        draw_starts(
            hand, target, around, self.seed, self.power_share, chains, work.posture, work.poses
        )
        if self.reach:
            self._test_reach(chains, chains)
            chains["loyalty"] = _REACH_LOYALTY
        steps = DRAWS * len(chains) + self.chain_steps * int((chains["outcome"] == 0).sum())
        anneal_chains(self.problem, self.seed, self.chain_steps, chains, work)
        results = new_results(hand, len(chains))
        try:
            polytope = _polytopes.get_nowait()
        except Empty:
            polytope = new_workspace()
        finish_chains(self.problem, chains, results, work, polytope, stop)
        _polytopes.put(polytope)
        self._test_reach(chains, results.grasps)
        good = chains["outcome"] == Outcome.GOOD
        outcomes += np.bincount(chains["outcome"], minlength=len(Outcome))
        kept = Results(results.grasps[good], results.postures[good], results.touches[good])
        return Batch(kept, outcomes, steps, time.thread_time() - began)

    def _test_reach(self, chains: Records, posed: Records) -> None:
        good = np.flatnonzero(chains["outcome"] == Outcome.GOOD)
        if self.reach and len(good):
            attained = self.reach.attains(posed["pose"][good])
            chains["outcome"][good[~attained]] = Outcome.OUT_OF_REACH
