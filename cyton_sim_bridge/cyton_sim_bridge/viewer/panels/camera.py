"""The cameras' pictures with the tracked edges, and starting the tracker from clicked points."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.backend import Controls
from cyton_sim_bridge.viewer.clicks import MODEL, PICTURE, on_picture_click
from cyton_sim_bridge.viewer.page import Event, Page, offer
from cyton_sim_bridge.viewer.sight import Sight

if TYPE_CHECKING:
    from cyton_sim_bridge.viewer.pictures import Portrait

_BLANK = np.zeros((1, 1, 3), np.uint8)
_MOST_POINTS = 20


class CameraTab:
    """Adds itself to the tabs once a tracker is heard."""

    def __init__(self, page: Page, controls: Controls, tabs: Any) -> None:
        self._page, self._controls, self._tabs = page, controls, tabs
        self._panel: CameraPanel | None = None

    def refresh(self) -> None:
        """Follow the tracker."""
        if self._panel:
            self._panel.refresh()
        elif (sight := self._controls.sight("")) and sight.cameras:
            with self._tabs.add_tab("Camera"):
                self._panel = CameraPanel(self._page, self._controls, sight)


class CameraPanel:
    """A click on the picture zooms, unless points are being matched."""

    def __init__(self, page: Page, controls: Controls, sight: Sight) -> None:
        from cyton_sim_bridge.viewer.pictures import Zoom

        self._page, self._controls, self._sight, gui = page, controls, sight, page.gui
        self._name, self._zoom, self._picture = next(iter(sight.cameras)), Zoom(), _BLANK
        self._body, self._seen = "", np.eye(4)  # Of the body whose points are being matched.
        self._portrait: Portrait | None = None
        self._points: list[Floats] = []
        self._pixels: list[Floats] = []
        self._cameras = gui.add_dropdown("Camera", list(sight.cameras))
        page.on_change(self._cameras, self._choose)
        self._live = gui.add_checkbox("Live", True, hint="Off, it holds the picture still")
        self._image = gui.add_image(_BLANK, label=PICTURE, jpeg_quality=85, visible=False)
        self._model = gui.add_image(_BLANK, label=MODEL, jpeg_quality=85, visible=False)
        self._advice = gui.add_html("")
        self._turns = [gui.add_slider(name, -180, 180, 5, 0) for name in ("Turn", "Tilt")]
        for slider in self._turns:
            page.on_change(slider, lambda _: self._pose_model())
        self._start = page.button("Start tracking", self._send, color="green")
        edits = gui.add_button_group("Points", ["Undo", "Cancel"])
        page.on(edits.on_click, self._edit)
        self._idle = [
            page.button("Start from points", self._begin),
            page.button("Seek it anew", self._seek, hint="Forget where the selected body was"),
        ]
        self._states = gui.add_html("")  # Last, so that no control moves as it changes.
        self._matching = [*self._turns, self._start, edits]
        on_picture_click(page, self._click)

    def refresh(self) -> None:
        """Show the latest picture and states. Pictures are fetched only for a browser."""
        watched = self._page.server.get_clients() and (self._live.value or self._picture is _BLANK)
        self._sight = sight = self._controls.sight(self._name if watched else "") or self._sight
        if sight.picture is not None and sight.picture is not self._picture:
            self._picture = sight.picture
            self._draw_picture()
        if self._body and (self._body != self._page.body or self._name not in sight.cameras):
            self._end()
        offer(self._cameras, list(sight.cameras), self._name)
        self._name, eye = self._cameras.value, sight.cameras.get(self._cameras.value)
        least = 3 if eye and eye.has_depth else 4
        problem = sight.problem or (eye.problem if eye else "")
        self._advice.content = text.note(self._next_step(least))
        self._states.content = text.banner("", problem, "warn") + _states(sight, self._page.body)
        self._image.visible, self._model.visible = self._picture is not _BLANK, bool(self._portrait)
        for control in (*self._idle, *self._matching):
            control.visible = (control in self._matching) == bool(self._body)
        self._start.disabled = self._page.busy("track") or not (
            len(self._points) == len(self._pixels) >= least
        )

    def _next_step(self, least: int) -> str:
        if self._picture is _BLANK:
            return (
                "Waiting for a picture. A camera on the arm gives one only while the arm is still."
            )
        if not self._body:
            return f"Click the picture to zoom {'in' if self._zoom.size == 1 else 'out'}."
        if len(self._points) > len(self._pixels):
            return f"Now click point {len(self._points)} in the picture."
        done = f"{len(self._pixels)} of at least {least} matched"
        return f"Click a corner of the model of {self._body} that the picture shows ({done})."

    def _choose(self, event: Event) -> None:
        self._name, self._picture, self._zoom = event.value, _BLANK, type(self._zoom)()
        self._end()

    def _click(self, label: str, x: float, y: float) -> None:
        if label == MODEL and self._portrait and len(self._pixels) < _MOST_POINTS:
            if (point := self._portrait.point(x, y)) is not None:
                self._points[len(self._pixels) :] = [point]
        elif label == PICTURE and len(self._points) > len(self._pixels):
            self._pixels.append(self._zoom.pixel(self._picture, x, y))
        elif label == PICTURE:
            self._zoom = self._zoom.toggled(x, y)
        self._draw()

    def _edit(self, event: Event) -> None:
        if event.value == "Cancel":
            self._end()
        elif self._points:
            (self._points if len(self._points) > len(self._pixels) else self._pixels).pop()
            self._draw()

    def _begin(self) -> None:
        placed, eye = self._page.selected(), self._sight.cameras.get(self._name)
        if placed.fixed:
            raise InputError(f"{placed.name} is fixed, and only loose bodies are tracked")
        if eye is None or eye.world_from_camera is None or self._picture is _BLANK:
            raise InputError(f"camera {self._name!r} has given no picture yet")
        self._page.say("")
        self._body, self._seen = placed.name, invert(eye.world_from_camera) @ placed.world_from_body
        for slider in self._turns:
            slider.value = 0
        self._pose_model()

    def _pose_model(self) -> None:
        from cyton_sim_bridge.viewer.pictures import Portrait

        def show(portrait: Portrait) -> None:
            if placed and self._body == placed.name:
                self._portrait = portrait
                self._draw()

        if placed := self._page.find(self._body):
            turn, tilt = (math.radians(slider.value) for slider in self._turns)
            body, seen = placed.body, self._seen
            self._page.work("portrait", lambda: Portrait(body, seen, turn, tilt), show)

    def _send(self) -> None:
        body, camera, count = self._body, self._name, len(self._pixels)
        if not count:
            return
        matches = np.array(self._pixels), np.array(self._points[:count])

        def done(error: float) -> None:
            self._page.say(f"The points of {body} fit to {error:.1f} px.", "good")
            self._live.value = True
            self._end()

        self._page.work(
            "track", lambda: self._controls.start_tracking(body, camera, *matches), done
        )

    def _seek(self) -> None:
        body, camera, none = self._page.selected().name, self._name, np.empty((0, 3))
        self._page.work(
            "track",
            lambda: self._controls.start_tracking(body, camera, none[:, :2], none),
            lambda _: self._page.say(f"Seeking {body}."),
        )

    def _end(self) -> None:
        self._body, self._portrait, self._points, self._pixels = "", None, [], []
        self._draw()

    def _draw(self) -> None:
        self._draw_picture()
        if self._portrait:
            self._model.image = self._portrait.draw(self._points)

    def _draw_picture(self) -> None:
        self._image.image = self._zoom.draw(self._picture, self._pixels)


def _states(sight: Sight, selected: str) -> str:
    rows = [
        (name, seen.state, f"{seen.confidence:.2f}", f"{seen.visible:.0%}")
        for name, seen in sight.bodies.items()
    ]
    marked = list(sight.bodies).index(selected) if selected in sight.bodies else -1
    reason = sight.bodies[selected].reason if marked >= 0 and not sight.problem else ""
    table = text.table(["Body", "State", "Confidence", "In view"], rows, marked) if rows else ""
    return table + (text.note(f"{selected}: {reason}.") if reason else "")
