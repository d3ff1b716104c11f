import argparse
import json

import pytest
import trimesh

from cyton_grasp_planner.cli import capsules
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.capsule import Capsule
from support.arms import box_world


def run(*words):
    parser = argparse.ArgumentParser()
    capsules.add_arguments(parser)
    return capsules.run(parser.parse_args(map(str, words)))


def test_each_link_is_inside_its_capsule_and_is_drawn(tmp_path, capsys):
    assert run("cyton_alpha", "--json", "-o", tmp_path / "arm.glb") == 0
    rows, robot = json.loads(capsys.readouterr().out)["capsules"], box_world().arm.robot
    assert [row["link"] for row in rows] == [link.name for link in robot.links if link.collisions]
    for row in rows:
        assert row["volume"] <= row["start_volume"]
        for shape in robot.link(row["link"]).collisions:
            assert Capsule(row["ends"], row["radius"]).distances(shape.mesh.vertices).max() <= 1e-12
    assert len(trimesh.load(tmp_path / "arm.glb").geometry) == 2 * len(rows)
    assert run("cyton_gripper", "-o", tmp_path / "hand.svg") == 0
    assert "<svg" in (tmp_path / "hand.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"), [(["-o", "a.doc"], ".png"), (["--joints=1"], "a value for each")]
)
def test_bad_input_is_named(words, message):
    with pytest.raises(InputError, match=message):
        run("cyton_alpha", *words)
