"""The quick decoder gives back what rosbags encoded."""

import numpy as np
import pytest

from cyton_grasp_planner.dataset.channels import Channel
from cyton_grasp_planner.dataset.decoding import known_types
from cyton_grasp_planner.dataset.joint_states import positions_decoder
from cyton_grasp_planner.errors import InputError

KIND = "sensor_msgs/msg/JointState"


def encoded(stamp, frame, names, positions, speeds, little_endian=True):
    types = known_types().types
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](*stamp), frame)
    message = types[KIND](header, names, positions, np.ones(speeds), np.empty(0))
    return bytes(known_types().serialize_cdr(message, KIND, little_endian=little_endian))


def test_runs_of_like_messages_keep_their_own_stamps_names_and_positions():
    rng, decode = np.random.default_rng(0), positions_decoder(Channel("/joints", KIND))
    for _ in range(200):
        frame, *names = ("jé"[rng.integers(2)] * size for size in rng.integers(9, size=5))
        names, count, speeds = names[: rng.integers(5)], *rng.integers(5, size=2)
        for _ in range(6):
            names = names[::-1] if rng.random() < 0.2 else names  # The same size, but other joints.
            stamp, positions = rng.integers(10**9, size=2).tolist(), rng.normal(size=count)
            got = decode(encoded(stamp, frame, names, positions, speeds, rng.random() < 0.8))
            assert [got.header.stamp.sec, got.header.stamp.nanosec] == stamp
            assert (got.header.frame_id, got.name) == (frame, names)
            assert got.position.tolist() == positions.tolist()


def test_a_message_that_is_cut_short_is_refused_and_the_next_is_read():
    decode = positions_decoder(Channel("/joints", KIND))
    data = encoded((1, 2), "", ["a"], np.array([0.5]), 0)
    for size in range(len(data) - 4):
        assert decode(data).position.tolist() == [0.5]
        with pytest.raises(InputError, match="not a valid"):
            decode(data[:size])
