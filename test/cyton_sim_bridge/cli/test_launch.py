"""`cyton-grasp launch` on shell scripts that stand in for nodes, well or badly behaved."""

import os
import signal
import time

import pytest

from support.processes import CYTON_GRASP, Process, assert_all_end, cyton_grasp, descendants

SCRIPTS = {
    "steady": "echo steady is up; exec sleep 600",
    "deaf": "trap '' TERM INT; sleep 600 & echo deaf is up; wait",
    "crash": "exit 7",
    "picky": "echo no such world; exit 2",
    "brief": "echo profile=$FASTRTPS_DEFAULT_PROFILES_FILE",
}


@pytest.fixture
def launch_of(tmp_path, monkeypatch):
    index = tmp_path / "share/ament_index/resource_index/packages"
    programs = tmp_path / "lib/stand_ins"
    index.mkdir(parents=True)
    programs.mkdir(parents=True)
    (index / "stand_ins").touch()
    for name, script in SCRIPTS.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))

    def write(*names):
        nodes = "".join(f'<node pkg="stand_ins" exec="{name}"/>' for name in names)
        (tmp_path / "test.launch.xml").write_text(f"<launch>{nodes}</launch>")
        return tmp_path / "test.launch.xml"

    return write


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_node_outlives_the_launcher(launch_of, number):
    with Process(CYTON_GRASP, "launch", launch_of("steady")) as launcher:
        launcher.wait_for_output("steady is up")
        nodes = descendants(launcher)
        assert launcher.stop(number) == (-number if number == signal.SIGKILL else 0)
        assert_all_end(nodes)
        farewell = launcher.output.partition("steady is up\n")[2].splitlines()
        assert sum("Stopping" in line for line in farewell) == (number != signal.SIGKILL)


def test_a_node_that_ignores_signals_is_killed_with_its_children(launch_of):
    with Process(CYTON_GRASP, "launch", launch_of("deaf")) as launcher:
        launcher.wait_for_output("deaf is up")
        nodes = descendants(launcher)
        assert len(nodes) == 2
        os.kill(launcher.pid, signal.SIGINT)
        time.sleep(0.2)
        assert launcher.stop() == 0
        assert "Traceback" not in launcher.output
        assert_all_end(nodes)


@pytest.mark.parametrize(
    ("node", "code", "message"),
    [("crash", 1, "'crash' exited with code 7"), ("picky", 2, "'picky' refused its input")],
)
def test_a_node_that_dies_takes_the_launch_down(launch_of, node, code, message):
    # The pipes close, and so the call returns, only when `steady` has ended too.
    result = cyton_grasp("launch", launch_of("steady", node), timeout=60)
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr


def test_a_missing_executable_is_refused_before_any_node_starts(launch_of):
    result = cyton_grasp("launch", launch_of("steady", "absent"))
    assert result.returncode == 2
    assert "no executable 'absent'" in result.stderr
    assert "steady is up" not in result.stderr


def test_nodes_stay_on_loopback_unless_asked(launch_of, monkeypatch):
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "lab.xml")
    assert "/loopback.xml" in cyton_grasp("launch", launch_of("brief")).stderr
    assert "profile=lab.xml" in cyton_grasp("launch", launch_of("brief"), "--network").stderr


def test_show_args_lists_defaults():
    rows = cyton_grasp("launch", "hardware", "--show-args").stdout.splitlines()
    assert ["port", "emulator"] in [row.split()[:2] for row in rows]


@pytest.mark.parametrize(
    ("words", "named"),
    [(["dmeo"], "demo, hardware, planner, replay, sim"), (["demo", "port=x"], "name:=value")],
)
def test_bad_words_are_refused(words, named):
    result = cyton_grasp("launch", *words)
    assert result.returncode == 2
    assert named in result.stderr
