"""Moving to contact without dynamics, against plane geometry."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

UPRIGHT = 1, 0, 0, 0


def test_free_dofs_reach_their_goals_or_their_limits(client):
    client.ask("loadRobot rotor/rotor.xml")
    assert client.ask("moveDOFs 0 1 1.23456789 0.1") == ["1.23457"]
    assert client.numbers("moveDOFs 0 1 -9 0") == pytest.approx(math.radians(-170), abs=1e-5)


@pytest.mark.parametrize("step", [1e-9, 1, 1000])
def test_a_dof_stops_short_of_a_foil_whatever_its_step(client, step):
    client.ask("loadRobot ram/ram.xml")
    client.ask("loadObstacle foil.xml")
    client.ask("setBodyPose 2", UPRIGHT, 0, 0, 110.05)
    assert 99.9 < client.numbers("moveDOFs 0 1 300", step)[0] < 100
    assert 99.9 < client.numbers("moveDOFs 0 1 300", step)[0] < 100
    assert client.ask("moveDOFs 0 1 50", step) == ["50"]


def test_a_turning_link_stops_where_its_corner_meets_a_wall(client):
    client.ask("loadRobot rotor/rotor.xml")
    client.ask("loadObstacle my slab.xml")
    client.ask("setBodyPose 2 1 1 0 0 0 60 0")  # Its face is the plane y = 60.
    [angle] = client.numbers("moveDOFs 0 1 1.5 0.05")
    assert 59.9 < 110 * math.sin(angle) + 10 * math.cos(angle) < 60


def test_move_to_contacts_goes_30_mm_at_most(client):
    client.ask("loadRobot ram/ram.xml")
    client.ask("loadObject block.xml")
    client.ask("setBodyPose 2", UPRIGHT, 0, 0, 80)
    assert client.ask("moveToContacts") == []
    assert client.ask("getRobotPose 1 0") == ["1 0 0 0 0 0 30"]
    client.ask("moveToContacts")
    assert 49.9 < client.numbers("getRobotPose 1 0")[6] < 50
    assert client.ask("approachToContact 0 -75") == ["-75"]


def test_one_contact_stops_every_dof_in_step(client, shared):
    client.ask("loadWorld worlds/plannerMug.xml")
    client.ask("approachToContact 0 500")
    start = client.numbers("getDOFVals 1 0")[1:]
    reached = client.numbers("moveDOFs 0 4 0 2.4 2.4 2.4 0.01 0.01 0.02 0.005")
    gone = (reached - start)[1:]
    assert 0.1 < gone[1] < 2.3
    assert gone / gone[0] == pytest.approx([1, 2, 0.5], rel=1e-4)


def test_an_arm_carries_its_hand_along_the_approach_and_stops_it_at_the_table(client, shared):
    client.ask("loadWorld worlds/barrettGlassDyn.xml")
    before = client.numbers("getRobotPose 1 1")
    assert client.numbers("approachToContact 1 -50") == pytest.approx(-50, abs=0.01)
    after = client.numbers("getRobotPose 1 1")
    axis = Rotation.from_quat(np.roll(before[:4], -1)).as_matrix()[:, 2]
    assert after - before == pytest.approx([0, 0, 0, 0, *(-50 * axis)], abs=0.01)
    [gone] = client.numbers("approachToContact 1 500")
    assert 50 < gone < 150
    assert client.numbers("approachToContact 1 500") < 0.1
