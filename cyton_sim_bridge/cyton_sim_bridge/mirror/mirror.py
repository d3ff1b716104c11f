"""The mirror: it takes requests, and runs them against the two arms."""

import logging
import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.world import World
from cyton_hw_driver.following.goal import Code, Goal, GoalError
from cyton_sim_bridge.mirror import commands, travel
from cyton_sim_bridge.mirror.clearance import Compute, Guard
from cyton_sim_bridge.mirror.follow import follow
from cyton_sim_bridge.mirror.link import Port
from cyton_sim_bridge.mirror.move import Move, Steps
from cyton_sim_bridge.mirror.outcome import Ending, MoveError, Result
from cyton_sim_bridge.mirror.rehearsal import Rehearsal
from cyton_sim_bridge.mirror.settings import Settings
from cyton_sim_bridge.mirror.shadow import Shadow
from cyton_sim_bridge.mirror.state import MirrorState
from cyton_sim_bridge.mirror.watchdog import Watchdog

_LOG = logging.getLogger(__name__)

_MAX_AGE = 1.0  # s of a command's stamp, as for a trajectory's.
_COMMAND_PERIOD = 0.012  # s. A faster stream of commands is thinned to the newest.
_ECHO = 0.1  # s until a stop is repeated, for a step that it overtook on the way to an arm.
_MOST_WAITING = 32
_STOPPED = Result(Ending.UNAVAILABLE, "the mirror was stopped")


class Mirror:
    """Leads the driven arms to one target.

    It keeps no clock and starts no thread: call `update` often, and everything from one thread.
    A request never raises. It returns a `Move`, whose `result` says in the end how it went.

    Attributes:
        state: The target, the arms, the scene and the settings.
        moves: The requests that have not ended, oldest first.
        guard: Checks short lines at once.
        notices: What has gone wrong outside any request, for the caller to take and pass on.
    """

    def __init__(
        self,
        world: World,
        ports: Mapping[str, Port],
        compute: Compute,
        settings: Settings,
    ) -> None:
        """Mirror the world's arm over the `ports` "real" and "sim", planning through `compute`."""
        self.state = MirrorState(world, ports, settings)
        self.moves: list[Move] = []
        self._compute = compute
        self._steps: dict[Move, Steps[str]] = {}
        self._queued: dict[Move, set[int]] = {}
        self._commanded = -_COMMAND_PERIOD
        self._echo = math.inf
        self.notices: deque[Result] = deque(maxlen=_MOST_WAITING)
        self.guard = Guard(self.state.model, compute)
        self.guard.update(self.state.scene)
        self._watchdog = Watchdog(self.state)
        self._rehearsal = Rehearsal(self.state)
        self._shadow = Shadow(self.state, self.guard, compute, self.notices.append)

    @property
    def at_target(self) -> bool:
        """Whether no move is under way, and each arm in use is within tolerance."""
        return not self.moves and not self.state.shortfall(range(len(self.state.target)))

    def update(self, now: float) -> None:
        """Carry every move on, at the steady time `now` [s]."""
        self.state.advance(now)
        self._keep_watch()
        self._rehearsal.update()
        for move in list(self.moves):
            if move.result is None:
                self._step(move)
        if not self.moves:
            self.state.trail_leader()
        self._shadow.update()
        self.guard.update(self.state.scene)

    def command_joints(
        self, names: Sequence[str], positions: Sequence[float], age: float = 0.0
    ) -> Move:
        """Set some joints' targets, by a command that was stamped `age` [s] ago."""

        def steps(move: Move) -> Steps[str]:
            if not (values := self.state.model.check(names, positions)):
                raise InputError(f"no joint is named. Known: {', '.join(self.state.model.names)}")
            yield from self._take_turn(move, set(values), age)
            return (yield from commands.command_joints(move, values))

        return self._start(steps)

    def command_pose(self, world_from_tool: Floats, age: float = 0.0) -> Move:
        """Set the target by the tool's pose, by a command that was stamped `age` [s] ago."""

        def steps(move: Move) -> Steps[str]:
            yield from self._take_turn(move, set(self.state.model.arm_joints), age)
            return (yield from commands.command_pose(move, world_from_tool))

        return self._start(steps)

    def go_to_target(
        self,
        names: Sequence[str] = (),
        positions: Sequence[float] = (),
        *,
        home: bool = False,
        timeout: float = 0.0,
        age: float = 0.0,
    ) -> Move:
        """Set some joints' targets, and bring each driven arm within tolerance.

        Args:
            names: The joints to set.
            positions: Their targets.
            home: Send the other joints, but for the hand's, to their rest.
            timeout: [s]; 0 allows the move's own time and a margin.
            age: Of the request's stamp [s].
        """
        model = self.state.model

        def steps(move: Move) -> Steps[str]:
            if not 0 <= timeout < math.inf:
                raise InputError(f"timeout is {timeout}; give some seconds, or 0 for the default")
            _check_age(age)
            rest = {index: model.robot.rest[index] for index in model.arm_joints if home}
            return (yield from travel.go_to_target(move, rest | model.check(names, positions)))

        return self._start(steps, timeout)

    def follow(self, goal: Goal) -> Move:
        """Send a trajectory to each driven arm, unless it collides."""
        return self._start(lambda move: follow(move, goal))

    def grip(self, gap: float) -> Move:
        """Move the gripper to a gap [m]. A stall on an object is a success."""
        return self._start(lambda move: travel.grip(move, gap))

    def perform(self) -> Move:
        """Send the real arm what the simulated arm has rehearsed."""
        return self._start(self._rehearsal.perform)

    def stop(self, result: Result = _STOPPED) -> None:
        """Hold both arms, driven or not, and refuse every move until `resume`."""
        self.state.stop_reason = self.state.stop_reason or result.message
        self._hold(result)

    def resume(self) -> None:
        """Take moves again. Nothing moves until one comes, but for a follower that is behind."""
        self.state.stop_reason = ""

    def close(self) -> None:
        """Halt whatever is under way, since nothing will watch over it."""
        self._shadow.halt()
        for move in list(self.moves):
            self.end(move, Result(Ending.UNAVAILABLE, "the mirror is shutting down"))

    def end(self, move: Move, result: Result) -> None:
        """End a move, if it has not ended. Unless it went well, its joints stay where they are."""
        if move.result is not None:
            return
        if move.joints and result.ending in (Ending.FAILED, Ending.UNAVAILABLE):
            self._rehearsal.spoil(result.message)
        move.result, move.final_error = result, self.state.max_error
        move.ended.set()
        self.moves.remove(move)
        self._queued.pop(move, None)
        self._steps.pop(move).close()
        move.halt()
        if result.ending is not Ending.OK and move.joints:
            self.state.abandon_target(move.joints)

    def compute(self, work: Callable[[], Any]) -> Future[Any]:
        """Start slow work elsewhere."""
        return self._compute(work)

    def _hold(self, result: Result) -> None:
        for link in (self.state.real, self.state.sim):
            link.stop()
        self._echo = self.state.now + _ECHO
        self._shadow.halt()
        for move in list(self.moves):
            self.end(move, result)

    def _keep_watch(self) -> None:
        state = self.state
        if state.now >= self._echo:
            self._echo = math.inf
            for link in (state.real, state.sim) if state.stopped else ():
                link.stop()
        if silence := self._watchdog.silence():
            self.notices.append(result := Result(Ending.UNAVAILABLE, silence))
            if state.follower:  # It would set off by itself when the silence ended.
                self.stop(result)
            else:
                self._hold(result)
        if divergence := self._watchdog.divergence():
            self.notices.append(
                result := Result(Ending.FAILED, divergence, Code.PATH_TOLERANCE_VIOLATED)
            )
            self.stop(result)

    def _start(self, steps: Callable[[Move], Steps[str]], timeout: float = 0.0) -> Move:
        move = Move(self, timeout)
        self.moves.append(move)
        self._steps[move] = steps(move)
        if sum(other.preparing for other in self.moves) > _MOST_WAITING:
            self.end(move, Result(Ending.BUSY, f"{_MOST_WAITING} requests are waiting already"))
        else:
            self._step(move)
        return move

    def _step(self, move: Move) -> None:
        try:
            next(self._steps[move])
        except StopIteration as end:
            self.end(move, Result(Ending.OK, end.value, Code.SUCCESSFUL))
        except MoveError as error:
            self.end(move, error.result)
        except GoalError as error:
            self.end(move, Result(Ending.INVALID_REQUEST, str(error), error.code))
        except InputError as error:
            self.end(move, Result(Ending.INVALID_REQUEST, str(error)))
        except NoSolutionError as error:
            self.end(move, Result(Ending.NO_SOLUTION, str(error)))
        except Exception as error:  # The arms must be halted, and the mirror must stay to do it.
            _LOG.exception("A move failed unexpectedly")
            self.end(move, Result(Ending.FAILED, f"internal error: {error!r}"))

    def _take_turn(self, move: Move, joints: set[int], age: float) -> Steps[None]:
        """Wait for a command's turn, in place of the waiting ones that it makes pointless."""
        _check_age(age)
        for older, theirs in list(self._queued.items()):
            if theirs <= joints:
                self.end(older, Result(Ending.CANCELED, "replaced by a newer command"))
        self._queued[move] = joints
        yield from move.rest(self._commanded + _COMMAND_PERIOD - self.state.now)
        yield from move.begin(needs_arm=False)
        del self._queued[move]
        self._commanded = self.state.now


def _check_age(age: float) -> None:
    if not age <= _MAX_AGE:
        raise InputError(
            f"the stamp is {age:.1f} s old, and {_MAX_AGE:g} s is the most allowed. "
            "A zero stamp means now"
        )
