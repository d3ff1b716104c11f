"""The tool's handle, with live inverse kinematics; its pose in figures; and the DH table."""

import math

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference, to_quaternion, to_rpy
from cyton_grasp_planner.ik.chain import default_tip
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_grasp_planner.kinematics.dh import to_dh
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.robot import Robot
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.handle import Handle
from cyton_sim_bridge.viewer.page import Event, Page, offer

_ATTEMPTS = 30  # Few enough that a pose out of reach is known within a frame.
_TOLERANCE = 1e-5  # [m and rad]
_LEAST_SHIFT = 1e-4  # [m]


class ToolPanel:
    """For the posed robot's tool, or any other link that the user chooses."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._robot: Robot | None = None
        self._tip = ""
        self._handle = Handle(page, "tool", self._drag)
        self._folders = [gui.add_folder("Tool")]
        with self._folders[0]:
            self._wanted = gui.add_checkbox("Tool handle", False, hint="Drag it; the joints follow")
            self._tips = gui.add_dropdown("Link", [""])
            page.on_change(self._tips, self._choose)
            self._poses = gui.add_html("")
        self._folders.append(gui.add_folder("DH table", expand_by_default=False))
        with self._folders[1]:
            self._dh = gui.add_html("")

    def refresh(self) -> None:
        """Follow the target."""
        page, posed = self._page, self._page.posed
        for folder in self._folders:
            folder.visible = bool(posed and posed.robot.driven)
        if not (posed and posed.robot.driven):
            self._handle.show(None)
            return
        robot = posed.robot
        if robot is not self._robot:
            self._robot = robot
            self._set_tip(robot, default_tip(robot))
        postures: dict[str, Floats | None] = {"target": page.target(posed)}
        if arms := page.now.arms:
            real = "real" if arms.real_measured else "real*"
            postures = {real: arms.real, **postures, "simulated": arms.simulated}
        base = base_pose(page.now.world, posed.name)
        poses = {
            name: link_pose(robot, posture, self._tip, base)
            for name, posture in postures.items()
            if posture is not None
        }
        self._poses.content = _pose_table(poses)
        self._handle.show(poses["target"] if self._wanted.value and not page.frozen else None)

    def _choose(self, event: Event) -> None:
        if self._robot:
            self._set_tip(self._robot, self._robot.link(event.value).name)

    def _set_tip(self, robot: Robot, tip: str) -> None:
        self._tip = tip
        offer(
            self._tips,
            [link.name for link in robot.links if not link.auxiliary or link.name == tip],
            tip,
        )
        self._dh.content = _dh_table(robot, tip)

    def _drag(self, world_from_tip: Floats, _let_go: bool) -> None:
        page, posed, tip = self._page, self._page.posed, self._tip
        if posed is None:
            return
        robot, start, base = posed.robot, page.target(posed), base_pose(page.now.world, posed.name)

        def solve() -> tuple[dict[str, float], str]:
            solver = IkSolver(robot, tip, base, tolerance=_TOLERANCE, attempts=_ATTEMPTS)
            posture, remark = solver.nearest(world_from_tip, start), ""
            if posture is None:
                shift = (world_from_tip - link_pose(robot, start, tip, base))[:3, 3]
                moved = np.linalg.norm(shift) > _LEAST_SHIFT
                line = solver.line(start, shift, keep_orientation=False) if moved else None
                if line is None:
                    return {}, f"{tip} cannot reach that pose."
                posture = line[-1]
                angle = difference(link_pose(robot, posture, tip, base), world_from_tip)[1]
                remark = f"{tip} reaches that spot only by turning {math.degrees(angle):.0f}°."
            values = robot.joint_values(posture)
            return {name: values[name] for name in solver.joints}, remark

        def solved(result: tuple[dict[str, float], str]) -> None:
            if page.robot == posed.name:
                page.warn(result[1])
                if result[0]:
                    page.set_joints(result[0])

        page.work("ik", solve, solved)


def _pose_table(poses: dict[str, Floats]) -> str:
    names = ["x [mm]", "y [mm]", "z [mm]", "roll [°]", "pitch [°]", "yaw [°]"]
    columns = [
        [text.figure(value) for value in (*1000 * pose[:3, 3], *np.degrees(to_rpy(pose)))]
        + [text.figure(value, 4) for value in to_quaternion(pose)]
        for pose in poses.values()
    ]
    names += [f"quaternion {axis}" for axis in "xyzw"]
    return text.table(["in the world", *poses], zip(names, *columns, strict=True))


def _dh_table(robot: Robot, tip: str) -> str:
    try:
        rows = to_dh(robot, tip).rows
    except InputError as error:
        return text.note(str(error))
    cells = [
        [
            row.joint,
            *map(text.figure, (math.degrees(row.theta), 1000 * row.d, 1000 * row.a)),
            text.figure(math.degrees(row.alpha)),
        ]
        for row in rows
    ]
    table = text.table(["", "θ [°]", "d [mm]", "a [mm]", "α [°]"], cells)
    return table + text.note("Standard convention. A joint adds to θ, or to d if it slides.")
