"""What the panels share, and the one thread on which they run.

Panels need no locks: `on`, `on_change` and `work` bring events and results to the page's thread.
"""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import viser
from viser._messages import GuiUpdateMessage

from cyton_grasp_planner.errors import CytonGraspError, InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.backend import Backend, Controls
from cyton_sim_bridge.viewer.canvas import Canvas

NOTHING = "(none)"
"""What a list with no choices shows."""

_Result = TypeVar("_Result")
_Job = tuple[Callable[[], Any], Callable[[Any], None] | None]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Event:
    """The value that a user gave a control, which a refresh may since have overwritten."""

    value: Any
    client: viser.ClientHandle


_Handler = Callable[[Event], object]


@dataclass(frozen=True, eq=False)
class ShownGrasp:
    """A hand at a body, planned or placed by the user.

    Attributes:
        title: Such as "Grasp 2 of 10".
        body: The body's name.
        hand: The hand's model.
        object_from_hand: (4, 4).
        posture: (driven,).
        contacts: In the body's frame; None until the fingers have closed.
    """

    title: str
    body: str
    hand: Robot
    object_from_hand: Floats
    posture: Floats
    contacts: tuple[Contact, ...] | None = None


class Page:
    """The state of the page, which every browser that opens it shares.

    Attributes:
        controls: None without ROS.
        now: The back end's state, as of this refresh or event.
        body: The selected body's name, or empty.
        robot: The name of the robot that the sliders move, or empty.
        draft: Joint values that the user has set but not yet sent.
        at_once: Whether joint values are sent as they are set.
        hands: The hands on offer, by name, each as a function that loads it.
        hand: The name of the chosen one.
        friction: Overrides the materials.
        frozen: The robot as a solid obstacle, while it has that look.
        grasp: The one on show.
        wants_forces: Whether to fetch the simulator's contacts.
        message: The last thing to tell the user: its text, tone and steady time.
    """

    def __init__(
        self, server: viser.ViserServer, backend: Backend, controls: Controls | None
    ) -> None:
        self.server, self.backend, self.controls = server, backend, controls
        self.gui: Any = server.gui  # mypy takes the `value` of viser's controls for read-only.
        self.canvas = Canvas(server.scene, lambda name: self.post(self.select, name))
        self.now = backend.snapshot(forces=False)
        self.body = self.robot = self.hand = ""
        self.draft: dict[str, float] = {}
        self.at_once = True
        self.hands: dict[str, Callable[[], Robot]] = {}
        self.friction: float | None = None
        self.frozen: PlacedBody | None = None
        self.grasp: ShownGrasp | None = None
        self.wants_forces = False
        self.message: tuple[str, text.Tone, float] = ("", "plain", 0.0)
        self._events: queue.SimpleQueue[tuple[Callable[..., Any], tuple]] = queue.SimpleQueue()
        self._waiting: dict[str, _Job | None] = {}  # A key is here while a job of its kind runs.
        self._inputs: dict[str, tuple[Any, _Handler]] = {}  # By the control's uuid.
        server._websock_server.register_handler(GuiUpdateMessage, self._changed)

    @property
    def posed(self) -> PlacedRobot | None:
        """The robot that the sliders move."""
        return next((each for each in self.now.world.robots if each.name == self.robot), None)

    def target(self, placed: PlacedRobot) -> Floats:
        """The posed robot's target posture, with the draft laid over it."""
        sent = self.now.arms.target if self.now.arms else placed.posture
        return placed.robot.posture(self.draft, sent)

    def set_joints(self, values: Mapping[str, float]) -> None:
        """Move the posed robot's joints, or only note them in the draft."""
        if self.frozen:
            raise InputError("the robot is frozen; choose another look to move it")
        if self.at_once:
            self.backend.set_joints(self.robot, values)
        else:
            self.draft.update(values)

    def find(self, name: str) -> PlacedBody | None:
        """A body, if it is still there."""
        return next((each for each in self.now.world.bodies if each.name == name), None)

    @property
    def obstacles(self) -> tuple[PlacedBody, ...]:
        """What is in the way, beside the world's bodies."""
        return (self.frozen,) if self.frozen else ()

    def selected(self) -> PlacedBody:
        """The selected body; raises `InputError` if there is none."""
        if (placed := self.find(self.body)) is None:
            raise InputError("no body is selected; add one in the World tab")
        return placed

    def select(self, name: str) -> None:
        """Select a body."""
        self.body = name

    def say(self, words: str, tone: text.Tone = "plain") -> None:
        """Tell the user something. Any thread may."""
        self.message = words, tone, time.monotonic()

    def warn(self, words: str) -> None:
        """Give a warning, or for no words take back the last message if it was one."""
        if words or self.message[1] == "warn":
            self.say(words, "warn")

    def on(self, register: Callable[..., Any], handler: _Handler) -> None:
        """Handle a user's click or upload: `on(button.on_click, f)`."""

        async def relay(event: Any) -> None:  # Unlike plain callbacks, these keep their order.
            if event.client is not None:
                self.post(handler, Event(event.target.value, event.client))

        register(relay)

    def on_change(self, control: Any, handler: _Handler) -> None:
        """Handle each value that a user gives a list, a slider, a field or a checkbox.

        viser's `on_update` will not do, since a refresh may at any moment put an outdated value
        into the control. viser then reports that one, or drops a choice that happens to equal it.
        """
        kept = {uuid: pair for uuid, pair in self._inputs.items() if not pair[0]._impl.removed}
        self._inputs = kept | {control._impl.uuid: (control, handler)}

    def button(self, label: str, action: Callable[[], object], **options: Any) -> Any:
        """Add a button."""
        button = self.gui.add_button(label, **options)
        self.on(button.on_click, lambda _: action())
        return button

    def post(self, function: Callable[..., object], *arguments: object) -> None:
        """Have the page's thread make a call. Any thread may."""
        self._events.put((function, arguments))

    def work(
        self, kind: str, job: Callable[[], _Result], then: Callable[[_Result], Any] | None = None
    ) -> None:
        """Run a job on a thread, and give its result to `then` on the page's, or show its error.

        Jobs of one kind run in turn, and only the newest waits, so a drag never builds a queue.
        """
        if kind in self._waiting:
            self._waiting[kind] = job, then
            return
        self._waiting[kind] = None

        def run() -> None:
            with self.reporting():
                result = job()
                if then:
                    self.post(then, result)
            self.post(self._next_job, kind)

        threading.Thread(target=run, name=kind, daemon=True).start()

    def busy(self, kind: str) -> bool:
        """Whether a job of that kind is running."""
        return kind in self._waiting

    def look(self, *, forces: bool) -> None:
        """Bring `now` up to date. If that fails it says so, and `now` stays as it was."""
        with self.reporting():
            self.now = self.backend.snapshot(forces=forces)

    def handle_events(self, until: float) -> None:
        """Make the posted calls, as they come, up to a steady time."""
        while True:
            try:
                function, arguments = self._events.get(timeout=max(until - time.monotonic(), 0))
            except queue.Empty:
                return
            self.look(forces=self.wants_forces)  # The last frame may not show an earlier event.
            with self.reporting():
                function(*arguments)
            if time.monotonic() > until + 0.1:  # A flood of events must not hold up the picture.
                return

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A block whose errors go on the page."""
        try:
            yield
        except CytonGraspError as error:
            self.say(str(error), "bad")
        except Exception as error:
            words = f"the workbench failed: {type(error).__name__}: {error}"
            if words != self.message[0]:  # A refresh would repeat it many times a second.
                _log.exception(words)
            self.say(words, "bad")

    def _changed(self, client_id: int, message: GuiUpdateMessage) -> None:
        control, handler = self._inputs.get(message.uuid, (None, None))
        client = self.server.get_clients().get(client_id)
        if control and handler and client and not control._impl.removed:
            self.post(handler, Event(type(control.value)(message.updates["value"]), client))

    def _next_job(self, kind: str) -> None:
        if waiting := self._waiting.pop(kind):
            self.work(kind, *waiting)


def offer(dropdown: Any, names: list[str], chosen: str) -> None:
    """Keep a list's choices, and the chosen one, up to date."""
    options = tuple(names) or (NOTHING,)
    if dropdown.options != options:
        dropdown.options = options
    dropdown.value = chosen if chosen in options else options[0]
