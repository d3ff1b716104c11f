from dataclasses import replace

import mujoco
import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_rpy
from cyton_grasp_planner.kinematics.dynamics import Dynamics
from cyton_grasp_planner.model.robot import Inertial, Joint, Link
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.physics.builder import compile_world
from cyton_grasp_planner.physics.servo import stiff_servo
from support.arms import box_world, odd_arm, panda, random_postures


@pytest.mark.parametrize("name", ["alpha", "odd", "panda"])
def test_torques_and_mass_matrix_match_mujoco(name, request):
    if name == "panda":
        robot = panda(request.getfixturevalue("shared"))
    else:
        robot = box_world().arm.robot if name == "alpha" else odd_arm(1)
    base, rng = from_rpy((1, 2, 3), (0.4, -0.7, 1.0)), np.random.default_rng(0)
    world = World((PlacedRobot("arm", robot, base),))
    compiled = compile_world(world, None, False, lambda mesh: [mesh.hull.vertices], stiff_servo)
    model, data = compiled.model, mujoco.MjData(compiled.model)
    model.dof_armature[:] = 0
    dofs, (gears, offsets) = model.jnt_dofadr[compiled.joints["arm"]], robot.coupling
    dynamics, expected = Dynamics(robot, base), np.zeros(model.nv)
    for posture in random_postures(robot, 10):
        velocity, acceleration = rng.normal(0, 3, (2, len(posture)))
        data.qpos[dofs], data.qvel[dofs] = gears @ posture + offsets, gears @ velocity
        mujoco.mj_forward(model, data)
        data.qacc[dofs] = gears @ acceleration
        mujoco.mj_rne(model, data, 1, expected)
        torques = dynamics.torques(posture, velocity, acceleration)
        np.testing.assert_allclose(torques, expected[dofs] @ gears, rtol=1e-5, atol=1e-5)
        split = dynamics.mass_matrix(posture) @ acceleration + dynamics.torques(posture, velocity)
        np.testing.assert_allclose(split, torques, atol=1e-10)
    assert bool(dynamics.estimated) == (name != "alpha")


def test_a_payload_weighs_as_a_link_fixed_there_would():
    robot, pose = odd_arm(0), from_rpy((0.1, 0, 0.2), (1, 2, 0.5))
    weight = Inertial(2.0, np.array([0.01, 0.02, 0.0]), np.diag([0.02, 0.03, 0.04]))
    longer = replace(
        robot,
        links=(*robot.links, Link("weight", inertial=weight)),
        joints=(*robot.joints, Joint("weld", "fixed", "l9", "weight", pose)),
    )
    state = np.random.default_rng(0).normal(size=(3, 5, len(robot.driven)))
    carrying = Dynamics(robot, payload=("l9", pose, weight))
    np.testing.assert_allclose(carrying.torques(*state), Dynamics(longer).torques(*state))
    with pytest.raises(InputError, match="takes 7 joint values"):
        carrying.torques([0.0])
