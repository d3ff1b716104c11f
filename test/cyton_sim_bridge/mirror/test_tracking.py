"""Bodies and the base, kept in step with the room by a tracker or by teaching."""

import math

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import IDENTITY, from_position, from_rpy
from cyton_sim_bridge.mirror.frames import Frames
from cyton_sim_bridge.mirror.outcome import Ending
from cyton_sim_bridge.mirror.scene import Edit
from cyton_sim_bridge.mirror.settings import Settings
from cyton_sim_bridge.mirror.tracking import Tracking, check_tracks, teach
from support.mirror_rig import ARM, Rig, box_world, posture, tool, with_block_at

QUARTER_TURN = from_rpy([1, 0, 0], [0, 0, math.pi / 2])


def tracked(rig):
    frames = Frames(rig.state.scene.world, "")
    return Tracking(rig.state, frames), frames


def test_a_sighting_is_carried_down_from_the_world_or_across_from_a_map():
    rig = Rig()
    tracking, _ = tracked(rig)
    tracking.hear("world", "camera", QUARTER_TURN)
    assert tracking.see("d6", "camera", from_position([0.2, 0, 0.4]))
    assert rig.state.scene.pose_of("d6")[:3, 3] == pytest.approx([1, 0.2, 0.4])
    assert not tracking.see("d6", "camera", from_position([0.2001, 0, 0.4]))
    tracking.hear("map", "world", QUARTER_TURN)
    tracking.hear("map", "tag", from_position([1, 0.5, 0]))
    tracking.see("d6", "tag", IDENTITY)
    assert rig.state.scene.pose_of("d6")[:3, 3] == pytest.approx([0.5, 0, 0])


def test_a_frame_that_is_loose_or_in_a_loop_is_named():
    tracking, _ = tracked(Rig())
    tracking.hear("a", "b", IDENTITY)
    tracking.hear("b", "a", IDENTITY)
    for frame in ("a", "nowhere"):
        with pytest.raises(InputError, match=repr(frame)):
            tracking.see("d6", frame, IDENTITY)


def test_odometry_carries_the_arm_its_frames_and_its_collision_checks():
    rig = Rig(with_block_at(tool(posture(shoulder_roll=0.7))[:3, 3] - [0.3, 0, 0]))
    tracking, frames = tracked(rig)
    assert not tracking.see("base", "odom", QUARTER_TURN, odometry=True)
    assert tracking.see("base", "odom", QUARTER_TURN @ from_position([-0.3, 0, 0]), odometry=True)
    assert rig.state.model.tool_pose(ARM.rest)[:3, 3] == pytest.approx(
        tool(ARM.rest)[:3, 3] - [0.3, 0, 0]
    )
    assert frames.world_from("base_link", "")[0, 3] == pytest.approx(-0.27)
    result = rig.finish(rig.mirror.command_joints(["shoulder_roll"], [0.7]))
    assert result.ending is Ending.NO_SOLUTION and "block" in result.message


def test_a_held_body_ignores_its_tracker():
    rig = Rig()
    rig.state.edit_scene(Edit(hold=["d6"]))
    assert not tracked(rig)[0].see("d6", "", QUARTER_TURN)


@pytest.mark.parametrize(
    "text", ["d6", "d6=tf", "d6=gps:x", "d6=tf:a,d6=tf:b", "d7=tf:a", "arm=tf:a"]
)
def test_a_bad_track_is_refused(text):
    with pytest.raises(InputError, match="track"):
        check_tracks(Settings(track=text), box_world())


def test_teaching_puts_a_point_of_the_body_at_the_real_arms_tool():
    where = posture(shoulder_roll=0.2)
    rig, point = Rig(real=where, absent=["sim"], drive_sim=False), np.array([0.004, 0, 0.002])
    pose = teach(rig.state, "d6", point, keep_height=False, turn=True)
    assert pose[:3] @ [*point, 1] == pytest.approx(tool(where)[:3, 3])
    heading = tool(where)[:2, 0] / np.linalg.norm(tool(where)[:2, 0])
    assert pose[:2, 0] == pytest.approx(heading) and pose[2, 2] == pytest.approx(1)
    assert rig.state.scene.pose_of("d6") == pytest.approx(pose)
    slid = teach(rig.state, "d8", np.zeros(3), keep_height=True, turn=False)
    assert slid[:3, 3] == pytest.approx([*tool(where)[:2, 3], 0.4075])
    with pytest.raises(InputError, match="finite"):
        teach(rig.state, "d8", np.full(3, math.nan), keep_height=True, turn=False)
