"""The robots in the 3D view, and the choice of how the posed one looks."""

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.shapes import Color
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot
from cyton_sim_bridge.viewer import looks, text
from cyton_sim_bridge.viewer.page import Event, Page
from cyton_sim_bridge.viewer.parts import Part

TARGET: Color = (0.15, 0.5, 1.0, 0.3)
REAL: Color = (1.0, 0.5, 0.05, 0.5)
SIMULATED: Color = (0.1, 0.7, 0.45, 0.5)

_SOLID: Color = (0.25, 0.26, 0.28, 1.0)
_SAME = {"revolute": 0.012, "prismatic": 0.001}  # [rad], [m] Nearer, a ghost would only flicker.
_ASIDE = 0.3  # [m]


def ghost(
    robot: Robot, posture: Floats, solid: Floats, base: Floats, color: Color, holding: bool
) -> list[Part]:
    """The links that `posture` puts elsewhere than `solid` does. Others would only smear it.

    A gripper that is holding something is always sent past it, which is no difference.
    """
    differs = np.abs(posture - solid) > [_SAME[joint.kind] for joint in robot.driven]
    if holding and robot.arm:
        hand = robot.descendants(robot.arm.hand_base)
        differs &= [joint.parent not in hand for joint in robot.driven]
    if not differs.any():
        return []
    own, others = (
        looks.robot_parts(robot, each, base, looks.PLAIN, color)
        for each in (np.where(differs, posture, solid), solid)
    )
    # The hand's come first, so that a link keeps its place in the layer as others come and go.
    return [
        part
        for part, other in zip(reversed(own), reversed(others), strict=True)
        if not np.allclose(part.world_from_part, other.world_from_part)
    ]


class FiguresPanel:
    """One arm is solid: the simulated one, since the bodies are its, or else the real one.

    The other, and the target, are ghosts, seen wherever they differ from it.
    """

    def __init__(self, page: Page) -> None:
        self._page, self._look = page, looks.AS_BUILT
        self._frozen_at = np.empty(0)
        self._legend = page.gui.add_html("")
        self._looks = page.gui.add_dropdown("Look", looks.LOOKS)
        page.on_change(self._looks, self._choose)
        self._apart = page.gui.add_checkbox(
            "Side by side",
            False,
            visible=bool(page.controls),
            hint="Draw the target and the real arm on either side, even where all three agree",
        )

    def refresh(self) -> None:
        """Draw the robots."""
        page, world, posed = self._page, self._page.now.world, self._page.posed
        if page.frozen and page.frozen.name != page.robot:
            page.frozen, self._look = None, looks.AS_BUILT
        self._looks.value = self._look
        others = [
            part
            for each in world.robots
            if each is not posed
            for part in looks.robot_parts(each.robot, each.posture, base_pose(world, each.name))
        ]
        page.canvas.draw("robots", others)
        arms = self._arms(posed) if posed else {}
        for layer in ("arm", "target", "real", "simulated"):
            page.canvas.draw(layer, arms.get(layer, ()))

    def _arms(self, posed: PlacedRobot) -> dict[str, list[Part]]:
        page, robot = self._page, posed.robot
        base, (name, solid) = base_pose(page.now.world, posed.name), self._solid(posed)
        ghosts: list[tuple[str, Floats | None, Color, int]] = []
        ghosts.append(("target", page.target(posed), TARGET, 1))
        if arms := page.now.arms:
            ghosts += [("real", arms.real, REAL, -1), ("simulated", arms.simulated, SIMULATED, 0)]
        if frozen := page.frozen:
            name, solid = "frozen", self._frozen_at
            layers = {"arm": [Part(frozen.body.shapes, frozen.world_from_body)]}
        else:
            layers = {"arm": self._solid_parts(posed, solid, base, name == "simulated")}
        key = [(_SOLID, name)]
        for layer, posture, color, side in ghosts:
            if posture is None or layer == name:
                continue
            key.append((color, layer))
            if side and self._apart.value:
                where = base @ from_position((0, side * _ASIDE, 0))
                layers[layer] = looks.robot_parts(robot, posture, where, looks.PLAIN, color)
            else:
                layers[layer] = ghost(robot, posture, solid, base, color, bool(page.now.held))
        self._legend.content = text.legend(key) if arms else ""
        return layers

    def _solid_parts(
        self, posed: PlacedRobot, posture: Floats, base: Floats, simulated: bool
    ) -> list[Part]:
        """The scene's arm always has its own hand, but the simulator's may have lost it."""
        now, robot = self._page.now, posed.robot
        theirs = {each.name: each for each in now.refitted if simulated}
        if posed.name not in theirs:
            return looks.robot_parts(robot, posture, base, self._look)
        kept = {link.name for link in theirs[posed.name].robot.links}
        gone = {link.name for link in robot.links} - kept
        parts = looks.robot_parts(robot, posture, base, self._look, without=gone)
        known = {each.name: each for each in now.world.robots}
        poses = {posed.name: link_poses(robot, posture, base)}
        carriers = {posed.name: robot}
        for name, each in theirs.items():  # Carriers come before what they carry.
            where = each.parent_from_base
            if name in known or (each.mount and each.mount[0] not in carriers):
                continue
            if each.mount:
                carrier, link = each.mount
                where = poses[carrier][carriers[carrier].link_index(link)] @ where
            poses[name], carriers[name] = link_poses(each.robot, each.posture, where), each.robot
            parts += looks.robot_parts(each.robot, each.posture, where, self._look)
        return parts

    def _solid(self, posed: PlacedRobot) -> tuple[str, Floats]:
        if (arms := self._page.now.arms) is None:
            return "robot", posed.posture
        if arms.simulated is not None:
            return "simulated", arms.simulated
        return ("target", arms.target) if arms.real is None else ("real", arms.real)

    def _choose(self, event: Event) -> None:
        page, posed = self._page, self._page.posed
        self._look, page.frozen = event.value, None
        if event.value == looks.FROZEN and posed:
            self._frozen_at = self._solid(posed)[1]
            if (body := looks.fused(posed.robot, self._frozen_at)).shapes:
                page.frozen = PlacedBody(
                    posed.name, body, base_pose(page.now.world, posed.name), fixed=True
                )
                page.say(f"{posed.name} is now one solid obstacle to the free hand and to plans.")
