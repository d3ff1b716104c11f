"""Follows a scene's loose bodies and its arm's hand through cameras, fixed or on the hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import IDENTITY, difference, invert
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.robot import Link
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.scene import Held, roles_of
from cyton_grasp_planner.perception.servoing.steadying import Average, rested
from cyton_grasp_planner.perception.tracking.pnp import candidate_poses
from cyton_grasp_planner.perception.tracking.track import State, Track
from cyton_grasp_planner.perception.tracking.tracker import Tracker
from cyton_grasp_planner.perception.tracking.view import View

MOVING = "the arm is moving"

# Frames from one search to the next, by the state of a body that is missing.
_SEARCH_EVERY = {State.UNSEEN: 5, State.LOST: 5, State.HIDDEN: 15, State.TRACKING: math.inf}
_FARTHEST = 0.08, 0.3  # [m], [rad] From the model's hand. Anything farther is a false match.


@dataclass(frozen=True, eq=False)
class Shot:
    """A camera's frame. With `on_hand`, the view's pose is in the frame of the hand's base."""

    name: str
    view: View
    on_hand: bool = False


class Watcher:
    """Is told the scene and the arm's reported joints, and never where anything truly is.

    The hand, a body in it, and a camera on it are used only while the arm stands still, since
    reported joints trail the true ones.

    Attributes:
        bodies: The tracker of the loose bodies.
        hands: The tracker of the hand.
        hand: The name of the hand's base link.
        tracks: The latest of each body and of the hand, with averaged poses.
        views: Each camera's view in the latest update, posed in the world.
    """

    def __init__(self, world: World, held: Held | None = None) -> None:
        self.bodies, self.hands = Tracker(), Tracker()
        self.hand = roles_of(world.arm.robot).hand_base
        self.tracks: dict[str, Track] = {}
        self.views: dict[str, View] = {}
        robot = world.arm.robot
        self._meshes = {link.name: mesh for link in robot.links if (mesh := _mesh(link))}
        self._parts = [name for name in robot.descendants(self.hand) if name in self._meshes]
        self._averages = {self.hand: Average(self._meshes[self._parts[0]])}
        self._known: dict[str, Mesh] = {}
        self._hints: dict[str, Floats] = {}
        self._still_at: Floats | None = None
        self._sighting: tuple[Floats, Floats] | None = None  # A posture, and the hand there.
        self._held: Held | None = None
        self._unsearched = _SEARCH_EVERY[State.HIDDEN]  # Frames.
        self.hands.add(self.hand, [self._meshes[name] for name in self._parts], findable=False)
        self.set_scene(world, held)

    def set_scene(self, world: World, held: Held | None) -> None:
        """Take up a scene's bodies, what is held, and its model of the arm."""
        loose = {placed.name: placed for placed in world.bodies if not placed.fixed}
        let_go = (
            self._held.body if self._held and (not held or held.body != self._held.body) else ""
        )
        for name, mesh in list(self._known.items()):
            if name not in loose or loose[name].body.mesh.digest != mesh.digest:
                if name in self.bodies.names:
                    self.bodies.remove(name)
                for table in (self._known, self._hints, self._averages, self.tracks):
                    table.pop(name, None)
        for name, placed in loose.items():
            if name not in self._known:
                self._known[name] = placed.body.mesh
                self._averages[name] = Average(placed.body.mesh)
            if name not in self._hints or name == let_go:
                self._seek(name, placed.world_from_body)
        if held and not (self._held and self._held.body == held.body):
            self._still_at = None  # As after a move, it starts from where the hand has it.
        self._world, self._held = world, held

    def start(self, name: str, camera: str, pixels: Floats, points: Floats) -> tuple[Floats, float]:
        """Start from pixels (n, 2) of points (n, 3), or with none seek anew; raises `InputError`.

        Returns:
            The pose, and its residual [px].
        """
        if name != self.hand and name not in self._known:
            raise UnknownNameError("loose body", name, [*self._known, self.hand])
        self._averages[name].restart()
        if not len(points):
            self._seek(name, self._hints.get(name, IDENTITY))
            return self._hints[name], 0.0
        if (view := self.views.get(camera)) is None:
            raise InputError(f"camera {camera!r} has given no frame yet")
        tracker = self.hands if name == self.hand else self.bodies
        residual = tracker.start_from_points(name, view, pixels, points)
        camera_from_body = candidate_poses(view.camera, pixels, points, 3)[0][0]
        return view.world_from_camera @ camera_from_body, residual

    def restart(self) -> None:
        """Average from the next frame on."""
        for average in self._averages.values():
            average.restart()

    def update(
        self,
        shots: Sequence[Shot],
        posture: Floats | None,
        stamp: float,
        *,
        still: bool,
        only: str = "",
    ) -> list[str]:
        """Track in frames of about one instant, and return the names of the cameras used.

        Args:
            shots: The frames.
            posture: (driven,) What the arm reported then, if it did.
            stamp: [s] When.
            still: Whether the arm was at rest.
            only: The one camera to measure the bodies with, if not all.
        """
        views = {shot.name: shot.view for shot in shots if not shot.on_hand}
        carried, occluders = self._held.body if self._held else "", []
        arrived = still and posture is not None and not _same(posture, self._still_at)
        if arrived or not still:
            self._still_at = posture if still else None
        if posture is not None:
            self._watch_hand(list(views.values()), posture, stamp, still=still, arrived=arrived)
            links = self._links(posture)
            occluders = [(mesh, links[name]) for name, mesh in self._meshes.items()]
            for shot in (each for each in shots if each.on_hand and still):
                pose = links[self.hand] @ shot.view.world_from_camera
                views[shot.name] = replace(shot.view, world_from_camera=pose)
            if self._held and still:
                self._carry(self._held, links, arrived=arrived)
        if carried in self.bodies.names and not still:
            self.bodies.remove(carried)
            if track := self.tracks.get(carried):
                self.tracks[carried] = replace(track, state=State.HIDDEN, reason=MOVING)
        self.views |= views
        wanted = [only] if only else list(views)
        hand, fixed = self.tracks.get(self.hand), [each.name for each in shots if not each.on_hand]
        if fixed and not only and not (hand and hand.state is State.TRACKING):
            wanted = fixed  # A camera that only the joints place would contradict these.
        if used := [view for name, view in views.items() if name in wanted]:
            supports = [placed for placed in self._world.bodies if placed.fixed]
            search = self._search_is_due(moving=posture is not None and not still)
            tracks = self.bodies.update(used, stamp, self._hints, occluders, search=search)
            for name, found in tracks.items():
                track = self._averaged(found)
                if track.pose is not None and name != carried and not only:
                    track = replace(track, pose=rested(self._known[name], track.pose, supports))
                self.tracks[name] = track
        return list(views)

    def _search_is_due(self, *, moving: bool) -> bool:
        """A search is slow. It must not blind a moving arm, or fill a busy machine's time."""
        self._unsearched += 1
        waits = [_SEARCH_EVERY[track.state] for track in self.bodies.tracks.values()]
        if due := not moving and self._unsearched >= min(waits, default=math.inf):
            self._unsearched = 0
        return due

    def _watch_hand(
        self, views: list[View], posture: Floats, stamp: float, *, still: bool, arrived: bool
    ) -> None:
        name, links = self.hand, self._links(posture)
        if arrived:
            self._seek(name, links[name], started=True)
        if views and still:
            hand_from_world = invert(links[name])
            self.hands.arrange(name, [hand_from_world @ links[part] for part in self._parts])
            others = [(m, links[n]) for n, m in self._meshes.items() if n not in self._parts]
            track = self.hands.update(views, stamp, {name: self._hints[name]}, others)[name]
            if track.state is State.TRACKING and _astray(track.pose, self._hints[name]):
                self._seek(name, self._hints[name])
                track = Track(name, State.LOST, reason="it seems too far from where its joints say")
            self.tracks[name] = track = self._averaged(track)
            if track.state is State.TRACKING and track.pose is not None:
                self._sighting = posture, track.pose
        elif name in self.tracks and not still:
            self.tracks[name] = replace(self.tracks[name], state=State.HIDDEN, reason=MOVING)

    def _carry(self, held: Held, links: dict[str, Floats], *, arrived: bool) -> None:
        """Expect the held body where the hand is now thought to have it."""
        pose = links[roles_of(self._world.arm.robot).tool] @ held.tool_from_body
        if arrived:
            self._seek(held.body, pose, started=True)
        self._hints[held.body] = pose
        if self._sighting:  # Otherwise the hand may be centimetres from where its joints say.
            self.bodies.hold(held.body)

    def _links(self, posture: Floats) -> dict[str, Floats]:
        """The arm's links, with the error that its hand was last seen to have."""
        world, robot = self._world, self._world.arm.robot
        base, hand = base_pose(world, world.arm.name), robot.link_index(self.hand)
        poses = link_poses(robot, posture, base)
        if self._sighting:
            then, seen = self._sighting
            error = invert(link_poses(robot, then, base)[hand]) @ seen
            poses = poses[hand] @ error @ invert(poses[hand]) @ poses
        return {link.name: pose for link, pose in zip(robot.links, poses, strict=True)}

    def _seek(self, name: str, hint: Floats, *, started: bool = False) -> None:
        """Have a tracker forget where something was, and look near a pose."""
        tracker = self.hands if name == self.hand else self.bodies
        if name == self.hand:
            tracker.add(name, [self._meshes[part] for part in self._parts], findable=False)
        else:
            tracker.add(name, self._known[name], findable=not started)
        if started:
            tracker.start(name, hint)
        self._hints[name] = hint
        self._averages[name].restart()

    def _averaged(self, track: Track) -> Track:
        average = self._averages[track.name]
        if track.state is State.TRACKING and track.pose is not None:
            average.add(track.pose, track.visible**4)  # What hides a part also bends the rest.
        elif track.state is State.LOST:
            average.restart()
        if average.pose is None:
            return track
        if track.pose is None:  # Its tracker has begun again, so the mean is an earlier sighting's.
            track = replace(track, stamp=self.tracks[track.name].stamp)
        return replace(track, pose=average.pose)


def _mesh(link: Link) -> Mesh | None:
    shapes = link.visuals or link.collisions
    return Mesh.join([shape.mesh for shape in shapes]) if shapes else None


def _astray(pose: Floats | None, expected: Floats) -> bool:
    shift, turn = difference(np.asarray(pose), expected)
    return shift > _FARTHEST[0] or turn > _FARTHEST[1]


def _same(posture: Floats, other: Floats | None) -> bool:
    return other is not None and bool(np.abs(posture - other).max() < math.radians(0.2))
