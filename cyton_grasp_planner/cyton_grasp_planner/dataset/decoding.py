"""Turns a bag's bytes into messages, by the definitions that the bag carries."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from cyton_grasp_planner.dataset.channels import Channel
from cyton_grasp_planner.dataset.definitions import OUR_TYPES
from cyton_grasp_planner.errors import InputError

_IDL_PART = re.compile(r"(?m)^=+\nIDL: .*\n")
_ROS1_ONLY = ("std_msgs/msg/Header", "seq")
_INCLUDE = re.compile(r"(?m)^#include.*$")


@cache
def known_types() -> Typestore:
    """ROS 2 Jazzy's standard types and ours, for bags that embed no definitions."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types: dict[str, Any] = {}
    for name, fields in OUR_TYPES.items():
        types |= get_types_from_msg(fields.replace("; ", "\n"), f"cyton_grasp_msgs/msg/{name}")
    store.register(types)
    return store


@lru_cache(maxsize=256)
def parse_types(name: str, definition: str) -> Typestore:
    """A store of one type and its parts; raises `InputError` if the text does not define them."""
    store = get_typestore(Stores.EMPTY)
    try:
        types: dict[str, Any] = {}
        if _IDL_PART.search(definition) or re.search(r"(?m)^module \w+ \{", definition):
            for part in filter(str.strip, _IDL_PART.split(definition)):
                types |= get_types_from_idl(_INCLUDE.sub("", part))
        else:
            types = get_types_from_msg(definition, name)
        store.register(types)
        store.get_msgdef(name)
    except Exception as error:  # The text is a stranger's, and the parser raises many kinds.
        raise InputError(f"the definition of {name} is unusable: {error}") from error
    return store


def types_of(channel: Channel) -> Typestore:
    """The store that decodes a channel; raises `InputError` if there is none."""
    if channel.encoding not in ("cdr", "ros1"):
        raise InputError(f"its encoding, {channel.encoding!r}, is not ROS's")
    if channel.definition:
        try:
            return parse_types(channel.type, channel.definition)
        except InputError:
            if channel.encoding == "ros1" or channel.type not in known_types().types:
                raise
    if channel.type not in known_types().types:
        raise InputError(f"its type, {channel.type}, is unknown, and the bag does not define it")
    return known_types()


def decoder(channel: Channel) -> Callable[[bytes], Any]:
    """A function that decodes the channel's messages. Both it and this raise `InputError`."""
    store, name = types_of(channel), channel.type
    decode = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr

    def checked(data: bytes) -> Any:
        try:
            return decode(data, name)
        except Exception as error:  # Damaged bytes raise whatever the generated code runs into.
            raise InputError(f"it is not a valid {name}") from error

    return checked


def layout(store: Typestore, name: str) -> list[object]:
    """What a type looks like on the wire, whatever its fields are called."""

    def of(description: Any) -> object:
        node, detail = description
        if node.name == "NAME":
            return layout(store, detail)
        if node.name == "BASE":
            return {"char": "uint8", "byte": "uint8", "octet": "uint8"}.get(detail[0], detail[0])
        return node.name, of(detail[0]), detail[1] if node.name == "ARRAY" else 0

    return [
        of(description)
        for field, description in store.fielddefs[name][1]
        if (name, field) != _ROS1_ONLY
    ]
