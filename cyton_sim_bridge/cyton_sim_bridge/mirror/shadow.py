"""One arm following the other, however that one is moved."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np

from cyton_grasp_planner.errors import CytonGraspError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_sim_bridge.mirror import glide
from cyton_sim_bridge.mirror.clearance import Compute, Guard, check_path
from cyton_sim_bridge.mirror.link import ArmLink, Errand
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.mirror.outcome import Ending, Result
from cyton_sim_bridge.mirror.routes import Route, find_routes, together, with_load
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.mirror.state import MirrorState
from cyton_sim_bridge.mirror.travel import goal_for

_PERIOD = 0.019  # s between steps: every second update.
_RETRY = 1.0  # s after a refusal, and between reminders to a follower that has not arrived.
_TREMOR = 0.003  # s at full speed. A leader that moves less has not moved.
_DETOUR_MARGIN = 5.0  # s that a detour may take beyond twice its own time.


class Shadow:
    """Keeps the state's `follower` where its `leader` is, by collision-free moves."""

    def __init__(
        self, state: MirrorState, guard: Guard, compute: Compute, tell: Callable[[Result], None]
    ) -> None:
        """Follow in `state`. `tell` hears why the follower cannot, when it cannot."""
        self._state, self._guard, self._compute, self._tell = state, guard, compute, tell
        self._link: ArmLink | None = None
        self._aim: Floats | None = None
        self._job: tuple[Future[Route | None], Floats, threading.Event] | None = None
        self._detour: tuple[Errand, float] | None = None
        self._next = self._reminded = -math.inf
        self._arrived = False

    def update(self) -> None:
        """Take the next step, if one is due."""
        state = self._state
        leader, link = state.leader, state.follower
        fit = leader and link and state.online(leader) and not state.stopped
        if link is not self._link or not fit or (link and link.problem(state.settings, state.now)):
            self.halt()
            self._link = link
        elif leader and link and not link.condition.paused:
            self._collect(link)
            if not self._job and not self._detour and state.now >= self._next:
                self._step(leader, link)

    def halt(self) -> None:
        """Give up what is under way."""
        if self._job:
            self._job[2].set()
        if self._detour:
            self._detour[0].cancel()
        self._aim = self._job = self._detour = None

    def _step(self, leader: ArmLink, link: ArmLink) -> None:
        state, model = self._state, self._state.model
        self._next = state.now + _PERIOD
        goal = model.clamp(leader.position)
        squeezing = [index for index in leader.stalls if state.stalled]
        goal[squeezing] = state.target[squeezing]
        if state.now - self._reminded > _RETRY:
            self._reminded = state.now
            self._arrived &= not link.shortfall(goal, state.settings, model.arm_joints)
        aim = self._aim if self._aim is not None else link.position
        if model.seconds_apart(aim, goal, model.hand_joints) > _TREMOR:
            glide.send_hand(state, link, goal)
            aim = model.with_hand(aim, goal)
        self._aim = aim
        if self._arrived and model.seconds_apart(aim, goal, model.arm_joints) <= _TREMOR:
            return
        end = model.with_hand(goal, model.clamp(np.maximum(leader.position, link.position)))
        start = model.with_hand(glide.origin(state, link), end)
        if not state.settings.check_collisions or self._guard.clears(state.scene, start, end):
            self._go(link, goal)
        else:
            cancel, speed = threading.Event(), state.settings.speed
            work = partial(_find_way, model, state.scene, goal, start, end, speed, cancel)
            self._job = self._compute(work), goal, cancel

    def _go(self, link: ArmLink, goal: Floats) -> None:
        self._arrived = glide.step_toward(self._state, link, goal)
        self._aim = self._state.model.with_hand(goal, goal if self._aim is None else self._aim)

    def _collect(self, link: ArmLink) -> None:
        state, model = self._state, self._state.model
        if self._detour and (self._detour[0].outcome or state.now > self._detour[1]):
            self.halt()
        if not self._job or not self._job[0].done():
            return
        (future, goal, _), self._job = self._job, None
        self._arrived = False
        try:
            route = future.result()
        except CytonGraspError as error:
            self._next = state.now + _RETRY
            self._tell(Result(Ending.NO_SOLUTION, f"the {link.name} arm cannot follow. {error}"))
            return
        if route is None:
            self._go(link, goal)
        elif together(model, route.start, link.position):
            deadline = state.now + 2 * route.points[-1].time + _DETOUR_MARGIN
            self._detour = link.send(goal_for(state, model.arm_joints, route.points)), deadline


def _find_way(
    model: ArmModel,
    scene: Scene,
    grip: Floats,
    start: Floats,
    end: Floats,
    speed: float,
    cancel: threading.Event,
) -> Route | None:
    """A detour, or None if the line will do."""
    scene = with_load(model, scene, grip)
    try:
        check_path(model, scene, np.array([start, end]), grasping=True)
    except NoSolutionError:
        return find_routes(model, scene, {"follower": start}, end, speed, cancel)["follower"]
    return None
