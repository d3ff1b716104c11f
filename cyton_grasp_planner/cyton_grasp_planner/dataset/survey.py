"""What a bag holds, and what it lacks for an evaluation."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.channels import NANO, Channel

JOINT_STATE = "sensor_msgs/msg/JointState"

_OURS = "cyton_grasp_msgs/msg/"
_TELLTALES = {"/grasp_attempt": "GraspAttempt", "/scene": "Scene", "/mirror/state": "MirrorState"}


def namespaces(channels: Iterable[Channel]) -> list[str]:
    """Those in which our nodes ran; the root is ""."""
    return sorted(
        {
            channel.topic.removesuffix(end)
            for channel in channels
            for end, kind in _TELLTALES.items()
            if channel.topic.endswith(end) and channel.type == _OURS + kind
        }
    )


def needs(channels: Iterable[Channel]) -> tuple[list[str], list[str]]:
    """Of the things that an evaluation needs, those that the channels give and those they lack."""
    kinds = {channel.type for channel in channels}
    things = [
        ("an arm's joint states", {JOINT_STATE, _OURS + "MirrorState"}, ""),
        ("a scene", {_OURS + "Scene"}, " (give --world, and --robot if that has none)"),
        ("attempts", {_OURS + "GraspAttempt"}, " (they are then found from the fingers)"),
        (
            "body poses or marks",
            {_OURS + "BodyPoses", _OURS + "GraspMark"},
            " (give --object-frame, if TF has it)" * ("tf2_msgs/msg/TFMessage" in kinds),
        ),
    ]
    has = [name for name, wanted, _ in things if kinds & wanted]
    return has, [name + advice for name, wanted, advice in things if not kinds & wanted]


def survey(path: str | Path) -> dict[str, Any]:
    """Read a whole bag, and describe it in plain data; raises `InputError` if it is not one."""
    from cyton_grasp_planner.dataset.decoding import known_types

    bag = Bag(path)
    counts, first, last = bag.count()
    messages: Counter[str] = Counter()
    for channel, count in counts.items():
        messages[channel.topic] += count
    has, missing = needs(channel for channel, count in counts.items() if count)
    topics = [
        {
            "name": channel.topic,
            "type": channel.type,
            "count": count,
            "latched": channel.latched,
            "definition": "embedded"
            if channel.definition
            else ("known" if channel.type in known_types().types else "unknown"),
        }
        for channel, count in counts.items()
    ]
    return {
        "format": "cyton-grasp/bag-info",
        "version": 1,
        "path": str(bag.path),
        "storage": bag.storage,
        "files": [each.name for each in bag.files],
        "bytes": sum(each.stat().st_size for each in bag.files),
        "start": first / NANO if messages.total() else None,
        "duration": (last - first) / NANO,
        "total": messages.total(),
        "stated_total": None if bag.stated is None else bag.stated.total(),
        "messages": dict(messages),
        "topics": topics,
        "has": has,
        "missing": missing,
        "complete": not bag.problems,
        "problems": bag.problems,
    }
