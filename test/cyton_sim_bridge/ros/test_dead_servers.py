"""Our own clients, when the mirror is killed in the middle of their goal."""

import signal
import uuid

import pytest
from cyton_grasp_msgs.action import GoToTarget
from cyton_grasp_msgs.msg import MirrorState
from sensor_msgs.msg import JointState

from cyton_sim_bridge.ros.connection import ArmError, Connection
from support.processes import TIMEOUT, start_node


def test_a_client_whose_server_dies_in_mid_goal_fails_within_its_timeout():
    space = f"dead_{uuid.uuid4().hex[:8]}"
    settings = {"drive_sim": False, "speed": 0.05, "silence_timeout": 10.0}
    with (
        start_node("cyton_hw_driver", "driver", namespace=space, park=False),
        start_node("cyton_sim_bridge", "mirror", namespace=space, **settings) as mirror,
        Connection("test", TIMEOUT, space) as client,
    ):
        client.follow(MirrorState, "mirror/state")
        action = client.action(GoToTarget, "go_to_target")
        client.wait(lambda: client.next("mirror/state").at_target, "the arm")
        client.wait(action.server_is_ready, "the action")

        def kill_once_under_way():
            client.check = lambda: None
            client.timeout = TIMEOUT
            client.wait(lambda: client.next("mirror/state").real[6] > 0.005, "the arm to move")
            mirror.stop(signal.SIGKILL)

        client.check, client.timeout = kill_once_under_way, 3.0
        goal = GoToTarget.Goal(target=JointState(name=["wrist_yaw"], position=[1.0]))
        with pytest.raises(ArmError) as failure:
            client.run(action, goal)
        assert failure.value.code == "TIMEOUT" and mirror.wait() == -signal.SIGKILL
