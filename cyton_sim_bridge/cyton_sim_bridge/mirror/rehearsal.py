"""A record of what the simulated arm was told to do, which the real arm can then be told."""

from dataclasses import dataclass, field, replace

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_hw_driver.following.backend import ArmState
from cyton_hw_driver.following.goal import Code, Goal, Waypoint
from cyton_hw_driver.following.motion import Motion
from cyton_hw_driver.following.validation import check_goal
from cyton_sim_bridge.mirror import follow, glide, travel
from cyton_sim_bridge.mirror.link import Errand
from cyton_sim_bridge.mirror.move import Move, Steps
from cyton_sim_bridge.mirror.outcome import Ending, MoveError
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.mirror.state import MirrorState

_PERIOD = 0.019  # s between samples: every second update.
_LONGEST = 300.0  # s of motion.


@dataclass(eq=False)
class _Passage:
    """Motion from rest to rest: the goals that made it, and the setpoints that they gave."""

    scene: Scene
    times: list[float]
    postures: list[Floats]
    goals: list[Goal] = field(default_factory=list)
    cut_short: bool = False

    def goal(self, names: list[str]) -> Goal:
        """Its one goal, or else the setpoints where goals replaced each other."""
        if len(self.goals) == 1 and not self.cut_short:
            return replace(self.goals[0], delay=0.0, goal_time_tolerance=0.0)
        joints = sorted({names.index(name) for goal in self.goals for name in goal.joints})
        rows = zip(self.times, np.array(self.postures)[:, joints].tolist(), strict=True)
        points = [Waypoint(time - self.times[0], row) for time, row in rows]
        return Goal([names[index] for index in joints], points)


class Rehearsal:
    """Records while the `rehearse` setting is on, leaving out the pauses."""

    def __init__(self, state: MirrorState) -> None:
        self._state = state
        self._recording = False
        self._passages: list[_Passage] = []
        self._motions: dict[Motion, tuple[Errand | None, float]] = {}  # And when each ends.
        self._clock = self._updated = 0.0
        self._spoiled = ""
        state.sim.listener = self._note

    def update(self) -> None:
        """Follow the setting, and the goals under way."""
        state = self._state
        if state.settings.rehearse and not self._recording:
            self._passages, self._motions, self._clock, self._spoiled = [], {}, 0.0, ""
        elif self._recording and not state.settings.rehearse and self._motions:
            self._passages[-1].cut_short, self._motions = True, {}
        self._recording = state.settings.rehearse
        elapsed, self._updated = state.now - self._updated, state.now
        if self._motions and not state.sim.condition.paused:
            self._clock += elapsed
            if self._clock - self._passages[-1].times[-1] >= _PERIOD:
                self._sample()
            if self._clock > _LONGEST:
                self.spoil(f"it has more than {_LONGEST:g} s of motion")

    def spoil(self, reason: str) -> None:
        """Forget a rehearsal that is being recorded, and refuse to perform it."""
        if self._recording and self._passages and not self._state.performing:
            self._passages, self._motions, self._spoiled = [], {}, reason

    def perform(self, move: Move) -> Steps[str]:
        """Check all of the motion, bring the real arm to its start, and send it."""
        state, model, passages = self._state, self._state.model, list(self._passages)
        if len(move.host.moves) > 1 or self._motions:
            raise MoveError(Ending.BUSY, "another move is under way")
        if not passages:
            why = f"the rehearsal failed: {self._spoiled}" if self._spoiled else ""
            advice = "Set rehearse from false to true, and move the arm"
            raise MoveError(Ending.INVALID_REQUEST, f"{why or 'nothing is rehearsed'}. {advice}")
        if odd := sorted({name for passage in passages for name in passage.scene.simulated_only}):
            raise MoveError(
                Ending.UNAVAILABLE,
                f"it was rehearsed while {', '.join(odd)} had moved or changed only in the "
                "simulator. Call sim/reset, and rehearse again",
            )
        if not state.settings.drive_real:
            raise MoveError(Ending.UNAVAILABLE, "the real arm is not driven; set drive_real")
        state.performing = move
        try:
            yield from move.begin()
            goals = [passage.goal(list(model.names)) for passage in passages]
            for passage, goal in zip(passages, goals, strict=True):
                move.scene = self._as_it_was(passage.scene)
                start = passage.postures[0]
                yield from follow.check(move, goal, check_goal(model.limits, goal), [start], start)
            move.scene, start = self._as_it_was(passages[0].scene), passages[0].postures[0]
            joints = range(len(start))
            if state.real.shortfall(start, state.settings, joints):
                yield from travel.travel(move, dict(enumerate(start)), joints)
            state.set_target(joints, start)
            for passage, goal in zip(passages, goals, strict=True):
                move.scene, move.to_target = self._as_it_was(passage.scene), False
                yield from follow.run(move, goal, check_goal(model.limits, goal), state.now)
        finally:
            state.performing = None
        self._passages, self._clock = [], 0.0
        return ""

    def _as_it_was(self, then: Scene) -> Scene:
        """The present scene, but for what the rehearsal itself may have carried or pushed."""
        state = self._state
        moved = {passage.scene.held.body for passage in self._passages if passage.scene.held}
        if state.settings.scene_source == "sim":
            moved |= {placed.name for placed in then.world.bodies if not placed.fixed}
        world = state.scene.world
        present = {placed.name for placed in world.bodies}
        for placed in then.world.bodies:
            if placed.name in (moved & present) - state.settings.tracks.keys():
                world = world.with_body_at(placed.name, placed.world_from_body)
        return Scene(world, then.held if then.held and then.held.body in present else None)

    def _note(self, goal: Goal, errand: Errand | None) -> None:
        state, model = self._state, self._state.model
        self.update()
        if not self._recording or self._spoiled:
            return
        if self._motions:
            self._sample()
        if not self._motions:
            start = model.with_hand(glide.origin(state, state.sim), state.target)
            if state.sim.shortfall(start, state.settings, model.hand_joints):
                start = model.with_hand(start, model.clamp(state.sim.position))
            self._passages.append(_Passage(state.scene, [self._clock], [start]))
        passage, trajectory = self._passages[-1], check_goal(model.limits, goal)
        passage.goals.append(goal)
        for motion in [m for m in self._motions if set(m.indices) & set(trajectory.indices)]:
            del self._motions[motion]
        start = passage.postures[-1]
        at_rest = ArmState(start, start), np.zeros_like(start)
        motion = Motion(model.limits, goal, trajectory, *at_rest, self._clock)
        self._motions[motion] = errand, self._clock + max(goal.delay, 0.0) + goal.points[-1].time

    def _sample(self) -> None:
        model, passage = self._state.model, self._passages[-1]
        if (elapsed := self._clock - passage.times[-1]) < 1e-4:
            return
        last = passage.postures[-1]
        wanted, reach = last.copy(), model.max_speed * elapsed
        for motion, (errand, _) in list(self._motions.items()):
            if errand and errand.outcome and errand.outcome.code is not Code.SUCCESSFUL:
                del self._motions[motion]
                passage.cut_short = True
            else:
                motion.advance(self._clock)
                wanted[motion.indices] = motion.desired
        wanted = model.clamp(wanted)
        posture = np.clip(wanted, last - reach, last + reach)
        passage.times.append(self._clock)
        passage.postures.append(posture)
        if np.array_equal(posture, wanted):
            self._motions = {m: rest for m, rest in self._motions.items() if self._clock < rest[1]}
