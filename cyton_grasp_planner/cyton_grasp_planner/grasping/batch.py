"""Runs a batch of chains from start to score, with no Python in the loop."""

from typing import NamedTuple

from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.grasping.anneal import anneal
from cyton_grasp_planner.grasping.layout import Hand, Surroundings, Target
from cyton_grasp_planner.grasping.outcome import Outcome
from cyton_grasp_planner.grasping.score import score
from cyton_grasp_planner.grasping.settle import Results, Scratch, settle
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.wrench.polytope import Polytope


class Problem(NamedTuple):
    """What a search plans for. `friction` has each link's coefficient against the object."""

    hand: Hand
    target: Target
    around: Surroundings
    friction: Floats


@tight
def anneal_chains(problem: Problem, seed: int, steps: int, chains: Records, work: Scratch) -> None:
    """Anneal each `CHAIN` whose outcome is still good."""
    hand, target, around, _ = problem
    for chain in chains:
        if chain.outcome == Outcome.GOOD.value:
            anneal(hand, target, around, seed, steps, chain, work.posture, work.poses)


@tight
def finish_chains(
    problem: Problem,
    chains: Records,
    results: Results,
    work: Scratch,
    polytope: Polytope,
    stop: Ints,
) -> None:
    """Approach, close and score each `CHAIN` whose outcome is still good.

    Another thread may set `stop[0]` to leave the rest unfinished.
    """
    hand, target, around, friction = problem
    for i in range(len(chains)):
        chain, result, postures = chains[i], results.grasps[i], results.postures[i]
        if stop[0]:
            chain.outcome = Outcome.UNFINISHED.value
        if chain.outcome == Outcome.GOOD.value:
            chain.outcome = settle(hand, target, around, chain, result, postures, work)
        if chain.outcome == Outcome.GOOD.value:
            touches = results.touches[i]
            chain.outcome = score(hand, target, friction, result, postures, touches, work, polytope)
