"""What an answer is given, besides its request."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from builtin_interfaces.msg import Time
from cyton_grasp_msgs.msg import Grasp
from std_msgs.msg import Header

from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.ros.hands import Hands
from cyton_grasp_planner.ros.snapshot import Snapshot


@dataclass(eq=False)
class Context:
    """One request's surroundings. The last two fields are the answer's to fill in.

    Attributes:
        snapshot: The scene and the frames.
        hands: Those that it may name.
        stamp: When it came, by the node's clock.
        arrival: [s] The same by `time.monotonic`.
        deadline: [s] When its reply is due, likewise.
        cancel: Set when the answer is no longer wanted.
        threads: Says how many a search that begins now should take.
        report: Takes the best grasps so far, if the caller follows them.
        best: Gives the best grasps so far, for a reply that cannot wait for the search to end.
        shown: A hand and its grasps, best first, to be drawn.
    """

    snapshot: Snapshot
    hands: Hands
    stamp: Time
    arrival: float = field(default_factory=time.monotonic)
    deadline: float = math.inf
    cancel: threading.Event = field(default_factory=threading.Event)
    threads: Callable[[], int] = lambda: 1
    report: Callable[[list[Grasp]], None] | None = None
    best: Callable[[], list[Grasp]] | None = None
    shown: tuple[Robot, Sequence[Grasp]] | None = None

    def header(self, frame: str, stamp: Time) -> Header:
        """For a reply: the stamp at which TF was read, or the arrival's if that was zero."""
        return Header(stamp=stamp if stamp.sec or stamp.nanosec else self.stamp, frame_id=frame)
