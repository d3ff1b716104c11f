"""Torques and steps over a socket, against closed forms in grams, millimetres and seconds."""

import math
import shutil

import numpy as np
import pytest

G = 9810.0
INERTIA = 500 * (100**2 + 1000)  # The rotor's, about its axis.
UPRIGHT = 1, 0, 0, 0


def dof(client, request="getDOFVals"):
    return client.numbers(request, 1, 0)[1]


def test_a_body_falls_freely_in_graspits_own_loop(client):
    client.ask("loadObject block.xml")
    for _ in range(100):
        assert client.ask("moveDynamicBodies") == ["0.0025"]
        assert client.ask("computeNewVelocities 0.0025") == ["0"]
    assert client.ask("getTime") == ["0.25"]
    assert client.numbers("getBodyPose 1 0")[6] == pytest.approx(-G * 0.25**2 / 2, rel=0.01)


def test_a_torque_accelerates_just_the_files_inertia(client):
    client.ask("loadRobot rotor/rotor.xml")
    assert client.ask("setDOFForces 1 0 1 2e7") == ["2e+07"]
    assert client.ask("moveDynamicBodies 0.5003") == ["0.5003"]
    assert dof(client, "getDOFVelocities") == pytest.approx(2e7 / INERTIA * 0.5003, rel=1e-4)
    assert dof(client) == pytest.approx(2e7 / INERTIA * 0.5003**2 / 2, rel=0.005)


def test_forces_are_clamped_to_max_effort(client):
    client.ask("loadRobot ram/ram.xml")
    client.ask("loadRobot rotor/rotor.xml")
    client.ask("setRobotPose 1", UPRIGHT, 500, 0, 0)
    assert client.ask("setDOFForces ALL 1 1e12 1 -1e12") == ["2", "2e+07", "-2e+09"]
    client.ask("moveDynamicBodies 0.05")
    speeds = client.numbers("getDOFVelocities 2 0 1")[1::2]
    assert speeds == pytest.approx([(2e7 / 500 - G) * 0.05, -2e9 / INERTIA * 0.05], rel=1e-3)


def test_a_servo_sags_by_its_load_over_kp(client):
    client.ask("loadRobot ram/ram.xml")
    client.ask("moveDynamicBodies 1")
    assert dof(client) == pytest.approx(-500 * G / 1e6, rel=1e-4)
    assert dof(client, "getDOFForces") == pytest.approx(500 * G, rel=1e-4)


def test_a_servo_rings_as_its_kp_and_kd_say(client):
    client.ask("loadRobot rotor/rotor.xml")
    assert client.ask("setDOFTargets 0 1 0.1") == ["0.1"]
    decay = 4e7 / INERTIA / 2
    rate = math.sqrt(5e9 / INERTIA - decay**2)
    for time in np.arange(1, 201) * 0.001:
        client.ask("moveDynamicBodies 0.001")
        swing = math.cos(rate * time) + decay / rate * math.sin(rate * time)
        assert dof(client) == pytest.approx(0.1 * (1 - math.exp(-decay * time) * swing), abs=0.002)


def test_a_servo_gives_no_more_than_max_effort(client):
    client.ask("loadRobot rotor/rotor.xml")
    client.ask("setDOFTargets 0 1 2.5")
    client.ask("moveDynamicBodies 0.02")
    assert dof(client, "getDOFVelocities") == pytest.approx(2e9 / INERTIA * 0.02, rel=0.02)


def test_a_very_stiff_servo_stays_stable(client):
    client.ask("loadRobot stiff/stiff.xml")
    client.ask("setDOFTargets 0 1 0.001")
    for _ in range(10):
        assert client.ask("moveDynamicBodies 0.01") == ["0.01"]
        assert abs(dof(client) - 0.001) < 0.0012


def test_contacts_carry_the_weight_in_the_bodys_frame(client):
    client.ask("loadObstacle my slab.xml")
    client.ask("loadObject block.xml")
    client.ask("setBodyPose 1 1 1 0 0 100 0 20.1")  # Its Y axis is up.
    client.ask("moveDynamicBodies 0.5")
    block, slab = client.contacts(1), client.contacts(0)
    assert block[:, :6].sum(axis=0) == pytest.approx([0, 200 * G, 0, 0, 0, 0], abs=2e3)
    assert block[:, 7] == pytest.approx(-20, abs=0.05)
    assert (np.abs(block[:, 9]) < 0.05).all()
    wrench = [0, 0, -200 * G, 0, 100 * 200 * G, 0]
    assert slab[:, :6].sum(axis=0) == pytest.approx(wrench, rel=1e-3, abs=2e3)

    mean = client.numbers("getAverageContacts 1 0")
    assert mean == pytest.approx(slab[:, :9].mean(axis=0), rel=1e-4, abs=1e3)
    assert mean[6:] == pytest.approx([100, 0, 0], abs=0.05)
    for detail, widths in ((1, [6]), (2, [6, 3]), (3, [6, 3, 1])):
        lines = client.ask("getContacts", detail, "ALL")
        assert [len(line.split()) for line in lines] == [1] + ([1] + widths * len(block)) * 2


def test_a_force_presses_on_an_obstacle(client):
    client.ask("loadRobot ram/ram.xml")
    client.ask("loadObstacle block.xml")
    client.ask("setBodyPose 2", UPRIGHT, 0, 0, 31)
    client.ask("setDOFForces 1 0 1 1.5e7")
    client.ask("moveDynamicBodies 0.3")
    assert client.contacts(2)[:, 2].sum() == pytest.approx(1.5e7 - 500 * G, rel=1e-3)
    assert 1 <= (pressed := dof(client)) < 1.05

    assert client.numbers("moveDOFs 0 1 100 1") == [pressed], "the slight overlap is no way in"
    assert client.ask("moveDOFs 0 1 -20 1") == ["-20"]
    client.ask("moveDynamicBodies 1")
    assert dof(client) == pytest.approx(-20 - 500 * G / 1e6, rel=1e-4), "the servo has it again"


@pytest.mark.parametrize("edit", ["moveDOFs 0 1 1 0.1", "setRobotPose 0 1 0 0 0 0 0 900"])
def test_moving_a_robot_leaves_a_falling_body_its_speed(client, edit):
    client.ask("loadRobot rotor/rotor.xml")
    client.ask("loadObject block.xml")
    client.ask("setBodyPose 2", UPRIGHT, 500, 0, 0)
    client.ask("moveDynamicBodies 0.2")
    client.ask(edit)
    client.ask("moveDynamicBodies 0.2")
    assert client.numbers("getBodyPose 1 2")[6] == pytest.approx(-G * 0.4**2 / 2, rel=0.01)
    client.ask("setBodyPose 2", UPRIGHT, 500, 0, 0)
    client.ask("moveDynamicBodies 0.2")
    assert client.numbers("getBodyPose 1 2")[6] == pytest.approx(-G * 0.2**2 / 2, rel=0.02)


def test_a_blow_up_is_graspits_failsafe_and_loses_nothing(client):
    client.ask("loadRobot stiff/stiff.xml")
    client.ask("setDOFForces 1 0 1 1e14")
    assert client.ask("moveDynamicBodies 0.0006") == ["Error: Timestep failsafe reached."]
    assert client.ask("getDOFVals ALL") == ["1", "1", "0"]
    client.ask("setDOFTargets 0 1 0")
    assert client.ask("moveDynamicBodies") == ["0.0025"]


def test_a_link_with_a_token_mass_simulates(client, lab):
    shutil.copytree(lab / "rotor", lab / "token")
    link = lab / "token/iv/weight.xml"
    link.write_text(link.read_text().replace("500", "1e-5").replace("1000.0", "1e-4"))
    assert client.ask("loadRobot token/rotor.xml") == ["0"]
    assert client.ask("moveDynamicBodies 0.01") == ["0.01"]
