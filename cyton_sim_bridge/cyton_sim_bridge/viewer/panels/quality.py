"""The grasp on show: the hand, its contacts and cones, its quality, and live contact forces."""

from typing import Any

import numpy as np

from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Color, Shape
from cyton_grasp_planner.tolerances import LEAST_EPSILON
from cyton_grasp_planner.wrench.quality import Quality, grasp_quality
from cyton_sim_bridge.viewer import grasp_marks as marks
from cyton_sim_bridge.viewer import looks, text
from cyton_sim_bridge.viewer.backend import Force
from cyton_sim_bridge.viewer.page import Page, ShownGrasp
from cyton_sim_bridge.viewer.parts import Part

_HAND: Color = (0.3, 0.68, 0.42, 0.42)
_WEAK = 0.05  # An epsilon below this earns a warning.
_LISTED = 8


class QualityPanel:
    """Its controls go in a tab, and its summary wherever `summary` is."""

    def __init__(self, page: Page, summary: Any) -> None:
        self._page, self._summary, gui = page, summary, page.gui
        self._measured: ShownGrasp | None = None
        self._shapes: dict[str, tuple[Shape, ...]] = {}
        self._forces: tuple[Force, ...] = ()
        self._drawn = np.empty(0)
        self._wanted = {
            "hand": gui.add_checkbox("Show the hand", True),
            "contacts": gui.add_checkbox("Contacts", True),
            "cones": gui.add_checkbox("Friction cones", True),
            "weakest": gui.add_checkbox("Weakest load", True),
            "forces": gui.add_checkbox("Live forces", True, visible=bool(page.controls)),
        }
        key = [(marks.CONE, "friction cone"), (marks.WEAK_FORCE, "weakest pull")]
        key += [(marks.WEAK_TORQUE, "weakest twist")]
        gui.add_html(text.legend(key + [(marks.FORCE, "live force")] * bool(page.controls)))
        self._details, self._loads = gui.add_html(""), gui.add_html("")

    def refresh(self) -> None:
        """Draw the grasp where its body is now."""
        page, grasp = self._page, self._page.grasp
        placed = page.find(grasp.body) if grasp else None
        if placed is None:
            page.grasp = grasp = None
        if grasp is not self._measured:
            self._measure(grasp, placed.body if placed else None)
        hand: list[Part] = []
        if grasp and placed and self._wanted["hand"].value and page.now.held != grasp.body:
            base = placed.world_from_body @ grasp.object_from_hand
            hand = looks.robot_parts(grasp.hand, grasp.posture, base, color=_HAND)
        page.canvas.draw("hand", hand)
        for layer in ("contacts", "cones", "weakest"):
            shapes = self._shapes.get(layer) if self._wanted[layer].value else None
            parts = [Part(shapes, placed.world_from_body)] if shapes and placed else []
            page.canvas.draw(layer, parts)
        page.wants_forces = self._wanted["forces"].value
        if page.now.forces is not self._forces:
            self._forces = page.now.forces
            self._show_forces()

    def _measure(self, grasp: ShownGrasp | None, body: Body | None) -> None:
        self._measured = grasp
        if grasp is None or body is None or not (contacts := grasp.contacts):
            self._shapes, self._details.content, self._summary.content = {}, "", ""
            if grasp:
                words = "The fingers are open." if grasp.contacts is None else "Nothing touches it."
                self._summary.content = text.banner(f"{grasp.title} at {grasp.body}", words)
            return

        def measure() -> tuple[Quality, dict[str, tuple[Shape, ...]]]:
            quality = grasp_quality(contacts, body.center_of_mass, body.torque_radius)
            return quality, {
                "contacts": marks.contact_dots(contacts, body),
                "cones": marks.friction_cones(contacts, body),
                "weakest": marks.weakest_load(quality.weakest_wrench, body),
            }

        def measured(result: tuple[Quality, dict[str, tuple[Shape, ...]]]) -> None:
            if self._measured and self._measured.contacts and self._measured.body == grasp.body:
                quality, self._shapes = result
                self._summary.content = _summary(grasp, quality)
                self._details.content = _details(grasp, quality)

        self._page.work("quality", measure, measured)

    def _show_forces(self) -> None:
        """Those on the selected and the held body, and any on the arm."""
        page, bodies = self._page, {self._page.body, self._page.now.held}
        forces = []
        for each in self._forces:
            if each.first in bodies:
                each = Force(each.second, each.first, each.position, -each.force)
            if each.second in bodies or page.robot in (
                name.partition("/")[0] for name in (each.first, each.second)
            ):
                forces.append(each)
        figures = np.array([[*50 * each.position, *each.force] for each in forces])
        if figures.shape == self._drawn.shape and np.allclose(figures, self._drawn, 0, 0.01):
            return  # Resting contacts tremble, and would be sent again and again.
        self._drawn, arrows = figures, marks.force_arrows(forces)
        page.canvas.draw("forces", [Part(arrows)] if arrows else [])
        totals: dict[str, Any] = {}
        for each in forces:
            pair = f"{each.first} on {each.second}"
            totals[pair] = totals.get(pair, 0.0) + each.force
        rows = [(pair, f"{(total @ total) ** 0.5:.2f}") for pair, total in sorted(totals.items())]
        self._loads.content = text.table(["now", "force [N]"], rows[:_LISTED]) if rows else ""


def _summary(grasp: ShownGrasp, quality: Quality) -> str:
    load, where = marks.describe_load(quality.weakest_wrench), f"{grasp.title} on {grasp.body}"
    if quality.epsilon < LEAST_EPSILON:
        return text.banner(f"{where}: no force closure", f"It cannot resist {load}.", "bad")
    weak = quality.epsilon < _WEAK
    return text.banner(
        f"{where}: epsilon {quality.epsilon:.3f}",
        f"{'Barely in' if weak else 'In'} force closure. It is weakest against {load}.",
        "warn" if weak else "good",
    )


def _details(grasp: ShownGrasp, quality: Quality) -> str:
    links: dict[str, list[float]] = {}
    for contact in grasp.contacts or ():
        links.setdefault(contact.link, []).append(contact.friction)
    rows = [(link, str(len(each)), f"{max(each):.2f}") for link, each in links.items()]
    load = [text.figure(-value, 2) for value in quality.weakest_wrench]
    return text.table(["link", "contacts", "friction"], rows) + text.table(
        ["", "fx", "fy", "fz", "tx", "ty", "tz"], [["weakest load", *load]]
    )
