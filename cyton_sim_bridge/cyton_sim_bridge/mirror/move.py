"""One request on its way, and the waits that every kind of request shares.

A request is a generator: it yields whenever it must wait, and the mirror resumes it on each
update. It returns its success message, or raises. Every wait here has a limit.
"""

import threading
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from cyton_hw_driver.following.goal import Code, Goal
from cyton_sim_bridge.mirror.clearance import Guard
from cyton_sim_bridge.mirror.link import ArmLink, Errand
from cyton_sim_bridge.mirror.outcome import Ending, MoveError, Result
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.mirror.state import MirrorState

T = TypeVar("T")
Steps = Generator[None, None, T]

_DISCOVERY = 2.0  # s to wait for an arm that has never been heard.
_PLANNING = 120.0  # s. Planning limits itself; this allows for compiling on first use.
_LONGEST_PAUSE = 60.0  # s that a move waits for a paused simulator.
_SLOWEST = 2.0  # A simulator short of CPU may take this many times a move's own time ...
_MARGIN = 5.0  # ... and this many seconds more.


class Host(Protocol):
    """What a move needs of the mirror."""

    state: MirrorState
    guard: Guard
    moves: list["Move"]

    def compute(self, work: Callable[[], Any]) -> Future[Any]:
        """Start slow work elsewhere."""

    def end(self, move: "Move", result: Result) -> None:
        """End another move."""


@dataclass(frozen=True, eq=False)
class _Leg:
    link: ArmLink
    joints: frozenset[int]
    errand: Errand


class Move:
    """A request that the mirror has taken.

    Attributes:
        result: None until it ends.
        joints: The indices of the joints that it has taken command of.
        preparing: True until it has sent its first goals. Moves prepare one at a time, in order.
        to_target: Whether it takes the arms to a target that stands still.
        clock: The time [s] that it has spent moving, less any with every driven arm paused.
        final_error: The state's `max_error` [rad] at the moment when it ended.
        links: The arms that were driven when it began, and still are.
        scene: The scene that it is checked in, if not the present one.
        ended: Set when it ends, for its work on other threads.
    """

    def __init__(self, host: Host, timeout: float = 0.0) -> None:
        """A move that fails `timeout` [s] from now, or with 0 when it is well overdue."""
        self.host, self.state = host, host.state
        self.result: Result | None = None
        self.joints: set[int] = set()
        self.preparing = True
        self.to_target = False
        self.clock = self.final_error = 0.0
        self.ended = threading.Event()
        self.links: list[ArmLink] = []
        self.scene: Scene | None = None
        self._timeout, self._began, self._last = timeout, self.state.now, self.state.now
        self._allowance = self._paused = 0.0
        self._legs: list[_Leg] = []

    @property
    def others(self) -> list["Move"]:
        """The other moves that are in command of some joints."""
        return [move for move in self.host.moves if move is not self and move.joints]

    def begin(self, *, needs_arm: bool = True) -> Steps[None]:
        """Wait for the earlier moves to set off and for the driven arms to be there."""
        state = self.state
        if state.stopped:
            raise MoveError(Ending.UNAVAILABLE, f"{state.stop_reason}; call resume")
        if state.performing not in (None, self):
            raise MoveError(Ending.BUSY, "the real arm is performing a rehearsal")
        while next(move for move in self.host.moves if move.preparing) is not self:
            yield from self._wait("earlier requests were still being planned")
        while absent := [a for a in state.driven if not (a.known and a.port.ready())]:
            waited = state.now - self._began >= _DISCOVERY
            if waited or not any(link.condition.enabled for link in absent):
                break
            yield
        self.links = state.driven
        self._check_arms(needs_arm=needs_arm)
        for link in absent:
            if not link.port.ready():
                service = f"{link.name}/follow_joint_trajectory"
                raise MoveError(Ending.UNAVAILABLE, f"the {link.name} arm offers no {service}")

    def compute(self, work: Callable[[], T]) -> Steps[T]:
        """Wait for slow work, done elsewhere."""
        future, since = self.host.compute(work), self.state.now
        try:
            while not future.done():
                if self.state.now - since > _PLANNING:
                    raise MoveError(Ending.FAILED, f"planning took over {_PLANNING:g} s")
                yield from self._wait("the path was still being planned")
        finally:
            future.cancel()
        self._check_arms(needs_arm=False)
        result: T = future.result()
        return result

    def rest(self, seconds: float) -> Steps[None]:
        """Let time pass."""
        since = self.state.now
        while self.state.now - since < seconds:
            yield from self._wait("the arms were still coming to rest")

    def take(self, joints: Iterable[int]) -> None:
        """Take command of joints, ending the moves that have any of them."""
        self.joints.update(joints)
        for other in self.others:
            if other.joints & self.joints:
                # An arm goes straight from an old goal to one that replaces it, with no halt.
                other._legs = [
                    old
                    for old in other._legs
                    if not any(
                        new.link is old.link and new.joints & old.joints for new in self._legs
                    )
                ]
                self.host.end(other, Result(Ending.CANCELED, "preempted by a newer goal"))

    def send(
        self, goals: Mapping[ArmLink, Sequence[Goal]], joints: Iterable[int], seconds: float = 0.0
    ) -> None:
        """Send each arm its goals, and take command of `joints` for their time or `seconds`."""
        self._legs, longest = [], seconds
        for link in self.links:
            for goal in goals.get(link, ()):
                indices = frozenset(map(self.state.model.names.index, goal.joints))
                self._legs.append(_Leg(link, indices, link.send(goal)))
                link.stalls = {i: gap for i, gap in link.stalls.items() if i not in indices}
                longest = max(longest, max(goal.delay, 0.0) + goal.points[-1].time)
        self._allowance = _SLOWEST * longest + _MARGIN
        self._last, self.clock, self.preparing = self.state.now, 0.0, False
        self.take(joints)

    def allow(self, seconds: float) -> None:
        """Give the goals that were last sent more time."""
        self._allowance += seconds

    def arrive(self) -> Steps[list[str]]:
        """Wait until every arm has finished its goals; return what the arms remarked."""
        state = self.state
        while waiting := [leg for leg in self._live_legs() if leg.errand.outcome is None]:
            yield from self.watch(waiting[0].link)
        answered = state.now  # A report from before the answer may show the gripper short of home.
        while stale := [a for a in self.links if a.heard <= answered and not a.condition.paused]:
            yield from self.watch(stale[0])
        tolerances, remarks = state.model.tolerances(state.settings), []
        for leg in self._live_legs():
            for index in leg.joints.intersection(state.model.hand_joints):
                if leg.link.position[index] > state.target[index] + tolerances[index]:
                    leg.link.stalls[index] = leg.link.position[index]
            if leg.errand.outcome and leg.errand.outcome.message:
                remarks.append(f"{leg.link.name}: {leg.errand.outcome.message}")
        return remarks

    def settle(self, joints: Sequence[int]) -> Steps[None]:
        """Wait until every arm is within tolerance on those joints."""
        while self.shortfall(joints):
            yield from self.watch(self.links[0], joints)

    def halt(self) -> None:
        """Cancel the goals that are under way."""
        for leg in self._legs:
            if leg.errand.outcome is None:
                leg.errand.cancel()
        self._legs = []

    def _live_legs(self) -> list[_Leg]:
        for leg in self._legs:
            if (outcome := leg.errand.outcome) and outcome.code is not Code.SUCCESSFUL:
                message = f"the {leg.link.name} arm failed: {outcome.message}"
                raise MoveError(Ending.FAILED, message, outcome.code)
        return self._legs

    def shortfall(self, joints: Sequence[int]) -> str:
        """What keeps its arms from being within tolerance on those joints, or ""."""
        state = self.state
        found = (link.shortfall(state.target, state.settings, joints) for link in self.links)
        return next(filter(None, found), "")

    def _check_arms(self, *, needs_arm: bool) -> None:
        """Let go of the arms that are no longer driven, and fail if another is not fit."""
        state = self.state
        driven = state.driven
        self.links = [link for link in self.links if link in driven]
        for leg in [leg for leg in self._legs if leg.link not in driven]:
            leg.errand.cancel()
            self._legs.remove(leg)
        if needs_arm and not self.links:
            raise MoveError(Ending.UNAVAILABLE, "no arm is driven; set drive_real or drive_sim")
        for link in self.links:
            if problem := link.problem(state.settings, state.now):
                raise MoveError(Ending.UNAVAILABLE, problem)

    def _wait(self, doing: str) -> Steps[None]:
        if 0 < self._timeout < self.state.now - self._began:
            raise MoveError(Ending.FAILED, f"timed out after {self._timeout:g} s: {doing}")
        yield

    def watch(self, awaited: ArmLink, joints: Sequence[int] = ()) -> Steps[None]:
        """Wait for one update while the arms move, and fail if they cannot or are overdue."""
        yield
        self._check_arms(needs_arm=True)
        now = self.state.now
        step, self._last = now - self._last, now
        paused = [link.name for link in self.links if link.condition.paused]
        paces = [min(link.pace, 1.0) for link in self.links]  # Slow motion is not lateness.
        self.clock += step * max(paces) * (len(paused) < len(self.links))
        if paused:
            self._paused += step
        else:
            self._allowance -= step * min(paces)
        if self._timeout:
            overdue = now - self._began > self._timeout
        else:
            overdue = self._allowance < 0 or self._paused > _LONGEST_PAUSE
        if overdue:
            cause = self.shortfall(joints or sorted(self.joints))
            cause = cause or f"the {awaited.name} arm has not finished its goal"
            cause += f". The {paused[0]} arm is paused" if paused else ""
            message = f"timed out after {now - self._began:.1f} s: {cause}"
            raise MoveError(Ending.FAILED, message, Code.GOAL_TOLERANCE_VIOLATED)
