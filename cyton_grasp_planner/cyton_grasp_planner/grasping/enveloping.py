"""Closes a GraspIt! hand in the planner as its file says: all fingers at once, with breakaway."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.collision.rig import new_front, rig_of
from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.grasping.batch import Problem
from cyton_grasp_planner.grasping.breakaway import released
from cyton_grasp_planner.grasping.enveloping_kernels import Closer, envelop_chains
from cyton_grasp_planner.grasping.fingers import travel
from cyton_grasp_planner.grasping.hand import PreparedHand
from cyton_grasp_planner.grasping.settle import Results, new_results, new_scratch
from cyton_grasp_planner.grasping.squeeze import MOST_TOUCHES
from cyton_grasp_planner.grasping.starts import CHAIN
from cyton_grasp_planner.kinematics.tree import joint_table
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.wrench.polytope import Polytope, new_workspace


@dataclass(frozen=True, eq=False)
class Enveloper:
    """Takes the place of `finish_chains`. Its postures are those of `robot`, the released hand."""

    robot: Robot
    problem: Problem
    closer: Closer

    @classmethod
    def prepare(cls, hand: PreparedHand, body: Body, problem: Problem) -> "Enveloper | None":
        """None unless the hand's file has DOFs, and it has several fingers that close apart."""
        if not hand.robot.traits or hand.arrays.groups == 1:
            return None
        return cls.of(hand, body, problem)

    @classmethod
    def of(cls, hand: PreparedHand, body: Body, problem: Problem) -> "Enveloper":
        """For any hand. The first call loads the kernel, so that no search pays for that."""
        youngs = [max(link.youngs or 0.0, body.youngs or 0.0) for link in hand.robot.links]
        closer = _closer(hand)._replace(youngs=np.array(youngs, dtype=float))
        enveloper = cls(released(hand.robot).robot, problem, closer)
        if not envelop_chains.signatures:  # type: ignore[attr-defined]
            nothing = np.zeros(0, dtype=CHAIN), new_results(closer.hand, 0)
            enveloper.finish(*nothing, new_workspace(), np.zeros(1, dtype=np.int64))
        return enveloper

    def finish(
        self,
        chains: Records,
        results: Results,
        polytope: Polytope,
        stop: Ints,
        approach: bool = True,
    ) -> Floats:
        """Approach, close and score. Returns the torsion [m] of each of `results.touches`."""
        torsions = np.zeros((len(chains), MOST_TOUCHES))
        work = new_scratch(self.closer.hand), new_front(self.closer.rig), polytope
        envelop_chains(self.problem, self.closer, chains, results, torsions, *work, approach, stop)
        return torsions


@lru_cache(maxsize=16)
def _closer(hand: PreparedHand) -> Closer:
    free, arrays = released(hand.robot), hand.arrays
    limits = free.limits(travel(hand.robot))
    drivers = arrays.drivers[np.abs(free.gains).argmax(axis=1)]
    drivers["lower"], drivers["upper"] = limits
    drivers["closing"] = free.gains @ arrays.drivers["closing"]
    drivers["slides"] = [joint.kind == "prismatic" for joint in free.robot.driven]
    dofs = hand.robot.traits.dofs if hand.robot.traits else ()
    given = {dof.joint: abs(dof.velocity) for dof in dofs}
    speeds = np.array([given.get(joint.name) or 1.0 for joint in hand.robot.driven])
    return Closer(
        arrays._replace(joints=joint_table(free.robot), drivers=drivers),
        rig_of(free.robot, arrays.forest, arrays.pairs.tolist(), limits),
        np.array(free.gains, order="C"),
        np.array(free.offsets),
        free.gains @ (speeds * np.sign(arrays.drivers["closing"])),
        np.zeros(0),
    )
