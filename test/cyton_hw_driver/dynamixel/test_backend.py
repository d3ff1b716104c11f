"""The back end on a real pty, with the emulated servos stepped by the test's own clock."""

import math

import numpy as np
import pytest

from cyton_hw_driver.boards import arm_file, load_calibration
from cyton_hw_driver.errors import ConfigError
from cyton_hw_driver.following.backend import Mode
from cyton_hw_driver.following.goal import Code, Goal, Waypoint
from cyton_hw_driver.hardware.parking import is_gripping
from cyton_sim_bridge.faults.arms import DynamixelArm
from cyton_sim_bridge.faults.rig import Rig

FILE = arm_file("cyton_gamma_300")
GAMMA = load_calibration(FILE)
TICKS = 4096 / math.tau


@pytest.fixture
def idle():
    with Rig(DynamixelArm(GAMMA)) as rig:
        yield rig


@pytest.fixture
def rig(idle):
    assert idle.enable()
    return idle


def go(rig, seconds, **positions):
    point = Waypoint(seconds, list(positions.values()))
    return rig.follower.submit(Goal(list(positions), [point]))


def edited(tmp_path, old, new):
    (path := tmp_path / "arm.yaml").write_text(FILE.read_text().replace(old, new))
    return load_calibration(path)


def test_it_is_silent_until_enabled_and_then_holds_the_arm_where_it_lies(idle):
    idle.arm.servos[1].position = 2700  # Moved by hand, so its goal is an old one.
    idle.run(0.3)
    assert idle.arm.line.bytes_sent == 0
    assert idle.enable()
    idle.run(0.5)
    assert idle.arm.counts(idle.time)[1] == 2700
    assert idle.backend.read().position[1] == pytest.approx(652 / TICKS, abs=1e-5)
    assert [servo[24] for servo in idle.arm.servos] == [1] * 8


def test_it_measures_and_never_talks_over_a_servo(rig):
    motion = go(rig, 1, elbow_yaw=-0.5)
    rig.run(0.6)
    assert rig.backend.read().velocity[4] == pytest.approx(-0.5, abs=0.1)
    rig.run(0.6)
    assert motion.outcome.code is Code.SUCCESSFUL
    assert rig.arm.servos[4].position == round(2048 - 0.5 * TICKS)
    assert rig.arm.line.collisions == 0


def test_a_grip_shows_in_the_effort_and_survives_a_stop_and_a_new_driver(rig):
    gripper = rig.arm.servos[7]
    gripper.stops = (512 + 0.02 * 91812.5, math.inf)
    motion = go(rig, 0.8, gripper=0.01)
    rig.run(3)
    assert motion.outcome.message == "gripper stalled at 0.02 m"
    rig.follower.stop()
    rig.replace_driver(1)
    assert rig.enable()
    rig.run(0.1)
    state = rig.backend.read()
    assert is_gripping(GAMMA.arm, state)
    assert state.effort[7] == pytest.approx(-0.3 * 2.5 * 91812.5 / TICKS, rel=0.01)


def test_a_silent_bus_is_not_taken_for_a_stalled_gripper(rig):
    rig.to_arm.damage = lambda data: data[data.rfind(b"\xff\xff\xfe\x1b\x92") :]  # Only queries.
    motion = go(rig, 0.2, gripper=0.028)
    rig.run(3.5)
    assert motion.outcome.code is Code.GOAL_TOLERANCE_VIOLATED


def test_a_servo_at_half_speed_succeeds_only_once_it_is_there(rig):
    servo = rig.arm.servos[0]
    servo.model = type(servo.model)(29, 4096, 360, 0.114, 0.5 * 60 / math.tau)
    motion = go(rig, 1, shoulder_roll=1.0)
    rig.run(1.9)
    assert motion.outcome is None
    rig.run(0.2)
    assert motion.outcome.code is Code.SUCCESSFUL


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        (lambda servo: setattr(servo, "stops", (0, servo.position)), "has stalled"),
        (lambda servo: setattr(servo, "temperature", 90), "overheated (90 °C, 12 V), and has gone"),
        (lambda servo: setattr(servo, "volts", 5.5), "supply voltage"),
        (lambda servo: servo.restart(), "was reset"),
        (lambda servo: servo.write(3, b"\x63", 0), "no reply from"),
    ],
)
def test_one_servo_in_trouble_is_named_and_the_others_hold(rig, trouble, words):
    motion = go(rig, 1.5, shoulder_roll=1.0, elbow_pitch=1.0)
    rig.run(0.3)
    trouble(rig.arm.servos[3])
    rig.run(0.7)
    assert words in motion.outcome.message
    assert "elbow_pitch (servo 3)" in motion.outcome.message
    before = rig.arm.counts(rig.time)
    rig.run(1.5)
    assert np.array_equal(rig.arm.counts(rig.time), before)
    assert all(servo[24] and servo[34] for servo in rig.arm.servos[:3])


def test_a_hot_servo_is_warned_of_and_cannot_be_enabled_until_it_cools(rig):
    servo = rig.arm.servos[2]
    servo.temperature = 75
    rig.run(0.1)
    assert "hot" in rig.backend.health()[2].warning
    servo.temperature = 85
    rig.run(0.1)
    assert rig.backend.health()[2].readings["error bits"] == "0000100"
    assert not rig.enable()
    servo.temperature = 50
    assert rig.enable()


def test_stop_reaches_the_servos_within_a_tick(rig):
    go(rig, 1, wrist_roll=1.0)
    rig.run(0.5)
    rig.follower.stop()
    before = rig.arm.positions(rig.time)[6]
    rig.run(0.5)
    assert rig.arm.positions(rig.time)[6] == pytest.approx(before, abs=0.025)


def test_a_lost_port_is_reopened_in_silence_and_the_fault_stays(rig):
    rig.unplug()
    rig.run(1)
    assert not rig.enable()
    rig.plug()
    sent = rig.arm.line.bytes_sent
    rig.run(0.6)
    assert (rig.mode, rig.arm.line.bytes_sent) == (Mode.FAULT, sent)
    assert "is back" in rig.backend.status().message
    assert rig.enable()


def test_an_ax_12_gripper_works_once_the_arm_file_says_so(tmp_path):
    ax = edited(tmp_path, "zero: 512, slope: 91812.5", "zero: 170, slope: 8437.5, ticks: [0, 1023]")
    with Rig(arm := DynamixelArm(ax)) as rig:
        assert rig.enable()
        motion = go(rig, 0.6, gripper=0.016, wrist_roll=0.3)
        rig.run(1)
        assert motion.outcome.code is Code.SUCCESSFUL
        assert arm.servos[7].position == 170 + 135
    arm.calibration = GAMMA
    with Rig(arm, time=5) as rig:
        assert not rig.enable()
        assert "is an AX-12" in rig.backend.status().message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("id: 7", "id: 254", "IDs 0 to 253"),
        ("id: 7", "id: 0", "shoulder_roll is on id 0 too"),
        ("torque: 0.3", "torque: 30", "at most 1"),
        ("id: 0, zero: 2048", "id: 0, zero: 1000", "needs -707 ticks"),
    ],
)
def test_a_mistake_in_the_arm_file_is_named(tmp_path, old, new, words):
    with pytest.raises(ConfigError, match=words):
        edited(tmp_path, old, new)


def test_a_reply_that_is_late_at_start_up_is_waited_for(idle):
    idle.follower.set_enabled(True)
    for _ in range(30):
        idle.to_host.held_until = idle.time + 0.06
        idle.run(0.07)
    assert idle.mode is Mode.ENABLED
