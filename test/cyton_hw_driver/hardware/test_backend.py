"""What both back ends must do, judged from their emulators."""

import dataclasses
import time

import numpy as np
import pytest

from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.motion.trajectory import rounded, timed
from cyton_hw_driver import boards
from cyton_hw_driver.errors import PortError
from cyton_hw_driver.following.backend import Mode
from cyton_hw_driver.following.goal import Code, Goal, Waypoint
from cyton_sim_bridge.faults.arms import emulated_arm
from cyton_sim_bridge.faults.rig import Rig
from cyton_sim_bridge.faults.verdict import shipped


@pytest.fixture(params=["cyton_alpha", "cyton_gamma_1500"])
def calibration(request):
    return shipped(request.param)


@pytest.fixture
def rig(calibration):
    with Rig(emulated_arm(calibration)) as rig:
        assert rig.enable()
        rig.run(0.1)
        yield rig


def test_a_planned_trajectory_stays_on_its_path(rig):
    robot, names = load_robot("cyton_alpha", visuals=False), rig.follower.arm.names[:7]
    path = np.tile(robot.rest, (4, 1))
    path[1:, :7] += np.random.default_rng(1).uniform(-0.3, 0.6, (3, 7))
    planned = timed(robot, rounded(robot, path, lambda _: True), [j.name for j in robot.driven[:7]])
    positions = planned.positions - robot.rest[:7] + rig.follower.arm.rest[:7]
    points = list(map(Waypoint, planned.times, positions, planned.velocities))
    start, motion, worst = rig.time, rig.follower.submit(Goal(names, points)), 0.0
    while motion.outcome is None:
        rig.step()
        near = rig.time - start + np.linspace(-0.04, 0.03, 30)
        curve = np.array([np.interp(near, planned.times, column) for column in positions.T]).T
        worst = max(worst, np.abs(curve - rig.arm.positions(rig.time)[:7]).max(axis=1).min())
    assert motion.outcome.code is Code.SUCCESSFUL
    assert rig.time - start < planned.duration + 0.1
    assert worst < 0.01
    assert not list(rig.arm.breaches([(start, rig.time)]))


def test_a_sudden_line_is_rounded_off_and_does_not_overshoot(rig):
    start = rig.time
    motion = rig.follower.submit(Goal(["wrist_roll"], [Waypoint(0.8, [0.8])]))
    rig.run(1.1)
    assert motion.outcome.code is Code.SUCCESSFUL
    assert not list(rig.arm.breaches([(start, rig.time)]))
    servo = rig.arm.calibration.servos[index := motion.indices[0]]
    assert max(c.count for c in rig.arm.commands() if c.joint == index) == servo.count(0.8)


def test_moves_sent_back_to_back_stay_within_the_limits(rig):
    start, rng = rig.time, np.random.default_rng(0)
    for way in np.repeat([1, -1, 1, -1], 40):
        here = rig.backend.read().setpoint[0]
        rig.follower.submit(Goal(["shoulder_roll"], [Waypoint(0, [here + way * 0.09])]))
        rig.run(rng.integers(3) * 0.01)
    assert not list(rig.arm.breaches([(start, rig.time)]))
    assert np.ptp([c.count for c in rig.arm.commands() if c.joint == 0]) > 100


def test_the_first_command_leaves_without_waiting_for_a_tick(rig):
    rig.run(0.01)
    for _ in range(4):  # At each phase of the idle queries.
        sent, here = len(rig.arm.commands()), rig.backend.read().setpoint[0]
        rig.follower.submit(Goal(["shoulder_roll"], [Waypoint(0.1, [here + 0.03])]))
        rig.follower.update()
        rig.run(0.02)  # Less than the first step would take, but for its lead.
        assert len(rig.arm.commands()) > sent
        rig.run(0.31)


def test_commands_at_50_hz_on_a_9600_baud_line_are_thinned_to_the_newest():
    with Rig(emulated_arm(dataclasses.replace(shipped("cyton_alpha"), baud=9600))) as rig:
        assert rig.enable()
        arm = rig.follower.arm
        for step in range(200):
            target = arm.rest[:7] + 0.3 * np.sin(step * 0.02)
            rig.follower.submit(Goal(arm.names[:7], [Waypoint(0.1, target)]))
            rig.run(0.02)
            assert rig.arm.line.backlog(rig.time) < 0.15
        assert len(rig.arm.commands()) < 7 * 50
        rig.run(0.8)
        assert rig.arm.positions(rig.time)[:7] == pytest.approx(target, abs=0.002)
        assert not list(rig.arm.breaches([]))


def test_the_port_is_locked(calibration):
    backend = boards.backend_class(calibration.board)
    with boards.start_emulator(calibration) as emulator:
        first = backend(calibration, emulator.path)
        with pytest.raises(PortError, match="another program"):
            backend(calibration, emulator.path)
        first.close()
        backend(calibration, emulator.path).close()


def test_a_wrong_baud_rate_is_found_and_named(calibration):
    kind = boards.backend_class(calibration.board)
    true_rate = {"ssc32": 9600, "dynamixel": 57600}[calibration.board]
    with boards.start_emulator(boards.at_baud(calibration, true_rate)) as emulator:
        backend = kind(calibration, emulator.path)
        backend.set_enabled(True)
        while backend.status().mode is Mode.STARTING:
            time.sleep(0.01)
            backend.read()
        message = backend.status().message
        backend.close()
    assert f"answers at {true_rate} baud, not {calibration.baud}" in message
