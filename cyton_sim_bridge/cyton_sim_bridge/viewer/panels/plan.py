"""Plan grasps, step through them, and shake one."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import viser

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.wrench.quality import grasp_quality
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.backend import Search
from cyton_sim_bridge.viewer.hands import ARM_HAND, is_shipped
from cyton_sim_bridge.viewer.page import Event, Page, ShownGrasp

_LISTED = 10
_TRIALS = 10
_PREVIOUS, _NEXT = "Previous", "Next"


@dataclass(frozen=True, eq=False)
class Ranking:
    """Grasps of one hand on one body, best first, with the friction that overrode the materials."""

    body: str
    hand: Robot
    grasps: Sequence[Grasp]
    friction: float | None = None
    for_arm: bool = False


class PlanPanel:
    """Starts with a ranking, if the page was opened on a grasp file."""

    def __init__(self, page: Page, ranking: Ranking | None = None) -> None:
        self._page, gui = page, page.gui
        self._ranking, self._index = ranking, 0
        self._verdicts: dict[Grasp, str] = {}
        self._epsilons: dict[Grasp, float] = {}
        self._cancel, self._began, self._allowed = threading.Event(), 0.0, 1.0
        self._count = gui.add_number("Grasps wanted", 10, min=1, max=500, step=1)
        self._seconds = gui.add_number("Time [s]", 2.0, min=0.1, max=60.0, step=0.5)
        self._reachable = gui.add_checkbox("Within reach", True, hint="Only what the arm can pick")
        self._plan = page.button("Plan", self._begin, icon=viser.Icon.SEARCH)
        self._enough = page.button("Keep the best so far", lambda: self._cancel.set(), color="gray")
        self._progress = gui.add_progress_bar(0.0, animated=True)
        self._list = gui.add_html("")
        self._rank = gui.add_slider("Rank", 1, 2, 1, 1, marks=())
        page.on_change(self._rank, lambda event: self._show(event.value - 1))
        self._steps = gui.add_button_group("Step", [_PREVIOUS, _NEXT])
        page.on(self._steps.on_click, self._step)
        hint = "Pull the body six ways in physics: once as planned, and with errors of pose"
        self._shake = page.button("Shake it", self._test, icon=viser.Icon.ACTIVITY, hint=hint)
        self._show(0)

    def chosen(self, body: str) -> tuple[int, Grasp] | None:
        """The rank and the grasp on show, if the ranking is of the arm's hand on that body."""
        ranking = self._ranking
        if ranking and ranking.grasps and ranking.body == body and ranking.for_arm:
            return self._index + 1, ranking.grasps[self._index]
        return None

    def refresh(self) -> None:
        """Show the search's progress, and the ranking."""
        page = self._page
        if self._ranking and page.find(self._ranking.body) is None:
            self._ranking = None
        searching, grasps = page.busy("plan"), self._ranking.grasps if self._ranking else ()
        self._plan.visible = not searching
        self._enough.visible = self._progress.visible = searching
        if searching:
            share = (time.monotonic() - self._began) / self._allowed
            self._progress.value = float(round(100 * min(share, 1.0)))
        self._reachable.visible = page.hand == ARM_HAND and not page.frozen
        self._rank.visible = self._steps.visible = len(grasps) > 1
        self._rank.max, self._rank.value = max(len(grasps), 2), self._index + 1
        self._shake.visible, self._shake.disabled = bool(grasps), page.busy("shake")
        first = max(min(self._index - _LISTED // 2, len(grasps) - _LISTED), 0)
        rows = [
            (
                str(rank),
                f"{self._epsilon(each):.3f}",
                str(len(each.contacts)),
                self._verdicts.get(each, ""),
            )
            for rank, each in enumerate(grasps[first : first + _LISTED], first + 1)
        ]
        header = ("best so far" if searching else "rank", "epsilon", "contacts", "shaken")
        self._list.content = text.table(header, rows, self._index - first) if rows else ""

    def _epsilon(self, grasp: Grasp) -> float:
        """Measured as for the grasp on show: a search's own figure is coarser."""
        if grasp not in self._epsilons and self._ranking:
            body = self._page.now.world.body(self._ranking.body).body
            quality = grasp_quality(grasp.contacts, body.center_of_mass, body.torque_radius)
            self._epsilons[grasp] = quality.epsilon
        return self._epsilons[grasp]

    def _begin(self) -> None:
        page, name, seconds = self._page, self._page.hand, self._seconds.value
        if page.busy("plan"):
            return
        if not (0 < seconds <= 60 and 1 <= self._count.value <= 500):
            raise InputError("ask for 1 to 500 grasps, in up to 60 s")
        body, load, friction = page.selected().name, page.hands[name], page.friction
        for_arm, count, obstacles = name == ARM_HAND, self._count.value, page.obstacles
        reachable = for_arm and self._reachable.value and not page.frozen
        cancel = self._cancel = threading.Event()
        self._began, self._allowed = time.monotonic(), seconds
        self._ranking = page.grasp = None
        self._verdicts, self._epsilons = {}, {}
        page.say("")

        def search() -> Ranking:
            hand, shipped = load(), name if is_shipped(name) else ""
            request = Search(body, hand, shipped, count, seconds, friction, reachable, obstacles)
            empty = Ranking(body, hand, (), friction, for_arm)
            grasps = page.backend.search(
                request, lambda best: page.post(self._take, replace(empty, grasps=best)), cancel
            )
            return replace(empty, grasps=grasps)

        page.work("plan", search, self._found)

    def _found(self, ranking: Ranking) -> None:
        self._take(ranking)
        number = len(ranking.grasps)
        self._page.say(f"Found {number} grasp{'s' * (number != 1)} on {ranking.body}.", "good")

    def _take(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._show(0)

    def _step(self, event: Event) -> None:
        self._show(self._index + (1 if event.value == _NEXT else -1))

    def _show(self, index: int) -> None:
        if not (self._ranking and (grasps := self._ranking.grasps)):
            return
        self._index, hand = index % len(grasps), self._ranking.hand
        grasp = grasps[self._index]
        self._page.grasp = ShownGrasp(
            f"Grasp {self._index + 1} of {len(grasps)}",
            self._ranking.body,
            hand,
            grasp.object_from_hand,
            np.array([grasp.joints[joint.name] for joint in hand.driven]),
            grasp.contacts,
        )

    def _test(self) -> None:
        page, ranking, rank = self._page, self._ranking, self._index + 1
        if not (ranking and ranking.grasps):
            return
        grasp, body = ranking.grasps[self._index], page.now.world.body(ranking.body).body

        def tested(result: tuple[bool, str, str]) -> None:
            held, self._verdicts[grasp], words = result
            page.say(f"Grasp {rank} {words}", "good" if held else "warn")

        page.say(f"Shaking grasp {rank}. A new shape is first split into convex parts.")
        page.work("shake", lambda: _shaken(ranking, body, grasp), tested)


def _shaken(ranking: Ranking, body: Body, grasp: Grasp) -> tuple[bool, str, str]:
    """Whether the grasp held, and how it fared in brief and in full."""
    from cyton_grasp_planner.physics.hold import HoldTest, mute_mujoco
    from cyton_grasp_planner.physics.shake import Noise, shake

    mute_mujoco()
    test = HoldTest(ranking.hand, body, ranking.friction)
    (result,) = shake(test, [grasp], Noise(_TRIALS), threads=1)
    verdict, count = result.verdict, sum(trial.held for trial in result.trials)
    moved = f"{1000 * verdict.drift:.1f} mm and {math.degrees(verdict.turn):.1f}°"
    pull = f" under the pull along {verdict.direction}" if verdict.direction else ""
    outcome = "held" if verdict.held else f"failed ({verdict.failure})"
    return (
        verdict.held,
        f"{'held' if verdict.held else 'failed'}, {count}/{_TRIALS}",
        f"{outcome}: the body moved {moved}{pull}. With errors of pose and friction it held "
        f"{count} times in {_TRIALS}.",
    )
