"""Noticing that an arm has fallen silent, or that the two have come apart."""

from collections import deque

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_sim_bridge.mirror.link import ArmLink
from cyton_sim_bridge.mirror.state import MirrorState

_PERIOD = 0.05  # s between looks.
_MEMORY = 400  # Looks for which an arm's path is remembered.
_PROGRESS = 0.01  # rad that a lagging joint must gain within `divergence_time`.


class Watchdog:
    """Watches the arms that are in use.

    An arm that only lags, as a slow servo or a simulator short of CPU does, has not diverged: it is
    still closing in on the other, or still moving along the other's path. Nor has one that
    was halted while it lagged, until the gap widens.
    """

    def __init__(self, state: MirrorState) -> None:
        self._state = state
        self._online: list[ArmLink] = []
        self._trail: deque[Floats] = deque(maxlen=_MEMORY)  # Empty until the arms have met.
        self._looked = self._apart_for = 0.0
        self._marks: Floats | None = None
        self._halted_gaps = np.zeros(len(state.model.arm_joints))

    def silence(self) -> str:
        """Which arm in use has fallen silent since the last call, or ""."""
        state, before = self._state, self._online
        used = state.in_use
        self._online = [link for link in used if state.online(link)]
        lost = (link for link in before if link in used and link not in self._online)
        return next((link.problem(state.settings, state.now) for link in lost), "")

    def divergence(self) -> str:
        """How the arms have diverged, or "". They cannot until they have been together."""
        state, settings = self._state, self._state.settings
        real, sim, joints = state.real, state.sim, state.model.arm_joints
        if len(self._online) < 2 or state.stopped or real.condition.paused or sim.condition.paused:
            self._trail.clear()
            return ""
        # An arm that has not spoken since the last look may be moving unseen.
        if state.now - self._looked < _PERIOD or min(real.heard, sim.heard) <= self._looked:
            return ""
        elapsed, self._looked = min(state.now - self._looked, 2 * _PERIOD), state.now
        both = np.array([real.position[joints], sim.position[joints]])
        gaps = np.abs(both[0] - both[1])
        halting = state.coasting_time(joints) > 0
        self._halted_gaps = gaps if halting else np.minimum(self._halted_gaps, gaps)
        if self._trail or gaps.max() <= settings.divergence_limit / 2:
            self._trail.append(both)
        if not self._trail or gaps.max() <= settings.divergence_limit:
            self._marks = None
            return ""
        if self._marks is None or self._catching_up(both, self._marks):
            self._marks, self._apart_for = both, 0.0
            return ""
        if (gaps <= np.maximum(self._halted_gaps + _PROGRESS, settings.divergence_limit)).all():
            return ""
        self._apart_for += elapsed
        if self._apart_for < settings.divergence_time:
            return ""
        self._trail.clear()
        worst = int(gaps.argmax())
        joint = state.model.limits.joints[joints[worst]]
        return (
            f"the arms have diverged: {joint.name} is at {both[0, worst]:.3g} {joint.unit} on the "
            f"real arm and {both[1, worst]:.3g} on the sim arm, beyond the divergence_limit of "
            f"{settings.divergence_limit:g}"
        )

    def _catching_up(self, both: Floats, marks: Floats) -> bool:
        """Whether either arm has made headway since `marks`. Both are (2 arms, joints)."""
        limit, moved = self._state.settings.divergence_limit, both - marks
        to_other = both[::-1] - both
        gaining = (moved * np.sign(to_other)).max(axis=0) > _PROGRESS
        if gaining[np.abs(to_other[0]) > limit].all():
            return True
        off_path = np.abs(np.array(self._trail)[:, ::-1] - both).max(axis=2).min(axis=0)
        return bool(((off_path <= limit / 2) & (np.abs(moved).max(axis=1) > _PROGRESS)).any())
