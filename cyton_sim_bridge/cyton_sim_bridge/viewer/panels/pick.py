"""Pick with the chosen grasp, put the body back, and say how it went."""

from collections.abc import Callable

import viser

from cyton_sim_bridge.viewer.backend import Controls
from cyton_sim_bridge.viewer.page import Event, Page
from cyton_sim_bridge.viewer.panels.plan import PlanPanel


class PickPanel:
    """Only over ROS. With no grasp chosen, the planner finds its own."""

    def __init__(self, page: Page, controls: Controls, plan: PlanPanel) -> None:
        self._page, self._controls, self._plan = page, controls, plan
        self._pick = page.button("Pick", self._begin, color="green", icon=viser.Icon.HAND_GRAB)
        self._place = page.button("Put it back", self._put_back, color="green")
        marks = page.gui.add_button_group(
            "Last pick was", ["Held", "Dropped"], hint="Your verdict, for a recording"
        )
        page.on(marks.on_click, self._mark)

    def refresh(self) -> None:
        """Offer what the hand can do now."""
        page, chosen = self._page, self._plan.chosen(self._page.body)
        self._pick.label = f"Pick with grasp {chosen[0]}" if chosen else "Plan and pick"
        self._pick.visible, self._place.visible = not page.now.held, bool(page.now.held)
        self._pick.disabled = self._place.disabled = page.busy("pick") or bool(page.frozen)

    def _begin(self) -> None:
        body = self._page.selected().name
        chosen = self._plan.chosen(body)
        grasp = chosen[1] if chosen else None
        self._run(
            lambda on_stage: self._controls.pick(body, grasp, on_stage),
            f"Picking {body}",
            f"Lifted {body}.",
        )

    def _put_back(self) -> None:
        body = self._page.now.held
        self._run(self._controls.place, f"Putting {body} back", f"Put {body} back.")

    def _run(self, action: Callable[[Callable[[str], None]], None], doing: str, done: str) -> None:
        page = self._page
        if not page.busy("pick"):
            page.draft = {}
            page.say(doing)
            page.work(
                "pick",
                lambda: action(lambda stage: page.say(f"{doing}: {stage}")),
                lambda _: page.say(done, "good"),
            )

    def _mark(self, event: Event) -> None:
        self._page.work(
            "mark",
            lambda: self._controls.mark(held=event.value == "Held"),
            lambda _: self._page.say(f"Marked the last pick as {event.value.lower()}."),
        )
