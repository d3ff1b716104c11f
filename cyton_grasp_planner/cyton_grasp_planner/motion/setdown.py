"""Tells the grasp search which grasps can also set a body down, and finds the way to."""

import math
from dataclasses import replace

import numpy as np

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.arrays import Bools, Floats
from cyton_grasp_planner.geometry.pose import from_rotation
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.cell import measure
from cyton_grasp_planner.motion.destination import Destination, spots_for
from cyton_grasp_planner.motion.floating import level_poses
from cyton_grasp_planner.motion.pairs import CLEARANCE, GIVE
from cyton_grasp_planner.motion.reach import ArmReach, Route
from cyton_grasp_planner.motion.reach_map import Deftness
from cyton_grasp_planner.motion.scene import ArmScene, roles_of

_LOWERING = 0.04  # [m] The straight way down.
_DROPS = (GIVE, 0.003)  # [m] How far above its place the body is let go; the second if need be.
_SCOUTED, _SPOTS, _YAWS = 96, 16, 24
_ORIENTATIONS = 24
_MOST_GRASPS = 40  # Of a search that has many spots to try for each.
_ROUTES = 10  # Tried for each grasp and drop.
_UNTRIED = "left untried at the destination"
_REFUSALS = (
    "out of reach at the destination",
    "with the arm in collision at the destination",
    "with no clear way in and out at the destination",
)


class Setdown:
    """What `world.arm` can do at one destination. Setting down is a pick, run backward.

    Args:
        world: Where everything is. The body's own position in it is ignored.
        body: Its name.
        destination: Where it goes.
        rotation: (3, 3) How the body lay, and will lie again; by default as in `world`.
        seed: For the spots and for inverse kinematics.
        thorough: Try many spots from all over, for a grasp that the best few do not suit.

    Raises:
        InputError: A name is unknown.
        NoSolutionError: The destination has no room for the body, or is out of reach.
    """

    def __init__(
        self,
        world: World,
        body: str,
        destination: Destination,
        *,
        rotation: Floats | None = None,
        seed: int = 0,
        thorough: bool = False,
    ) -> None:
        placed, robot = world.body(body), world.arm.robot
        lying = placed.world_from_body[:3, :3] if rotation is None else rotation
        lying = lying if destination.pose is None else destination.pose[:3, :3]
        points, room = spots_for(world, body, destination, lying, seed)
        self._reason = f"{body!r} cannot be set down {destination}"
        deftness = Deftness(world, _ORIENTATIONS)
        away = np.linalg.norm(points - deftness.center, axis=1)
        near = np.flatnonzero(away < deftness.radius + placed.body.torque_radius)
        if not len(near):
            raise NoSolutionError(f"{self._reason}: that is out of the arm's reach.")
        rng = np.random.default_rng(int(seed) % 2**63)
        if thorough:
            near = rng.permutation(near)[: 2 * _SCOUTED]
            near = near[np.argsort(-room[near])]
        elif destination.on:
            near = near[np.argsort(-room[near] - 0.2 * rng.random(len(near)))[:_SCOUTED]]
            merit = room[near] * (deftness.at(points[near]) + 1e-3)
            near = near[np.argsort(-merit, kind="stable")[:_SPOTS]]
        turns = _YAWS if destination.on or destination.any_yaw else 1
        yaws = np.array(sorted(np.arange(turns) / turns - (turns // 2) / turns, key=abs)) * math.tau
        centered = from_rotation(-lying @ placed.body.center_of_mass, lying)
        self._poses = level_poses(points[near, None], yaws).reshape(-1, 4, 4) @ centered
        self._world, self._body, self._seed = world, body, seed
        self._found: dict[Grasp, Route | str] = {}
        base = base_pose(world, world.arm.name)
        self._solver = IkSolver(
            robot, roles_of(robot).hand_base, base, attempts=4 if turns > 1 else 8
        )
        self._middle = np.clip(robot.limits, -math.tau, math.tau).mean(axis=0)
        others = tuple(each for each in world.bodies if each is not placed)
        self._cell = ArmScene(replace(world, bodies=others)).cell

    @property
    def spent(self) -> bool:
        """Whether it has tried as many grasps as it will."""
        return len(self._poses) > _YAWS and len(self._found) >= _MOST_GRASPS

    def attains(self, object_from_hand: Floats) -> Bools:
        """(n,) False for hand poses (n, 4, 4) that the joints cannot take at a fixed pose."""
        if len(self._poses) > 1:
            return np.ones(len(object_from_hand), dtype=bool)
        poses = self._poses[0] @ object_from_hand
        return self._solver.solve_many(poses, self._middle, seed=self._seed)[1]

    def refusal(self, grasp: Grasp) -> str | None:
        """Why the arm cannot set the body down from this grasp, or None if it can."""
        found = self._search(grasp)
        return found if isinstance(found, str) else None

    def route(self, grasp: Grasp) -> Route:
        """The paths of a pick from the destination; raises `NoSolutionError`."""
        if isinstance(found := self._search(grasp), str):
            raise NoSolutionError(f"{self._reason} from this grasp.", {found: 1})
        return found

    def _search(self, grasp: Grasp) -> Route | str:
        if grasp not in self._found:
            if self.spent:
                return _UNTRIED
            self._found[grasp] = self._best_route(grasp)
        return self._found[grasp]

    def _best_route(self, grasp: Grasp) -> Route | str:
        robot, furthest = self._world.arm.robot, 0
        start = robot.posture(grasp.pregrasp_joints, self._middle)
        for drop in _DROPS:
            poses = self._poses.copy()
            poses[:, 2, 3] += drop
            hands = poses @ grasp.object_from_hand
            postures, solved = self._solver.solve_many(hands, start, seed=self._seed)
            if not solved.any():
                break
            poses, postures = poses[solved], postures[solved]
            gaps = measure(self._cell, postures, CLEARANCE)
            # With few poses, other postures at the same one are worth a try.
            clear = (gaps >= self._cell.pairs["margin"]).all(axis=1)
            tried = np.flatnonzero(clear | (len(poses) < _ROUTES))
            furthest = max(furthest, 2 if clear.any() else 1)
            # Joints that are far from their limits leave room for the straight lines.
            spans = np.ptp(np.clip(robot.limits, -math.tau, math.tau), axis=0) + 1e-9
            strain = (((postures[tried] - start) / spans) ** 4).sum(axis=1)
            order = np.flatnonzero(solved)[tried] / len(solved)
            for index in tried[np.argsort(strain / 0.1 + order)][:_ROUTES]:
                there = self._world.with_body_at(self._body, poses[index])
                reach = ArmReach(
                    there, self._body, postures[index], lift=_LOWERING, seed=self._seed
                )
                if route := reach.route(grasp):
                    return route
        return _REFUSALS[furthest]


class BothEnds:
    """The `reach` of `plan_grasps`, for grasps that can pick a body up and set it down."""

    def __init__(self, reach: ArmReach, setdown: Setdown) -> None:
        self._reach, self._setdown = reach, setdown

    def attains(self, object_from_hand: Floats) -> Bools:
        """(n,) Whether the joints might put the hand at each pose (n, 4, 4), at both ends."""
        attained = self._reach.attains(object_from_hand)
        attained[attained] = self._setdown.attains(object_from_hand[attained])
        return attained

    def refusal(self, grasp: Grasp) -> str | None:
        """Why a grasp will not do, or None."""
        if self._setdown.spent:
            return _UNTRIED
        return self._reach.refusal(grasp) or self._setdown.refusal(grasp)
