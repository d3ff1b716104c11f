"""Streams of commands, as teleoperation sends them."""

import numpy as np
import pytest

from cyton_grasp_planner.geometry.pose import difference, from_position
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_sim_bridge.mirror.outcome import Ending
from support.mirror_rig import ARM, GRIPPER, Rig, posture, speeds, tool, with_block_at


@pytest.mark.parametrize("period", [0.01, 0.02, 0.04])
def test_a_steady_stream_gives_a_steady_speed_and_a_bounded_lag(period):
    rig = Rig()
    rig.planning_time = 100.0  # Nothing here may wait for the planner.
    for step in range(1, round(2 / period) + 1):
        rig.mirror.command_joints(["wrist_yaw"], [0.4 * period * step])
        rig.run(period)
        assert len(rig.mirror.moves) <= 2
        assert 0.4 * period * step - rig.real.position[6] < 0.4 * 0.1
    assert speeds(rig.real)[50:, 6] == pytest.approx(0.4, rel=0.15)
    rig.run(0.3)
    assert rig.sim.position[6] == pytest.approx(0.8) and rig.mirror.at_target
    assert not rig.real.goals


def test_a_command_is_sent_before_the_call_returns_and_gathers_speed():
    rig = Rig()
    move = rig.mirror.command_joints(["wrist_yaw"], [1.0])
    assert len(rig.real.posts) == len(rig.sim.posts) == 1
    assert rig.finish(move, within=1.6).ending is Ending.OK
    speed = speeds(rig.real)[:, 6]
    assert speed.max() == pytest.approx(1.0, abs=0.01) and np.abs(np.diff(speed)).max() < 0.45


def test_a_repeated_command_does_not_restart_its_move():
    rig = Rig()
    first = rig.mirror.command_joints(["wrist_yaw"], [1.0])
    for _ in range(20):
        rig.run(0.1)
        rig.mirror.command_joints(["wrist_yaw"], [1.0])
    assert first.result.ending is Ending.OK and rig.real.position[6] == pytest.approx(1.0)


def test_a_stream_of_poses_draws_a_line_without_a_swing():
    rig, start = Rig(), tool(ARM.rest)
    rig.planning_time = 100.0
    for step in range(1, 51):
        rig.mirror.command_pose(from_position([0, 0, -0.0005 * step]) @ start)
        rig.run(0.02)
    rig.run(0.3)
    path = np.array([tool(values)[:3, 3] for values in rig.real.trace])
    assert np.abs(path[:, :2] - start[:2, 3]).max() < 5e-4
    assert max(difference(tool(rig.real.position), from_position([0, 0, -0.025]) @ start)) < 1e-4


@pytest.mark.parametrize("fixed", [False, True])
def test_a_stream_stops_short_of_a_body_and_can_back_away(fixed):
    world = with_block_at(tool(posture(shoulder_roll=0.4))[:3, 3], fixed=fixed)
    rig = Rig(world)
    for _ in range(70):
        move = rig.mirror.command_joints(["shoulder_roll"], [rig.state.target[0] - 0.01])
        rig.run(0.02)
    assert move.result.ending is Ending.NO_SOLUTION and "block" in move.result.message
    assert 0.4 < rig.real.position[0] < 0.7
    assert not any(map(ArmScene(world).collision, rig.real.trace))
    back = rig.mirror.command_joints(["shoulder_roll"], [rig.state.target[0] + 0.001])
    assert rig.finish(back).ending is Ending.OK


def test_a_streamed_gripper_stalls_and_keeps_its_squeeze():
    rig = Rig()
    rig.sim.narrowest = 0.016
    for gap in np.linspace(0.028, 0.01, 40):
        move = rig.mirror.command_joints(ARM.names, posture(gripper=gap))
        rig.run(0.02)
    assert rig.finish(move).ending is Ending.OK
    assert rig.state.stalled and rig.sim.setpoint[GRIPPER] == pytest.approx(0.01)


def test_an_arm_that_is_switched_on_in_mid_stream_catches_up_without_a_jump():
    rig = Rig(drive_real=False)
    for step in range(1, 151):
        rig.set(drive_real=step > 75, drive_sim=step < 120)
        rig.mirror.command_joints(["wrist_yaw"], [0.007 * step])
        rig.run(0.02)
    rig.run(0.5)
    assert rig.real.position[6] == pytest.approx(1.05) and not rig.state.stopped
    assert rig.sim.position[6] == pytest.approx(0.007 * 119, abs=0.01)
    assert np.abs(np.diff(speeds(rig.real)[:, 6])).max() < 0.45


def test_an_arm_whose_mirror_has_gone_stops_by_itself():
    rig = Rig()
    rig.mirror.command_joints(["wrist_yaw"], [1.0])
    rig.run(0.4)
    where = rig.real.position[6]
    for _ in range(200):
        rig.real.step()
    assert rig.real.position[6] - where <= 0.16


def test_a_step_that_a_stop_overtook_is_stopped_too():
    rig = Rig()
    rig.mirror.command_joints(["gripper"], [0.0])
    rig.mirror.stop()
    rig.real.post(rig.real.posts[-1])
    rig.run(1)
    assert rig.real.position[GRIPPER] > 0.02
