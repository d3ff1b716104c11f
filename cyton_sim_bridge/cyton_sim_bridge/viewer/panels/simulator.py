"""The simulator's clock: pause, step, reset and speed."""

from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.backend import Controls, SimulatorCommand
from cyton_sim_bridge.viewer.page import Event, Page, offer

_COMMANDS: dict[str, SimulatorCommand] = {
    "Pause": "pause",
    "Run": "resume",
    "Step": "step",
    "Reset": "reset",
}
_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0)


class SimulatorPanel:
    """Only over ROS, and only while a simulator runs."""

    def __init__(self, page: Page, controls: Controls) -> None:
        self._page, self._controls, gui = page, controls, page.gui
        self._folder = gui.add_folder("Simulator")
        with self._folder:
            self._clock = gui.add_html("")
            hint = "Step advances 10 ms. Reset puts the bodies back as the world's file has them"
            page.on(
                gui.add_button_group("Time", list(_COMMANDS), hint=hint).on_click, self._command
            )
            self._speed = gui.add_dropdown("Speed", ["1×"])
            page.on_change(self._speed, self._set_speed)

    def refresh(self) -> None:
        """Follow the simulator's own state, which others may change."""
        state = self._page.now.simulation
        self._folder.visible = state is not None
        if state:
            pace = "paused" if state.paused else f"running at {state.reached:.2f} times real time"
            self._clock.content = text.note(f"{state.time:.2f} s, {pace}")
            speeds = [f"{speed:g}×" for speed in sorted({*_SPEEDS, state.speed})]
            offer(self._speed, speeds, f"{state.speed:g}×")

    def _command(self, event: Event) -> None:
        self._page.say("")
        self._page.work("simulate", lambda: self._controls.simulate(_COMMANDS[event.value]))

    def _set_speed(self, event: Event) -> None:
        self._page.work("speed", lambda: self._controls.set_speed(float(event.value[:-1])))
