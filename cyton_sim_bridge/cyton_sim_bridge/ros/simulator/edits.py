"""The services that change the simulator's world."""

from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from cyton_grasp_msgs import msg
from cyton_grasp_msgs.srv import MountRobot, SetBodyPose, SpawnBody, TakeAway
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_srvs.srv import Trigger

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.load import load_body, shipped_models
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.ros.geometry import body_from_message, body_to_message, pose_from_message
from cyton_grasp_planner.ros.scene import scene_from_message
from cyton_grasp_planner.ros.status import status_of
from cyton_hw_driver.following.follower import Follower
from cyton_sim_bridge.ros.simulator.outputs import Outputs
from cyton_sim_bridge.ros.simulator.pacing import Pacing
from cyton_sim_bridge.simulation.simulator import Simulator

T = TypeVar("T")


class Edits:
    """Serves them. Meshes are read and split on a worker, while the world goes on."""

    def __init__(
        self,
        node: Node,
        simulator: Simulator,
        follower: Follower | None,
        outputs: Outputs,
        pacing: Pacing,
    ) -> None:
        self._simulator, self._follower = simulator, follower
        self._editor, self._outputs, self._pacing = simulator.editor, outputs, pacing
        self._worker = ThreadPoolExecutor(max_workers=1)
        group = ReentrantCallbackGroup()
        for kind, name, work in (
            (SpawnBody, "spawn", self._spawn),
            (SetBodyPose, "set_body_pose", self._move),
            (TakeAway, "remove", self._remove),
            (MountRobot, "mount", self._mount),
            (TakeAway, "unmount", self._unmount),
        ):
            node.create_service(kind, f"sim/{name}", self._serving(work), callback_group=group)
        node.create_service(Trigger, "sim/reset", self._reset)
        node.create_service(Trigger, "sim/restart", self._restart)

    def close(self) -> None:
        """Drop the work that has not begun."""
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _serving(
        self, work: Callable[[Any, Any], Awaitable[None]]
    ) -> Callable[[Any, Any], Awaitable[Any]]:
        async def serve(request: Any, response: Any) -> Any:
            try:
                await work(request, response)
            except Exception as error:  # The node outlives any request.
                response.status = status_of(error)
            else:
                self._outputs.publish()
            return response

        return serve

    async def _aside(self, work: Callable[[], T]) -> T:
        future = self._worker.submit(work)
        await self._pacing.until(future.done)
        return future.result()

    async def _spawn(self, request: SpawnBody.Request, _response: object) -> None:
        def prepare() -> PlacedBody:
            placed = _body(request.body, request.model)
            self._simulator.physics.prepare(World(bodies=(placed,)))
            return placed

        self._editor.spawn(await self._aside(prepare))

    async def _move(self, request: SetBodyPose.Request, _response: object) -> None:
        self._editor.move(request.body, pose_from_message(request.pose, "pose"))

    async def _remove(self, request: TakeAway.Request, _response: object) -> None:
        self._editor.remove(request.name)

    async def _unmount(self, request: TakeAway.Request, response: TakeAway.Response) -> None:
        response.name = self._editor.unmount(request.name)

    async def _mount(self, request: MountRobot.Request, _response: object) -> None:
        message, physics = request.robot, self._simulator.physics
        pose = pose_from_message(message.pose, "robot.pose")
        carrier, _, link = message.mount.partition("/")
        if carrier and not link and not request.replace_hand:
            raise InputError(f"robot.mount must be ROBOT/LINK, not {message.mount!r}")

        def prepare() -> PlacedRobot:
            message.mount = ""
            world = scene_from_message(msg.Scene(robots=[message]))[0]
            physics.prepare(world)
            return world.robots[0]

        if message.model or message.urdf:
            placed = await self._aside(prepare)
        else:
            placed = physics.world.robot(message.name)
        placed = replace(placed, parent_from_base=pose, mount=(carrier, link) if carrier else None)
        self._editor.mount(placed, replace_hand=request.replace_hand)

    def _reset(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            response.message, response.success = self._simulator.reset(), True
        except InputError as error:
            response.message = f"{error}; move the arm away first, or call sim/restart"
        else:
            self._outputs.publish()
        return response

    def _restart(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.message, response.success = self._simulator.restart(self._follower), True
        self._outputs.publish()
        return response


def _body(message: msg.Body, model: str) -> PlacedBody:
    if model:
        if message.shapes:
            raise InputError("give either model or body.shapes, not both")
        if model not in (known := shipped_models()):  # A request names no file.
            raise UnknownNameError("model", model, known)
        shipped = body_to_message(PlacedBody(model, load_body(model)))
        message.shapes, message.mass = shipped.shapes, message.mass or shipped.mass
        message.material = message.material or shipped.material
        message.center_of_mass = message.center_of_mass or shipped.center_of_mass
    return body_from_message(message, "body")
