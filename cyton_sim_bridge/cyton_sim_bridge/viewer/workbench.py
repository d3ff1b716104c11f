"""Lays the panels out on a page, and keeps them fresh."""

import threading
import time
from collections.abc import Callable
from typing import Protocol, Self

from cyton_grasp_planner.model.robot import Robot
from cyton_sim_bridge.viewer.backend import Backend, Controls
from cyton_sim_bridge.viewer.clicks import PICTURE_CLICKS
from cyton_sim_bridge.viewer.intake import Intake
from cyton_sim_bridge.viewer.joint_fields import JOINT_FIELDS
from cyton_sim_bridge.viewer.page import Page
from cyton_sim_bridge.viewer.panels.bodies import BodiesPanel
from cyton_sim_bridge.viewer.panels.camera import CameraTab
from cyton_sim_bridge.viewer.panels.efficiency import EfficiencyPanel
from cyton_sim_bridge.viewer.panels.figures import FiguresPanel
from cyton_sim_bridge.viewer.panels.hand import FreeHandPanel, HandChoicePanel
from cyton_sim_bridge.viewer.panels.joints import JointsPanel
from cyton_sim_bridge.viewer.panels.pick import PickPanel
from cyton_sim_bridge.viewer.panels.plan import PlanPanel, Ranking
from cyton_sim_bridge.viewer.panels.preview import PreviewPanel
from cyton_sim_bridge.viewer.panels.quality import QualityPanel
from cyton_sim_bridge.viewer.panels.reach import ReachPanel
from cyton_sim_bridge.viewer.panels.simulator import SimulatorPanel
from cyton_sim_bridge.viewer.panels.status import StatusPanel
from cyton_sim_bridge.viewer.panels.tool import ToolPanel
from cyton_sim_bridge.viewer.panels.wrench import WrenchPanel
from cyton_sim_bridge.viewer.server import start_server
from cyton_sim_bridge.viewer.stop_button import STOP_BUTTON

_FRAME = 0.04  # [s] Between pictures.
_FRAMES_PER_TEXT = 4
_UNWATCHED_FRAME = 0.25  # [s]
_BOX_WIDTH, _TABS_WIDTH = 270, 350  # [px]
# viser's notices would cover the box at the top left, and a white table is lost against white.
_STYLE = """<style>
.mantine-Notifications-root { top: auto !important; bottom: 1em !important; }
canvas[data-engine] { background: linear-gradient(#c3d0e0, #e4e9f0); }
</style>"""


class Panel(Protocol):
    """A part of the page."""

    def refresh(self) -> None:
        """Bring it up to date with `page.now`."""


class Workbench:
    """The page, served for as long as this context manager is open.

    Args:
        backend: The world.
        controls: The running nodes, if there are any.
        port: For HTTP on 127.0.0.1; 0, or one that is taken, gives the first free from 8080.
        hand: A hand to offer first.
        ranking: Grasps to start with.
        watched: Whether anything but a browser looks at `page.canvas`.

    Attributes:
        address: Where a browser finds it.

    Raises:
        InputError: The port is out of range.
    """

    def __init__(
        self,
        backend: Backend,
        controls: Controls | None = None,
        *,
        port: int = 0,
        hand: Robot | None = None,
        ranking: Ranking | None = None,
        watched: Callable[[], bool] = lambda: False,
    ) -> None:
        markup = _STYLE + JOINT_FIELDS + (STOP_BUTTON + PICTURE_CLICKS) * bool(controls)
        self._server = start_server(port, markup)
        self.address = f"http://127.0.0.1:{self._server.get_port()}"
        self.page = Page(self._server, backend, controls)
        Intake(self._server, lambda words: self.page.say(words, "bad"))
        self._watched, self._closing = watched, threading.Event()
        self._set_stage()
        self._texts, self._pictures = self._lay_out(hand, ranking)
        self._refresh([*self._texts, *self._pictures])
        self._thread = threading.Thread(target=self._run, name="page", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop serving."""
        self._closing.set()
        self._thread.join(2.0)
        self._server.stop()

    def _set_stage(self) -> None:
        gui, scene = self._server.gui, self._server.scene
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(34, 110, 200))
        gui.main_panel.float(x=12, y=12, width=_BOX_WIDTH)
        scene.configure_default_lights(cast_shadow=False)

    def _lay_out(
        self, hand: Robot | None, ranking: Ranking | None
    ) -> tuple[list[Panel], list[Panel]]:
        """Return the panels that are mostly text, and those that draw what moves."""
        page, gui, controls = self.page, self.page.gui, self.page.controls
        status = StatusPanel(page)
        choice = HandChoicePanel(page, hand)
        summary, tabs = gui.add_html(""), gui.add_panel()
        texts: list[Panel] = [status, choice]
        pictures: list[Panel] = []
        if controls or page.now.world.robots:
            with tabs.add_tab("Arm"):
                pictures.append(FiguresPanel(page))
                texts += [JointsPanel(page), ToolPanel(page)]
            with tabs.add_tab("Move"):
                pictures.append(PreviewPanel(page))
                texts.append(ReachPanel(page))
        with tabs.add_tab("Plan"):
            texts.append(plan := PlanPanel(page, ranking))
            texts += [PickPanel(page, controls, plan)] if controls else []
        with tabs.add_tab("Hand"):
            texts.append(FreeHandPanel(page))
        with tabs.add_tab("Quality"):
            pictures += [QualityPanel(page, summary), EfficiencyPanel(page), WrenchPanel(page)]
        with tabs.add_tab("World"):
            texts += [SimulatorPanel(page, controls)] if controls else []
            pictures.append(BodiesPanel(page))
        texts += [CameraTab(page, controls, tabs)] if controls else []
        tabs.dock_right()
        tabs.set_width(_TABS_WIDTH)
        return texts, pictures

    def _run(self) -> None:
        frame = 0
        while not self._closing.is_set():
            watched = bool(self._server.get_clients()) or self._watched()
            self.page.handle_events(time.monotonic() + (_FRAME if watched else _UNWATCHED_FRAME))
            frame += 1
            texts = self._texts if frame % _FRAMES_PER_TEXT == 0 else []
            if watched or texts:  # With no one looking, the page is kept a second behind at most.
                self._refresh([*texts, *self._pictures], watched)

    def _refresh(self, panels: list[Panel], watched: bool = False) -> None:
        page = self.page
        page.look(forces=watched and page.wants_forces)
        for panel in panels:
            with page.reporting():
                panel.refresh()
