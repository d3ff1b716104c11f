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
    """

    def __init__(self, page: Page, name: str, on_move: Callable[[Floats, bool], object]) -> None:
        self._held = False
        self._dragged_to: Floats | None = None
        self._node = page.server.scene.add_transform_controls(
            f"/handles/{name}", _PIXELS, fixed=True, depth_test=False, visible=False
        )

        async def relay(event: viser.TransformControlsEvent) -> None:
            """On the event loop, so that `show` cannot move it between a drag's messages."""
            with page.reporting():
                if event.phase == "update":
                    self._dragged_to = pose_of(self._node)
                    page.post(on_move, self._dragged_to, False)
                elif event.phase == "end" and self._dragged_to is not None:
                    page.post(on_move, self._dragged_to, True)
            self._held = event.phase != "end"
            if event.phase != "update":
                self._dragged_to = None

        self._node.on_update(relay)

    @property
    def held_at(self) -> Floats | None:
        """Its pose while the user drags it."""
        return self._dragged_to

    def show(self, pose: Floats | None) -> None:
        """Put it at a pose, or hide it for None."""
        self._node.visible = pose is not None
        if pose is not None and not self._held:
            place(self._node, pose)
