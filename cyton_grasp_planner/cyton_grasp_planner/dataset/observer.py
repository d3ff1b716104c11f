"""Follows one arm's topics, from a bag or live, and cuts out an episode for each attempt.

It keeps only the recent past, so its memory does not grow with the length of a recording.
"""

import hashlib
import json
import math
from collections import Counter, deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from cyton_grasp_planner.dataset.attempt import HOLD_TIME, Attempt, Episode, attempt_from_message
from cyton_grasp_planner.dataset.closures import ClosureFinder
from cyton_grasp_planner.dataset.marks import Mark, mark_from_message
from cyton_grasp_planner.dataset.postures import Postures
from cyton_grasp_planner.dataset.scene import scene_from_message
from cyton_grasp_planner.dataset.series import Timeline, nanoseconds
from cyton_grasp_planner.dataset.sightings import SOURCES, Sightings
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_quaternion
from cyton_grasp_planner.model.world import World

Decode = Callable[[], Any]

_OURS, _JOINTS = "cyton_grasp_msgs/msg/", "sensor_msgs/msg/JointState"
_ARMS = {  # In the order in which they may set the clock.
    "real/joint_states": "real",
    "sim/joint_states": "sim",
    "joint_states": "joints",
    "target/joint_states": "target",
}
_TRACKED = {"pose": "geometry_msgs/msg/PoseStamped", "odometry": "nav_msgs/msg/Odometry"}
LATER_TYPES = frozenset({*_TRACKED.values(), "tf2_msgs/msg/TFMessage"})
"""Those of the topics that an observer may come to want as it listens."""
_MEMORY = 120.0  # [s] The longest attempt that is seen whole.
_LEAD_IN = 1.0  # [s] Kept from before an attempt.
_LATE = 0.3  # [s] For the slower topics to catch up.
_SET_BACK = 5.0  # [s] A step back of more than this is a new clock, or a bag played again.
_CONTACT_PERIOD = 0.25  # [s]


class Observer:
    """Takes messages in the order in which they were recorded.

    Args:
        namespace: The arm's, such as "/left"; empty for the root.
        world: Instead of the recorded scene.
        frames: The TF frame of each body that has one. The name "" is for the scene to settle.
        from_fingers: Find attempts by the hand's closing, since no planner announces them.
        joint_topics: Other topics that carry the arm's joints.

    Attributes:
        topics: The type and handler of each topic that it wants. More may appear as it listens.
        episodes: Those that are complete, for the caller to take.
        marks: The operator's, by attempt.
        unusable: How many messages were passed over, by topic and cause.
        world: The newest.
        postures: By arm.
        sightings: Of the bodies.
    """

    def __init__(
        self,
        namespace: str = "",
        world: World | None = None,
        frames: Mapping[str, str] | None = None,
        *,
        from_fingers: bool = False,
        joint_topics: tuple[str, ...] = (),
    ) -> None:
        self._namespace, self._from_fingers = namespace, from_fingers
        self.episodes: deque[Episode] = deque()
        self.marks: dict[int, Mark] = {}
        self.unusable: Counter[tuple[str, str]] = Counter()
        self.world: World | None = None
        self.postures: dict[str, Postures] = {}
        self.sightings = Sightings(frames or {})
        self._timeline, self._now, self._trimmed = Timeline(), -math.inf, -math.inf
        self._topic, self._recorded, self._last = "", 0, 0
        self._worlds: deque[tuple[float, World]] = deque()
        self._contacts: deque[tuple[float, Decode]] = deque()
        self._pending: list[Attempt] = []
        self._facts: dict[str, Any] = {}
        self._finder: ClosureFinder | None = None
        self._followed = ""
        self._reported: set[str] = set()

        handlers: dict[str, tuple[str, Callable[[Decode], None]]] = {
            "grasp_attempt": (_OURS + "GraspAttempt", self._hear_attempt),
            "grasp_mark": (_OURS + "GraspMark", self._hear_mark),
            "sim/scene": (_OURS + "BodyPoses", partial(self._hear_bodies, "physics")),
            "tracker/scene": (_OURS + "BodyPoses", partial(self._hear_bodies, "tracker")),
            "sim/contacts": (_OURS + "ContactForces", self._hear_contacts),
            "real/status": (_OURS + "ArmStatus", self._hear_status),
            "real/calibration": ("std_msgs/msg/String", self._hear_calibration),
            "mirror/settings": ("std_msgs/msg/String", self._hear_settings),
            "mirror/state": (_OURS + "MirrorState", self._hear_state),
            "/tf_static": ("tf2_msgs/msg/TFMessage", self._hear_static),
        }
        for topic, arm in (_ARMS | dict.fromkeys(joint_topics, "joints")).items():
            handlers[topic] = _JOINTS, partial(self._hear_joints, arm)
        if world:
            self._stand_in(world, "world", -math.inf)
        else:
            handlers["scene"] = _OURS + "Scene", self._hear_scene
        self.topics = {self._full(topic): handler for topic, handler in handlers.items()}
        if frames:
            self._want_tf()

    def hear(self, topic: str, recorded: int, decode: Decode) -> None:
        """Take a message of one of `topics`, recorded at that time [ns]."""
        self._topic, self._recorded = topic, recorded
        try:
            self.topics[topic][1](decode)
        except InputError as error:
            self._note(error)
        except (AttributeError, TypeError):
            self._note("its fields are not those of this release")
        while self._pending and self._now > self._pending[0].ended + HOLD_TIME + _LATE:
            self._complete(self._pending.pop(0))
        if self._now > self._trimmed + 1.0:
            self._forget(self._now - _MEMORY)

    def finish(self) -> None:
        """Complete the attempts that wait for more, since none will come."""
        if self._finder and (attempt := self._finder.finish()):
            self._add(attempt)
        while self._pending:
            self._complete(self._pending.pop(0))

    def _full(self, topic: str) -> str:
        return topic if topic.startswith("/") else f"{self._namespace}/{topic}"

    def _note(self, cause: object) -> None:
        key = self._topic, str(cause)
        self.unusable[key if key in self.unusable or len(self.unusable) < 20 else (key[0], "")] += 1

    def _time(self, header: Any = None, rank: float = math.inf, part: str = "") -> float:
        stamp = nanoseconds(header.stamp) * 1e-9 if header else 0.0
        time = self._timeline.place(self._topic + part, self._recorded * 1e-9, stamp, rank)
        if time < self._now - _SET_BACK:
            self.finish()
            self.postures.clear()
            self.sightings.forget_all()
            self._contacts.clear()
            self._worlds = deque([(-math.inf, self.world)] if self.world else [])
            self._now, self._trimmed, self._finder, self._followed = time, time, None, ""
        self._now = max(self._now, time)
        return time

    def _hear_scene(self, decode: Decode) -> None:
        message = decode()
        self._stand_in(scene_from_message(message)[0], message.header.frame_id, self._time())

    def _stand_in(self, world: World, frame: str, time: float) -> None:
        def joints(each: World) -> list[str]:
            return [joint.name for joint in each.arm.robot.driven]

        if joints(world) != (self.world and joints(self.world)):
            self.finish()
            self.postures.clear()
            self._worlds.clear()
            self._finder = None
        if "" in self.sightings.frames:
            frames = self.sightings.frames
            frames[body_of_frame(world, frames[""])] = frames[""]
            del frames[""]
        self.world = world
        self.sightings.stand_in(world, frame)
        self._worlds.append((time, world))

    def _hear_joints(self, arm: str, decode: Decode) -> None:
        message = decode()
        self._reported.add(arm)
        time = self._time(message.header, list(_ARMS.values()).index(arm))
        self._add_posture(arm, time, message.name, message.position.tolist())

    def _hear_state(self, decode: Decode) -> None:
        """The mirror's state stands in, in a recording that lacks the arms' own topics."""
        if not self._reported - {"joints"}:
            message = decode()
            time = self._time(message.header, len(_ARMS))
            for arm, field in (("real", "real"), ("sim", "simulated"), ("target", "target")):
                self._add_posture(arm, time, message.name, getattr(message, field).tolist())

    def _add_posture(self, arm: str, time: float, names: list[str], values: list[float]) -> None:
        if not self.world:
            return
        postures = self.postures.get(arm) or self.postures.setdefault(arm, Postures(self.world.arm))
        if not (postures.hear(time, names, values) and self._from_fingers and arm != "target"):
            return
        # The reported arm is the one that moves; without it, the first that speaks will do.
        if not self._finder or (arm == "joints" and self._followed != arm):
            self._finder, self._followed = ClosureFinder(self.world, self._places), arm
        if arm == self._followed:
            self._finder.world = self.world
            if attempt := self._finder.hear(time, self._recorded, postures.series.last):
                self._add(attempt)

    def _places(self) -> dict[str, Floats]:
        assert self.world
        places = {body.name: body.world_from_body for body in self.world.bodies if not body.fixed}
        for source in reversed(SOURCES):
            for name in places:
                if series := self.sightings.series.get((source, name)):
                    places[name] = from_quaternion(series.last[:3], series.last[3:])
        return places

    def _hear_bodies(self, source: str, decode: Decode) -> None:
        message = decode()
        time, frame = self._time(message.header), message.header.frame_id
        for name, pose in zip(message.names, message.poses, strict=False):
            self.sightings.hear_pose(source, name, time, frame, pose)

    def _hear_tracked(self, body: str, decode: Decode) -> None:
        message = decode()
        pose, time = getattr(message.pose, "pose", message.pose), self._time(message.header)
        self.sightings.hear_pose("tracker", body, time, message.header.frame_id, pose)

    def _want_tf(self) -> None:
        self.topics["/tf"] = "tf2_msgs/msg/TFMessage", self._hear_moving

    def _hear_static(self, decode: Decode) -> None:
        self.sightings.hear_transforms(decode().transforms, None)

    def _hear_moving(self, decode: Decode) -> None:
        if transforms := decode().transforms:
            times = [self._time(each.header, part=each.child_frame_id) for each in transforms]
            self.sightings.hear_transforms(transforms, times)

    def _hear_settings(self, decode: Decode) -> None:
        try:
            tracks = [
                (body, *source) for body, source in json.loads(decode().data)["track"].items()
            ]
            for body, kind, name in tracks:
                self._want_tf()
                if kind == "tf":
                    self.sightings.frames.setdefault(body, str(name))
                else:
                    handler = partial(self._hear_tracked, body)
                    self.topics.setdefault(self._full(name), (_TRACKED[kind], handler))
        except (ValueError, LookupError, RecursionError):
            raise InputError("it does not hold the mirror's settings") from None

    def _hear_contacts(self, decode: Decode) -> None:
        time = self._time()
        if not self._contacts or time > self._contacts[-1][0] + _CONTACT_PERIOD:
            self._contacts.append((time, decode))

    def _hear_status(self, decode: Decode) -> None:
        status = decode()
        self._facts |= {"device": status.device, "measured": bool(status.measured)}

    def _hear_calibration(self, decode: Decode) -> None:
        self._facts["calibration"] = hashlib.sha256(decode().data.encode()).hexdigest()[:12]

    def _hear_attempt(self, decode: Decode) -> None:
        message = decode()
        self._add(attempt_from_message(message, self._time(message.header), self._recorded))

    def _add(self, attempt: Attempt) -> None:
        self._pending.append(attempt)
        if not attempt.refused:
            self._last = attempt.name

    def _hear_mark(self, decode: Decode) -> None:
        message, current = decode(), self._finder and self._finder.current
        if not (name := nanoseconds(message.attempt) or (current.name if current else self._last)):
            raise InputError("no attempt had ended before it")
        self.marks[name] = mark_from_message(message)

    def _complete(self, attempt: Attempt) -> None:
        earlier = [world for time, world in self._worlds if time <= attempt.planned]
        world = earlier[-1] if earlier else self._worlds[0][1] if self._worlds else None
        first, seen = attempt.started - _LEAD_IN, self.sightings.series
        arms = {arm: p.series.since(first) for arm, p in self.postures.items() if not p.unheard}
        sightings = {
            source: seen[source, attempt.body].since(first)
            for source in SOURCES
            if (source, attempt.body) in seen
        }
        # An arm that fell silent before the attempt says nothing of it.
        arms = {arm: samples for arm, samples in arms.items() if samples.times[-1] > first}
        forces, facts = self._forces(attempt), dict(self._facts)
        self.episodes.append(Episode(attempt, world, arms, sightings, self._now, forces, facts))
        if attempt.closed is not None:  # It had the arm, so no later attempt began before it.
            self._forget(first)

    def _forces(self, attempt: Attempt) -> dict[str, float] | None:
        decode = next((decode for time, decode in self._contacts if time >= attempt.ended), None)
        if decode is None or not self.world:
            return None
        forces: dict[str, float] = {}
        try:
            for contact in decode().contacts:
                pair, f, n = (contact.first, contact.second), contact.force, contact.normal
                robot, _, link = pair[pair[0] == attempt.body].partition("/")
                if attempt.body in pair and robot == self.world.arm.name:
                    forces[link] = forces.get(link, 0.0) + abs(f.x * n.x + f.y * n.y + f.z * n.z)
        except (InputError, AttributeError):
            return None
        return forces

    def _forget(self, before: float) -> None:
        self._trimmed = self._now
        arms = [postures.series for postures in self.postures.values() if not postures.unheard]
        for series in (*arms, *self.sightings.series.values()):
            series.forget(before)
        while len(self._worlds) > 1 and self._worlds[1][0] < before:
            self._worlds.popleft()
        # An attempt is announced as it ends, and only the contacts from then on are wanted.
        wanted = before if self._from_fingers else self._now - 2 * _SET_BACK
        while self._contacts and self._contacts[0][0] < wanted:
            self._contacts.popleft()


def body_of_frame(world: World, frame: str) -> str:
    """The body that a TF frame stands for: that of its name, or else the only loose one."""
    loose = [body.name for body in world.bodies if not body.fixed]
    if (name := frame.rpartition("/")[2]) in loose:
        return name
    if len(loose) != 1:
        raise InputError(
            f"say which body the frame {frame!r} belongs to, as BODY={frame}. "
            f"Loose bodies: {', '.join(loose) or 'none'}."
        )
    return loose[0]
