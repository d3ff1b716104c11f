"""The wrench space of the grasp on show, with three coordinates fixed, as a solid over its body."""

from dataclasses import replace
from typing import Any

import numpy as np

from cyton_grasp_planner.errors import CytonGraspError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position, transform_points
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.model.shapes import Color, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody
from cyton_grasp_planner.wrench.projection import COORDINATES, wrench_section
from cyton_grasp_planner.wrench.quality import grasp_quality
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.camera import aim
from cyton_sim_bridge.viewer.page import Event, Page
from cyton_sim_bridge.viewer.parts import Part, arrow, painted

_NORMS = {"Forces sum to 1": "l1", "Each at most 1": "linf"}
# [body radii] To the right of the body, as the camera first sees it, and clear of the table.
_BESIDE = np.array([2.9, 2.2, 1.6])
_SOLID: Color = (0.25, 0.55, 0.95, 0.5)
_BALL: Color = (0.95, 0.75, 0.1, 1.0)
_AXES: tuple[Color, ...] = ((0.85, 0.2, 0.2, 1.0), (0.2, 0.65, 0.25, 1.0), (0.2, 0.35, 0.9, 1.0))


class WrenchPanel:
    """Its axes lie along the body's, so a force points the way that it would push."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._asked: tuple[Any, ...] | None = None
        self._parts: list[Part] = []
        with gui.add_folder("Wrench space"):
            self._wanted = gui.add_checkbox("Show it", False)
            page.on_change(self._wanted, self._look)
            self._norm = gui.add_dropdown("Normal forces", list(_NORMS))
            self._fixed, self._values = {}, {}
            for name in COORDINATES:
                self._fixed[name] = gui.add_checkbox(f"Fix {name}", name[0] == "t")
                self._values[name] = gui.add_slider(f"{name} =", -1.0, 1.0, 0.01, 0.0, marks=())
            self._remark = gui.add_html("")

    def refresh(self) -> None:
        """Compute the section when its question changes, and keep it by its body."""
        page, grasp, wanted = self._page, self._page.grasp, self._wanted.value
        self._norm.visible = wanted
        for name in COORDINATES:
            self._fixed[name].visible = wanted
            self._values[name].visible = wanted and self._fixed[name].value
        placed = page.find(grasp.body) if grasp else None
        if not (wanted and grasp and placed and (contacts := grasp.contacts)):
            self._asked, self._parts = None, []
            self._remark.content = text.note("Plan a grasp, or close the free hand.") * wanted
            page.canvas.draw("wrench", [])
            return
        fixed = {name: self._values[name].value for name in COORDINATES if self._fixed[name].value}
        body, norm = placed.body, _NORMS[self._norm.value]
        if (question := (contacts, fixed, norm)) != self._asked:
            self._asked = question
            page.work("wrench", lambda: _section(contacts, body, fixed, norm), self._answered)
        pose = placed.world_from_body.copy()
        pose[:3, 3] = _places(placed)[1]
        parts = [replace(p, world_from_part=pose @ p.world_from_part) for p in self._parts]
        page.canvas.draw("wrench", parts)

    def _look(self, event: Event) -> None:
        """Turn to the solid as it appears, since it may be tiny or out of sight."""
        page = self._page
        if event.value and page.grasp and (placed := page.find(page.grasp.body)):
            places, room = _places(placed), placed.body.torque_radius
            aim(event.client.camera, np.vstack([places - room, places + room]))

    def _answered(self, answer: tuple[list[Part], str]) -> None:
        if self._asked:
            self._parts, self._remark.content = answer


def _places(placed: PlacedBody) -> Floats:
    """The body's centre and the solid's, in the world."""
    center = transform_points(placed.world_from_body, placed.body.center_of_mass)
    return np.array([center, center + placed.body.torque_radius * _BESIDE])


def _section(
    contacts: tuple[Contact, ...], body: Body, fixed: dict[str, float], norm: str
) -> tuple[list[Part], str]:
    """The parts to draw about the origin, and what to say of them."""
    if len(fixed) != 3:
        return [], text.banner("", f"Fix three coordinates, not {len(fixed)}.", "warn")
    about = body.center_of_mass, body.torque_radius
    try:
        section = wrench_section(contacts, *about, fixed, norm=norm)
    except CytonGraspError as error:
        return [], text.banner("", str(error), "warn")
    size = 1.5 * body.torque_radius
    scale = size / np.linalg.norm(section.vertices, axis=1).max()
    parts = [Part((Shape(Surface(section.scaled(scale)), color=_SOLID),))]
    free = [name for name in COORDINATES if name not in fixed]
    for name, axis, color in zip(free, np.eye(3), _AXES, strict=True):
        tip: Floats = 1.25 * size * axis
        parts.append(Part(painted([arrow(-0.8 * tip, 1.8 * tip, 0.012 * size)], color)))
        parts.append(Part((), from_position(1.12 * tip), label=name))
    epsilon = grasp_quality(contacts, *about, norm=norm).epsilon
    key = [(_SOLID, "what the contacts can exert")]
    if (squared := epsilon**2 - sum(value**2 for value in fixed.values())) > 0:
        parts.append(Part((Shape(Sphere(scale * squared**0.5), color=_BALL),)))
        key.append((_BALL, f"the ball of epsilon {epsilon:.3f}"))
    spans = zip(free, *section.bounds, strict=True)
    rows = [(name, text.figure(low, 3), text.figure(high, 3)) for name, low, high in spans]
    return parts, text.legend(key) + text.table(["", "from", "to"], rows)
