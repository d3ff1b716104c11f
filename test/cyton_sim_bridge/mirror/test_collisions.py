"""Given paths: which collide, and which only touch as a pick must."""

import numpy as np
import pytest

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.motion.pick import plan_pick
from cyton_grasp_planner.motion.place import plan_place
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_sim_bridge.mirror.clearance import check_path
from cyton_sim_bridge.mirror.outcome import Ending
from cyton_sim_bridge.mirror.scene import Edit, Scene
from support.mirror_rig import ARM, GRIPPER, Rig, box_world, posture, tool, with_block_at

IN_THE_WAY = tool(posture(shoulder_roll=0.0))[:3, 3]
SWING = Goal(["shoulder_roll"], [Waypoint(2.0, [-0.8])])


@pytest.fixture(scope="module")
def pick():
    return plan_pick(box_world(), "d6", ARM.rest)


def goal_of(trajectory):
    columns = trajectory.times, trajectory.positions, trajectory.velocities
    return Goal(trajectory.joint_names, [Waypoint(*row) for row in zip(*columns, strict=True)])


def carry_out(rig, steps):
    for step in steps:
        if step.trajectory:
            result = rig.finish(rig.mirror.follow(goal_of(step.trajectory)))
            assert result.ending is Ending.OK, f"{step.stage}: {result.message}"
        else:
            names = {part: [name] for part in ("hold", "release") if (name := getattr(step, part))}
            rig.state.edit_scene(Edit(**names))


@pytest.mark.parametrize("fixed", [False, True])
def test_a_path_through_a_body_is_refused_by_name_and_the_running_move_goes_on(fixed):
    rig = Rig(with_block_at(IN_THE_WAY, fixed=fixed))
    running = rig.mirror.follow(Goal(["wrist_yaw"], [Waypoint(1.0, [0.1])]))
    rig.run(0.2)
    result = rig.finish(rig.mirror.follow(SWING))
    assert result.ending is Ending.NO_SOLUTION and "block" in result.message
    assert rig.finish(running).ending is Ending.OK and len(rig.real.goals) == 1


def test_the_check_can_be_switched_off():
    rig = Rig(with_block_at(IN_THE_WAY), check_collisions=False)
    assert rig.finish(rig.mirror.follow(SWING)).ending is Ending.OK
    assert rig.go(shoulder_roll=0.0).ending is Ending.OK


def test_a_curve_is_checked_between_its_points():
    rig = Rig(with_block_at(tool(posture(shoulder_roll=0.2))[:3, 3]))
    here = ARM.rest[0]
    points = [Waypoint(0.1, [here], [0]), Waypoint(0.3, [here - 0.08], [-0.8])]
    result = rig.finish(
        rig.mirror.follow(Goal(["shoulder_roll"], [*points, Waypoint(6, [here], [0])]))
    )
    assert result.ending is Ending.NO_SOLUTION


def test_the_way_of_an_arm_that_is_apart_is_checked_too():
    rig = Rig(with_block_at(IN_THE_WAY), sim=posture(shoulder_roll=-0.8))
    result = rig.finish(rig.mirror.follow(Goal(["shoulder_roll"], [Waypoint(3.0, [0.9])])))
    assert result.ending is Ending.NO_SOLUTION and not rig.real.goals


def test_verdicts_agree_with_dense_sampling():
    world = with_block_at(IN_THE_WAY, side=0.08, fixed=True)
    rig, chance, verdicts = Rig(world), np.random.default_rng(0), []
    checker, model = ArmScene(world), rig.state.model
    for _ in range(25):
        end = model.with_hand(ARM.rest + chance.uniform(-0.6, 0.6, 8), ARM.rest)
        end[0] = chance.uniform(-1.0, 0.5)
        touches = any(map(checker.collision, np.linspace(ARM.rest, end, 400)))
        try:
            check_path(model, rig.state.scene, np.array([ARM.rest, end]), grasping=False)
        except NoSolutionError:
            verdicts.append(True)
        else:
            verdicts.append(False)
        assert verdicts[-1] == touches
    assert 2 < sum(verdicts) < 23


@pytest.mark.parametrize("told", [True, False])
def test_a_pick_and_place_passes_whether_or_not_the_scene_is_told_of_the_grip(pick, told):
    rig = Rig(drive_sim=False)
    carry_out(rig, [step for step in pick.steps if told or step.trajectory])
    if told:
        carry_out(rig, plan_place(box_world(), pick, rig.state.target, home=True))


def test_a_rehearsed_pick_and_place_is_performed(pick):
    rig = Rig(rehearse=True)
    carry_out(rig, pick.steps)
    carry_out(rig, plan_place(box_world(), pick, rig.state.target))
    rig.run(0.1)
    assert rig.finish(rig.mirror.perform()).ending is Ending.OK
    assert [goal.points for goal in rig.real.goals] == [goal.points for goal in rig.sim.goals]


def test_one_path_may_approach_close_lift_and_put_back(pick):
    model, route = Rig().state.model, pick.route
    lift = route.lift.copy()
    lift[:, GRIPPER] = 0.008
    path = np.vstack([route.approach, lift, lift[::-1], route.approach[::-1]])
    check_path(model, Scene(box_world()), path, grasping=True)


def test_a_held_die_may_leave_the_table_by_small_steps_but_not_be_pressed_into_it(pick):
    rig = Rig(drive_sim=False)
    carry_out(rig, pick.steps[:-1])
    model, here = rig.state.model, rig.state.target
    down = model.nearby(from_position([0, 0, -0.004]) @ tool(here), here)
    result = rig.finish(rig.mirror.follow(Goal(ARM.names[:7], [Waypoint(1.0, down[:7])])))
    assert result.ending is Ending.NO_SOLUTION and "table" in result.message
    for share in np.linspace(0.01, 1, 5):
        step = here + share * (pick.route.lift[1] - here)
        assert rig.finish(rig.mirror.command_joints(ARM.names[:7], step[:7])).ending is Ending.OK
