"""Decodes joint states quickly. They are most of a bag, and spell out the same names each time."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from cyton_grasp_planner.dataset.channels import Channel
from cyton_grasp_planner.dataset.decoding import decoder, known_types, layout, types_of

_LITTLE_ENDIAN = b"\x00\x01"  # How such CDR begins; alignment counts from `_BODY`.
_BODY, _AFTER_STAMP = 4, 12  # [bytes]
_STAMP, _COUNT = struct.Struct("<iI"), struct.Struct("<I")
_NOTHING = np.empty(0)


def positions_decoder(channel: Channel) -> Callable[[bytes], Any]:
    """As `decoder`, for a channel of `JointState`, but velocities and efforts may be left out."""
    decode, store = decoder(channel), types_of(channel)
    usual = layout(store, channel.type) == layout(known_types(), channel.type)
    return _Repeats(decode) if usual and channel.encoding == "cdr" else decode


class _Repeats:
    """Reads only the stamp and the positions, if all between them is as in the last message."""

    def __init__(self, decode: Callable[[bytes], Any]) -> None:
        self._decode = decode
        self._last: Any = None
        self._size, self._between = -1, b""

    def __call__(self, data: bytes) -> Any:
        last, start = self._last, _AFTER_STAMP + len(self._between)
        if data[:2] != _LITTLE_ENDIAN:
            return self._decode(data)
        if len(data) != self._size or data[_AFTER_STAMP:start] != self._between:
            self._last = self._decode(data)
            self._size, self._between = len(data), bytes(data[_AFTER_STAMP : _positions_at(data)])
            return self._last
        stamp = type(last.header.stamp)(*_STAMP.unpack_from(data, _BODY))
        header = type(last.header)(stamp, last.header.frame_id)
        positions = np.frombuffer(data, "<f8", len(last.position), start)
        return type(last)(header, last.name, positions, _NOTHING, _NOTHING)


def _positions_at(data: bytes) -> int:
    """The offset of the first position in a valid message, past its frame and its names."""

    def count(at: int) -> tuple[int, int]:
        at += -at % _COUNT.size
        return _COUNT.unpack_from(data, at)[0], at + _COUNT.size

    def past_text(at: int) -> int:
        length, start = count(at)
        return start + length

    names, at = count(past_text(_AFTER_STAMP))
    for _ in range(names):
        at = past_text(at)
    positions, at = count(at)
    return at + (_BODY - at) % 8 if positions else at
