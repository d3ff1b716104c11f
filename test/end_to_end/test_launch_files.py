"""The shipped launch files, driven through the ROS interface alone."""

import contextlib
import signal

import numpy as np
import pytest
from cyton_grasp_msgs.action import GoToTarget, Pick, Place
from cyton_grasp_msgs.msg import BodyPoses, MirrorState, Status
from sensor_msgs.msg import JointState

from support.processes import CYTON_GRASP, Process, assert_all_end, cyton_grasp, descendants
from support.ros import Client


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    assert cyton_grasp("compile", timeout=600).returncode == 0


@contextlib.contextmanager
def launched(name, *arguments):
    """Yield the launcher, and a client in its namespace, once the arms are at the target."""
    words = ("launch", name, f"namespace:={name}_lab", "viewer:=false", *arguments)
    with Client(f"{name}_lab") as client, Process(CYTON_GRASP, *words) as launcher:
        client.receive(MirrorState, "mirror/state", lambda state: state.at_target)
        yield launcher, client


def succeed(client, kind, action, **fields):
    status = client.run_action(kind, action, **fields).status
    assert status.code == Status.OK, status.message


def position(client, body):
    scene = client.receive(BodyPoses, "sim/scene")
    point = scene.poses[scene.names.index(body)].position
    return np.array([point.x, point.y, point.z])


def test_pick_place_home_and_pick_again():
    with launched("demo") as (launcher, client):
        home = np.array(client.receive(MirrorState, "mirror/state").target[:7])
        start = position(client, "d6")
        succeed(client, Pick, "pick", body="d6")
        assert position(client, "d6")[2] - start[2] >= 0.05

        succeed(client, Place, "place", go_home=True)
        assert position(client, "d6") == pytest.approx(start, abs=0.005)
        state = client.receive(MirrorState, "mirror/state")
        assert list(state.real[:7]) == pytest.approx(home, abs=0.02)
        assert list(state.simulated[:7]) == pytest.approx(home, abs=0.02)

        succeed(client, Pick, "pick", body="d6", seed=1)
        assert position(client, "d6")[2] - start[2] >= 0.05
        nodes = descendants(launcher)
        assert launcher.stop() == 0
        assert_all_end(nodes)
        assert "Traceback" not in launcher.output


@pytest.mark.parametrize(
    ("name", "present", "absent"), [("sim", "simulated", "real"), ("hardware", "real", "simulated")]
)
def test_one_arm_alone_goes_to_the_target(name, present, absent):
    with launched(name, "frame_prefix:=left/") as (launcher, client):
        before = client.receive(MirrorState, "mirror/state")
        goal = before.target[0] + 0.2
        target = JointState(name=before.name[:1], position=[goal])
        succeed(client, GoToTarget, "go_to_target", target=target)
        state = client.receive(MirrorState, "mirror/state")
        assert state.header.frame_id == "left/world"
        assert getattr(state, present)[0] == pytest.approx(goal, abs=0.02)
        assert np.isnan(getattr(state, absent)).all()
        nodes = descendants(launcher)
        launcher.stop(signal.SIGKILL)
        assert_all_end(nodes)


def test_a_missing_serial_port_stops_the_launch(tmp_path):
    result = cyton_grasp("launch", "hardware", f"port:={tmp_path}/ttyUSB9")
    assert result.returncode == 2
    assert "ttyUSB9" in result.stderr
    assert "Traceback" not in result.stderr
