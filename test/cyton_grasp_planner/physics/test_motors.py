"""Hobby servos, torque control and servo files, against closed forms."""

import math

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.model.robot import Gains, Inertial, Joint, Link, Robot
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.physics.servo import Servo, stiff_servo
from cyton_grasp_planner.physics.servo_file import Fittings, read_servos, write_servos
from cyton_grasp_planner.resources import models_dir

DISC, ROTOR = 0.01, 0.002  # kg m^2


def turntable(**joint):
    disc = Link("disc", inertial=Inertial(1.0, np.zeros(3), DISC * np.eye(3)))
    spin = Joint("spin", "revolute", "post", "disc", axis=(0, 0, 1), **joint)
    return Robot("turntable", (Link("post"), disc), (spin,))


def spun(**hobby):
    servo = Servo(50.0, 1.5, 1.0, ROTOR, **hobby)
    physics = Physics(World((PlacedRobot("t", turntable()),)), servo=lambda *_: servo)
    return physics, physics.servos("t")


def trace(physics, bank, steps):
    return np.array([physics.step() or bank.position[0] for _ in range(steps)])


def test_a_delay_shifts_the_response_and_changes_nothing_else():
    prompt, late = spun(), spun(delay=0.03)
    prompt[1].target = late[1].target = np.array([0.2])
    assert trace(*late, 115) == pytest.approx(np.append(np.zeros(15), trace(*prompt, 100)))


def test_an_error_within_the_deadband_goes_unnoticed():
    physics, bank = spun(deadband=0.01)
    physics.step(200, {bank: np.array([0.009])})
    assert bank.position[0] == bank.effort[0] == 0
    physics.step(500, {bank: np.array([0.05])})
    physics.step(500)
    assert bank.position[0] == pytest.approx(0.04, abs=1e-3)


@pytest.mark.parametrize("sign", [-1, 1])
def test_speed_rises_to_the_free_speed_as_a_direct_current_motors_does(sign):
    physics, bank = spun(free_speed=5.0)
    bank.target = np.array([sign * 100.0])
    time_constant = (DISC + ROTOR) * 5.0 / 1.0
    physics.step(round(time_constant / 0.002))
    assert sign * bank.velocity[0] == pytest.approx(5 * (1 - 1 / math.e), rel=0.02)
    physics.step(500)
    assert sign * bank.velocity[0] == pytest.approx(5.0, rel=1e-4)


@pytest.mark.parametrize(("asked", "given"), [(0.3, 0.3), (-7.0, -1.0)])
def test_a_torque_acts_at_once_within_the_limit_and_a_hold_ends_it(asked, given):
    physics, bank = spun(deadband=0.001, delay=0.05)
    bank.apply_torque([asked])
    physics.step(10)
    assert bank.velocity[0] == pytest.approx(given / (DISC + ROTOR) * 0.02)
    place = bank.position[0]
    bank.hold()
    physics.step(500)
    assert bank.position[0] == pytest.approx(place, abs=0.0011) and not bank.by_torque[0]
    with pytest.raises(InputError, match="finite"):
        bank.apply_torque([math.nan])


def test_computed_torques_give_the_arm_the_acceleration_asked_for():
    physics = Physics(load_world("box_world"))
    arm, wanted = physics.servos("arm"), np.array([1.0, -1, 2, 0.5, -2, 1, 3, -0.1])
    for _ in range(50):
        arm.apply_torque(physics.mass_matrix("arm") @ wanted + physics.bias_forces("arm"))
        physics.step()
    assert arm.velocity[:7] == pytest.approx(wanted[:7] * 0.1, rel=0.01)


def test_a_joints_own_gains_and_friction_are_used():
    robot = turntable(gains=Gains(7.0, 2.0), effort=3.0, damping=0.5, friction=0.1)
    assert stiff_servo(robot, robot.driven[0]) == Servo(7.0, 2.0, 3.0, pytest.approx(0.004))
    physics = Physics(World((PlacedRobot("t", robot),)))
    physics.servos("t").apply_torque([0.6])
    physics.step(300)
    assert physics.servos("t").velocity[0] == pytest.approx((0.6 - 0.1) / 0.5, rel=0.01)


@pytest.mark.parametrize("path", sorted(models_dir().glob("servos/*")), ids=lambda path: path.stem)
def test_a_shipped_file_fits_its_robot_and_survives_writing(path, tmp_path):
    file, robot = read_servos(path), load_robot(path.stem)
    file.check([robot])
    assert list(file.joints) == [joint.name for joint in robot.driven]
    write_servos(tmp_path / "copy.yaml", file)
    copy = read_servos(tmp_path / "copy.yaml")
    assert (copy.robot, copy.joints, copy.wheels) == (file.robot, file.joints, file.wheels)


def test_a_users_file_overrides_only_what_it_names(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(
        "{format: cyton-grasp/servos, version: 1, robot: cyton_alpha,"
        " joints: {wrist_yaw: {kp: 9, deadband: 0}}}"
    )
    robot = load_robot("cyton_alpha")
    servo = Fittings([read_servos(path)]).servo(robot, robot.joint("wrist_yaw"))
    assert (servo.stiffness, servo.deadband, servo.free_speed, servo.effort) == (9, 0, 5.8, 0.54)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version: 2, robot: cyton_alpha", "version 2 is unknown"),
        ("version: 1, robot: cyton_alfa", "Did you mean 'cyton_alpha'"),
        ("version: 1, robot: cyton_alpha, joints: {wrist_yawn: {kp: 1}}", "'wrist_yaw'"),
        ("version: 1, robot: cyton_alpha, joints: {gripper: {kp: -1}}", "gripper: kp must be"),
        ("version: 1, robot: cyton_alpha, joints: {gripper: {delay: 20}}", "milliseconds"),
        ("version: 1, robot: cyton_alpha, joints: {gripper: {ki: 1}}", "unknown key 'ki'"),
        ("version: 1, robot: cyton_alpha, joints: [1]", "joints: expected keys"),
        ("version: 1, robot: cyton_alpha, wheels: {track: 0.3}", "'max_speed' is missing"),
    ],
)
def test_a_bad_file_is_named_with_its_field(tmp_path, text, words):
    (path := tmp_path / "bad.yaml").write_text(f"{{format: cyton-grasp/servos, {text}}}")
    with pytest.raises(InputError, match=rf"bad\.yaml.*{words}"):
        read_servos(path).check([load_robot("cyton_alpha")])
