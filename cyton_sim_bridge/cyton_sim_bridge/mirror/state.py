"""What the mirror knows: the target, the two arms, the scene and the settings."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.world import World
from cyton_sim_bridge.mirror.link import ArmLink, Port
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.mirror.scene import Edit, Scene
from cyton_sim_bridge.mirror.settings import Settings

_COASTING = 0.3  # s after a stop in which an arm may still be coming to rest.
_SLOWEST_COASTING = 0.1  # Slow motion lengthens that, down to this pace.


class MirrorState:
    """The facts that moves read and change.

    Attributes:
        model: The arm.
        real: The real arm.
        sim: The simulated arm.
        target: The posture that both should be in. It is replaced, never changed in place.
        scene: The present scene.
        settings: The present settings.
        now: The steady time [s] of the last update.
        stop_reason: Why a stop is latched, or "".
        performing: The move that is sending a rehearsal to the real arm, if any.
    """

    def __init__(self, world: World, ports: Mapping[str, Port], settings: Settings) -> None:
        self.model = ArmModel(world)
        self.real = ArmLink("real", ports["real"], self.model)
        self.sim = ArmLink("sim", ports["sim"], self.model)
        self.target = world.arm.posture
        self.scene = Scene(world)
        self.settings = settings
        self.now = 0.0
        self.stop_reason = ""
        self.performing: object | None = None
        self._uncommanded = set(range(len(self.target)))
        self._adopted_from: ArmLink | None = None
        self._coasting: dict[int, float] = {}

    @property
    def stopped(self) -> bool:
        """Whether a stop is latched."""
        return bool(self.stop_reason)

    @property
    def driven(self) -> list[ArmLink]:
        """The arms that commands move."""
        if self.performing:
            return [self.real] * self.settings.drive_real
        if self.settings.rehearse:
            return [self.sim]
        return [link for link in self._switched_on if self.leader in (None, link)]

    @property
    def leader(self) -> ArmLink | None:
        """The arm that the other follows, if any."""
        if self.settings.leader == "none" or self.settings.rehearse or self.performing:
            return None
        return self.real if self.settings.leader == "real" else self.sim

    @property
    def follower(self) -> ArmLink | None:
        """The arm that follows the other, if there is a leader and this one may be moved."""
        return next((a for a in self._switched_on if self.leader not in (None, a)), None)

    @property
    def in_use(self) -> list[ArmLink]:
        """The arms that should be at the target."""
        if leader := self.leader:
            return [leader, follower] if (follower := self.follower) else [leader]
        return self.driven

    @property
    def _switched_on(self) -> list[ArmLink]:
        return [self.real] * self.settings.drive_real + [self.sim] * self.settings.drive_sim

    def online(self, link: ArmLink) -> bool:
        """Whether an arm reports."""
        return link.online(self.settings, self.now)

    @property
    def lead(self) -> ArmLink | None:
        """The online arm that stands for both: a driven one if any, and then the reported one."""
        if (leader := self.leader) and self.online(leader):
            return leader
        links = [link for link in self.driven if self.online(link)]
        links = links or [link for link in (self.real, self.sim) if self.online(link)]
        reported = [link for link in links if link.name == self.settings.report]
        return next(iter(reported or links), None)

    @property
    def reported(self) -> Floats | None:
        """The posture that the `report` setting chooses, or None if that arm is offline."""
        if self.settings.report == "target":
            return self.target
        link = {"real": self.real, "sim": self.sim}.get(self.settings.report, self.lead)
        return link.position if link and self.online(link) else None

    @property
    def max_error(self) -> float:
        """The largest distance [rad] of a driven arm's joint from its target, hands aside."""
        joints = self.model.arm_joints
        errors = [np.abs(link.position - self.target)[joints] for link in self.driven if link.known]
        return float(np.max(errors, initial=0.0))

    @property
    def gap(self) -> float:
        """The widest gap [m] among the driven arms, which is an object's if one has stalled."""
        gaps = [a.position[i] for a in self.driven if a.known for i in self.model.hand_joints]
        return float(max(gaps, default=math.nan))

    @property
    def stalled(self) -> bool:
        """Whether an object keeps any driven arm's gripper from its target."""
        loosest = self.target + self.model.tolerances(self.settings)
        return any(link.position[i] > loosest[i] for link in self.driven for i in link.stalls)

    def shortfall(self, joints: Sequence[int]) -> str:
        """What keeps the arms in use from being within tolerance on those joints, or ""."""
        for link in self.in_use:
            if not self.online(link):
                return link.problem(self.settings, self.now)
            if shortfall := link.shortfall(self.target, self.settings, joints):
                return shortfall
        return ""

    def set_target(self, joints: Sequence[int], values: Floats) -> None:
        """Command some joints."""
        self._replace(joints, values)
        self._uncommanded.difference_update(joints)
        for index in joints:
            self._coasting.pop(index, None)

    def abandon_target(self, joints: Iterable[int]) -> None:
        """Make those joints' target wherever the lead arm comes to rest."""
        pace = max(min(self.lead.pace if self.lead else 1.0, 1.0), _SLOWEST_COASTING)
        self._coasting.update(dict.fromkeys(joints, self.now + _COASTING / pace))
        self._coast()

    def coasting_time(self, joints: Iterable[int]) -> float:
        """How much longer [s] the abandoned targets among those joints may follow their arm."""
        return max((self._coasting.get(i, self.now) for i in joints), default=self.now) - self.now

    def advance(self, now: float) -> None:
        """Bring the time up to date, and with it the targets that no command has set."""
        self.now = now
        if self._uncommanded and (lead := self.lead) is not self._adopted_from:
            self._adopted_from = lead
            self._adopt(list(self._uncommanded))
        if self._coasting:
            self._coast()
            self._coasting = {index: end for index, end in self._coasting.items() if end > now}

    @property
    def posture_in_scene(self) -> Floats:
        """The posture of the arm whose hand moves the scene's bodies."""
        in_sim = self.settings.scene_source == "sim" and self.online(self.sim)
        link = self.sim if in_sim else self.lead
        return link.position if link else self.target

    def edit_scene(self, edit: Edit) -> None:
        """Apply all of an edit, or raise `InputError` and apply none."""
        self.scene = self.scene.edited(edit, self.model.tool_pose(self.posture_in_scene))

    def place(self, name: str, pose: Floats) -> None:
        """Put a body, or a robot with all that it carries, at a pose."""
        self.scene = self.scene.placed(name, pose)
        self.model.stand_in(self.scene.world)

    def trail_leader(self) -> None:
        """Let the target go with a leader that something else has moved off it."""
        if (leader := self.leader) and self.online(leader):
            tolerances = self.model.tolerances(self.settings)
            if (off := leader.errors(self.target, tolerances) > tolerances).any():
                groups = self.model.arm_joints, self.model.hand_joints
                self.abandon_target(i for group in groups if off[group].any() for i in group)

    def _coast(self) -> None:
        self._adopt(list(self._coasting))
        # The narrowest gap is the nearest to the squeeze; a wider target would let go on that arm.
        gaps = [index for index in self.model.hand_joints if index in self._coasting]
        postures = [link.position for link in self.driven if self.online(link)]
        if gaps and postures:
            self._replace(gaps, self.model.clamp(np.min(postures, axis=0))[gaps])

    def _adopt(self, joints: Sequence[int]) -> None:
        if lead := self.lead:
            self._replace(joints, self.model.clamp(lead.position)[list(joints)])

    def _replace(self, joints: Sequence[int], values: Floats) -> None:
        target = self.target.copy()
        target[list(joints)] = values
        self.target = target
