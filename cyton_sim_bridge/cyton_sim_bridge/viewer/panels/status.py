"""The box at the top left: how things stand, errors, and where to look."""

import time

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.world import World
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.backend import Controls
from cyton_sim_bridge.viewer.camera import FIELD_OF_VIEW, aim
from cyton_sim_bridge.viewer.looks import fused
from cyton_sim_bridge.viewer.page import Event, Page, offer

_LINGER = {"bad": 30.0, "warn": 15.0, "good": 15.0, "plain": 15.0}  # [s]
_WHOLE, _CLOSE = "Everything", "Body"


class StatusPanel:
    """It also holds the choice of body, which several tabs act on, and aims the camera."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._resume = None
        if page.controls:
            self._add_stop(page.controls)
        self._state, self._message = gui.add_html(""), gui.add_html("")
        self._bodies = gui.add_dropdown("Body", [""], hint="Or click on a body")
        page.on_change(self._bodies, lambda event: page.select(event.value))
        page.on(gui.add_button_group("Look at", [_WHOLE, _CLOSE]).on_click, self._look)
        camera = page.server.initial_camera
        camera.fov, camera.near = FIELD_OF_VIEW, 0.004
        self._floor = page.server.scene.add_grid(
            "/floor",
            3.0,
            3.0,
            cell_size=0.1,
            section_size=0.5,
            cell_color=(190, 198, 210),
            section_color=(160, 170, 186),
        )
        self._aimed = False

    def refresh(self) -> None:
        """Show the state, and the last message until it is old."""
        page, now = self._page, self._page.now
        for complaint in page.controls.complaints() if page.controls else ():
            if not (now.arms and complaint == now.arms.stop_reason):  # That is shown already.
                page.say(complaint, "bad")
        if page.find(page.body) is None:
            loose = [each for each in now.world.bodies if not each.fixed]
            page.body = next((each.name for each in reversed(loose or now.world.bodies)), "")
        offer(self._bodies, [each.name for each in now.world.bodies], page.body)
        if not self._aimed and (now.world.robots or now.world.bodies):
            self._aimed, points = True, self._everything()
            self._floor.position = (0.0, 0.0, min(float(points[:, 2].min()), 0.0) - 0.0005)
            aim(page.server.initial_camera, points)
            for client in page.server.get_clients().values():
                aim(client.camera, points)
        if self._resume:
            self._resume.visible = bool(now.arms and now.arms.stopped)
            self._state.content = self._standing()
        words, tone, since = page.message
        fresh = words and time.monotonic() - since < _LINGER[tone]
        self._message.content = text.banner("", words, tone) if fresh else ""

    def _add_stop(self, controls: Controls) -> None:
        page = self._page

        def stop(_event: object) -> None:
            """On a thread of viser's, so that nothing which the page is doing can delay it."""
            with page.reporting():
                controls.stop()

        # `STOP_BUTTON` presses this key.
        page.gui.add_command("Stop the arms", hotkey="escape").on_trigger(stop)
        self._resume = page.button(
            "Resume", lambda: page.work("resume", controls.resume, self._resumed), color="green"
        )

    def _resumed(self, _result: None) -> None:
        self._page.say("")

    def _standing(self) -> str:
        now = self._page.now
        lines = [text.banner("", now.problem, "warn")]
        if now.simulation and now.simulation.fault:
            lines.append(text.banner("The simulation has paused", now.simulation.fault, "bad"))
        elif now.simulation and now.simulation.paused:
            lines.append(text.banner("The simulation is paused", tone="warn"))
        if arms := now.arms:
            holding = f"Holding {now.held}" if now.held else ""
            if arms.stopped:
                lines.append(text.banner("Stopped", arms.stop_reason, "bad"))
            elif not (arms.drive_real or arms.drive_sim):
                lines.append(text.banner("No arm is driven", holding, "warn"))
            elif arms.at_target:
                lines.append(text.banner("At the target", holding, "good"))
            else:
                lines.append(text.banner("Not at the target", holding))
        return "".join(lines)

    def _look(self, event: Event) -> None:
        aim(event.client.camera, self._everything() if event.value == _WHOLE else self._close_up())

    def _close_up(self) -> Floats:
        placed = self._page.selected()
        center = transform_points(placed.world_from_body, placed.body.center_of_mass)
        return np.asarray(center + np.outer([-1, 1], [2.0 * placed.body.torque_radius] * 3))

    def _everything(self) -> Floats:
        """Points around what matters: the loose bodies, and the arm or else every robot."""
        world, grasp = self._page.now.world, self._page.grasp
        robots = [each for each in world.robots if each.robot.arm] or world.robots
        bodies = [each for each in world.bodies if not each.fixed] or world.bodies
        points = [transform_points(b.world_from_body, b.body.mesh.bounds) for b in bodies]
        points += [_corners(world, each.name) for each in robots]
        if grasp and (placed := self._page.find(grasp.body)):
            hand = fused(grasp.hand, grasp.posture).mesh.vertices
            points.append(transform_points(placed.world_from_body @ grasp.object_from_hand, hand))
        return np.vstack(points) if points else np.eye(3)


def _corners(world: World, name: str) -> Floats:
    placed = world.robot(name)
    body = fused(placed.robot, placed.posture)
    corners = body.mesh.vertices if body.shapes else np.outer([-0.3, 0.3], np.ones(3))
    return transform_points(base_pose(world, name), corners)
