"""The driver's lifecycle, diagnostics and exit, as a process."""

import contextlib
import signal

import pytest
import serial
from control_msgs.action import FollowJointTrajectory
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from std_srvs.srv import SetBool, Trigger

from cyton_hw_driver import boards
from support.processes import start_node
from support.ros import Client
from support.trajectories import move

ARM, ACTION = "cyton_gamma_300", "real/follow_joint_trajectory"


@contextlib.contextmanager
def gamma(namespace):
    with (
        boards.start_emulator(boards.load_calibration(boards.arm_file(ARM))) as emulator,
        start_node(
            "cyton_hw_driver", "driver", namespace=namespace, arm=ARM, port=emulator.path
        ) as node,
        Client(namespace) as ros,
    ):
        yield emulator, node, ros


def run(ros, trajectory):
    return ros.run_action(FollowJointTrajectory, ACTION, trajectory=trajectory)


def test_lifecycle_states_and_diagnostics_follow_the_arm():
    with gamma("life") as (emulator, node, ros):

        def change(number):
            transition = Transition(id=number)
            return ros.call(ChangeState, "driver/change_state", transition=transition).success

        def reaches(label):
            ros.wait_until(
                lambda: ros.call(GetState, "driver/get_state").current_state.label == label
            )

        reaches("inactive")
        assert not change(Transition.TRANSITION_DEACTIVATE)
        assert change(Transition.TRANSITION_CLEANUP)
        serial.Serial(emulator.path, 1_000_000, exclusive=True).close()
        assert "released" in ros.call(SetBool, "real/enable", data=True).message
        assert change(Transition.TRANSITION_CONFIGURE)
        assert emulator.bus.bytes_sent == 0

        assert change(Transition.TRANSITION_ACTIVATE)
        node.wait_for_output("Enabling the arm. Stand clear")
        assert run(ros, move(0.2, wrist_roll=0.1)).error_code == 0
        assert change(Transition.TRANSITION_DEACTIVATE)
        assert "disabled" in run(ros, move(0.2, wrist_roll=0.0)).error_string
        assert ros.call(SetBool, "real/enable", data=True).success
        reaches("active")

        emulator.bus.servos[4].temperature = 91
        reaches("inactive")
        report = ros.receive(
            DiagnosticArray,
            "/diagnostics",
            lambda m: m.status[0].name == "life/driver: arm" and "91" in m.status[0].message,
        )
        errors = [s for s in report.status if s.level == DiagnosticStatus.ERROR]
        assert [s.name for s in errors] == ["life/driver: arm", "life/driver: elbow_yaw"]
        assert {v.key: v.value for v in errors[1].values}["temperature [°C]"] == "91"

        # With a fault latched, it exits without parking.
        assert node.stop() == 0
        assert emulator.bus.servos[6][30] == 2048 + 65


@pytest.mark.parametrize("ending", ["parks", "hurried", "stopped", "holding"])
def test_on_exit_a_goal_gets_its_result_and_the_arm_parks_if_that_is_safe(ending):
    with gamma(ending) as (emulator, node, ros):
        base, gripper = emulator.bus.servos[0], emulator.bus.servos[7]
        gripper.stops = (3300 if ending == "holding" else 0, 4095)
        assert ros.call(SetBool, "real/enable", data=True).success
        assert run(ros, move(0.5, shoulder_roll=0.5, gripper=0.025)).error_code == 0
        handle = ros.send_goal(FollowJointTrajectory, ACTION, trajectory=move(60, wrist_roll=1))
        result = handle.get_result_async()
        ros.spin(0.2)
        if ending == "stopped":
            ros.call(Trigger, "real/stop")
        node.popen.send_signal(signal.SIGINT)
        if ending == "hurried":
            node.popen.send_signal(signal.SIGTERM)
        ros.wait_until(result.done)
        assert result.result().result.error_string in ("the driver is shutting down", "stopped")
        assert node.wait() == 0
        assert base[30] == pytest.approx(2048 if ending == "parks" else 2048 + 326, abs=1)
        assert gripper[30] == round(512 + 0.025 * 91812.5)
        assert all(servo[24] for servo in emulator.bus.servos)
