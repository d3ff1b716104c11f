"""GraspIt!'s own worlds over a socket, against its records and the numbers in its files."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

WORLDS = [
    "barrettGlassDyn",
    "cvap",
    "dlr_flask",
    "plannerMug",
    "plannerP51",
    "staubli_barrett",
    "tmp_cube",
]


@pytest.fixture(params=WORLDS)
def world(request, client, shared):
    """GraspIt!'s record of the world, which the server now has."""
    file = f"worlds/{request.param}.xml"
    records = json.loads((shared / "graspit/reference/worlds.json").read_text())["worlds"]
    [record] = (record for record in records if record["file"] == file)
    assert client.numbers("loadWorld", file)[1] == len(record["robots"])
    return record


def test_names_numbers_and_poses_are_graspits(client, world):
    names, poses = client.ask("getBodyName ALL")[1:], client.numbers("getBodyPose ALL")[1:]
    known = {body["index"]: (body["name"], body["pose"]) for body in world["bodies"]}
    for robot in world["robots"]:
        known[len(known)] = f"{robot['name']}Base", robot["pose"]
        for link in robot["links"]:
            name = f"{robot['name']}_chain{link['chain']}_link{link['link']}"
            known[len(known)] = name, link["pose"]
    assert all(name.endswith("_mount") for name in names[len(known) :])
    for index, (name, pose) in known.items():
        assert names[index] == name
        assert poses[7 * index + 4 : 7 * index + 7] == pytest.approx(pose["t"], abs=0.1)
        assert abs(poses[7 * index : 7 * index + 4] @ pose["q"]) == pytest.approx(1, abs=1e-5)
    count = len(world["robots"])
    assert client.ask("getRobotName ALL") == [str(count), *(r["name"] for r in world["robots"])]
    values = [count, *(v for r in world["robots"] for v in (len(r["dofs"]), *r["dofs"]))]
    assert client.numbers("getDOFVals ALL") == pytest.approx(values, rel=1e-5, abs=1e-5)


def test_it_simulates_with_the_files_gains_and_limits(client, world, shared):
    def read(request, number):
        return client.numbers(request, 1, number)[1:]

    targets = [read("getDOFVals", number) for number in range(len(world["robots"]))]
    assert client.ask("moveDynamicBodies 1") == ["1"]
    for number, robot in enumerate(world["robots"]):
        dofs = ElementTree.parse(shared / "graspit" / robot["file"]).findall("dof")
        kp, kd, most = (
            np.array([float(dof.findtext(tag)) for dof in dofs])
            for tag in ("Kp", "Kd", "maxEffort")
        )
        sag = read("getDOFVals", number) - targets[number]
        assert (np.abs(sag) < np.where(kp > 1e9, 0.05, 0.6)).all()

        for offset in (0.01, 10):  # Within the motors' strength, and for most of them beyond it.
            target = client.numbers("setDOFTargets", number, len(kp), targets[number] + offset)
            law = kp * (target - read("getDOFVals", number))
            law -= kd * read("getDOFVelocities", number)
            client.ask("moveDynamicBodies 1e-9")
            misfit = read("getDOFForces", number) - np.clip(law, -most, most)
            assert (np.abs(misfit) < 2e-5 * (kp * np.maximum(np.abs(target), 1))).all()
        assert client.numbers("setDOFForces 1", number, len(kp), 2 * most) == pytest.approx(most)
        client.ask("setDOFTargets", number, len(kp), targets[number])
