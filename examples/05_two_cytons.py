"""Two Cytons, each in its own namespace and frames, pick a die each at the same time.

./run launch examples/two_cytons.launch.xml
./run python examples/05_two_cytons.py
"""

import sys
from typing import Any

import rclpy
from cyton_grasp_msgs.action import Pick
from cyton_grasp_msgs.msg import BodyPoses, MirrorState
from rclpy.action import ActionClient
from rclpy.task import Future

DICE = {"left": "d6", "right": "d20"}
TIMEOUT = 180.0  # [s]

rclpy.init()
node = rclpy.create_node("two_cytons")


def finish(future: Any) -> Any:
    """Wait for a reply."""
    rclpy.spin_until_future_complete(node, future, timeout_sec=TIMEOUT)
    return future.result() or sys.exit("no reply; is the launch running?")


def receive(kind: Any, topic: str, wanted: Any = lambda _: True) -> Any:
    """The next message on a topic that is wanted."""
    future = Future()
    subscription = node.create_subscription(
        kind, topic, lambda message: wanted(message) and future.set_result(message), 1
    )
    message = finish(future)
    node.destroy_subscription(subscription)
    return message


def height(arm: str) -> float:
    """[m] Of that arm's die, in its simulator."""
    scene = receive(BodyPoses, f"{arm}/sim/scene")
    return float(scene.poses[scene.names.index(DICE[arm])].position.z)


clients = {arm: ActionClient(node, Pick, f"{arm}/pick") for arm in DICE}
for arm, client in clients.items():
    if not client.wait_for_server(TIMEOUT):
        sys.exit(f"{arm}/pick: no such action; is the launch running?")
    receive(MirrorState, f"{arm}/mirror/state", lambda state: state.at_target)
before = {arm: height(arm) for arm in DICE}
goals = {arm: finish(clients[arm].send_goal_async(Pick.Goal(body=DICE[arm]))) for arm in DICE}
for arm, goal in goals.items():
    result = finish(goal.get_result_async()).result
    if result.status.code:
        sys.exit(f"{arm}: {result.status.message}")
    frame, lift = result.grasp.pose.header.frame_id, height(arm) - before[arm]
    print(f"{arm}: grasped {DICE[arm]} in {frame}, and lifted it {lift:.3f} m")
rclpy.shutdown()
