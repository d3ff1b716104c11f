import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from cyton_grasp_msgs import msg
from cyton_grasp_msgs.srv import PlanGrasps
from geometry_msgs.msg import Point
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from shape_msgs.msg import Mesh, MeshTriangle, Plane, SolidPrimitive
from std_msgs.msg import Header

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.motion.pairs import self_pairs
from cyton_grasp_planner.resources import models_dir
from cyton_grasp_planner.ros.geometry import body_from_message, body_from_shapes
from cyton_grasp_planner.ros.moveit import grasp_to_moveit, request_fields
from support import moveit_msgs
from support.planner import matrix, stamped, xyz

moveit = moveit_msgs.load()
BOX = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[0.02, 0.04, 0.06])
TURN = (0.3, -1.0, 2.0)
GRASP = msg.Grasp(
    pose=stamped("base", (1, 2, 3), TURN),
    pregrasp_pose=stamped("base", (1, 2.03, 3.04), TURN),
    pregrasp_joints=JointState(name=["finger", "follower"], position=[0.04, 0.04]),
    squeeze=JointState(name=["finger", "follower"], position=[-0.01, -0.01]),
    epsilon=0.2,
)


def test_a_grasp_becomes_moveits(monkeypatch):
    monkeypatch.setitem(sys.modules, "moveit_msgs.msg", moveit)
    flange_from_hand = stamped("", (0, 0, 0.1), (0, 0, -0.785)).pose
    grasp = grasp_to_moveit(
        GRASP, {"finger": (0.0, 0.04)}, name="g", object_id="can", parent_from_hand=flange_from_hand
    )
    assert (grasp.id, grasp.grasp_quality, grasp.allowed_touch_objects) == ("g", 0.2, ["can"])
    assert grasp.grasp_pose.header.frame_id == "base"
    hand = matrix(grasp.grasp_pose.pose) @ matrix(flange_from_hand)
    assert hand == pytest.approx(matrix(GRASP.pose.pose))
    for posture, value in ((grasp.pre_grasp_posture, 0.04), (grasp.grasp_posture, 0.0)):
        assert (posture.joint_names, list(posture.points[0].positions)) == (["finger"], [value])
    for move, direction, length in (
        (grasp.pre_grasp_approach, (0, -0.6, -0.8), 0.05),
        (grasp.post_place_retreat, (0, 0.6, 0.8), 0.05),
        (grasp.post_grasp_retreat, (0, 0, 1), 0.08),
    ):
        assert move.direction.header.frame_id == "base"
        assert xyz(move.direction.vector) == pytest.approx(direction)
        assert 0 < move.min_distance < move.desired_distance == pytest.approx(length)
    with pytest.raises(InputError, match="unknown joint 'thumb'"):
        grasp_to_moveit(GRASP, {"thumb": (0, 1)})


def test_without_moveit_the_error_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "moveit_msgs.msg", None)
    with pytest.raises(InputError, match="moveit_msgs is not installed"):
        grasp_to_moveit(GRASP, {})


def test_collision_objects_become_a_request():
    triangle = Mesh(
        vertices=[Point(), Point(x=0.1), Point(y=0.2)],
        triangles=[MeshTriangle(vertex_indices=[0, 1, 2])],
    )
    target = moveit.CollisionObject(
        id="tool",
        header=Header(frame_id="camera"),
        pose=GRASP.pose.pose,
        primitives=[BOX],
        primitive_poses=[stamped("", (0, 0, -1), (0, 0, np.pi / 2)).pose],
        meshes=[triangle],
    )
    wall = moveit.CollisionObject(
        id="wall",
        header=Header(frame_id="room"),
        planes=[Plane(coef=[-2.0, 0.0, 0.0, 1.0])],
        plane_poses=[stamped("", (0.25, 0, 0)).pose],
    )
    request = PlanGrasps.Request(**request_fields(target, [target, wall]))
    request = deserialize_message(serialize_message(request), PlanGrasps.Request)
    assert (request.pose.header.frame_id, request.pose.pose) == ("camera", GRASP.pose.pose)
    bounds = body_from_shapes(request.shapes, ["", ""]).mesh.bounds
    assert bounds == pytest.approx(np.array([[-0.02, -0.01, -1.03], [0.1, 0.2, 0]]))
    assert request.obstacle_frames == ["room"]
    slab = body_from_message(request.obstacles[0], "wall").body.mesh.bounds
    assert slab[:, 0] == pytest.approx([0.75, 0.76])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "no shapes"),
        ({"planes": [Plane()]}, "plane"),
        ({"primitives": [BOX], "operation": moveit.CollisionObject.REMOVE}, "ADD"),
        ({"primitives": [BOX], "mesh_poses": [GRASP.pose.pose]}, "1 mesh_poses for 0 meshes"),
    ],
)
def test_a_bad_collision_object_is_named(fields, cause):
    with pytest.raises(InputError, match=f"'can'.*{cause}"):
        request_fields(moveit.CollisionObject(id="can", **fields))


def test_the_srdf_and_the_controllers_describe_the_shipped_arm():
    robot, folder = load_robot("cyton_alpha", visuals=False), models_dir() / "moveit"
    srdf = ElementTree.parse(folder / "cyton_alpha.srdf").getroot()
    assert srdf.get("name") == robot.name
    chain = srdf.find("group[@name='arm']/chain").attrib
    assert chain == {"base_link": robot.base_link, "tip_link": robot.arm.hand_base}
    assert srdf.find("end_effector").get("parent_link") == robot.arm.hand_base
    hand = {joint.name for joint in robot.subtree(robot.arm.hand_base).moving}
    assert {joint.get("name") for joint in srdf.find("group[@name='hand']")} == hand
    for joint in srdf.findall("group_state/joint"):
        robot.joint(joint.get("name")).check(float(joint.get("value")))
    for joint in srdf.find("group_state[@name='rest']"):
        assert float(joint.get("value")) == pytest.approx(robot.arm.rest[joint.get("name")])

    names = [link.name for link in robot.links]
    pairs = set(map(frozenset, combinations([k.name for k in robot.links if k.collisions], 2)))
    checked = {frozenset((names[pair["a"]], names[pair["b"]])) for pair in self_pairs(robot)}
    disabled = srdf.findall("disable_collisions")
    assert {frozenset((e.get("link1"), e.get("link2"))) for e in disabled} == pairs - checked

    manager = yaml.safe_load((folder / "moveit_controllers.yaml").read_text())
    manager = manager["moveit_simple_controller_manager"]
    assert {f"{name}/{manager[name]['action_ns']}" for name in manager["controller_names"]} == {
        "arm_controller/follow_joint_trajectory",
        "gripper_controller/gripper_cmd",
    }
    joints = manager["arm_controller"]["joints"] + manager["gripper_controller"]["joints"]
    assert joints == [joint.name for joint in robot.driven]
