"""The simulator as a process. What it shares with the driver is in test_arm_interface.py."""

import math

import pytest
from cyton_grasp_msgs.msg import ArmStatus, BodyPoses, ContactForces, Status
from cyton_grasp_msgs.srv import SetBodyPose
from geometry_msgs.msg import Point, Pose, Quaternion
from std_srvs.srv import Trigger

from support.processes import start_node
from support.ros import Client

TABLE_TOP = 0.4


@pytest.fixture(scope="module")
def sim():
    node = start_node("cyton_sim_bridge", "simulator", namespace="physics", frame_prefix="left/")
    with node, Client("physics") as client:
        yield client
        assert node.stop() == 0


def put(sim, body, x, y, z, w=1.0):
    pose = Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(w=w))
    return sim.call(SetBodyPose, "sim/set_body_pose", body=body, pose=pose).status


def wait_for_d6(sim, *position):
    def arrived(scene):
        at = scene.poses[scene.names.index("d6")].position
        return math.dist((at.x, at.y, at.z), position) < 1e-3

    return sim.receive(BodyPoses, "sim/scene", arrived)


def test_a_placed_die_falls_to_the_table_and_a_reset_brings_it_back(sim):
    scene = sim.receive(BodyPoses, "sim/scene")
    assert scene.header.frame_id == "left/world"
    assert scene.names == ["table", "d4", "d6", "d8", "d10", "d12", "d20"]
    start = scene.poses[2].position
    assert put(sim, "d6", 0.5, 0.0, TABLE_TOP + 0.03).code == Status.OK
    wait_for_d6(sim, 0.5, 0.0, TABLE_TOP + 0.008)
    assert sim.call(Trigger, "sim/reset").success
    wait_for_d6(sim, start.x, start.y, start.z)


def test_contacts_carry_the_weight_of_a_resting_die(sim):
    weight = 0.016**3 * 1200 * 9.81

    def bears_it(message):
        forces = [c.force.z for c in message.contacts if (c.first, c.second) == ("table", "d6")]
        return sum(forces) == pytest.approx(weight, rel=0.01)

    assert sim.receive(ContactForces, "sim/contacts", bears_it).header.frame_id == "left/world"


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (("d66", 0.5, 0.0, 0.5), "Did you mean 'd6'"),
        (("table", 0.5, 0.0, 0.005), "inside"),
        (("d6", math.nan, 0.0, 0.5), "pose.position"),
        (("d6", 0.5, 0.0, 0.5, 0.0), "pose.orientation"),
        (("d6", 500.0, 0.0, 408.0), "millimetres"),
        (("d6", 0.5, 0.0, TABLE_TOP), "8.0 mm inside 'table'"),
    ],
)
def test_a_bad_placement_is_refused_with_its_cause(sim, request_, words):
    status = put(sim, *request_)
    assert status.code == Status.INVALID_REQUEST and words in status.message
    assert sim.receive(ArmStatus, "sim/status", latched=True).enabled


@pytest.mark.parametrize(
    ("text", "words"),
    [(None, "no such file"), ("version: 1\nbodies: [{name: die, model: d7}]", "d7")],
)
def test_a_bad_world_is_named_and_the_node_exits_with_2(tmp_path, text, words):
    world = tmp_path / "lab.yaml"
    if text:
        world.write_text(text)
    with start_node("cyton_sim_bridge", "simulator", world=world) as node:
        assert node.wait() == 2
        assert "lab.yaml" in node.output and words in node.output
        assert "Traceback" not in node.output
