import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import difference
from cyton_grasp_planner.ik.stack import TaskStack
from cyton_grasp_planner.ik.tasks import Gaze, Pose, Position, Posture
from cyton_grasp_planner.ik.torque import TorqueStack
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.physics.engine import Physics
from support.arms import Oracle, box_world

BENT = np.array([0.1, 0.4, 0.1, 0.7, 0.1, 0.6, 0.1, 0.02])


class Rig:
    """The Alpha in MuJoCo, given torques at 250 Hz."""

    def __init__(self, physics):
        physics.reset()
        physics.place_joints("arm", BENT)
        self.physics, self.arm, self.robot = physics, physics.servos("arm"), box_world().arm.robot
        self.control = TorqueStack(TaskStack(box_world()), armature=self.arm.armature)

    def tool(self, posture):
        return link_pose(self.robot, posture, "tool", base_pose(box_world(), "arm"))

    def run(self, tasks, seconds):
        """The postures passed, which are checked against the limits."""
        path, joints = [], self.robot.driven[:7]
        for _ in range(round(seconds / 0.004)):
            torques = self.control.torques(tasks, self.arm.position, self.arm.velocity)
            assert (np.abs(torques) <= [joint.effort for joint in joints]).all()
            self.arm.apply_torque(torques, joints=self.control.joints)
            self.physics.step(2)
            assert (np.abs(self.arm.velocity[:7]) <= [joint.velocity for joint in joints]).all()
            path.append(np.array(self.arm.position))
        assert ((path > self.robot.limits[0]) & (path < self.robot.limits[1]))[:, :7].all()
        return np.array(path)


@pytest.fixture(scope="module")
def physics():
    return Physics(box_world())


def test_with_no_task_the_arm_stands_against_gravity(physics):
    assert_allclose(Rig(physics).run([], 0.3)[-1, :7], BENT[:7], atol=1e-3)


def test_the_tool_reaches_a_point_and_looks_at_another(physics):
    rig = Rig(physics)
    sight, goal = rig.tool([0.4, 0.8, -0.3, 0.8, 0.2, 0.4, -0.1, 0.02])[:3, 2:].T
    pose = rig.tool(rig.run([Position(goal), Gaze(goal + 0.1 * sight), Posture(BENT)], 2.0)[-1])
    assert_allclose(pose[:3, 3], goal, atol=2e-4)
    assert_allclose(pose[:3, 2], sight, atol=5e-3)
    assert np.abs(rig.arm.velocity).max() < 0.02


def test_a_posture_moves_the_arm_and_not_its_tool(physics):
    rig = Rig(physics)
    pose = rig.tool(BENT)
    path = rig.run([Pose(pose), Posture({"elbow_roll": 1.0})], 1.0)
    assert path[-1, 2] > 0.5
    assert max(difference(each, pose)[0] for each in rig.tool(path)) < 5e-4


def test_a_target_under_the_table_stops_the_hand_at_its_margin(physics):
    rig, oracle = Rig(physics), Oracle(box_world())
    path = rig.run([Position((0.32, 0.0, 0.3))], 2.0)
    assert 0.005 < oracle.distance(path[::10], [p for p in oracle.pairs if "table" in p]) < 0.008


def test_joints_that_are_sent_to_their_limits_stop_short_of_them(physics):
    rig = Rig(physics)
    path = rig.run([Posture({"wrist_yaw": rig.robot.limits[1, 6]})], 2.0)
    assert path[-1, 6] > rig.robot.limits[1, 6] - 0.02


def test_bad_input_is_named():
    stack = TaskStack(box_world().arm.robot, margin=None)
    with pytest.raises(InputError, match="armature"):
        TorqueStack(stack, armature=[1, 2])
    with pytest.raises(InputError, match="velocity"):
        TorqueStack(stack).torques([], BENT, BENT * np.nan)
