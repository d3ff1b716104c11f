"""Passes a bag through an observer for each of its arms."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from cyton_grasp_planner.dataset.attempt import Episode
from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.channels import NANO, Channel
from cyton_grasp_planner.dataset.decoding import decoder
from cyton_grasp_planner.dataset.joint_states import positions_decoder
from cyton_grasp_planner.dataset.marks import Mark
from cyton_grasp_planner.dataset.observer import LATER_TYPES, Observer
from cyton_grasp_planner.dataset.outside import Given, load_given
from cyton_grasp_planner.dataset.records import attempt_id
from cyton_grasp_planner.dataset.survey import JOINT_STATE, namespaces, needs
from cyton_grasp_planner.errors import InputError

_MOST_LISTED = 12


class Reading:
    """One pass over a bag. Ask for `marks`, `problems` and `lacks` once `episodes` has ended.

    Attributes:
        seconds: From the first message that was of use to the last.
    """

    def __init__(self, bag: Bag, given: Given) -> None:
        self._bag, self.seconds = bag, 0.0
        world, frames = load_given(given)
        stated: dict[str, int] = bag.stated or {}
        self._channels = [each for each in bag.channels if stated.get(each.topic) != 0]
        topics, ours = {_topic(each) for each in self._channels}, namespaces(self._channels)
        joints = tuple("/" + name.lstrip("/") for name in given.joint_topics)
        if not (joints or ours):
            named = [_topic(each) for each in self._channels if each.type == JOINT_STATE]
            states = [name for name in named if name.endswith("/joint_states")]
            joints = tuple(n for n in states or named if n.split("/")[-2] not in ("sim", "target"))
        self._observers = {
            name: Observer(
                name,
                world,
                frames,
                from_fingers=f"{name}/grasp_attempt" not in topics,
                joint_topics=joints,
            )
            for name in ours or [""]
        }
        self._decoders: dict[Channel, Callable[[bytes], Any]] = {}
        self._joint_names: dict[str, None] = {}

    def episodes(self) -> Iterator[tuple[str, Episode]]:
        """Each attempt's episode, with its arm's namespace."""
        first = None
        for channel, time, data in self._bag.messages(self._wanted):
            first = time if first is None else first
            self.seconds = max(self.seconds, (time - first) / NANO)
            decode = partial(self._decode, channel, data)
            for name, observer in self._observers.items():
                if _wants(observer, channel):
                    observer.hear(_topic(channel), time, decode)
                    while observer.episodes:
                        yield name, observer.episodes.popleft()
        for name, observer in self._observers.items():
            observer.finish()
            yield from ((name, episode) for episode in observer.episodes)

    @property
    def marks(self) -> dict[str, Mark]:
        """Those that were recorded, by the attempt's id."""
        return {
            attempt_id(attempt, name): mark
            for name, observer in self._observers.items()
            for attempt, mark in observer.marks.items()
        }

    @property
    def problems(self) -> list[str]:
        """The bag's damage, and the messages and frames that were of no use."""
        found = list(self._bag.problems)
        for observer in self._observers.values():
            for (topic, cause), count in observer.unusable.items():
                found.append(f"{topic}: {count} passed over: {cause or 'other causes'}")
            seen = observer.sightings
            for body, frame in seen.frames.items():
                if observer.world and body and ("tracker", body) not in seen.series:
                    cause = seen.complaints.get(body, "/tf never gives its pose")
                    found.append(f"the frame {frame!r} does not place {body}: {cause}")
        return found

    @property
    def lacks(self) -> str:
        """Why no attempt could be found in it, or "" if one could have been."""
        channels = self._channels
        has = f"it has {_listed([each.topic for each in channels]) or 'no messages'}"
        if self._joint_names:
            has += f", with the joints {_listed(list(self._joint_names))}"
        for observer in self._observers.values():
            if observer.world and observer.postures:
                unheard = min((each.unheard for each in observer.postures.values()), key=len)
                robot = observer.world.arm.robot
                names = _listed([robot.driven[index].name for index in sorted(unheard)])
                return f"{has}. It lacks these joints of {robot.name}: {names}" * bool(unheard)
        present, missing = needs(channels)
        if any(observer.world for observer in self._observers.values()):
            missing = [] if "attempts" in present else ["an arm's joint states"]
        return f"{has}. It lacks {'; '.join(missing)}" * bool(missing)

    def _wanted(self, channel: Channel) -> bool:
        # A reader asks ahead, for a whole chunk, before the mirror's settings have named a tracker.
        observers = self._observers.values()
        return channel.type in LATER_TYPES or any(_wants(each, channel) for each in observers)

    def _decode(self, channel: Channel, data: bytes) -> Any:
        if channel not in self._decoders:
            make = positions_decoder if channel.type == JOINT_STATE else decoder
            try:
                self._decoders[channel] = make(channel)
            except InputError as error:
                self._decoders[channel] = partial(_refuse, str(error))
        message = self._decoders[channel](data)
        if channel.type == JOINT_STATE and len(self._joint_names) <= _MOST_LISTED:
            self._joint_names.update(dict.fromkeys(message.name))
        return message


def _topic(channel: Channel) -> str:
    """A recorder may store a name as it was typed, with no leading slash."""
    return "/" + channel.topic.lstrip("/")


def _wants(observer: Observer, channel: Channel) -> bool:
    kind = observer.topics.get(_topic(channel), ("",))[0]
    old_tf = channel.type == "tf/msg/tfMessage" and kind == "tf2_msgs/msg/TFMessage"
    return bool(kind) and (kind == channel.type or old_tf)


def _refuse(cause: str, _data: bytes) -> None:
    raise InputError(cause)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + " and more" * (len(names) > _MOST_LISTED)
