"""Requests as a shell user types them, or as another program writes them."""

import json

import pytest
import trimesh

from cyton_grasp_planner.errors import InputError
from cyton_sim_bridge.cli.message_text import parse


def test_json_that_is_not_yaml_is_read():
    values = {"body": "\N{GAME DIE}", "pose": {"x": 1e-5}}
    assert parse(json.dumps(values, indent="\t")) == values


@pytest.mark.parametrize("text", ["{body: 2026-02-30}", "{count: !!int x}", "{data: !!bool x}"])
def test_a_value_that_yaml_cannot_build_is_bad_input(text):
    with pytest.raises(InputError, match="not valid YAML"):
        parse(text)


def test_a_mesh_in_millimetres_is_sent_in_metres(tmp_path):
    trimesh.creation.box([20, 20, 20]).export(path := tmp_path / "nut.stl")
    with pytest.raises(InputError, match="--units"):
        parse(f"mesh: !mesh {path}")
    assert max(parse(f"mesh: !mesh {path}", "mm")["mesh"]["vertices"]) == pytest.approx(0.01)
