"""Call the planner as another robot's node would: it needs only rclpy and our messages.

Start the nodes in one terminal, and this in another:

    ./run launch demo.launch.xml
    ./run python examples/02_call_planner.py [BODY]

The launch keeps its traffic on loopback, so a client must do the same to find it. `./run python`
sees to that; any other Python needs these, and the launch's ROS_DOMAIN_ID:

    export FASTRTPS_DEFAULT_PROFILES_FILE=$PWD/packaging/loopback.xml
    export ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT
"""

import sys
from typing import Any

import rclpy
from cyton_grasp_msgs.action import Pick, Place
from cyton_grasp_msgs.msg import Status
from cyton_grasp_msgs.srv import EvaluateGrasp, PlanGrasps, SolveIk
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.utilities import remove_ros_args

TIMEOUT = 60.0  # [s] A call to a server that has died never ends by itself.


def finish(node: Node, future: Any, name: str) -> Any:
    """Wait for a reply."""
    rclpy.spin_until_future_complete(node, future, timeout_sec=TIMEOUT)
    if not future.done():
        sys.exit(f"{name}: no reply within {TIMEOUT:g} s")
    return future.result()


def checked(reply: Any, name: str) -> Any:
    """Every reply has a status, whose message says what went wrong."""
    if reply.status.code != Status.OK:
        sys.exit(f"{name}: {reply.status.message}")
    return reply


def call(node: Node, kind: Any, name: str, **fields: Any) -> Any:
    """Call a service."""
    client = node.create_client(kind, name)
    if not client.wait_for_service(TIMEOUT):
        sys.exit(f"{name}: no such service; is the launch running?")
    return checked(finish(node, client.call_async(kind.Request(**fields)), name), name)


def act(node: Node, kind: Any, name: str, **fields: Any) -> Any:
    """Run an action, and print its stages."""
    client = ActionClient(node, kind, name)
    if not client.wait_for_server(TIMEOUT):
        sys.exit(f"{name}: no such action; is the launch running?")
    sent = client.send_goal_async(kind.Goal(**fields), lambda m: print(f"  {m.feedback.stage}"))
    ended = finish(node, sent, name).get_result_async()
    return checked(finish(node, ended, name).result, name)


def main(node: Node, body: str = "d6") -> None:
    """Plan, check and solve for a grasp; then have the arm pick the body up and put it back."""
    plan = call(node, PlanGrasps, "plan_grasps", body=body, count=3, reachable_only=True)
    best = plan.grasps[0]
    print(f"plan_grasps: {len(plan.grasps)} grasps, the first with epsilon {best.epsilon:.3f}")

    start = {"hand_pose": best.pose, "joints": best.pregrasp_joints}
    closed = call(node, EvaluateGrasp, "evaluate_grasp", body=body, **start)
    print(f"evaluate_grasp: {closed.status.message}")

    # A grasp's pose is that of the hand's base link.
    joints = call(node, SolveIk, "solve_ik", pose=best.pose, tip="gripper_palm").joints
    print("solve_ik:", {n: round(v, 3) for n, v in zip(joints.name, joints.position, strict=True)})

    print("pick:", act(node, Pick, "pick", body=body).status.message)
    print("place:", act(node, Place, "place", go_home=True).status.message)


if __name__ == "__main__":
    rclpy.init()
    main(rclpy.create_node("example_client"), *remove_ros_args()[1:2])
    rclpy.shutdown()
