"""Joint sliders, and over ROS the three values of each joint and the choice of driven arms."""

import math
import time
from functools import partial
from typing import Any, Literal

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.fields import to_number
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.backend import Arms, Controls
from cyton_sim_bridge.viewer.joint_fields import on_typed
from cyton_sim_bridge.viewer.page import Event, Page, offer

_HANDS_OFF = 1.5  # [s] After a user moves a slider, before it follows the target again.
_ENDLESS = {"revolute": math.pi, "prismatic": 1.0}  # How far a slider goes where no limit is.


def shown_unit(joint: Joint) -> tuple[float, str]:
    """The factor from a joint's value to what the page shows, and that unit."""
    return (180 / math.pi, "°") if joint.kind == "revolute" else (1000.0, " mm")


class JointsPanel:
    """The sliders set the target. Without ROS the robot is simply there."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._robot: Robot | None = None
        self._sliders: list[Any] = []
        self._touched: dict[str, float] = {}
        self._choice = gui.add_dropdown("Robot", [""], visible=False)
        page.on_change(self._choice, self._choose)
        self._table = gui.add_html("")
        self._drives: dict[str, Any] = {}
        if page.controls:
            self._add_controls(page.controls)
        self._folder = gui.add_folder("Joints [degrees, mm]")
        with self._folder:
            on_typed(page, self._enter)

    def refresh(self) -> None:
        """Follow the robot's target."""
        page, world = self._page, self._page.now.world
        robots = [each for each in world.robots if each.robot.arm or not page.controls]
        if page.posed is None or page.controls:
            best = max(
                robots, key=lambda r: (bool(r.robot.arm), bool(r.robot.driven)), default=None
            )
            page.robot = best.name if best else ""
        self._choice.visible = len(robots) > 1 and not page.controls
        offer(self._choice, [each.name for each in robots], page.robot)
        posed = page.posed
        if (robot := posed.robot if posed else None) is not self._robot:
            self._rebuild(robot)
        if posed is None:
            self._table.content = text.note("There is no robot in this world.")
            return
        rows = zip(posed.robot.driven, self._sliders, page.target(posed), strict=True)
        for joint, slider, value in rows:
            slider.disabled = bool(page.frozen)
            if time.monotonic() - self._touched.get(joint.name, -math.inf) > _HANDS_OFF:
                slider.value = round(float(value) * shown_unit(joint)[0], 1)
        arms = page.now.arms
        self._table.content = _three_values(posed.robot, arms) if arms else ""
        if arms:
            self._drives["real"].value, self._drives["sim"].value = arms.drive_real, arms.drive_sim

    def _add_controls(self, controls: Controls) -> None:
        page, gui = self._page, self._page.gui

        def drive(arm: Literal["real", "sim"], event: Event) -> None:
            page.work(f"drive {arm}", lambda: controls.drive(arm, event.value))

        for arm, label in (("real", "Drive real"), ("sim", "Drive simulated")):
            self._drives[arm] = gui.add_checkbox(label, False, hint="Whether it follows the target")
            page.on_change(self._drives[arm], partial(drive, arm))  # type: ignore[arg-type]
        at_once = gui.add_checkbox(
            "Move at once", True, hint="Off, the sliders pose the ghost until you press Target"
        )
        page.on_change(at_once, self._set_at_once)
        going = gui.add_button_group("Go to", ["Target", "Home"])
        page.on(going.on_click, lambda event: self._go(controls, home=event.value == "Home"))

    def _set_at_once(self, event: Event) -> None:
        self._page.at_once, self._page.draft = event.value, {}

    def _go(self, controls: Controls, *, home: bool) -> None:
        page = self._page
        values = {} if home else dict(page.draft)

        def arrived(_result: None) -> None:
            if home or page.draft == values:
                page.draft = {}

        page.say("")
        page.work("go", lambda: controls.go_to(values, home=home), arrived)

    def _choose(self, event: Event) -> None:
        self._page.robot = event.value

    def _rebuild(self, robot: Robot | None) -> None:
        for slider in self._sliders:
            slider.remove()
        self._robot, self._sliders, self._page.draft = robot, [], {}
        self._folder.visible = bool(robot and robot.driven)
        with self._folder:
            for joint in robot.driven if robot else ():
                far, factor = _ENDLESS[joint.kind], shown_unit(joint)[0]
                low = joint.lower if math.isfinite(joint.lower) else min(-far, joint.upper - far)
                high = joint.upper if math.isfinite(joint.upper) else max(far, low + far)
                low, high = round(low * factor, 1), round(high * factor, 1)
                high = max(high, low + 0.1)
                slider = self._page.gui.add_slider(joint.name, low, high, 0.1, low, marks=())
                self._page.on_change(slider, partial(self._slide, joint))
                self._sliders.append(slider)

    def _slide(self, joint: Joint, event: Event) -> None:
        self._touched[joint.name] = time.monotonic()
        self._set(joint, event.value)

    def _enter(self, index: int, typed: str) -> None:
        if self._robot and index < len(self._sliders):
            joint, slider = self._robot.driven[index], self._sliders[index]
            shown = to_number(typed.replace(",", "."), joint.name)
            if not slider.min <= shown <= slider.max:
                span = f"{slider.min:g} to {slider.max:g}{shown_unit(joint)[1]}"
                raise InputError(f"{joint.name} goes from {span}, so not to {shown:g}")
            self._touched.pop(joint.name, None)
            self._page.say("")
            self._set(joint, shown)

    def _set(self, joint: Joint, shown: float) -> None:
        value = float(np.clip(shown / shown_unit(joint)[0], joint.lower, joint.upper))
        joint.check(value)
        self._page.set_joints({joint.name: value})


def _three_values(robot: Robot, arms: Arms) -> str:
    rows = []
    for index, joint in enumerate(robot.driven):
        factor, unit = shown_unit(joint)
        cells = [
            "–" if posture is None else text.figure(posture[index] * factor) + unit
            for posture in (arms.real, arms.target, arms.simulated)
        ]
        rows.append([joint.name, *cells])
    told = arms.real is not None and not arms.real_measured
    table = text.table(["", "real*" if told else "real", "target", "simulated"], rows)
    return table + (text.note("* Commanded, not measured.") if told else "")
