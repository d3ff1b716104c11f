"""`cyton-grasp demo`, as a user runs it."""

import json
import os
import pty
import re
import select
import signal
import time

import pytest
from cyton_grasp_msgs.msg import ArmStatus

from cyton_sim_bridge.launcher.processes import spawn
from support.processes import (
    CYTON_GRASP,
    Process,
    assert_all_end,
    cyton_grasp,
    descendants,
    start_node,
)
from support.workbench import User

ARM = """
version: 1
robots:
  - {name: base, model: pioneer}
  - {name: arm, model: cyton_alpha, mount: base/laser_top}
"""
TABLE = ARM + "bodies:\n  - {name: table, model: table, fixed: true, position: [0.5, 0, 0]}\n"
COMPILING = 600  # [s] A first run may have to compile the kernels.


def test_a_seeded_die_is_lifted_and_held(tmp_path):
    unset = {name: value for name, value in os.environ.items() if name != "ROS_DOMAIN_ID"}
    words = ("demo", "--headless", "--pick", "d12", "--seed", 3, "--json")
    result = cyton_grasp(*words, cwd=tmp_path, env=unset, timeout=COMPILING)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["body"], report["picked"]) == ("d12", True)
    assert 0.05 <= report["lift"] < 0.15
    assert 0 < report["max_mirror_error"] < 0.02
    assert "approach" in result.stderr
    assert "workbench" not in result.stderr
    assert "Traceback" not in result.stderr


def test_a_body_too_big_for_the_gripper_exits_with_the_reasons(tmp_path):
    world = tmp_path / "big block.yaml"
    world.write_text(TABLE + "  - {name: block, box: [0.1, 0.1, 0.1], position: [0.4, 0, 0.45]}")
    result = cyton_grasp("demo", "--world", world, "--json", timeout=COMPILING)
    assert result.returncode == 1, result.stderr
    report = json.loads(result.stdout)
    assert not report["picked"]
    assert abs(report["lift"]) < 0.001
    assert "Rejected:" in report["failure"]


def test_a_body_sunk_in_the_table_is_a_fault_of_the_worlds_file(tmp_path):
    world = tmp_path / "sunk.yaml"
    world.write_text(TABLE + "  - {name: die, model: d20, position: [0.4, 0, 0.39]}")
    result = cyton_grasp("demo", "--world", world, "--json", timeout=COMPILING)
    assert result.returncode == 2, result.stderr
    assert "sunk.yaml: the simulator could not place 'die'" in result.stderr


def test_ctrl_c_twice_in_mid_motion_leaves_no_process():
    with Process(CYTON_GRASP, "demo", "--headless") as demo:
        demo.wait_for_output("travel", timeout=COMPILING)
        nodes = descendants(demo)
        assert len(nodes) >= 4
        os.kill(demo.pid, signal.SIGINT)
        time.sleep(0.1)
        assert demo.stop() in (130, -signal.SIGINT)
        assert "Traceback" not in demo.output
        assert_all_end(nodes)


def test_at_a_terminal_it_prints_the_address_picks_and_stays_until_ctrl_c():
    ours, its = pty.openpty()
    demo, shown = spawn([CYTON_GRASP, "demo"], stdout=its, stderr=its), ""
    try:
        while not (found := re.search(r"yours, at (http://127\.0\.0\.1:\d+)", shown)):
            assert select.select([ours], [], [], COMPILING)[0], shown
            shown += os.read(ours, 4096).decode()
        with User(found[1]) as user:
            user.read("Holding d20")
        assert re.search(rf"Open {found[1]} .*Picking d20.*d20 +yes", shown, re.DOTALL)
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
    finally:
        demo.kill()
        os.close(ours)
        os.close(its)


def test_the_demo_keeps_away_from_an_arm_that_is_already_running(ros):
    with start_node("cyton_hw_driver", "driver"):
        ros.receive(ArmStatus, "real/status", latched=True)
        result = cyton_grasp("demo", "--headless", timeout=COMPILING)
    assert result.returncode == 2
    assert "an arm already runs" in result.stderr


@pytest.mark.parametrize(
    ("words", "world", "named"),
    [
        (["--pick", "d21"], None, "unknown body 'd21'"),
        (["--pick", "table"], None, "'table' is fixed"),
        (["--seed", "-1"], None, "--seed is -1"),
        (["--record", "."], None, "exists"),
        (["--world", "nowhere.yaml"], None, "nowhere.yaml"),
        ([], TABLE, "no loose body"),
        ([], "version: 1\nbodies: [{name: die, model: d6}]", "no arm"),
    ],
)
def test_bad_input_is_refused_before_any_node_starts(tmp_path, words, world, named):
    if world:
        (tmp_path / "world.yaml").write_text(world)
        words = ["--world", tmp_path / "world.yaml"]
    result = cyton_grasp("demo", "--json", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr
    assert "Starting" not in result.stderr
