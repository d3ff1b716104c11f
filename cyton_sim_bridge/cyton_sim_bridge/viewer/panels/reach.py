"""The arm's reachability map, as coloured dots."""

import math

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.shapes import Color
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.reach_map import ReachMap, reach_map
from cyton_grasp_planner.motion.scene import armed
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.page import Page
from cyton_sim_bridge.viewer.parts import Part, dot, painted

_SLICE, _ALL = "Level with the body", "Everywhere"
_DOWNWARD, _ANY = "Pointing down", "Any"
_BANDS: tuple[Color, ...] = (  # From the fewest orientations to the most.
    (0.27, 0.1, 0.45, 1.0),
    (0.2, 0.4, 0.65, 1.0),
    (0.1, 0.62, 0.55, 1.0),
    (0.45, 0.8, 0.25, 1.0),
    (1.0, 0.8, 0.05, 1.0),
)
_ABOVE = 0.015  # [m] Over a small body's centre, so that fingers that point down clear its support.
_MOVED = 0.005, 0.01  # [m], [rad]


class ReachPanel:
    """A map holds for where the base stood, so it goes when the base moves."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._base: Floats | None = None
        with gui.add_folder("Reach"):
            self._where = gui.add_dropdown("Map", [_SLICE, _ALL])
            self._turns = gui.add_dropdown("Orientations", [_DOWNWARD, _ANY])
            self._show = page.button("Show reach", self._begin)
            self._hide = page.button("Hide reach", self._clear, visible=False)
            self._legend = gui.add_html("")

    def refresh(self) -> None:
        """Offer what can be done now."""
        self._show.disabled = self._page.busy("reach")
        self._hide.visible = self._base is not None
        if self._base is not None:
            moved = difference(self._base, _base_of(self._page.now.world))
            if np.greater(moved, _MOVED).any():
                self._clear()

    def _begin(self) -> None:
        page, world, height = self._page, self._page.now.world, None
        if self._where.value == _SLICE:
            if (placed := page.find(page.body)) is None:
                raise InputError(f"select a body, or set Map to {_ALL}")
            corners = transform_points(placed.world_from_body, placed.body.mesh.vertices)[:, 2]
            level = corners.max() if placed.fixed else (corners.min() + corners.max()) / 2
            height = float(level + _ABOVE)
        downward, base = self._turns.value == _DOWNWARD, _base_of(world)
        page.say("Mapping the arm's reach")
        page.work(
            "reach",
            lambda: _drawn(reach_map(world, height=height, downward=downward)),
            lambda drawn: self._draw(base, *drawn),
        )

    def _draw(self, base: Floats, parts: list[Part], legend: str) -> None:
        self._base, self._legend.content = base, legend
        self._page.canvas.draw("reach", parts)
        self._page.say("")

    def _clear(self) -> None:
        self._base, self._legend.content = None, ""
        self._page.canvas.draw("reach", ())


def _base_of(world: World) -> Floats:
    world = armed(world)
    return base_pose(world, world.arm.name)


def _drawn(found: ReachMap) -> tuple[list[Part], str]:
    """A part for each band, and the legend."""
    if not len(found.points):
        return [], text.note(f"{found.tip} reaches no point there.")
    best = float(found.shares.max())
    bands = np.ceil(found.shares / best * len(_BANDS) - 1e-9).astype(int) - 1
    parts, key = [], []
    for band, color in enumerate(_BANDS):
        radius = found.spacing * (0.1 + 0.035 * band)
        dots = [dot(point, radius) for point in found.points[bands == band]]
        parts.append(Part(painted(dots, color)))
        key.append((color, f"≤ {math.ceil(100 * best * (band + 1) / len(_BANDS) - 1e-9)}%"))
    words = (
        f"The share of the orientations that {found.tip} can take without a collision, at "
        f"{len(found.points)} points {found.spacing * 1000:.0f} mm apart."
    )
    return parts, text.legend(key) + text.note(words)
