"""`tune`, and what its gains then do in the simulator."""

import json
import math

import numpy as np
import pytest
from scipy import signal

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.model.robot import Inertial, Joint, Link, Robot
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.physics.servo_file import Fittings, read_servos
from cyton_grasp_planner.physics.tuning import Wanted, tune, with_payload


@pytest.mark.parametrize("overshoot", [0.0, 0.04, 0.3])
def test_the_gains_give_the_wanted_response_in_theory_and_in_the_simulator(overshoot):
    disc = Link("disc", inertial=Inertial(1.0, np.zeros(3), 0.5 * np.eye(3)))
    spin = Joint("spin", "revolute", "post", "disc", axis=(0, 0, 1), effort=50.0)
    robot = Robot("turntable", (Link("post"), disc), (spin,))
    (tuned,), _ = tune(robot, Wanted(1.0, overshoot), postures={"rest": robot.rest})
    kp, kd = tuned.gains.kp, tuned.gains.kd
    times, travel = signal.step(([kp], [tuned.inertia, kd, kp]), T=np.linspace(0, 3, 3000))
    assert travel.max() - 1 == pytest.approx(overshoot, abs=0.002)
    assert times[abs(travel - 1) > 0.02][-1] == pytest.approx(1.0, abs=0.01)
    assert tuned.overshoot == pytest.approx(overshoot, abs=0.01)
    assert tuned.responses[0].settling_time == pytest.approx(1.0, abs=0.03)


def test_the_alphas_gains_overshoot_under_5_percent_in_postures_that_tuning_never_saw(
    tmp_path, capsys
):
    gains, plot = tmp_path / "gains.yaml", tmp_path / "steps.svg"
    assert main(["tune", "--payload=0.15", "--json", f"-o={gains}", f"--plot={plot}"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [len(joint["responses"]) for joint in report["joints"]] == [6] * 8
    assert all(joint["overshoot"] < 0.05 for joint in report["joints"])
    assert "wrist_yaw" in plot.read_text()

    arm, fittings = load_robot("cyton_alpha"), Fittings([read_servos(gains)])
    assert fittings.servo(arm, arm.driven[1]).stiffness == report["joints"][1]["kp"]
    postures = [
        [0, 0, 0, 0, 0, 0, 0, 0.01],
        [0.5, 1.2, 0, 0.3, 0, 0, 0, 0.01],
        [-1, 0.5, 1, -1.2, 0.7, 0.7, -0.6, 0.01],
    ]
    for robot in (arm, with_payload(arm, 0.15)):
        physics = Physics(World((PlacedRobot("arm", robot),)), floor=False, servo=fittings.servo)
        bank = physics.servos("arm")
        for posture in postures:
            for index, step in enumerate(np.diag([0.25] * 7 + [0.01])):
                physics.place_joints("arm", posture)
                bank.target = posture + step
                path = [physics.step(4) or bank.position[index] for _ in range(70)]
                travel = (np.array(path) - posture[index]) / step[index]
                assert travel.max() < 1.05 and math.isclose(travel[-1], 1, abs_tol=0.03)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["pioneer"], 2, "no driven joint"),
        (["--settling-time=nan"], 2, "--settling-time is nan"),
        (["--settling-time=0.02"], 2, "allow 0.047 s"),
        (["--tip=tol"], 2, "Did you mean 'tool'"),
        (["--posture=1,2"], 2, "takes 8 joint values"),
        (["--plot=steps.txt"], 2, ".png"),
        (["--payload=2", "--posture=0,1.4,0,0,0,0,0,0"], 1, "does not follow its step"),
    ],
)
def test_what_cannot_be_tuned_is_explained_and_nothing_is_written(
    tmp_path, capsys, arguments, code, words
):
    assert main(["tune", *arguments, f"-o={tmp_path / 'gains.yaml'}"]) == code
    assert words in capsys.readouterr().err and not list(tmp_path.iterdir())
