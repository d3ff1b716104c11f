"""The scene's edits, and the frames that a world makes."""

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_position, from_rpy
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_sim_bridge.mirror.frames import Frames
from cyton_sim_bridge.mirror.scene import Edit, Scene
from support.mirror_rig import ARM, box_world

TOOL = from_rpy([0.3, 0.1, 0.45], [3.0, 0.2, 0.5])


def test_a_held_body_goes_with_the_hand_and_stays_where_it_is_released():
    before = box_world().body("d6").world_from_body
    scene = Scene(box_world()).edited(Edit(hold=["d6"]), TOOL)
    assert scene.observed({"d6": np.eye(4)}) is scene
    motion = from_rpy([0.0, 0.1, 0.05], [0, 0, 1.0])
    scene = scene.edited(Edit(release=["d6"]), motion @ TOOL)
    assert scene.held is None
    assert scene.world.body("d6").world_from_body == pytest.approx(motion @ before)


def test_trembling_is_no_change_but_creeping_adds_up():
    scene = first = Scene(box_world())
    start = box_world().body("d8").world_from_body
    assert scene.observed({"d8": from_position([5e-6, 0, 0]) @ start, "cat": start}) is scene
    for step in range(100):
        scene = scene.observed({"d8": from_position([5e-6 * step, 0, 0]) @ start})
    assert scene.world.body("d8").world_from_body[0, 3] - start[0, 3] > 4e-4
    assert scene.world.body("d8").body is first.world.body("d8").body


@pytest.mark.parametrize(
    "edit, words",
    [
        (Edit(remove=["d7"]), "remove: unknown body 'd7'"),
        (Edit(add=[box_world().body("d4")]), "'d4' is taken"),
        (Edit(hold=["table"]), "'table' is fixed"),
        (Edit(hold=["d8"]), "already holds 'd6'"),
        (Edit(release=["d8"]), "'d8' is not held"),
        (Edit(move={"d6": TOOL}), "'d6' is held"),
    ],
)
def test_an_edit_that_cannot_apply_says_why(edit, words):
    scene = Scene(box_world()).edited(Edit(hold=["d6"]), TOOL)
    with pytest.raises(InputError, match=words):
        scene.edited(edit, TOOL)


def test_removing_the_held_body_empties_the_hand():
    scene = Scene(box_world()).edited(Edit(hold=["d6"]), TOOL).edited(Edit(remove=["d6"]), TOOL)
    assert scene.held is None and len(scene.world.bodies) == len(box_world().bodies) - 1


def test_the_frames_make_one_tree_that_agrees_with_forward_kinematics():
    world, posture = box_world(), ARM.rest * 0.7
    frames = Frames(world, "left_")
    edges = [(e.child, (e.parent, e.parent_from_child)) for e in frames.static]
    moving = zip(frames.moving, frames.moving_poses(posture), strict=True)
    edges += [(child, (parent, pose)) for (parent, child), pose in moving]
    above = dict(edges)
    assert len(above) == len(edges) == sum(len(placed.robot.links) for placed in world.robots)

    def in_world(frame):
        return np.eye(4) if frame == "left_world" else in_world(above[frame][0]) @ above[frame][1]

    robot = world.arm.robot
    expected = link_poses(robot, posture, base_pose(world, "arm"))
    for link, pose in zip(robot.links, expected, strict=True):
        assert in_world(f"left_{link.name}") == pytest.approx(pose)
    assert frames.world_from("left_base_link", "f")[:3, 3] == pytest.approx([0.03, 0, 0.43])
    with pytest.raises(InputError, match="f: unknown fixed frame 'left_tool'"):
        frames.world_from("left_tool", "f")
