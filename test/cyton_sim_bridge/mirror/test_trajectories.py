"""Given trajectories, and the gripper."""

import math

import numpy as np
import pytest

from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody
from cyton_hw_driver.following.goal import Code, Goal, Waypoint
from cyton_sim_bridge.mirror.outcome import Ending
from cyton_sim_bridge.mirror.scene import Edit
from support.mirror_rig import ARM, GRIPPER, Rig

WAVE = Goal(["wrist_yaw"], [Waypoint(0.0, [0.0]), Waypoint(1.0, [0.8]), Waypoint(2.0, [0.2])])


def test_both_arms_get_the_same_goal_and_the_target_runs_along_it():
    rig = Rig()
    move = rig.mirror.follow(WAVE)
    rig.run(1.5)
    assert rig.state.target[6] == pytest.approx(0.5, abs=0.02) and not rig.mirror.at_target
    assert rig.finish(move).trajectory_code is Code.SUCCESSFUL
    assert rig.real.goals == rig.sim.goals == [WAVE]
    assert rig.state.target[6] == 0.2 and rig.mirror.at_target


def test_an_arm_that_is_apart_is_first_brought_to_the_start():
    apart = ARM.rest
    apart[6] = -1.0
    rig = Rig(sim=apart)
    assert rig.finish(rig.mirror.follow(WAVE)).ending is Ending.OK
    assert rig.real.goals == [WAVE] and rig.sim.goals[1:] == [WAVE]
    real, sim = (np.array(arm.trace)[-200:, 6] for arm in (rig.real, rig.sim))
    assert real == pytest.approx(sim, abs=0.02)


@pytest.mark.parametrize(
    "goal, code, words",
    [
        (Goal(["elbow"], [Waypoint(1, [0])]), Code.INVALID_JOINTS, "'elbow'"),
        (Goal(["wrist_yaw"], [Waypoint(1, [math.nan])]), Code.INVALID_GOAL, "wrist_yaw is nan"),
        (Goal(["wrist_yaw"], [Waypoint(0.1, [1.0])]), Code.INVALID_GOAL, "speed limit"),
        (Goal(["wrist_yaw"], [Waypoint(1, [0.1])], delay=-9), Code.OLD_HEADER_TIMESTAMP, "old"),
    ],
)
def test_a_bad_trajectory_reaches_neither_arm(goal, code, words):
    rig = Rig()
    result = rig.finish(rig.mirror.follow(goal))
    assert result.trajectory_code is code and words in result.message
    assert not rig.real.goals and not rig.sim.goals


def test_an_arm_that_fails_passes_on_its_code_and_reason():
    rig = Rig(divergence_limit=1.0)
    rig.sim.pace[6] = 0.0
    result = rig.finish(rig.mirror.follow(WAVE))
    assert result.trajectory_code is Code.GOAL_TOLERANCE_VIOLATED
    assert "the sim arm failed: wrist_yaw" in result.message


def test_the_gripper_and_the_arm_move_side_by_side_but_a_shared_joint_preempts():
    rig = Rig()
    wave, grip = rig.mirror.follow(WAVE), rig.mirror.grip(0.01)
    assert rig.finish(grip).ending is Ending.OK and wave.result is None
    assert rig.go(wrist_yaw=-0.2).ending is Ending.OK
    assert "preempted" in wave.result.message
    assert rig.sim.position[6:] == pytest.approx([-0.2, 0.01], abs=1e-3)


@pytest.mark.parametrize("by_trajectory", [False, True])
def test_a_stall_is_a_success_and_the_squeeze_outlasts_other_moves(by_trajectory):
    rig = Rig(report="sim")
    rig.sim.narrowest = 0.016
    squeeze = Goal(["gripper"], [Waypoint(0.6, [0.01])])
    result = rig.finish(rig.mirror.follow(squeeze) if by_trajectory else rig.mirror.grip(0.01))
    assert result.ending is Ending.OK and "sim: gripper stalled" in result.message
    assert rig.state.stalled and rig.state.gap == 0.016 and rig.mirror.at_target

    assert rig.finish(rig.mirror.follow(WAVE)).ending is Ending.OK
    assert rig.finish(rig.mirror.go_to_target(home=True)).ending is Ending.OK
    rig.mirror.follow(Goal(["wrist_yaw", "gripper"], [Waypoint(1.0, [0.5, 0.01])]))
    rig.run(0.5)
    rig.mirror.stop()
    rig.mirror.resume()
    rig.run(0.5)
    assert rig.go(wrist_yaw=0.0).ending is Ending.OK
    assert [arm.setpoint[GRIPPER] for arm in rig.arms.values()] == pytest.approx([0.01, 0.01])

    assert rig.finish(rig.mirror.grip(0.028)).ending is Ending.OK
    assert not rig.state.stalled


def test_a_gripper_that_cannot_open_is_no_stall():
    closed = ARM.rest
    closed[GRIPPER] = 0.0
    rig = Rig(real=closed, sim=closed)
    rig.real.pace[GRIPPER] = 0.0
    result = rig.finish(rig.mirror.grip(0.02))
    assert result.ending is Ending.FAILED and "real arm's gripper" in result.message


def test_a_body_between_closed_fingers_does_not_block_the_arm():
    rig = Rig(drive_sim=False)  # The real arm cannot tell that it stalls.
    between = rig.state.model.tool_pose(ARM.rest) @ from_position([0, 0, 0.003])
    cube = PlacedBody("cube", Body("cube", (Shape(Box((0.016,) * 3)),)), between)
    rig.state.edit_scene(Edit(add=[cube]))
    assert rig.finish(rig.mirror.grip(0.005)).ending is Ending.OK
    assert rig.go(shoulder_roll=ARM.rest[0] + 0.01).ending is Ending.OK
