"""What all clients share, and what each has to itself."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cyton_grasp_planner.cli.tcp.contacts import Touch, still_touches
from cyton_grasp_planner.cli.tcp.library import Library
from cyton_grasp_planner.cli.tcp.rig import Rig
from cyton_grasp_planner.cli.tcp.stage import Stage
from cyton_grasp_planner.cli.tcp.words import Words

if TYPE_CHECKING:
    from cyton_grasp_planner.cli.tcp.dynamics import Dynamics
    from cyton_grasp_planner.grasping.grasp import Grasp


class Shared:
    """The one world of a server.

    Attributes:
        stage: Where everything is.
        library: What may be loaded.
        lock: Held for all use of the world, and never while writing to a client.
        planning: Held by the one search that may run, which leaves the world free.
        time: [s] Simulated, since the world was loaded.
    """

    def __init__(self, stage: Stage, library: Library) -> None:
        self.library, self.lock, self.planning = library, threading.Lock(), threading.Lock()
        self.start(stage)

    def start(self, stage: Stage) -> None:
        """Replace the world."""
        self.stage, self.time = stage, 0.0
        self._dynamics: Dynamics | None = None
        self._running = False

    def edited(self) -> None:
        """Note that something was moved or added, so that contacts have no forces until a step."""
        self._running = False

    @property
    def started(self) -> bool:
        """Whether this world has been simulated at all."""
        return self._dynamics is not None

    def dynamics(self, *, run: bool = False) -> "Dynamics":
        """The simulation, up to date with the stage. From a `run` on, it gives the contacts."""
        from cyton_grasp_planner.cli.tcp.dynamics import Dynamics, structure

        if self._dynamics is None or self._dynamics.structure != structure(self.stage):
            self._dynamics = Dynamics(self.stage, self._dynamics)
        self._dynamics.take_up()
        self._running |= run
        return self._dynamics

    def touches(self, numbers: list[int]) -> list[list[Touch]]:
        """The contacts of each of these things."""
        found = self.dynamics().touches() if self._running else still_touches(self.stage, numbers)
        return [found.get(number, []) for number in numbers]


@dataclass(frozen=True, eq=False)
class Planned:
    """Grasps of a hand, on the body of this name."""

    hand: Rig
    body: str
    grasps: "tuple[Grasp, ...]"


@dataclass
class Session:
    """One client: the world, and the last plan that it asked for."""

    shared: Shared
    planned: Planned | None = None

    @property
    def stage(self) -> Stage:
        """Where everything is."""
        return self.shared.stage

    def robot(self, words: Words) -> Rig:
        """The robot whose number is the next word."""
        return self.stage.rigs[words.index("robot", len(self.stage.rigs))]

    def robots(self, words: Words) -> tuple[list[Rig], list[str]]:
        """The robots of the list that comes next, and the lines with which the reply starts."""
        numbers, head = words.listed("robot", len(self.stage.rigs))
        return [self.stage.rigs[number] for number in numbers], head

    def bodies(self, words: Words) -> tuple[list[int], list[str]]:
        """As `robots`, for a list of bodies that ends the request."""
        found = words.listed("body", len(self.stage.things))
        words.end()
        return found
