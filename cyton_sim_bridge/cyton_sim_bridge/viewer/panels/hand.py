"""The choice of hand and friction, and a free hand to drag, approach and close."""

from dataclasses import replace
from typing import Any

import numpy as np

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position, invert
from cyton_grasp_planner.grasping.anatomy import Anatomy
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody
from cyton_sim_bridge.viewer import free_hand, text
from cyton_sim_bridge.viewer.handle import Handle
from cyton_sim_bridge.viewer.hands import hands_for
from cyton_sim_bridge.viewer.page import Event, Page, ShownGrasp, offer

_TITLE = "Free hand"
_OPEN, _APPROACH, _CLOSE = "Open", "Approach", "Close"


class HandChoicePanel:
    """For plans and for the free hand alike."""

    def __init__(self, page: Page, given: Robot | None) -> None:
        self._page, self._given = page, given
        self._hands = page.gui.add_dropdown("Hand", [""])
        page.on_change(self._hands, self._choose)
        self._own = page.gui.add_checkbox("Set friction", False, hint="Otherwise, by the materials")
        self._friction = page.gui.add_slider("Friction", 0.0, 2.0, 0.05, 0.5, marks=())
        for control in (self._own, self._friction):
            page.on_change(control, lambda _: self.refresh())
        self._chosen = ""

    def refresh(self) -> None:
        """Offer the hands that there are."""
        page = self._page
        page.hands = hands_for(page.now.world, self._given)
        page.hand = self._chosen if self._chosen in page.hands else next(iter(page.hands))
        offer(self._hands, list(page.hands), page.hand)
        self._friction.visible = self._own.value
        page.friction = self._friction.value if self._own.value else None

    def _choose(self, event: Event) -> None:
        self._chosen = event.value
        self.refresh()


class FreeHandPanel:
    """The hand is kept in its body's frame. Its handle is at the point between the fingertips."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._handle = Handle(page, "hand", self._drag)
        self._open: ShownGrasp | None = None  # The hand before its fingers close.
        self._anatomy: Anatomy | None = None
        self._friction = page.friction
        about = "A hand on no arm, to try grasps yourself. For another body or hand, bring it anew."
        gui.add_html(text.note(about))
        hint = "In the place of the grasp on show, or else above the body"
        self._bring = page.button("Bring a free hand", self._bring_hand, hint=hint)
        self._away = page.button("Put it away", self._put_away, color="gray")
        self._moves = gui.add_button_group("Move", [_OPEN, _APPROACH, _CLOSE])
        page.on(self._moves.on_click, self._move)
        self._closing = gui.add_checkbox("Keep closed", False, hint="Close again at every change")
        page.on_change(self._closing, lambda _: self._update())
        self._folder = gui.add_folder("Eigengrasps")
        self._sliders: list[Any] = []

    def refresh(self) -> None:
        """Keep the handle on the hand, for as long as it is the one on show."""
        page = self._page
        if not (page.grasp and page.grasp.title == _TITLE and page.find(page.grasp.body)):
            self._open = None
        if self._friction != page.friction:
            self._friction = page.friction
            self._update()
        out = self._open is not None
        self._away.visible = self._moves.visible = self._closing.visible = out
        self._folder.visible, self._bring.disabled = out, page.busy("bring")
        pose = None
        if self._open and self._anatomy:
            pose = self._in_world(self._open) @ from_position(self._anatomy.center)
        self._handle.show(pose)

    def _in_world(self, state: ShownGrasp) -> Floats:
        return np.asarray(self._body_of(state).world_from_body @ state.object_from_hand)

    def _body_of(self, state: ShownGrasp) -> PlacedBody:
        return self._page.now.world.body(state.body)

    def _others(self, state: ShownGrasp) -> list[PlacedBody]:
        bodies = [each for each in self._page.now.world.bodies if each.name != state.body]
        return [*bodies, *self._page.obstacles]

    def _bring_hand(self) -> None:
        page, target, shown = self._page, self._page.selected(), self._page.grasp
        load = page.hands[page.hand]

        def prepare() -> tuple[ShownGrasp, Anatomy]:
            hand = load()
            anatomy = free_hand.anatomy_of(hand)
            if shown and (shown.body, shown.hand) == (target.name, hand) and shown.title != _TITLE:
                pose = shown.object_from_hand
            else:
                pose = invert(target.world_from_body) @ free_hand.hovering(hand, target)
            posture = free_hand.eigen_posture(hand, [0.0] * len(anatomy.eigengrasps.basis))
            return ShownGrasp(_TITLE, target.name, hand, pose, posture), anatomy

        page.say("")
        page.work("bring", prepare, self._brought)

    def _brought(self, result: tuple[ShownGrasp, Anatomy]) -> None:
        self._open, self._anatomy = result
        self._page.grasp, self._closing.value = self._open, False
        for slider in self._sliders:
            slider.remove()
        with self._folder:
            add = self._page.gui.add_slider
            self._sliders = [add("Closure", 0.0, 1.0, 0.01, 0.0, marks=())] + [
                add(f"Shape {number}", -1.0, 1.0, 0.01, 0.0, marks=())
                for number in range(1, len(result[1].eigengrasps.basis))
            ]
        for slider in self._sliders:
            self._page.on_change(slider, self._reshape)

    def _put_away(self) -> None:
        self._open = self._page.grasp = None

    def _reshape(self, _event: Event) -> None:
        if self._open:
            posture = free_hand.eigen_posture(self._open.hand, [s.value for s in self._sliders])
            self._open = replace(self._open, posture=posture)
            self._update()

    def _drag(self, pose: Floats, _let_go: bool) -> None:
        if self._open and self._anatomy:
            self._put(pose @ from_position(-self._anatomy.center))

    def _put(self, world_from_hand: Floats) -> None:
        if self._open:
            pose = invert(self._body_of(self._open).world_from_body) @ world_from_hand
            self._open = replace(self._open, object_from_hand=pose)
            self._update()

    def _move(self, event: Event) -> None:
        page, state = self._page, self._open
        if state is None:
            return
        if event.value != _APPROACH:
            self._closing.value = event.value == _CLOSE
            self._update()
            return
        start, bodies = self._in_world(state), [self._body_of(state), *self._others(state)]

        def arrived(result: tuple[Floats, str]) -> None:
            self._put(result[0])
            page.say(f"The hand has come up to {result[1]}.")

        page.work(
            "approach",
            lambda: free_hand.approach(state.hand, state.posture, start, bodies),
            arrived,
        )

    def _update(self) -> None:
        """Show the hand as it is set, closed on its body if that is asked for."""
        page, state = self._page, self._open
        if state is None:
            return
        if not self._closing.value:
            page.grasp = state
            return
        where = self._in_world(state), self._body_of(state), self._others(state), page.friction

        def close() -> tuple[ShownGrasp, str]:
            try:
                grasp = free_hand.close(state.hand, state.posture, *where)
            except NoSolutionError as error:
                return state, str(error)
            posture = np.array([grasp.joints[joint.name] for joint in state.hand.driven])
            pose, contacts = grasp.object_from_hand, grasp.contacts
            return replace(state, object_from_hand=pose, posture=posture, contacts=contacts), ""

        def closed(result: tuple[ShownGrasp, str]) -> None:
            if self._open and self._closing.value and page.grasp and page.grasp.title == _TITLE:
                page.grasp = result[0]
                page.warn(result[1])

        page.work("close", close, closed)
