"""Evaluates each attempt as it is heard, whether from a replay or from the running arm."""

import json
import math
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from cyton_grasp_msgs.msg import Contact, GraspEvaluation
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.time import Time

from cyton_grasp_planner.dataset.attempt import Episode
from cyton_grasp_planner.dataset.marks import VERDICTS, Mark, verdict_name
from cyton_grasp_planner.dataset.measuring import Effort, measure
from cyton_grasp_planner.dataset.observer import Observer
from cyton_grasp_planner.dataset.outside import frames_by_body
from cyton_grasp_planner.dataset.records import Record, decide
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.ros.message_types import message_class
from cyton_grasp_planner.ros.tap import Tap

_PERIOD, _ADAPT = 0.1, 0.4  # [s]
_SILENCE = 3.0  # [s] After which the replay has ended, and no more will be seen of an attempt.
_KEPT = 100  # Evaluations, for late joiners and late marks.


class Evaluating:
    """Publishes `grasp_evaluation` for each attempt, and again whenever the operator marks it.

    It works on threads of its own, so the planner's requests do not wait for it.

    Args:
        node: The planner.
        object_frames: For a bag with no attempts of ours: "FRAME" or "BODY=FRAME,...".
    """

    def __init__(self, node: Node, object_frames: str) -> None:
        self._node, self._namespace = node, node.get_namespace().rstrip("/")
        frames = frames_by_body(object_frames.replace(",", " ").split())
        self._observer = Observer(self._namespace, None, frames, from_fingers=bool(frames))
        # A mirror that runs beside a replay has its own state, which says nothing of the bag.
        del self._observer.topics[f"{self._namespace}/mirror/state"]
        qos = QoSProfile(depth=_KEPT, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._publisher = node.create_publisher(GraspEvaluation, "grasp_evaluation", qos)
        self._taps: dict[str, tuple[Tap, Any]] = {}
        self._records: dict[int, Record] = {}
        self._marks: dict[int, Mark] = {}
        self._told: set[tuple[str, str]] = set()
        self._worker, self._closed = ThreadPoolExecutor(1), threading.Event()
        self._subscribe()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def close(self) -> None:
        """Stop listening."""
        self._closed.set()
        self._listener.join()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _subscribe(self) -> None:
        for tap, _ in self._taps.values():
            tap.adapt()
        for topic in self._observer.topics.keys() - self._taps.keys():
            kind = message_class(self._observer.topics[topic][0])
            try:
                self._taps[topic] = Tap(self._node, kind, topic), kind
            except (RuntimeError, ValueError) as error:
                del self._observer.topics[topic]
                self._node.get_logger().warning(f"Cannot follow {topic}: {error}")

    def _listen(self) -> None:
        heard = adapted = time.monotonic()
        while not self._closed.wait(_PERIOD):
            try:
                now = time.monotonic()
                if self._drain():
                    heard = now
                elif now - heard > _SILENCE:
                    self._observer.finish()
                if now - adapted > _ADAPT:
                    adapted = now
                    self._subscribe()
                self._hand_over()
            except Exception:  # One bad message must not end the evaluation of the rest.
                self._node.get_logger().error(traceback.format_exc())

    def _drain(self) -> bool:
        """Pass on what has come, and say whether there was anything."""
        batch = [
            (when or time.time_ns(), topic, partial(_decode, data, kind))
            for topic, (tap, kind) in self._taps.items()
            for when, data in tap.take()
        ]
        for when, topic, decode in sorted(batch, key=lambda entry: entry[0]):
            self._observer.hear(topic, when, decode)
        # The mirror goes on publishing its target after a replay has ended.
        return any(not topic.endswith("/target/joint_states") for _, topic, _ in batch)

    def _hand_over(self) -> None:
        observer = self._observer
        while observer.episodes:
            self._worker.submit(self._evaluate, observer.episodes.popleft())
        while observer.marks:
            self._worker.submit(self._mark, *observer.marks.popitem())
        for topic, cause in observer.unusable.keys() - self._told:
            self._told.add((topic, cause))
            self._node.get_logger().warning(f"Passed over a message on {topic}: {cause}")

    def _evaluate(self, episode: Episode) -> None:
        try:
            _keep(self._records, episode.attempt.name, measure(episode, self._namespace, Effort()))
            self._publish(episode.attempt.name)
        except Exception:
            self._node.get_logger().error(traceback.format_exc())

    def _mark(self, name: int, mark: Mark) -> None:
        _keep(self._marks, name, mark)
        if name in self._records:
            self._publish(name)

    def _publish(self, name: int) -> None:
        record = decide(self._records[name], self._marks.get(name))
        if not self._closed.is_set():
            message = _to_message(record)
            message.attempt = Time(nanoseconds=name).to_msg()
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(message)
            verdict = verdict_name(record["held"]) + f" by {message.source}" * bool(message.source)
            self._node.get_logger().info(f"{record['body']!r}: {verdict}: {record['reason']!r}")


def _decode(data: bytes, kind: type) -> Any:
    try:
        return deserialize_message(data, kind)
    except (RuntimeError, UnicodeError):
        raise InputError(f"it is not a valid {kind.__name__}") from None


def _keep(kept: dict[int, Any], name: int, value: Any) -> None:
    kept[name] = value
    if len(kept) > _KEPT:
        del kept[next(iter(kept))]


def _to_message(record: Record) -> GraspEvaluation:
    numbers = ("lift", "slip", "epsilon")
    message = GraspEvaluation(
        body=record["body"],
        verdict=list(VERDICTS).index(verdict_name(record["held"])),
        source=record["source"] or "",
        reason=record["reason"],
        json=json.dumps(record),
        **{key: math.nan if record[key] is None else record[key] for key in numbers},
    )
    message.header.frame_id = record["body"]
    for each in record["contacts"]:
        position, normal = (dict(zip("xyz", each[k], strict=True)) for k in ("position", "normal"))
        contact = Contact(link=each["link"], friction=each["friction"], torsion=each["torsion"])
        contact.position, contact.normal = Point(**position), Vector3(**normal)
        message.contacts.append(contact)
    return message
