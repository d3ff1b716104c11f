"""What is drawn for a grasp, the free hand's moves, and a world that came through ROS."""

import math

import numpy as np
import pytest
from std_msgs.msg import Header

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.formats.load import load_body, load_robot, load_world
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.model.world import PlacedBody
from cyton_grasp_planner.ros.scene import scene_from_message, scene_to_message
from cyton_sim_bridge.viewer import free_hand, grasp_marks
from cyton_sim_bridge.viewer.saving import world_download


@pytest.mark.parametrize("friction", [0.2, 0.5, 2.0])
def test_a_cone_opens_outward_by_the_friction_angle(friction):
    contact = Contact((0.008, 0.0, 0.0), (-1.0, 0.0, 0.0), friction)
    (cone,) = grasp_marks.friction_cones([contact], load_body("d6"))
    rays = cone.mesh.vertices - contact.position
    widest = np.arctan2(np.hypot(rays[:, 1], rays[:, 2]), rays[:, 0].round(12)).max()
    assert widest == pytest.approx(math.atan(friction))


def test_the_weakest_load_opposes_what_the_contacts_exert_least():
    die = load_body("d6")
    (pull,) = grasp_marks.weakest_load((0, 0, 1, 0, 0, 0), die)
    assert pull.mesh.bounds[0, 2] < -2 * die.torque_radius < -pull.mesh.bounds[1, 2]
    (twist,) = grasp_marks.weakest_load((0, 0, 0, 0, 0, -1), die)
    ring = twist.mesh.vertices[:12], twist.mesh.vertices[12:24]  # Its first two pieces.
    assert np.cross(*(piece.mean(axis=0) for piece in ring))[2] > 0


def test_an_off_centre_gripper_is_centred_and_grips():
    hand, die = load_robot("cyton_gripper"), PlacedBody("die", load_body("d6"))
    opened, anatomy = free_hand.eigen_posture(hand, [0.0]), free_hand.anatomy_of(hand)
    above = free_hand.hovering(hand, die) @ from_position(0.003 * anatomy.across)
    pose, met = free_hand.approach(hand, opened, above, [die])
    assert met == "die"
    grasp = free_hand.close(hand, opened, pose, die)
    assert {contact.link for contact in grasp.contacts} >= {"left_finger", "right_finger"}
    assert grasp.joints["gripper"] == pytest.approx(np.ptp(die.body.mesh.bounds[:, 0]), abs=6e-4)
    with pytest.raises(NoSolutionError, match="nothing lies ahead"):
        free_hand.approach(hand, opened, from_position((0.2, 0, 0)) @ above, [die])


def test_the_mirrors_scene_is_saved_under_the_shipped_names(tmp_path):
    original = load_world("box_world")
    name, content = world_download(
        scene_from_message(scene_to_message(original, None, Header()))[0]
    )
    assert name == "world.yaml"
    (tmp_path / name).write_bytes(content)
    saved = load_world(tmp_path / name)
    assert [each.robot.source for each in saved.robots] == [r.robot.source for r in original.robots]
    assert [each.body.name for each in saved.bodies] == [b.body.name for b in original.bodies]
