"""One arm following the other, arms that diverge or fall silent, and rehearsals."""

import numpy as np
import pytest

from cyton_grasp_planner.motion.scene import ArmScene
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_sim_bridge.mirror.link import Condition
from cyton_sim_bridge.mirror.outcome import Ending, Result
from cyton_sim_bridge.mirror.scene import Edit
from support.mirror_rig import ARM, GRIPPER, Rig, block_at, posture, tool, with_block_at

WAVE = Goal(["wrist_yaw"], [Waypoint(1.0, [0.8]), Waypoint(3.0, [-0.8]), Waypoint(4.0, [0.0])])
IN_THE_WAY = tool(posture(shoulder_roll=0.0))[:3, 3]


def motion(arm):
    """The postures through which an arm has moved, without its pauses."""
    trace = np.array(arm.trace)
    return trace[1:][np.abs(np.diff(trace, axis=0)).max(axis=1) > 1e-9]


@pytest.mark.parametrize("leads, follows", [("real", "sim"), ("sim", "real")])
def test_an_arm_follows_a_leader_that_something_else_moves(leads, follows):
    rig = Rig(leader=leads)
    leader, follower = rig.arms[leads], rig.arms[follows]
    leader.follower.submit(WAVE)
    leader.follower.submit(Goal(["gripper"], [Waypoint(1.0, [0.01])]))
    rig.run(5)
    assert np.abs(np.array(leader.trace) - follower.trace).max() < 0.2
    assert follower.position == pytest.approx(posture(gripper=0.01), abs=0.004)
    assert rig.mirror.at_target and not leader.goals and not leader.posts
    sent = len(follower.posts)
    rig.run(2)
    assert len(follower.posts) == sent


def test_commands_go_to_the_leader_and_its_squeeze_is_passed_on():
    rig = Rig(leader="sim")
    rig.sim.narrowest = 0.016
    assert rig.go(wrist_yaw=0.4, gripper=0.01).ending is Ending.OK
    rig.run(1)
    assert not rig.real.goals and rig.real.position[6] == pytest.approx(0.4, abs=0.004)
    assert rig.real.setpoint[GRIPPER] == pytest.approx(0.01)


def test_a_follower_goes_around_a_body_and_never_into_one():
    world = with_block_at(IN_THE_WAY, fixed=True)
    rig = Rig(world, sim=posture(shoulder_roll=-0.8), leader="sim")
    rig.run(6)
    assert rig.real.position == pytest.approx(rig.sim.position, abs=0.02)
    rig.sim.follower.submit(Goal(["shoulder_roll"], [Waypoint(2.0, [0.0])]))
    rig.set(divergence_limit=2.0)
    rig.run(4)
    assert "cannot follow" in rig.mirror.notices[-1].message and rig.real.position[0] < -0.1
    assert not any(map(ArmScene(world).collision, rig.real.trace))


def test_a_follower_stays_still_when_switched_off_stopped_or_leaderless():
    rig = Rig(leader="sim", drive_real=False, sim=posture(wrist_yaw=1.0))
    rig.run(1)
    assert rig.real.position[6] == 0
    rig.set(drive_real=True)
    rig.run(0.3)
    rig.mirror.stop()
    where = rig.real.position[6]
    rig.run(1)
    assert 0 < where == rig.real.position[6]
    rig.mirror.resume()
    rig.run(2)
    rig.sim.alive = False
    rig.run(2)
    assert rig.real.position[6] == pytest.approx(1.0) and "silent" in rig.state.stop_reason


def test_a_stuck_joint_stops_both_arms_until_resume():
    rig = Rig()
    rig.sim.pace[0] = 0.0
    result = rig.go(shoulder_roll=-1.5, wrist_yaw=1.0)
    assert result.ending is Ending.FAILED and "diverged: shoulder_roll" in result.message
    rig.run(1)
    assert rig.real.position[0] > -0.2 and "diverged" in rig.go().message
    rig.sim.pace[0] = 1.0
    rig.mirror.resume()
    assert rig.go().ending is Ending.OK and not rig.state.stopped


def test_an_arm_that_is_moved_behind_the_mirrors_back_is_stopped():
    rig = Rig()
    rig.run(0.2)
    rig.real.follower.submit(Goal(["shoulder_roll"], [Waypoint(4.0, [-1.2])]))
    rig.run(5)
    assert rig.state.stopped and rig.real.position[0] > 0.1


def test_a_simulator_in_slow_motion_has_not_diverged():
    rig = Rig()
    step, turns = rig.sim.step, iter(range(10**6))
    rig.sim.step = lambda: step() if next(turns) % 2 else None
    assert rig.finish(rig.mirror.follow(WAVE)).ending is Ending.OK


def cancel_while_the_simulator_lags():
    rig = Rig()
    step, turns = rig.sim.step, iter(range(10**6))
    rig.sim.step = lambda: None if next(turns) % 3 else step()
    move = rig.mirror.follow(WAVE)
    rig.run(1)
    rig.mirror.end(move, Result(Ending.CANCELED, "cancelled"))
    rig.run(3)
    assert rig.real.position[6] - rig.sim.position[6] > rig.state.settings.divergence_limit
    assert not rig.state.stopped
    return rig


def test_arms_that_a_cancel_left_apart_come_together_with_the_next_move():
    rig = cancel_while_the_simulator_lags()
    assert rig.go().ending is Ending.OK
    assert rig.sim.position == pytest.approx(rig.real.position, abs=0.02)


def test_arms_that_a_cancel_left_apart_may_part_no_farther():
    rig = cancel_while_the_simulator_lags()
    rig.real.follower.submit(Goal(["wrist_yaw"], [Waypoint(2.0, [1.15])]))
    rig.run(2)
    assert "diverged: wrist_yaw" in rig.state.stop_reason


def test_cancelling_again_and_again_does_not_hide_a_stuck_joint():
    rig = Rig()
    rig.sim.pace[6] = 0.0
    for _ in range(20):
        move = rig.mirror.go_to_target(["wrist_yaw"], [1.15])
        rig.run(0.25)
        rig.mirror.end(move, Result(Ending.CANCELED, "cancelled"))
        rig.run(0.05)
    assert "diverged: wrist_yaw" in rig.state.stop_reason


def test_silence_stops_an_arm_that_the_mirror_did_not_move_but_a_pause_does_not():
    rig = Rig(silence_timeout=0.3)
    rig.real.follower.submit(Goal(["wrist_yaw"], [Waypoint(5.0, [1.0])]))
    rig.sim.condition = Condition(paused=True)
    rig.run(0.1)
    rig.state.sim.hear = lambda *_: None
    rig.run(3)
    assert rig.real.follower.moving and not rig.mirror.notices
    rig.sim.alive = False
    rig.run(0.4)
    assert not rig.real.follower.moving and "silent" in rig.mirror.notices[0].message


def test_the_real_arm_gets_the_very_goals_that_were_rehearsed():
    rig = Rig(rehearse=True)
    rig.finish(rig.mirror.follow(WAVE))
    rig.run(2)
    rig.go(shoulder_roll=0.2)
    rig.finish(rig.mirror.grip(0.01))
    assert not rig.real.goals and not rig.real.posts
    rig.run(0.1)
    performance = rig.mirror.perform()
    assert rig.go(wrist_yaw=0.1).ending is Ending.BUSY
    assert rig.finish(performance).ending is Ending.OK
    assert [goal.points for goal in rig.real.goals] == [goal.points for goal in rig.sim.goals]
    rig.set(rehearse=False)
    rig.run(1)
    assert rig.mirror.at_target and not rig.state.stopped
    assert rig.mirror.perform().result.ending is Ending.INVALID_REQUEST


def test_a_rehearsed_stream_is_performed_along_the_same_path_from_the_same_start():
    rig = Rig(rehearse=True, report="sim", real=posture(elbow_roll=0.3))
    for angle in np.linspace(0, 2 * np.pi, 150):
        values = 0.2 * np.sin(angle), 0.2 - 0.2 * np.cos(angle)
        rig.mirror.command_joints(["wrist_yaw", "wrist_roll"], values)
        rig.run(0.02)
    rig.run(1)
    rig.set(rehearse=False)
    assert rig.finish(rig.mirror.perform()).ending is Ending.OK
    rehearsed = motion(rig.sim)
    performed = motion(rig.real)[-len(rehearsed) :]
    assert np.abs(rehearsed - performed).max() < 0.025


def test_a_rehearsal_that_failed_or_now_collides_is_not_performed():
    rig = Rig(rehearse=True)
    rig.go(wrist_yaw=0.1)
    rig.go(shoulder_roll=-0.8)
    rig.run(0.1)
    rig.state.edit_scene(Edit(add=[block_at(IN_THE_WAY)]))
    assert rig.finish(rig.mirror.perform()).ending is Ending.NO_SOLUTION
    rig.sim.pace[6] = 0.0
    assert rig.go(wrist_yaw=0.5).ending is Ending.FAILED
    assert "rehearsal failed" in rig.finish(rig.mirror.perform()).message
    assert not rig.real.goals and rig.real.position == pytest.approx(ARM.rest)
