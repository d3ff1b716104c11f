"""The emulated board, spoken to in the manual's words. Times are clear of frame boundaries."""

import pytest

from cyton_hw_driver.ssc32.emulator.board import Board


class Bench:
    def __init__(self):
        self.board, self.time = Board(), 0.005

    def say(self, line, after=0.0):
        self.time += after
        return self.board.feed(line + b"\r", self.time)

    def pulses(self, *channels, after=0.0):
        self.time += after
        return [self.board.outputs.pulse(channel, self.time) for channel in channels]


@pytest.fixture
def bench():
    bench = Bench()
    assert bench.say(b"#0P1000#1P1000") == b""
    return bench


def test_a_channel_is_limp_until_told_and_a_plain_move_jumps(bench):
    assert bench.say(b"QP0QP2") == bytes([100, 0])
    assert bench.say(b"Q") == b"."


@pytest.mark.parametrize(
    ("line", "seconds"),
    [
        (b"#0P2000#1P1200T1000", 1),
        (b"#0P2000S500#1P1200", 2),
        (b"#0P2000S500#1P1200S50T1000", 4),
        (b"#0P2000S5000#1P1200S0T2000", 2),
    ],
)
def test_a_group_takes_the_longest_of_its_time_and_speeds(bench, line, seconds):
    bench.say(line)
    assert bench.pulses(0, 1, after=seconds / 2) == [1500, 1100]
    assert bench.say(b"Q", after=seconds / 2 - 0.02) == b"+"
    assert bench.say(b"Q", after=0.02) == b"."
    assert bench.pulses(0, 1) == [2000, 1200]


def test_a_ramp_steps_once_a_frame(bench):
    bench.say(b"#0P2000T1000")
    steps = [bench.pulses(0, after=0.01)[0] for _ in range(5)]
    assert steps == [1000, 1020, 1020, 1040, 1040]


def test_a_new_move_replaces_the_old_from_the_present_pulse(bench):
    bench.say(b"#0P2000#1P2000T1000")
    bench.say(b"#0P1000T1000", after=0.5)
    assert bench.pulses(0, 1, after=0.5) == [1250, 2000]


@pytest.mark.parametrize("release", [b"#0P0", b"#0L", b"#0H", b"#0:255"])
@pytest.mark.parametrize("timed", [b"#0P1500T1000", b"#0P1500S1000"])
def test_a_timed_first_move_dashes_to_500(bench, release, timed):
    bench.say(release)
    assert bench.pulses(0) == [0]
    bench.say(timed)
    assert bench.pulses(0) == [500]
    assert bench.pulses(0, after=0.5) == [1000]
    assert [ramp.dashed for ramp in bench.board.outputs.log] == [False, False, True]


def test_pulses_out_of_range_are_clamped(bench):
    bench.say(b"#0P1#1P3000")
    assert bench.pulses(0, 1) == [500, 2500]


def test_stop_freezes_one_channel_and_q_runs_on(bench):
    bench.say(b"#0P2000#1P2000T1000")
    bench.say(b"STOP 0", after=0.2)
    bench.say(b"STOP1", after=0.2)
    assert bench.say(b"Q", after=0.5) == b"+"
    assert bench.say(b"Q", after=0.2) == b"."
    assert bench.pulses(0, 1) == [1200, 1400]


def test_escape_drops_the_line_but_halts_nothing(bench):
    bench.say(b"#0P2000T1000")
    bench.board.feed(b"#1P20", bench.time)
    assert bench.say(b"\x1bQ") == b"+"
    assert bench.pulses(0, 1, after=1) == [2000, 1000]


def test_case_white_space_and_split_writes_do_not_matter(bench):
    for byte in b"\r\r\n# 31 p 15\t09 \r":
        bench.board.feed(bytes([byte]), bench.time)
    assert bench.say(b"qp 31 ") == bytes([150])


def test_an_offset_moves_the_servo_but_not_the_reply(bench):
    bench.say(b"#0PO-60")
    assert bench.board.outputs.pin_pulse(0, bench.time) == 940
    assert bench.say(b"QP0") == bytes([100])


@pytest.mark.parametrize(
    "line",
    [
        b"#32P1500",
        b"#0P1500T65536",
        b"#0P1500T10#1P1500",
        b"#0P1500QP0",
        b"#0P-1500",
        b"#0P1500.0",
        b"#0PO50#1PO101",
        b"#0:256",
        b"QP32",
        b"R96",
        b"\xff\x00",
        pytest.param(b"#0P1500" * 1000, id="too long"),
    ],
)
def test_a_bad_line_is_dropped_whole_and_silently(bench, line):
    assert bench.say(line) == b""
    assert not bench.board.log[-1].understood
    assert [bench.board.outputs.pin_pulse(channel, 9) for channel in (0, 1)] == [1000, 1000]


def test_version_and_inputs(bench):
    assert bench.say(b"ver") == b"SSC32-V2.03XE\r"
    assert bench.say(b"A BL C") == b"111"
    first, second = bench.say(b"VA VA")
    assert first != second


def test_a_reset_leaves_it_limp_unless_its_registers_say_otherwise(bench):
    bench.board.reset(bench.time)
    assert bench.pulses(0, 1) == [0, 0]
    bench.say(b"R0=8\rR64=1200")
    bench.board.reset(bench.time)
    assert bench.pulses(0) == [1200]
    assert bench.say(b"R64\rRDFLT\rR0\rR4") == b"1200\rOK\r0\r11520\r"
