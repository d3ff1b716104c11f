"""Start the demo's nodes, and try picks with them."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.model.world import PlacedBody
from cyton_sim_bridge.demo.trial import HOLD_TIME, Reading, Trial, judge
from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.launcher.description import read_launch
from cyton_sim_bridge.launcher.network import local_graph
from cyton_sim_bridge.launcher.processes import Launch
from cyton_sim_bridge.ros.demo_client import DemoClient

_SETTLE_TIME = 0.5  # [s] For a body that was just put down to come to rest.
_RECORDING_TIME = 0.5  # [s] For the last messages to reach the recorder.


@contextlib.contextmanager
def running_demo(
    world: str,
    *,
    arm: str = "cyton_alpha",
    rviz: bool = False,
    http_port: int | None = None,
    record: str = "",
    camera: bool = False,
    servo_error: float = 0.0,
    seed: int = 0,
) -> Iterator[DemoClient]:
    """Run `demo.launch.xml` on loopback, and yield a client once the arms are ready.

    The nodes get a ROS domain of their own, unless `ROS_DOMAIN_ID` names one.

    Args:
        world: A name or a path; empty for the arm's own.
        arm: A shipped arm.
        rviz: Whether to start RViz.
        http_port: Serve the workbench there, or for 0 on any free port.
        record: A new folder to record a bag into.
        camera: Whether a simulated camera, and not the simulator, tells where things are.
        servo_error: [degrees] How far off the simulated servos' zeros may be.
        seed: For those errors, and the camera's noise.
    """
    arguments = {"world": world, "arm": arm, "rviz": str(rviz), "record": record}
    arguments |= {"viewer": str(http_port is not None), "http_port": str(http_port or 0)}
    arguments |= {"camera": str(camera), "servo_error": str(servo_error), "seed": str(seed)}
    nodes = read_launch(locate.launch_file("demo"), arguments)
    chosen_domain = os.environ.get("ROS_DOMAIN_ID")
    with local_graph(chosen_domain), DemoClient(camera=camera) as client:
        # The demo's goals would reach that arm too, and it may be a physical one.
        if chosen_domain and client.finds_an_arm():
            raise InputError(
                f"an arm already runs in ROS_DOMAIN_ID {chosen_domain}: stop it, or unset that "
                "variable to give the demo a domain of its own"
            )
        with Launch(nodes) as launch:
            client.check = launch.check
            client.pids = {node.name: pid for node, pid in zip(nodes, launch.pids, strict=True)}
            client.wait_until_ready()
            if record:
                client.wait_for_recorder()
            yield client
            if record:
                client.check = lambda: None  # A Ctrl-C may be why the block has ended.
                client.pause(_RECORDING_TIME)


def try_pick(
    client: DemoClient, body: PlacedBody, seed: int, on_stage: Callable[[str], None]
) -> Trial:
    """Put the body at its pose, pick it up, and watch the arms hold it."""

    def height() -> float:
        return float(transform_points(client.true_pose(body.name), body.body.center_of_mass)[2])

    client.arrange(body.name, body.world_from_body)
    client.pause(_SETTLE_TIME)
    if not client.camera:  # A guided pick looks for itself.
        client.wait_for_scene(body.name)
    start_height = height()
    failure = client.pick(body.name, seed, on_stage)
    hold = [Reading(height(), *client.mirror_errors())]
    if not failure:
        on_stage(f"keep still for {HOLD_TIME:.0f} s")
        end = time.monotonic() + HOLD_TIME
        while time.monotonic() < end:
            hold.append(Reading(height(), *client.mirror_errors()))
    return judge(body.name, start_height, hold, failure)
