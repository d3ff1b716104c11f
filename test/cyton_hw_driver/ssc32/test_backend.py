"""The back end on a real pty, with the emulated board stepped by the test's own clock."""

import contextlib
import dataclasses
import errno
import math
import os

import numpy as np
import pytest
import serial

from cyton_hw_driver.boards import load_calibration
from cyton_hw_driver.errors import LimitError, PortError
from cyton_hw_driver.following.backend import Mode
from cyton_hw_driver.following.follower import Follower
from cyton_hw_driver.following.goal import Code, Goal, Waypoint
from cyton_hw_driver.ssc32.backend import Ssc32Backend
from cyton_hw_driver.ssc32.emulator.board import Board
from cyton_hw_driver.ssc32.emulator.wire import Wire

CALIBRATION = load_calibration()
ARM = CALIBRATION.arm
YAW = 6  # 10 µs a degree about 1500 µs.

# From the maker's settings: each channel's pulses at its safe limits, and at 1 rad/s or 40 mm/s.
LOWEST = [705, 840, 735, 798, 600, 595, 825, 700]
HIGHEST = [2325, 2190, 2355, 2103, 2400, 1895, 2175, 2100]
FASTEST = [516] * 4 + [573] * 3 + [1972]


class Rig:
    def __init__(self, baud=115200):
        self.far_end, self._device = os.openpty()
        os.set_blocking(self.far_end, False)
        self.path, self.time = os.ttyname(self._device), 0.003
        self.board = Board(baud)
        self.wire = Wire(self.board)
        self.to_board = self.to_host = lambda data: data  # A test may damage either direction.
        calibration = dataclasses.replace(CALIBRATION, baud=baud)
        self.backend = Ssc32Backend(calibration, self.path, clock=lambda: self.time)
        self.follower = Follower(ARM, self.backend)

    def close(self):
        self.backend.close()
        os.close(self._device)
        if self.far_end is not None:
            os.close(self.far_end)

    def step(self, dt=0.01):
        with contextlib.suppress(BlockingIOError):
            self.wire.send(self.to_board(os.read(self.far_end, 4096)), self.time)
        self.time += dt
        if reply := self.wire.receive(self.time):
            os.write(self.far_end, self.to_host(reply))
        return self.follower.update()

    def run(self, seconds):
        return [self.step() for _ in range(round(seconds / 0.01))][-1]

    def enable(self):
        self.follower.set_enabled(True)
        self.run(0.6)
        return self.backend.status()

    def go(self, seconds, **positions):
        point = Waypoint(seconds, list(positions.values()))
        return self.follower.submit(Goal(list(positions), [point]))

    def pulses(self):
        return [self.board.outputs.pulse(channel, self.time) for channel in range(8)]

    def assert_every_move_was_safe(self):
        assert all(command.understood for command in self.board.log)
        started = set()
        for ramp in self.board.outputs.log:
            assert not ramp.dashed
            assert LOWEST[ramp.channel] <= ramp.target <= HIGHEST[ramp.channel]
            if ramp.channel in started:
                assert abs(ramp.target - ramp.start) <= FASTEST[ramp.channel] * ramp.duration
            started.add(ramp.channel)


@pytest.fixture
def idle():
    with contextlib.closing(Rig()) as rig:
        yield rig


@pytest.fixture
def rig(idle):
    assert idle.enable().mode is Mode.ENABLED
    return idle


def test_it_is_silent_until_enabled(idle):
    idle.backend.write(ARM.rest)
    idle.backend.halt([0])
    idle.follower.set_enabled(False)
    assert idle.run(1) is None
    assert idle.wire.bytes_sent == 0


def test_enabling_starts_every_servo_at_rest_without_a_dash(rig):
    assert rig.pulses() == [1110, 1344, 1837, 1334, 1554, 795, 1500, 700]
    assert rig.step().position == pytest.approx(ARM.rest, abs=1e-3)
    assert not rig.backend.status().measured
    rig.assert_every_move_was_safe()


def test_enabling_keeps_a_holding_arm_in_place_and_drops_a_half_sent_line(idle):
    idle.board.feed(b"#6P1800#7P1400\r#0P15", idle.time)
    assert idle.enable().mode is Mode.ENABLED
    assert idle.pulses()[6:] == pytest.approx([1800, 1400], abs=5)
    assert [ramp.target for ramp in idle.board.outputs.log if ramp.channel == 0] == [1110]


def test_a_servo_found_past_its_limit_comes_back_slowly(idle):
    idle.board.feed(b"#6P2400\r", idle.time)
    assert idle.enable().mode is Mode.ENABLED
    _, back = (ramp for ramp in idle.board.outputs.log if ramp.channel == YAW)
    assert back.target == 2175
    assert back.duration >= (2400 - 2175) / 573


def test_the_position_is_finer_than_the_boards_reply(rig):
    motion = rig.go(0.5, wrist_yaw=math.radians(20.7))
    state = rig.run(0.7)
    assert motion.outcome.code is Code.SUCCESSFUL
    assert rig.pulses()[YAW] == 1707
    assert state.position[YAW] == pytest.approx(math.radians(20.7), abs=1e-6)


@pytest.mark.parametrize("count", [150, ord("\r"), ord("\n"), 0x11, 0x13])
def test_a_reply_byte_is_data_whatever_its_value(idle, count):
    idle.to_host = lambda reply: reply if b"SSC" in reply else bytes([count]) + reply[1:]
    idle.follower.set_enabled(True)
    state = next(filter(None, (idle.step() for _ in range(20))))
    assert 1515 - 9 * math.degrees(state.position[0]) == pytest.approx(10 * count, abs=5.01)


@pytest.mark.parametrize("bad", [math.nan, 1.2, -math.inf])
def test_no_byte_of_a_bad_setpoint_reaches_the_board(rig, bad):
    setpoint = ARM.rest
    setpoint[[0, YAW]] = 0.7, bad
    with pytest.raises(LimitError, match="wrist_yaw"):
        rig.backend.write(setpoint)
    rig.run(0.2)
    assert len(rig.board.outputs.log) == 8


@pytest.mark.parametrize("baud", [9600, 115200])
def test_wild_setpoints_stay_within_the_limits_and_never_queue(baud):
    rng = np.random.default_rng(baud)
    lower, upper = np.array([(joint.lower, joint.upper) for joint in ARM.joints]).T
    with contextlib.closing(Rig(baud)) as rig:
        rig.enable()
        for _ in range(1000):
            rig.backend.write(np.clip(rng.uniform(lower * 2, upper * 2), lower, upper))
            if rng.random() < 0.02:
                rig.backend.halt([rng.integers(8)])
            rig.step(rng.uniform(0.001, 0.03))
            assert rig.wire.backlog(rig.time) < 150 * 10 / baud  # One move and one query.
        rig.backend.write(upper)
        assert rig.run(4).position == pytest.approx(upper, abs=1e-3)
        rig.assert_every_move_was_safe()


@pytest.mark.parametrize(("baud", "lag"), [(115200, 0.1), (9600, 0.2)])
def test_a_trajectory_at_full_speed_is_followed_closely(baud, lag):
    with contextlib.closing(Rig(baud)) as rig:
        rig.enable()
        start = rig.time
        motion = rig.go(1, wrist_yaw=1.0, shoulder_roll=0.0, gripper=0.0)
        while not motion.outcome:
            rig.step()
            angle = math.radians((rig.pulses()[YAW] - 1500) / 10)
            assert -0.002 <= min(rig.time - start, 1) - angle <= lag
        assert motion.outcome.code is Code.SUCCESSFUL
        rig.assert_every_move_was_safe()


def test_stop_freezes_the_pulse_and_the_next_goal_starts_from_there(rig):
    rig.go(1, wrist_yaw=1.0)
    rig.run(0.5)
    rig.follower.stop()
    rig.step()
    assert rig.board.log[-1].text == "STOP6"
    frozen = rig.pulses()
    state = rig.run(0.3)
    assert rig.pulses() == frozen
    assert state.setpoint[YAW] == state.position[YAW]
    assert math.degrees(state.position[YAW]) == pytest.approx((frozen[YAW] - 1500) / 10, abs=0.5)


def test_a_disabled_arm_keeps_its_pulses_and_gets_no_moves(rig):
    rig.follower.set_enabled(False)
    rig.backend.write(np.zeros(8))
    assert rig.run(0.3) is not None
    assert rig.enable().mode is Mode.ENABLED
    assert len(rig.board.outputs.log) == 8
    assert all(rig.pulses())


@pytest.mark.parametrize("moment", [0.2, 0.21])
@pytest.mark.parametrize("deaf_for", [0.03, 0.3])
def test_a_reset_in_mid_move_is_a_fault_and_sets_off_no_dash(rig, moment, deaf_for):
    motion = rig.go(2, wrist_yaw=1.0)
    rig.run(moment)
    rig.board.reset(rig.time)
    rig.to_board = lambda _: b""
    rig.run(deaf_for)
    rig.to_board = lambda data: data
    rig.run(1)
    assert rig.backend.status().mode is Mode.FAULT
    assert motion.outcome.code is not Code.SUCCESSFUL
    assert rig.pulses() == [0] * 8
    assert rig.enable().mode is Mode.ENABLED
    assert not any(ramp.dashed for ramp in rig.board.outputs.log)


@pytest.mark.parametrize("moving", [1, 8])
def test_a_move_that_crosses_with_an_instant_reset_is_cut_off(rig, moving):
    rig.go(2, **dict.fromkeys(ARM.names[:moving], 0.01))
    rig.run(0.2)
    rig.board.reset(rig.time)
    rig.run(0.05)
    assert "reset" in rig.backend.status().message
    assert rig.pulses() == [0] * 8


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda reply: b"", "no reply from"),
        (lambda reply: reply[1:], "a broken reply"),
        (lambda reply: reply + b"?", "9 bytes where 8 were due"),
        (lambda reply: b"\0" + reply[1:], "no pulses for shoulder_roll"),
        (lambda reply: b"\xc8" + reply[1:], "reports 2000 µs for shoulder_roll"),
    ],
)
def test_a_damaged_reply_is_a_fault_that_leaves_the_arm_holding(rig, damage, words):
    motion = rig.go(2, wrist_yaw=1.0)
    rig.to_host = damage
    assert rig.run(0.6) is None
    assert words in motion.outcome.message
    assert rig.board.log[-1].text == "STOP7"
    assert all(rig.pulses())


def test_a_move_that_the_board_drops_is_no_success(rig):
    rig.to_board = lambda data: data.replace(b"#", b"?")
    motion = rig.go(0.5, gripper=0.01)
    rig.run(0.15)
    assert "ignores the moves of gripper" in motion.outcome.message


def test_a_stall_of_the_host_is_not_blamed_on_the_board(rig):
    rig.go(1, wrist_yaw=0.5)
    for _ in range(3):
        rig.time += 5
        rig.follower.update()
    rig.run(0.1)
    assert rig.backend.status().mode is Mode.ENABLED


def test_unplugging_is_a_fault(rig):
    motion = rig.go(1, wrist_yaw=0.5)
    os.close(rig.far_end)
    rig.far_end = None
    rig.time += 0.1
    rig.follower.update()
    assert f"lost {rig.path}" in motion.outcome.message


def test_another_kind_of_device_is_sent_no_move(idle):
    idle.to_host = lambda _: b"OK\r"
    assert "is not an SSC-32" in idle.enable().message
    assert [command.text for command in idle.board.log] == ["VER"]


def test_a_port_that_cannot_be_opened_says_why(idle, tmp_path, monkeypatch):
    (tmp_path / "notes").touch()
    for path, words in [
        (tmp_path / "ttyUSB0", "does not exist"),
        (tmp_path / "notes", "not a serial port"),
        (idle.path, "another program"),
    ]:
        with pytest.raises(PortError, match=words):
            Ssc32Backend(CALIBRATION, str(path))

    def refuse(_port):  # File modes would not stop a test that runs as root.
        raise serial.SerialException(errno.EACCES, "Permission denied")

    monkeypatch.setattr(serial.Serial, "open", refuse)
    with pytest.raises(PortError, match="dialout"):
        Ssc32Backend(CALIBRATION, idle.path)
