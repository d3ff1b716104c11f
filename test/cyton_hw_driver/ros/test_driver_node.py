"""The driver as a process, on a port whose far end the test can see."""

import os
import signal
import time

import pytest
from control_msgs.action import FollowJointTrajectory
from cyton_grasp_msgs.msg import ArmStatus
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger

from cyton_hw_driver.config.arm import DEFAULT_ARM_FILE
from cyton_hw_driver.ssc32.emulator.server import Emulator
from support.processes import start_node
from support.ros import Client
from support.trajectories import move

ACTION = "real/follow_joint_trajectory"


def driver(**parameters):
    return start_node("cyton_hw_driver", "driver", **parameters)


def pulse(emulator, channel):
    return emulator.board.outputs.pulse(channel, time.monotonic())


def test_a_session_on_a_serial_port(tmp_path):
    calibration = tmp_path / "my arm.yaml"
    calibration.write_text(DEFAULT_ARM_FILE.read_text().replace("zero: 1515", "zero: 1550"))
    with (
        Emulator() as emulator,
        driver(namespace="session", port=emulator.path, calibration=calibration) as node,
        Client("session") as ros,
    ):

        def run(trajectory):
            return ros.run_action(FollowJointTrajectory, ACTION, trajectory=trajectory)

        # Silent until enabled, whatever else is asked.
        states = ros.record(JointState, "real/joint_states")
        status = ros.receive(ArmStatus, "real/status", latched=True)
        assert (status.enabled, status.measured, status.device) == (False, False, emulator.path)
        assert "enable" in run(move(1, shoulder_roll=0.5)).error_string
        assert ros.call(Trigger, "real/stop").success
        assert ros.call(SetBool, "real/enable", data=False).success
        assert (emulator.wire.bytes_sent, states) == (0, [])

        # Then at rest, by this arm's own calibration: 9 µs a degree, downwards.
        assert ros.call(SetBool, "real/enable", data=True).success
        assert pulse(emulator, 0) == 1550 - 9 * 45
        moves = len(emulator.board.outputs.log)
        assert run(move(60, shoulder_roll=30)).error_code != 0
        assert len(emulator.board.outputs.log) == moves
        assert run(move(0.3, shoulder_roll=0.5236)).error_code == 0
        ros.wait_until(lambda: pulse(emulator, 0) == 1550 - 9 * 30)

        # A reset is a fault, and enabling recovers from it.
        emulator.board.reset(time.monotonic())
        status = ros.receive(ArmStatus, "real/status", lambda s: s.fault, latched=True)
        assert "reset" in status.fault
        assert "reset" in run(move(1, shoulder_roll=0.5)).error_string
        assert ros.call(SetBool, "real/enable", data=True).success

        # Impatient Ctrl-Cs in mid-move leave the arm holding.
        ros.send_goal(FollowJointTrajectory, ACTION, trajectory=move(20, shoulder_roll=-1.5))
        ros.wait_until(lambda: pulse(emulator, 0) > 1160)
        while node.popen.poll() is None:
            node.popen.send_signal(signal.SIGINT)
            time.sleep(0.01)
        assert node.wait() == 0
        assert "Traceback" not in node.output
        ros.wait_until(lambda: [c.text for c in list(emulator.board.log)].count("STOP0") > 3)
        assert all(pulse(emulator, channel) for channel in range(8))
        assert not any(ramp.dashed for ramp in emulator.board.outputs.log)


def test_enabling_a_port_with_no_board_explains_and_the_node_lives_on():
    far_end, device = os.openpty()
    try:
        with driver(namespace="mute", port=os.ttyname(device), rate=50), Client("mute") as ros:
            reply = ros.call(SetBool, "real/enable", data=True)
            assert not reply.success
            assert "no reply" in reply.message
            assert "115200 baud" in reply.message
            assert ros.call(Trigger, "real/stop").success
            assert os.read(far_end, 100) == b"\x1bVER\r" * 4  # Once at each rate.
    finally:
        os.close(far_end)
        os.close(device)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"port": "{tmp}/ttyUSB9"}, "ttyUSB9': it does not exist"),
        ({"calibration": "{tmp}/lost.yaml"}, "lost.yaml: cannot be read"),
        ({"arm": "cyton_gamma"}, "Did you mean 'cyton_gamma_300'"),
        ({"arm": "cyton_gamma_300", "calibration": str(DEFAULT_ARM_FILE)}, "arm:=cyton_alpha"),
        ({"port": 3}, "'port'"),
        ({"rate": "fast"}, "rate is 'fast'"),
    ],
)
def test_bad_parameters_exit_2_with_a_message(tmp_path, parameters, words):
    parameters = {k: v if v == 3 else v.format(tmp=tmp_path) for k, v in parameters.items()}
    with driver(**parameters) as node:
        assert node.wait() == 2
        assert words in node.output
        assert "Traceback" not in node.output
