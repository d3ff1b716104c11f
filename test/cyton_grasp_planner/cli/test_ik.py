import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from cyton_grasp_planner.cli import ik
from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.geometry.pose import difference, from_rpy, to_quaternion, to_rpy
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from support.arms import Oracle, box_world

BENT = [0.2, 0.8, -0.3, 0.8, 0.2, 0.4, -0.1, 0.01]
FAR = {"position": [2, 0, 0], "rpy": [0, 0, 0]}


@pytest.mark.parametrize("tip", [None, "link5"])
def test_each_spelling_of_a_pose_is_solved(tmp_path, capsys, tip):
    robot = box_world().arm.robot
    pose = link_pose(robot, BENT, tip or "tool")
    turns = {"quaternion_xyzw": to_quaternion(pose), "rpy": to_rpy(pose)}
    turns["rpy_degrees"] = np.degrees(turns["rpy"])
    poses = [{"position": list(pose[:3, 3]), key: list(turn)} for key, turn in turns.items()]
    (path := tmp_path / "poses.json").write_text(json.dumps([*poses, FAR]))
    assert main(["ik", "cyton_alpha", str(path), "--json", *(["--tip", tip] if tip else [])]) == 0
    output = capsys.readouterr()
    *solutions, missed = json.loads(output.out)["solutions"]
    assert missed is None
    assert "1 of 4 poses" in output.err
    reached = link_pose(robot, [robot.posture(joints) for joints in solutions], tip or "tool")
    assert np.max([difference(each, pose) for each in reached]) < 1.001e-6


def test_near_returns_the_posture_that_is_already_there(capsys):
    pose = link_pose(box_world().arm.robot, BENT, "tool")
    text = json.dumps([{"position": list(pose[:3, 3]), "rpy": list(to_rpy(pose))}])
    assert main(["ik", "cyton_alpha", text, "--near=" + ",".join(map(str, BENT))]) == 0
    header, row = (line.split() for line in capsys.readouterr().out.splitlines())
    assert header[1] == "shoulder_roll"
    assert list(map(float, row[1:])) == pytest.approx(BENT[:7], abs=1e-5)


def test_the_example_in_the_help_is_in_reach(capsys):
    example = ik.__doc__[ik.__doc__.index("[") : ik.__doc__.rindex("]") + 1]
    assert main(["ik", "cyton_alpha", example, "--json"]) == 0
    robot, solutions = box_world().arm.robot, json.loads(capsys.readouterr().out)["solutions"]
    reached = link_pose(robot, [robot.posture(joints) for joints in solutions], "tool")
    assert max(difference(reached[1], from_rpy((0.35, 0.1, 0), np.radians([0, 135, 15])))) < 1e-5


def test_no_solution_at_all_exits_with_1(capsys):
    assert main(["ik", "cyton_alpha", json.dumps([FAR]), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["solutions"] == [None]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.json"], "absent.json: no such file"),
        (["[{"], "not valid JSON"),
        ([json.dumps(FAR)], "a list of poses"),
        (["[3]"], "pose 0"),
        (['[{"rpy": [0, 0, 0]}]'], "'position' is missing"),
        (['[{"position": [0, 0, 1], "quaternion": [0, 0, 0, 1]}]'], "quaternion_xyzw"),
        (['[{"position": [0, NaN, 1], "rpy": [0, 0, 0]}]'], "position[1]"),
        (['[{"position": [0, 0, 1], "quaternion_xyzw": [0, 0, 0, 0]}]'], "is zero"),
        (["[]", "--tip", "hand"], "unknown link 'hand'"),
        (["[]", "--near=0,45,0,0,0,0,0,0"], "degrees"),
        ([json.dumps([FAR]), "--count=0"], "count must be"),
        (["[]", "--tasks=pose,gase"], "Did you mean 'gaze'"),
        (["[]", "--tasks=gaze"], "--gaze"),
        ([json.dumps([FAR]), "--tasks=gaze", "--gaze=1,2"], "3 finite numbers"),
        (["[]", "--margin=-1"], "margin"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(capsys, arguments, message):
    assert main(["ik", "cyton_alpha", *arguments]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert not output.out


def solved(capsys, model, pose, *options):
    assert main(["ik", model, json.dumps([pose]), "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_several_solutions_begin_with_the_nearest_and_are_far_apart(capsys):
    robot = box_world().arm.robot
    pose = link_pose(robot, BENT, "tool")
    entry = {"position": list(pose[:3, 3]), "rpy": list(to_rpy(pose))}
    result = solved(
        capsys, "cyton_alpha", entry, "--count=4", "--near=" + ",".join(map(str, BENT[:7]))
    )
    postures = np.array([robot.posture(joints) for joints in result["all_solutions"][0]])
    assert result["solutions"] == result["all_solutions"][0][:1]
    assert postures[0, :7] == pytest.approx(BENT[:7], abs=1e-5)
    assert len(postures) == 4 and pdist(postures).min() > 0.5
    assert np.max([difference(each, pose) for each in link_pose(robot, postures, "tool")]) < 2e-6


def test_tasks_are_met_in_the_order_given(capsys):
    robot, entry = box_world().arm.robot, {"position": [0.35, 0.1, 0.0]}
    result = solved(
        capsys, "cyton_alpha", entry, "--tasks=position,gaze,posture", "--gaze=0.45,0.1,-0.1"
    )
    pose = link_pose(robot, robot.posture(result["solutions"][0]), "tool")
    assert pose[:3, 3] == pytest.approx(entry["position"], abs=1e-6)
    assert pose[:3, 2] == pytest.approx([0.5**0.5, 0, -(0.5**0.5)], abs=1e-5)
    (misses,) = solved(capsys, "cyton_alpha", FAR, "--tasks=direction,position")["misses"]
    assert misses["direction"] < 1e-6 < 1 < misses["position"]


@pytest.mark.parametrize("options", [[], ["--tasks=pose,manipulability"]])
def test_in_a_world_a_pose_that_collides_is_refused(capsys, options):
    world = box_world()
    postures = [[0, pitch, 0, 0.8, 0, 0.4, 0, 0.01] for pitch in (1.45, 0.9)]
    poses = link_pose(world.arm.robot, postures, "tool", base_pose(world, "arm"))
    poses = [{"position": list(pose[:3, 3]), "rpy": list(to_rpy(pose))} for pose in poses]
    assert main(["ik", "box_world", json.dumps(poses), "--json", *options]) == 0
    output = capsys.readouterr()
    low, high = json.loads(output.out)["solutions"]
    assert low is None
    assert options or "is too near table" in output.err
    assert not Oracle(box_world()).collisions([box_world().arm.robot.posture(high)])
