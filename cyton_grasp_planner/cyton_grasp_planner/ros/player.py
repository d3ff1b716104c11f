"""Publishes a bag's messages as the bytes that were recorded."""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rclpy.duration import Duration
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from rclpy.time import Time
from rclpy.validate_full_topic_name import validate_full_topic_name
from rosgraph_msgs.msg import Clock

from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.channels import NANO, Channel
from cyton_grasp_planner.dataset.commands import Allowed, is_command, restamped
from cyton_grasp_planner.dataset.decoding import known_types, layout, parse_types, types_of
from cyton_grasp_planner.errors import InputError, NoSolutionError, UnknownNameError
from cyton_grasp_planner.ros.bag_runtime import Stop
from cyton_grasp_planner.ros.message_types import definition_of, message_class
from cyton_grasp_planner.ros.replay_guard import ReplayGuard

_DISCOVERY = 1.5  # [s] To find the subscribers, and any arm.
_TICK = 0.01  # [s] Of /clock.
_DEPTH, _STATIC_DEPTH = 1000, 100
_CLOCK = Channel("/clock", "rosgraph_msgs/msg/Clock")


@dataclass(frozen=True)
class Playback:
    """How to play.

    Attributes:
        rate: Times real time.
        start: [s] From the bag's first message. Latched messages from before it are sent first.
        end: [s] Likewise.
        topics: Just these, by their recorded names; the default is all.
        remap: New names by recorded name.
        clock: Publish the time of recording on /clock, instead of any that was recorded.
        loop: Begin again at the end.
        wait_for: Begin once each of these topics has a subscriber, other than a recorder.
        allowed: Which arms may be sent commands.
    """

    rate: float = 1.0
    start: float = 0.0
    end: float = math.inf
    topics: Sequence[str] = ()
    remap: Mapping[str, str] = field(default_factory=dict)
    clock: bool = False
    loop: bool = False
    wait_for: Sequence[str] = ()
    allowed: Allowed = "none"

    def __post_init__(self) -> None:
        if not 0 < self.rate < math.inf:
            raise InputError(f"rate must be a positive number, not {self.rate}")
        if not 0 <= self.start < self.end:
            raise InputError(f"start, {self.start:g} s, must be 0 or more and before end")


def play(
    node: Node, bag: Bag, playback: Playback, stop: Stop, tell: Callable[[str], None]
) -> tuple[Counter[str], Counter[str]]:
    """Play, and return how many messages of each topic were sent and how many held back.

    Raises:
        InputError: A topic is unknown, or the range is past the bag's end.
        NoSolutionError: Nothing in the bag can be played here.
    """
    player = _Player(node, bag, playback, stop, tell)
    for awaited in map(_topic, playback.wait_for):
        tell(f"Waiting for a subscriber to {awaited}")
        while not (_is_heard(node, awaited) or stop.wait(0.1)):
            pass
    stop.wait(_DISCOVERY)
    tell(f"Playing {bag.path}")
    while player.play_once() and playback.loop and not stop.wait(_TICK):
        pass
    player.deliver()
    for problem in bag.problems:
        tell(f"Warning: {bag.path}: {problem}")
    return player.sent, player.withheld


def _is_heard(node: Node, topic: str) -> bool:
    names = [end.node_name for end in node.get_subscriptions_info_by_topic(topic)]
    return any("recorder" not in name and "UNKNOWN" not in name for name in names)


def _topic(name: str) -> str:
    full = "/" + name.lstrip("/")
    try:
        validate_full_topic_name(full)
    except InvalidTopicNameException:
        raise InputError(f"{name!r} is not a topic's name") from None
    return full


class _Player:
    def __init__(
        self, node: Node, bag: Bag, playback: Playback, stop: Stop, tell: Callable[[str], None]
    ) -> None:
        self._bag, self._playback, self._stop, self._tell = bag, playback, stop, tell
        self.sent: Counter[str] = Counter()
        self.withheld: Counter[str] = Counter()
        chosen = {"/" + name.lstrip("/") for name in playback.topics}
        remap = {"/" + old.lstrip("/"): _topic(new) for old, new in playback.remap.items()}
        recorded = {"/" + channel.topic.lstrip("/"): channel for channel in bag.channels}
        for name in sorted((chosen | remap.keys()) - recorded.keys()):
            raise UnknownNameError("topic", name, recorded, str(bag.path))
        self._outlets: dict[Channel, tuple[str, Any]] = {}
        for name, channel in recorded.items():
            if (name in chosen or not chosen) and not (playback.clock and name == _CLOCK.topic):
                try:
                    self._open(node, channel, _topic(remap.get(name, name)))
                except (InputError, RuntimeError) as error:
                    tell(f"Not playing {name}: {error}")
        if not self._outlets:
            raise NoSolutionError(f"{bag.path}: it has no topic that can be played here")
        if playback.clock:
            self._open(node, _CLOCK, _CLOCK.topic)
        topics = [(topic, channel.type) for channel, (topic, _) in self._outlets.items()]
        self._guard = ReplayGuard(node, playback.allowed, topics)
        self._ticked = 0.0

    def play_once(self) -> bool:
        """Play the range, and say whether its end was reached."""
        playback, origin, began, when = self._playback, None, None, 0
        early: dict[Channel, deque[tuple[int, bytes]]] = defaultdict(deque)
        for channel, when, data in self._bag.messages():
            origin = when if origin is None else origin
            offset = (when - origin) / NANO
            if self._stop.asked:
                return False
            if offset < playback.start:
                if channel.latched and channel in self._outlets:
                    early[channel].append((when, data))
                    if len(early[channel]) > _kept(channel):
                        early[channel].popleft()
                continue
            if began is None:
                began = time.monotonic()
                for each, messages in early.items():
                    for message in messages:
                        self._send(each, *message)
            if offset > playback.end:
                break
            self._wait(began + (offset - playback.start) / playback.rate, when)
            if channel in self._outlets and not self._stop.asked:
                self._send(channel, when, data)
        if began is None and origin is not None:
            length = (when - origin) / NANO
            raise InputError(f"start is {playback.start:g} s, but the bag lasts {length:.1f} s")
        return began is not None

    def deliver(self) -> None:
        """Give the last messages a moment to arrive."""
        deadline = time.monotonic() + 2.0
        for _, publisher in self._outlets.values():
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 1e-3)))

    def _open(self, node: Node, channel: Channel, topic: str) -> None:
        kind = message_class(channel.type)
        _check_layout(channel)
        qos = QoSProfile(depth=_DEPTH)
        if channel.latched:
            qos = QoSProfile(depth=_kept(channel), durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._outlets[channel] = topic, node.create_publisher(kind, topic, qos)

    def _wait(self, due: float, when: int) -> None:
        while not self._stop.asked:
            left = due - (now := time.monotonic())
            if self._playback.clock and now - self._ticked >= _TICK:
                self._ticked = now
                moment = when - round(max(left, 0.0) * self._playback.rate * NANO)
                clock = Clock(clock=Time(nanoseconds=max(moment, 0)).to_msg())
                self._send(_CLOCK, when, serialize_message(clock))
            if left <= 1e-3:
                return
            time.sleep(min(left, _TICK))

    def _send(self, channel: Channel, when: int, data: bytes) -> None:
        topic, publisher = self._outlets[channel]
        if refusal := self._guard.refusal(topic):
            if not self.withheld[topic]:
                self._tell(f"Holding back {topic}: {refusal}")
            self.withheld[topic] += 1
            return
        if channel.encoding == "ros1":
            try:
                data = bytes(known_types().ros1_to_cdr(data, channel.type))
            except Exception:  # Damaged bytes raise whatever the generated code runs into.
                self.withheld[topic] += 1
                return
        if is_command(topic, channel.type):
            data = restamped(channel.type, data, time.time_ns() - when)
        publisher.publish(data)
        self.sent[topic] += 1


def _kept(channel: Channel) -> int:
    """Each of TF's static publishers latched a message of its own."""
    return _STATIC_DEPTH if channel.topic.endswith("tf_static") else 1


def _check_layout(channel: Channel) -> None:
    """Subscribers would misread the bytes of a type that has changed since the recording."""
    name = channel.type
    if channel.encoding == "ros1" and name not in known_types().types:
        raise InputError(f"its type, {name}, has no standard counterpart in ROS 2")
    if channel.encoding not in ("cdr", "ros1"):
        raise InputError(f"its encoding, {channel.encoding!r}, is not ROS's")
    if channel.definition and (installed := definition_of(name)):
        ours, theirs = layout(parse_types(name, installed), name), layout(types_of(channel), name)
        if ours != theirs:
            raise InputError(f"the installed {name} has other fields than the recorded one")
