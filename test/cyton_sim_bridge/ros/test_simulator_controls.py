"""Pausing, editing and driving a simulator process, and the mirror's scene that follows it."""

import math

import pytest
from control_msgs.action import FollowJointTrajectory
from cyton_grasp_msgs.msg import Body, BodyPoses, Robot, Scene, SimState, Status
from cyton_grasp_msgs.srv import (
    EditScene,
    MountRobot,
    SetBodyPose,
    SetControl,
    SpawnBody,
    StepSimulation,
    TakeAway,
)
from geometry_msgs.msg import Point, Pose, Twist, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.duration import Duration
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from support.processes import start_node
from support.ros import Client

NAME = "<b>*die* & co"


@pytest.fixture(scope="module")
def graph():
    options = {"namespace": "controls"}
    with (
        start_node("cyton_sim_bridge", "simulator", paused=True, **options) as simulator,
        start_node("cyton_sim_bridge", "mirror", drive_real=False, **options),
        Client("controls") as client,
    ):
        yield client
        assert simulator.stop() == 0 and "Traceback" not in simulator.output


@pytest.fixture
def sim(graph):
    assert graph.call(Trigger, "sim/pause").success and graph.call(Trigger, "sim/restart").success
    scene(graph, lambda message: not message.simulated_only and "d6" in names(message))
    return graph


def at(x, y, z):
    return Pose(position=Point(x=float(x), y=float(y), z=float(z)))


def step(sim, seconds):
    reply = sim.call(StepSimulation, "sim/step", seconds=seconds)
    assert reply.status.code == Status.OK, reply.status.message
    return reply.time


def scene(sim, accept):
    return sim.receive(Scene, "scene", accept, latched=True)


def names(message):
    return {each.name: each for each in (*message.robots, *message.bodies)}


def state(sim, accept):
    return sim.receive(SimState, "sim/state", accept, latched=True)


def set_parameter(sim, node, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return sim.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def joint(sim, name, topic="sim/joint_states"):
    message = sim.receive(JointState, topic)
    return message.position[message.name.index(name)]


def move_wrist(sim, action, to):
    point = JointTrajectoryPoint(positions=[to], time_from_start=Duration(seconds=0.5).to_msg())
    trajectory = JointTrajectory(joint_names=["wrist_yaw"], points=[point])
    return sim.run_action(FollowJointTrajectory, action, trajectory=trajectory)


def test_a_step_is_exact_and_the_clock_stands_still_after_it(sim):
    spawned = sim.call(SpawnBody, "sim/spawn", body=Body(name=NAME, pose=at(2, 0, 1)), model="d6")
    assert spawned.status.code == Status.OK
    began = step(sim, 0.0)
    assert step(sim, 0.29) == pytest.approx(began + 0.29)
    sim.spin(0.1)
    now = pytest.approx(began + 0.29)
    sim.receive(Clock, "/clock", lambda m: m.clock.sec + m.clock.nanosec / 1e9 == now)
    poses = sim.receive(BodyPoses, "sim/scene")
    fallen = 1 - poses.poses[poses.names.index(NAME)].position.z
    assert fallen == pytest.approx(9.81 * 0.3**2 / 2, rel=0.01)
    for seconds in (-1.0, math.nan, 1e9):
        refusal = sim.call(StepSimulation, "sim/step", seconds=seconds).status
        assert refusal.code == Status.INVALID_REQUEST and "seconds" in refusal.message


def test_the_real_time_factor_caps_the_pace(sim):
    assert "0.01 to 100" in set_parameter(sim, "simulator", "real_time_factor", 0.0).reason
    assert set_parameter(sim, "simulator", "real_time_factor", 0.1).successful
    assert sim.call(Trigger, "sim/resume").success
    slow = state(sim, lambda m: not m.paused and m.achieved_factor > 0.03)
    assert slow.real_time_factor == 0.1 and slow.achieved_factor < 0.13
    assert set_parameter(sim, "simulator", "real_time_factor", 5).successful
    state(sim, lambda m: m.achieved_factor > 1.2)
    assert set_parameter(sim, "simulator", "real_time_factor", 1.0).successful


def test_the_mirror_follows_spawning_moving_removing_and_a_reset_and_keeps_its_own_edits(sim):
    wall = names(scene(sim, lambda _: True))["d4"]
    wall.name, wall.pose = "keep out", at(3, 3, 3)
    assert sim.call(EditScene, "edit_scene", add=[wall]).status.code == Status.OK
    sim.call(SpawnBody, "sim/spawn", body=Body(name=NAME, pose=at(0.6, 0, 0.5)), model="cup")
    assert sim.call(TakeAway, "sim/remove", name="d6").status.code == Status.OK
    moved = sim.call(SetBodyPose, "sim/set_body_pose", body="table", pose=at(0.51, 0, 0))
    assert moved.status.code == Status.OK
    step(sim, 1.0)

    def followed(message):
        found = names(message)
        landed = NAME in found and found[NAME].pose.position.z < 0.46
        return landed and "d6" not in found and found["table"].pose.position.x == 0.51

    assert "keep out" in names(scene(sim, followed))
    assert sim.call(Trigger, "sim/reset").success
    back = scene(sim, lambda m: NAME not in names(m) and names(m)["table"].pose.position.x == 0.5)
    assert {"d6", "keep out"} <= names(back).keys() and not back.simulated_only


def test_the_base_drives_and_the_real_arm_may_not_move_on_the_strength_of_it(sim):
    odometry = sim.record(Odometry, "odom")

    def backed_away():
        sim.publish("cmd_vel", Twist(linear=Vector3(x=-0.2)))
        step(sim, 0.2)
        return odometry and odometry[-1].pose.pose.position.x < -0.2

    sim.wait_until(backed_away)
    last = odometry[-1]
    assert (last.header.frame_id, last.child_frame_id) == ("odom", "base/base_link")
    assert last.twist.twist.linear.x == pytest.approx(-0.2, abs=0.002)
    step(sim, 2.0)  # With no more commands, it brakes.
    x = sim.receive(Odometry, "odom", lambda m: abs(m.twist.twist.linear.x) < 1e-4).pose.pose
    driven = scene(sim, lambda m: abs(names(m)["base"].pose.position.x - x.position.x) < 2e-4)
    assert driven.simulated_only == ["arm", "base"]

    action = "arm_controller/follow_joint_trajectory"
    assert set_parameter(sim, "mirror", "drive_real", True).successful
    assert "only in the simulator" in move_wrist(sim, action, 0.2).error_string
    assert set_parameter(sim, "mirror", "drive_real", False).successful
    sim.call(Trigger, "resume")
    sim.call(Trigger, "sim/resume")
    assert move_wrist(sim, action, 0.2).error_code == 0

    assert set_parameter(sim, "mirror", "scene_source", "file").successful
    assert names(scene(sim, lambda m: not m.simulated_only))["base"].pose.position.x == 0
    assert set_parameter(sim, "mirror", "scene_source", "sim").successful
    scene(sim, lambda m: m.simulated_only)


def test_another_hand_takes_the_grippers_place_and_commands(sim):
    hand = Robot(name="hand", model="three_finger_hand", mount="arm")
    assert sim.call(MountRobot, "sim/mount", robot=hand, replace_hand=True).status.message == ""
    world = sim.receive(Scene, "sim/world", lambda m: "hand" in names(m), latched=True)
    assert names(world)["hand"].mount == "arm/link7"
    assert scene(sim, lambda m: m.simulated_only).simulated_only[0] == "arm"
    finger = sim.receive(JointState, "sim/robot_states").name[1]

    def bent():
        sim.publish("sim/joint_command", JointState(name=[finger], position=[0.5]))
        step(sim, 0.1)
        return abs(joint(sim, finger, "sim/robot_states") - 0.5) < 0.01

    sim.wait_until(bent)
    assert sim.call(TakeAway, "sim/unmount", name="arm").name == "arm"
    assert sim.call(TakeAway, "sim/remove", name="base").status.code == Status.OK
    assert names(scene(sim, lambda m: "base" not in names(m)))["arm"].pose.position.z > 0.42


def test_a_torque_turns_a_joint_until_a_stop(sim):
    mode = {"joints": ["shoulder_roll"], "mode": SetControl.Request.TORQUE}
    assert sim.call(SetControl, "sim/set_control", **mode).status.code == Status.OK
    state(sim, lambda m: m.torque_joints == ["arm/shoulder_roll"])

    def turned():
        sim.publish("sim/joint_command", JointState(name=["shoulder_roll"], effort=[-0.05]))
        step(sim, 0.1)
        return joint(sim, "shoulder_roll") < 0.7

    sim.wait_until(turned)
    assert sim.receive(JointState, "sim/joint_states").effort[0] == pytest.approx(-0.05)
    assert sim.call(Trigger, "sim/stop").success
    state(sim, lambda m: not m.torque_joints)
    stopped = joint(sim, "shoulder_roll")
    step(sim, 0.5)
    assert joint(sim, "shoulder_roll") == pytest.approx(stopped, abs=0.002)


@pytest.mark.parametrize(
    ("kind", "service", "fields", "words"),
    [
        (SpawnBody, "spawn", {"body": Body(name="d6"), "model": "d6"}, "taken"),
        (SpawnBody, "spawn", {"body": Body(name="x"), "model": "models/d6.obj"}, "unknown model"),
        (SpawnBody, "spawn", {"body": Body(name="x")}, "shapes is empty"),
        (SpawnBody, "spawn", {"body": Body(name="x"), "model": "d6"}, "inside"),
        (TakeAway, "remove", {"name": "arm"}, "must stay"),
        (TakeAway, "remove", {"name": "base"}, "carries 'arm'"),
        (TakeAway, "unmount", {"name": "base"}, "not mounted"),
        (TakeAway, "unmount", {"name": "arm/link3"}, "not fixed"),
        (MountRobot, "mount", {"robot": Robot(name="base", mount="arm/link7")}, "itself"),
        (MountRobot, "mount", {"robot": Robot(name="arm", mount="base/lazer")}, "'laser'"),
        (MountRobot, "mount", {"robot": Robot(name="x", urdf="<robot")}, "XML"),
        (SetControl, "set_control", {"joints": ["elbow"], "mode": 1}, "unknown driven joint"),
    ],
)
def test_a_bad_request_is_refused_in_words(graph, kind, service, fields, words):
    graph.call(Trigger, "sim/restart")
    status = graph.call(kind, f"sim/{service}", **fields).status
    assert status.code == Status.INVALID_REQUEST and words in status.message


def test_a_world_of_a_gripper_alone_takes_servo_files_and_says_when_it_blows_up(tmp_path):
    (tmp_path / "top.urdf").write_text(
        '<robot name="top"><link name="a"/><link name="b"/><joint name="spin" type="continuous">'
        '<parent link="a"/><child link="b"/></joint></robot>'
    )
    (world := tmp_path / "world.yaml").write_text(
        "version: 1\nrobots: [{name: hand, model: cyton_gripper}, {name: top, model: top.urdf}]"
    )
    (servos := tmp_path / "servos.yaml").write_text(
        "{format: cyton-grasp/servos, version: 1, robot: top,"
        " joints: {spin: {effort: 1.0e+6, armature: 1.0e-4}}}"
    )
    node = start_node("cyton_sim_bridge", "simulator", namespace="top", world=world, servos=servos)
    with node, Client("top") as sim:
        assert sim.receive(JointState, "sim/joint_states").name == ["gripper"]
        assert sim.call(SetControl, "sim/set_control", joints=["top/spin"], mode=1).status.code == 0
        sim.publish("sim/joint_command", JointState(name=["top/spin"], effort=[1e6]))
        blown = state(sim, lambda m: m.fault)
        assert blown.paused and "blew up" in blown.fault and "top/b" in blown.fault
        assert sim.call(StepSimulation, "sim/step").status.code == Status.FAILED
        assert sim.call(Trigger, "sim/resume").success
        state(sim, lambda m: not m.fault and m.time > blown.time)


def test_a_world_with_no_robot_runs(tmp_path):
    (world := tmp_path / "world.yaml").write_text(
        "version: 1\nbodies: [{name: die, model: d6, position: [0, 0, 0.1]}]"
    )
    node = start_node("cyton_sim_bridge", "simulator", namespace="bare", world=world)
    with node, Client("bare") as sim:
        sim.receive(BodyPoses, "sim/scene", lambda m: abs(m.poses[0].position.z - 0.008) < 1e-4)
        assert "no arm" in sim.call(SetControl, "sim/set_control", mode=1).status.message
        assert node.stop() == 0
