"""`./run`, short of a whole set-up, which CI does before it gets here."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
needs_venv = pytest.mark.skipif(Path(sys.prefix) != ROOT / ".venv", reason="not started by ./run")


def run(script, *words, cwd, **variables):
    environment = os.environ | variables
    return subprocess.run(
        [script, *words], cwd=cwd, env=environment, capture_output=True, text=True, timeout=600
    )


@needs_venv
def test_paths_are_relative_to_the_caller_and_stdout_is_the_result_alone(tmp_path):
    shutil.copy(ROOT / "models/d6.obj", tmp_path / "my die.obj")
    (tmp_path / "link").symlink_to(ROOT / "run")
    result = run(tmp_path / "link", "show", "my die.obj", "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["triangles"] == 12


@needs_venv
def test_python_has_our_ros_on_loopback_even_with_another_sourced(tmp_path):
    (tmp_path / "rclpy.py").write_text("raise SystemExit('the wrong ROS')")
    script = "import os, rclpy; print(os.environ['FASTRTPS_DEFAULT_PROFILES_FILE'])"
    other = dict.fromkeys(
        ("AMENT_PREFIX_PATH", "PYTHONPATH", "FASTRTPS_DEFAULT_PROFILES_FILE"), str(tmp_path)
    )
    result = run(ROOT / "run", "python", "-c", script, cwd=ROOT, **other)
    assert result.stdout.strip() == str(ROOT / "packaging/loopback.xml"), result.stderr


def test_a_missing_compiler_is_named_before_anything_is_installed(tmp_path):
    for name in ("run", "pyproject.toml", "uv.lock"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("packaging", "cyton_grasp_msgs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    result = run(tmp_path / "run", "demo", cwd=ROOT, CXX="no-such-compiler")
    assert (result.returncode, result.stdout) == (2, "")
    assert "a C++ compiler" in result.stderr
    assert not (tmp_path / ".venv").exists()
