"""Contacts, closing, scoring and planning over a socket, and the Octave example."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cyton_grasp_planner.formats.load import load_body

UPRIGHT = 1, 0, 0, 0


@pytest.fixture
def recorded(client, shared):
    """GraspIt!'s first grasp of its cube, with the Barrett hand closed here from the same start."""
    grasp = json.loads((shared / "graspit/reference/autograsp.json").read_text())["grasps"][0]
    client.ask("loadRobot", grasp["robot"])
    assert client.ask("loadObject", grasp["object"]) == ["9"]
    client.ask("setRobotPose 0", grasp["start_pose"]["q"], grasp["start_pose"]["t"])
    client.ask("setDOFVals 0 4", grasp["start_dofs"])
    assert client.ask("getQuality 0 9") == ["-1 0"]
    client.ask("approachToContact 0 400")
    assert client.numbers("autoGrasp 0") == pytest.approx(grasp["dofs"], abs=0.02)
    return grasp


def test_without_dynamics_contacts_are_corners_with_no_force(client):
    client.ask("loadObstacle my slab.xml")
    client.ask("loadObject block.xml")
    client.ask("setBodyPose 1", UPRIGHT, 100, 30, 20.21)
    assert client.ask("getContacts 3 ALL") == ["2", "0", "0"]
    assert client.ask("getAverageContacts 1 1") == ["0 0 0 0 0 0", "0 0 0"]
    client.ask("setBodyPose 1", UPRIGHT, 100, 30, 20.19)
    for body, middle in ((0, (100, 30, 0)), (1, (0, 0, -20))):
        contacts = client.contacts(body)
        assert not contacts[:, :6].any()
        corners = sorted((contacts[:, 6:9] - middle).round(2).tolist())
        assert corners == [[x, y, 0] for x in (-20, 20) for y in (-20, 20)]


def test_approach_close_and_score_give_graspits_grasp(client, recorded):
    assert client.numbers("getRobotPose 1 0")[4:] == pytest.approx(recorded["pose"]["t"], abs=0.2)
    found = client.contacts(9)[:, 6:9]
    for contact in recorded["contacts"]:
        assert np.linalg.norm(found - contact["point"], axis=1).min() < 3
    wanted = recorded["epsilon"], recorded["volume"]
    assert client.numbers("getQuality 0 9") == pytest.approx(wanted, rel=0.1)


def test_a_joint_that_broke_away_stays_put_in_the_dynamics_and_rejoins_on_opening(client, recorded):
    closed = client.numbers("getBodyPose ALL")
    client.ask("moveDynamicBodies 1e-6")
    assert client.numbers("getBodyPose ALL") == pytest.approx(closed, abs=0.01)
    client.ask("setDOFTargets 0 4", client.numbers("getDOFVals 1 0")[1:] + [0, 0.01, 0.01, 0.01])
    client.ask("moveDynamicBodies 0.3")
    assert np.linalg.norm(client.numbers("getBodyPose 1 9")[4:]) < 1, "the hand holds the cube"
    assert client.numbers("getQuality 0 9")[0] > 0.02

    assert client.ask("moveDOFs 0 4 0 0.5 0.5 0.5 0 0 0 0") == ["0", "0.5", "0.5", "0.5"]
    opened = client.numbers("getBodyPose ALL")
    client.ask("setDOFVals 0 4 0 0.5 0.5 0.5")
    assert client.numbers("getBodyPose ALL") == pytest.approx(opened, abs=1e-3)


def test_the_puma_lifts_its_glass(client, shared):
    client.ask("loadWorld worlds/barrettGlassDyn.xml")
    arm, start = client.numbers("getDOFVals 1 0")[1:], client.numbers("getBodyPose 1 3")
    for value in np.linspace(0.9, 1.3, 20):
        client.ask("setDOFTargets 1 4 0", value, value, value)
        client.ask("moveDynamicBodies 0.02")
    for angle in np.linspace(0, 0.3, 30):
        client.ask("setDOFTargets 0 6", arm + [0, angle, 0, 0, 0, 0])
        client.ask("moveDynamicBodies 0.02")
    client.ask("moveDynamicBodies 0.7")
    assert client.numbers("getBodyPose 1 3")[6] > start[6] + 100
    assert not len(client.contacts(1)), "the table"
    weight = np.linalg.norm(client.contacts(3)[:, :3].sum(axis=0))
    assert weight == pytest.approx(200 * 9810, rel=0.03)


def test_planned_grasps_keep_off_obstacles(client):
    client.ask("loadObstacle my slab.xml")
    client.ask("loadObject d6")
    client.ask("loadRobot cyton_gripper")
    client.ask("setBodyPose 0", UPRIGHT, 0, 0, 92)
    client.ask("setBodyPose 1 1 0 0 1 200 0 100.1")
    count, *numbers = client.numbers("planGrasps 0 1 3 7")
    assert count == 3
    for rank, grasp in enumerate(np.reshape(numbers, (3, 10))):
        assert grasp[6] > 100
        assert client.numbers("setGrasp", rank) == pytest.approx(grasp[:7], abs=1e-3)
        assert client.numbers("getDOFVals 1 0")[1] == grasp[7]
        assert client.numbers("autoGrasp 0") == pytest.approx(grasp[7], abs=0.5)
        assert client.numbers("getQuality 0 1")[0] > 0
    assert client.ask("setGrasp 3") == ["Error: Cannot find grasp 3"]
    client.ask("clearWorld")
    assert client.ask("setGrasp 0")[0].startswith("Error: There is no plan")


def test_the_octave_example(server):
    octave = shutil.which("octave-cli")
    if not octave or subprocess.run([octave, "--eval", "pkg load sockets"]).returncode:
        pytest.skip("needs Octave and its sockets package")
    script = Path(__file__).resolve().parents[4] / "examples/08_graspit_client.m"
    command = [octave, script, str(server.port)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    epsilons = [float(text) for text in re.findall(r"epsilon (\S+?),?\s", result.stdout)]
    assert len(epsilons) == 4
    assert min(epsilons) > 0
    grams = float(re.search(r"carry (\S+) g", result.stdout)[1])
    assert grams == pytest.approx(1000 * load_body("d6").mass, rel=0.02)
