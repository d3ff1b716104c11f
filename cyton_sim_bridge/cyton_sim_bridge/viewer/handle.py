"""Arrows and rings by which the user drags something."""

from collections.abc import Callable

import viser

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_sim_bridge.viewer.canvas import place, pose_of
from cyton_sim_bridge.viewer.page import Page

_PIXELS = 75.0


class Handle:
    """A handle that follows its subject, except while it is held.

    Args:
        page: The page.
        name: Its node in the scene.
        on_move: Gets the handle's pose, and whether it has been let go, on the page's thread.

    Attributes:
        held_at: Its pose while the user holds it, and otherwise None.
    """

    def __init__(self, page: Page, name: str, on_move: Callable[[Floats, bool], object]) -> None:
        self.held_at: Floats | None = None
        self._on_move, self._dragged = on_move, False
        self._node = page.server.scene.add_transform_controls(
            f"/handles/{name}", _PIXELS, fixed=True, depth_test=False, visible=False
        )

        async def relay(event: viser.TransformControlsEvent) -> None:
            with page.reporting():
                page.post(self._moved, pose_of(self._node), event.phase)

        self._node.on_update(relay)

    def show(self, pose: Floats | None) -> None:
        """Put it at a pose, or hide it for None."""
        self._node.visible = pose is not None
        if pose is None:
            self.held_at = None
        elif self.held_at is None:
            place(self._node, pose)

    def _moved(self, pose: Floats, phase: str) -> None:
        moved = phase == "update" or (phase == "end" and self._dragged)
        self.held_at, self._dragged = None if phase == "end" else pose, phase == "update"
        if moved:
            self._on_move(pose, phase == "end")
