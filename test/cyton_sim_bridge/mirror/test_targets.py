"""Moves to a target: which arm answers, when it is there, and what is refused."""

import math

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import difference, from_position
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_sim_bridge.mirror.link import Condition
from cyton_sim_bridge.mirror.outcome import Ending, Result
from cyton_sim_bridge.mirror.settings import Settings
from support.mirror_rig import ARM, GRIPPER, Rig, box_world, posture, tool, with_block_at


def test_the_target_starts_where_the_arm_is_and_nothing_moves():
    start = posture(shoulder_roll=-0.3, gripper=0.01)
    rig = Rig(real=start)
    rig.run(1)
    assert rig.state.target == pytest.approx(start)
    assert not rig.real.goals and not rig.sim.goals
    assert not rig.mirror.at_target


def test_the_target_goes_over_to_a_real_arm_that_comes_late():
    rig = Rig(real=posture(wrist_yaw=0.4), absent=["real"])
    assert rig.state.target == pytest.approx(ARM.rest)
    rig.real.alive = True
    rig.run(0.1)
    assert rig.state.target == pytest.approx(posture(wrist_yaw=0.4))


@pytest.mark.parametrize("drive_real, drive_sim", [(True, True), (True, False), (False, True)])
def test_only_the_driven_arms_answer(drive_real, drive_sim):
    rig = Rig(drive_real=drive_real, drive_sim=drive_sim)
    assert rig.go(wrist_yaw=0.5, gripper=0.01).ending is Ending.OK
    assert rig.mirror.at_target
    rig.run(0.1)
    for arm, driven in ((rig.real, drive_real), (rig.sim, drive_sim)):
        expected = posture(wrist_yaw=0.5, gripper=0.01) if driven else ARM.rest
        assert arm.position == pytest.approx(expected)


def test_with_no_arm_driven_a_command_sets_the_target_and_an_action_fails():
    rig = Rig(drive_real=False, drive_sim=False)
    assert rig.finish(rig.mirror.command_joints(["wrist_yaw"], [0.5])).ending is Ending.OK
    assert rig.go().ending is Ending.UNAVAILABLE
    rig.set(drive_sim=True)
    rig.run(1)
    assert rig.state.target == pytest.approx(posture(wrist_yaw=0.5))
    assert not rig.sim.goals
    assert rig.go().ending is Ending.OK
    assert rig.sim.position == pytest.approx(posture(wrist_yaw=0.5), abs=0.02)


def test_arms_that_start_apart_each_take_a_route_of_their_own():
    rig = Rig(sim=posture(shoulder_roll=-1.2, gripper=0.005))
    assert rig.go(wrist_yaw=0.2).ending is Ending.OK
    assert rig.sim.position == pytest.approx(posture(wrist_yaw=0.2), abs=0.02)
    assert rig.sim.goals[0].points[-1].time >= (ARM.rest[0] + 1.2) / ARM.joints[0].max_speed
    assert np.ptp(np.array(rig.real.trace)[:, 0]) < 1e-6


@pytest.mark.parametrize("how", ["go_to_target", "command_joints", "follow"])
def test_a_simulated_joint_at_half_speed_gives_no_success_until_it_is_within_tolerance(how):
    rig, names, values = Rig(), ["shoulder_roll", "wrist_yaw"], [-0.7, 0.8]
    rig.sim.pace[0] = 0.5
    if how == "follow":
        move = rig.mirror.follow(Goal(names, [Waypoint(1.6, values)]))
    else:
        move = getattr(rig.mirror, how)(names, values)
    rig.run(2.4)
    assert rig.sim.position[0] > -0.6 and rig.real.position[0] == pytest.approx(-0.7)
    while abs(rig.sim.position[0] + 0.7) > 0.02:
        assert move.result is None and not rig.mirror.at_target
        rig.run(0.01)
    assert rig.finish(move).ending is Ending.OK
    assert move.final_error <= 0.02


@pytest.mark.parametrize("timeout", [0.0, 2.0])
def test_a_stuck_joint_times_out_by_name(timeout):
    rig = Rig(divergence_limit=1.0)
    rig.sim.pace[6] = 0.0
    move = rig.mirror.go_to_target(["wrist_yaw"], [0.5], timeout=timeout)
    result = rig.finish(move, within=timeout + 0.1 if timeout else 10)
    assert result.ending is Ending.FAILED
    assert "sim arm's wrist_yaw is at 0 rad instead of 0.5" in result.message
    assert move.final_error == pytest.approx(0.5)


@pytest.mark.parametrize("timeout", [-1.0, math.inf, math.nan])
def test_a_timeout_must_be_a_time(timeout):
    assert Rig().mirror.go_to_target(timeout=timeout).result.ending is Ending.INVALID_REQUEST


def test_the_tool_must_be_within_tolerance_too():
    rig = Rig(joint_tolerance=0.2, position_tolerance=0.001, drive_real=False)
    rig.sim.pace[0] = 0.0
    result = rig.go(shoulder_roll=ARM.rest[0] + 0.1)
    assert result.ending is Ending.FAILED
    assert "sim arm's tool" in result.message and "shoulder_roll" in result.message


@pytest.mark.parametrize(
    "names, values, age, words",
    [
        (["wrist_yw"], [0.1], 0, "Did you mean 'wrist_yaw'"),
        (["gripper", "wrist_yaw"], [0.01, math.nan], 0, "wrist_yaw is nan"),
        (["wrist_yaw"], [45.0], 0, "degrees"),
        (["wrist_yaw"] * 2, [0.1, 0.2], 0, "twice"),
        (["wrist_yaw"], [], 0, "1 names and 0 positions"),
        (["left_finger_slide"], [0.001], 0, "unknown joint 'left_finger_slide'"),
        (["wrist_yaw"], [0.1], 5.0, "5.0 s old"),
    ],
)
def test_a_bad_request_is_named_and_goes_nowhere(names, values, age, words):
    rig = Rig()
    for request in (rig.mirror.command_joints, rig.mirror.go_to_target):
        result = rig.finish(request(names, values, age=age))
        assert result.ending is Ending.INVALID_REQUEST and words in result.message
    assert not rig.real.goals and not rig.sim.goals
    assert rig.state.target == pytest.approx(ARM.rest)


def test_joint_states_can_be_sent_back_with_their_mimics():
    rig = Rig()
    values = box_world().arm.robot.joint_values(posture(gripper=0.02))
    move = rig.mirror.command_joints(list(values), list(values.values()))
    assert rig.finish(move).ending is Ending.OK
    assert rig.real.position[GRIPPER] == pytest.approx(0.02, abs=1e-3)


def test_a_colliding_target_is_refused_by_name_and_the_running_move_goes_on():
    rig = Rig(with_block_at(tool(posture(shoulder_roll=-0.5))[:3, 3]))
    running = rig.mirror.go_to_target(["wrist_yaw"], [0.3])
    rig.run(0.1)
    result = rig.go(shoulder_roll=-0.5, wrist_yaw=0.0)
    assert result.ending is Ending.NO_SOLUTION and "block" in result.message
    assert rig.finish(running).ending is Ending.OK
    assert rig.state.target == pytest.approx(posture(wrist_yaw=0.3))


@pytest.mark.parametrize("while_moving", [False, True])
def test_a_blocked_line_is_gone_around(while_moving):
    world = with_block_at(tool(posture(shoulder_roll=0.0))[:3, 3])
    checker = ArmScene(world)
    assert checker.collision(posture(shoulder_roll=0.0))
    rig = Rig(world)
    if while_moving:
        rig.planning_time = 0.1
        rig.mirror.command_joints(["shoulder_roll"], [1.5])
        rig.run(0.4)
    assert rig.go(shoulder_roll=-0.8).ending is Ending.OK
    assert not any(map(checker.collision, rig.real.trace))
    assert rig.real.position == pytest.approx(posture(shoulder_roll=-0.8), abs=0.02)
    assert rig.finish(rig.mirror.go_to_target(home=True)).ending is Ending.OK
    assert not any(map(checker.collision, rig.sim.trace))
    assert rig.sim.position == pytest.approx(ARM.rest, abs=0.02)


def test_a_pose_command_puts_the_tool_there_or_says_that_it_cannot():
    rig, wanted = Rig(), tool(posture(shoulder_roll=0.4, elbow_pitch=-0.7, wrist_yaw=0.3))
    assert rig.finish(rig.mirror.command_pose(wanted)).ending is Ending.OK
    rig.run(0.1)
    assert max(difference(tool(rig.real.position), wanted)) < 1e-3
    assert (
        rig.finish(rig.mirror.command_pose(from_position([2, 0, 0]))).ending is Ending.NO_SOLUTION
    )


def test_commands_in_quick_succession_all_count():
    rig = Rig()
    for name, value in (("wrist_yaw", 0.3), ("wrist_roll", 0.5), ("gripper", 0.01)):
        rig.mirror.command_joints([name], [value])
    rig.run(2)
    assert rig.real.position == pytest.approx(posture(wrist_yaw=0.3, wrist_roll=0.5, gripper=0.01))


def test_stop_latches_and_resume_moves_nothing():
    rig = Rig()
    move = rig.mirror.go_to_target(["shoulder_roll"], [-1.0])
    rig.run(0.6)
    rig.mirror.stop()
    where = rig.real.position
    assert move.result.ending is Ending.UNAVAILABLE and -1.0 < where[0] < ARM.rest[0]
    assert "resume" in rig.go(wrist_yaw=0.2).message
    assert "resume" in rig.finish(rig.mirror.grip(0.0)).message
    rig.mirror.resume()
    rig.run(1)
    assert rig.real.position == pytest.approx(where) and rig.mirror.at_target
    assert rig.go(wrist_yaw=0.2).ending is Ending.OK
    assert rig.real.position[0] == pytest.approx(where[0])


def test_a_stop_during_planning_sends_nothing():
    rig = Rig()
    rig.planning_time = 0.5
    rig.mirror.go_to_target(["wrist_yaw"], [0.5])
    rig.run(0.1)
    rig.mirror.stop()
    rig.mirror.resume()
    rig.run(2)
    assert not rig.real.goals and rig.state.target == pytest.approx(ARM.rest)


@pytest.mark.parametrize(
    "condition, words",
    [
        (None, "real arm is absent"),
        (Condition(enabled=False), "real/enable"),
        (Condition(enabled=False, fault="unplugged"), "unplugged"),
    ],
)
def test_a_driven_arm_that_is_unfit_keeps_the_other_still(condition, words):
    rig = Rig(absent=[] if condition else ["real"])
    rig.real.condition = condition
    rig.run(0.1)
    result = rig.go(wrist_yaw=0.2)
    assert result.ending is Ending.UNAVAILABLE and words in result.message
    assert not rig.sim.goals
    rig.set(drive_real=False)
    assert rig.go(wrist_yaw=0.2).ending is Ending.OK


def test_an_arm_that_dies_fails_the_move_and_halts_the_other():
    rig = Rig(silence_timeout=0.3)
    move = rig.mirror.go_to_target(["shoulder_roll"], [-1.5])
    rig.run(0.3)
    rig.sim.alive = False
    result = rig.finish(move, within=0.4)
    assert result.ending is Ending.UNAVAILABLE and "sim arm has been silent" in result.message
    rig.run(3)
    assert rig.real.position[0] > 0
    assert rig.state.target == pytest.approx(rig.real.position)


def test_an_arm_that_is_let_go_halts_and_the_other_finishes():
    rig = Rig()
    move = rig.mirror.go_to_target(["shoulder_roll"], [-1.0])
    rig.run(0.5)
    rig.set(drive_real=False)
    assert rig.finish(move).ending is Ending.OK
    assert rig.real.position[0] > 0 and rig.sim.position[0] == pytest.approx(-1.0, abs=0.02)


@pytest.mark.parametrize("pause, ending", [(20, Ending.OK), (61, Ending.FAILED)])
def test_a_paused_simulator_is_waited_for_but_not_for_ever(pause, ending):
    rig = Rig()
    move = rig.mirror.go_to_target(["wrist_yaw"], [0.5])
    rig.run(0.2)
    rig.sim.condition = Condition(paused=True)
    rig.run(pause)
    rig.sim.condition = Condition()
    assert rig.finish(move).ending is ending
    assert ("paused" in move.result.message) == (ending is Ending.FAILED)


def test_report_chooses_the_posture():
    rig = Rig(real=posture(wrist_yaw=0.1), sim=posture(wrist_yaw=0.2))
    for settings, yaw in (({}, 0.1), ({"drive_real": False}, 0.2), ({"report": "real"}, 0.1)):
        rig.set(**settings)
        assert rig.state.reported[6] == yaw
    rig.real.alive = False
    rig.run(2)
    assert rig.state.reported is None


def test_a_report_may_be_split_and_hold_strangers():
    link = Rig(absent=["sim"]).state.sim
    link.hear([*ARM.names[:7], "wheel"], [0.1] * 8, now=1.0)
    link.hear(["gripper"], [math.nan], now=1.0)
    assert "no gripper" in link.problem(Settings(), now=1.0)
    link.hear(["gripper"], [0.01], now=1.0)
    assert link.problem(Settings(), now=1.0) == ""


@pytest.mark.parametrize("name, value", [("report", "both"), ("speed", 0.0), ("speed", math.nan)])
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        Settings(**{name: value})


@pytest.mark.parametrize("pace", [1.0, 0.2])
def test_go_to_target_ends_only_when_a_halted_arm_and_its_target_stand_still(pace):
    rig = Rig(drive_real=False)
    rig.state.sim.pace = pace
    move = rig.mirror.go_to_target([ARM.names[0]], [1.0])
    rig.run(0.3)
    rig.mirror.end(move, Result(Ending.CANCELED, "cancelled"))
    settling, began = rig.mirror.go_to_target(), rig.time
    while rig.time - began < 0.25 / pace:  # It coasts on.
        rig.sim.position = rig.sim.position + np.eye(len(ARM.names))[0] * 0.002 * pace
        rig.sim.setpoint = rig.sim.position
        rig.sim.follower.stop()
        rig.run(0.01)
        assert settling.result is None
    assert rig.finish(settling).ending is Ending.OK
    assert rig.state.target == pytest.approx(rig.sim.position)
