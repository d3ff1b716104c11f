import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_quaternion, transform_points
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.motion.pick import plan_pick
from cyton_grasp_planner.physics.engine import Physics
from cyton_hw_driver.boards import arm_file, shipped_arms
from cyton_hw_driver.config.arm import load_arm
from cyton_hw_driver.following.follower import Follower
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_sim_bridge.arm_worlds import load_world_for
from cyton_sim_bridge.simulation.simulator import Simulator


@pytest.fixture(scope="module", params=["cyton_gamma_300", "cyton_gamma_1500"])
def arm(request):
    return load_robot(request.param)


def test_forward_kinematics_matches_the_reference(arm, shared):
    reference = json.loads((shared / "data/cyton_fk.json").read_text())["models"][arm.name]
    assert len(reference["cases"]) == 20
    for case in [*reference["cases"], *reference["named"].values()]:
        for link, key in (("link7", "flange"), ("tool", "tool")):
            pose = link_pose(arm, arm.posture([*case["q"], 0]), link)
            assert_allclose(pose, from_quaternion(**case[key]), atol=1e-6, rtol=0)
    limits = [[joint[key] for joint in reference["joints"]] for key in ("lower", "upper")]
    assert_allclose(arm.limits[:, :7], limits, atol=1e-5)


def test_the_model_and_the_driver_agree(arm):
    joints = load_arm(arm_file(arm.name)).joints
    for ours, rest, theirs in zip(arm.driven, arm.rest, joints, strict=True):
        assert (ours.name, ours.lower, ours.upper) == (theirs.name, theirs.lower, theirs.upper)
        assert (ours.velocity, rest) == (theirs.max_speed, theirs.rest)


def test_the_gripper_joint_is_the_gap_about_the_tool(arm):
    posture = arm.posture({"gripper": 0.02})
    tool = link_pose(arm, posture, "tool")[:3, 3]
    for name, side in (("left_finger", 1), ("right_finger", -1)):
        mesh = Mesh.join([shape.mesh for shape in arm.link(name).collisions])
        points = transform_points(link_pose(arm, posture, name), mesh.vertices) - tool
        assert (side * points[:, 0]).min() == pytest.approx(0.01)


def test_the_arm_lifts_a_die_in_its_world(arm):
    world = load_world_for("", arm.name, visuals=False)
    simulator = Simulator(Physics(world))
    follower = Follower(simulator.arm, simulator)
    height = simulator.physics.body_pose("d6")[2, 3]
    for step in plan_pick(world, "d6", world.arm.posture).steps:
        if path := step.trajectory:
            points = map(Waypoint, path.times.tolist(), path.positions.tolist())
            motion = follower.submit(Goal(path.joint_names, list(points)))
            while motion.outcome is None:
                simulator.advance(0.05, follower)
    simulator.advance(2.0, follower)
    assert simulator.physics.body_pose("d6")[2, 3] - height > 0.05
    assert np.abs(simulator.read().position - simulator.read().setpoint)[:7].max() < 0.01


def test_each_of_the_drivers_arms_has_a_world():
    for name in shipped_arms():
        assert load_world_for("", name, visuals=False).arm.robot.name == name


def test_a_world_with_another_arm_is_refused():
    with pytest.raises(InputError, match="is cyton_alpha, but the driver's is cyton_gamma_300"):
        load_world_for("box_world", "cyton_gamma_300")
    with pytest.raises(InputError, match="only one of them has elbow_roll, shoulder_yaw"):
        load_world_for("gamma_300_world", "cyton_gamma_1500")
    with pytest.raises(InputError, match="Did you mean 'cyton_gamma_300'"):
        load_world_for("", "gamma_300")
    own_file = str(arm_file("cyton_gamma_300"))
    assert load_world_for("gamma_300_world", "cyton_alpha", own_file).bodies
