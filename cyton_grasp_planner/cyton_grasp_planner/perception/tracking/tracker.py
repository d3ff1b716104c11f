"""Follows several bodies through the views of one or more cameras."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.perception.tracking import seeking
from cyton_grasp_planner.perception.tracking.colors import Colors
from cyton_grasp_planner.perception.tracking.detecting import Kind, detect
from cyton_grasp_planner.perception.tracking.evidence import UNSEEABLE, Fit
from cyton_grasp_planner.perception.tracking.model import assemble, prepare
from cyton_grasp_planner.perception.tracking.pnp import candidate_poses
from cyton_grasp_planner.perception.tracking.refining import Occluders, Refiner, visible_samples
from cyton_grasp_planner.perception.tracking.samples import SURFACE
from cyton_grasp_planner.perception.tracking.track import State, Target, Track
from cyton_grasp_planner.perception.tracking.view import View

_PATIENCE = 0.5  # [s] A hidden body is sought elsewhere after this long.
_PAUSES = (0.1, 1.0)  # [s] Between searches that fail, at first and at most.
_SLIDE = 0.4  # [radii] The farthest that a glimpse may move a body.


class Tracker:
    """Poses are `world_from_body`, in whichever frame the views' cameras are posed.

    Args:
        tolerance: Scales how far a body may differ from its model, and a camera from its
            intrinsics. At 1, that is about 1% of the body's radius beyond the sensor's noise.
        seed: For the searches.
        effort: Scales how much of a cluttered depth image one search tries.
    """

    def __init__(self, tolerance: float = 1.0, seed: int = 0, effort: float = 1.0) -> None:
        if not 0.1 <= tolerance <= 10:
            raise InputError(f"the tolerance must be from 0.1 to 10, not {tolerance:g}")
        if not 1 <= effort <= 100:
            raise InputError(f"the effort must be from 1 to 100, not {effort:g}")
        self._tolerance, self._effort, self._rng = tolerance, effort, np.random.default_rng(seed)
        self._targets: dict[str, Target] = {}
        self._views: Sequence[View] = ()
        self._occluders: Occluders = ()
        self._stamp = -np.inf

    @property
    def names(self) -> list[str]:
        """Of the bodies."""
        return list(self._targets)

    @property
    def tracks(self) -> dict[str, Track]:
        """As of the last update."""
        return {name: target.track for name, target in self._targets.items()}

    def add(self, name: str, shape: Mesh | Sequence[Mesh], *, findable: bool = True) -> None:
        """Add or replace a body.

        Args:
            name: Any.
            shape: A mesh, or parts that `arrange` poses and that are fitted as one rigid body.
            findable: Whether to seek it in the whole image, and not only near a hint.
        """
        if isinstance(shape, Mesh):
            self._targets[name] = Target(name, [shape], None, findable)
        else:
            model = assemble(list(map(prepare, shape)), [np.eye(4)] * len(shape))
            self._targets[name] = Target(name, list(shape), model, findable)

    def remove(self, name: str) -> None:
        """Forget a body."""
        del self._targets[self._target(name).track.name]

    def arrange(self, name: str, body_from_parts: Sequence[Floats]) -> None:
        """Pose the parts of a body, such as a gripper's fingers."""
        target = self._target(name)
        target.model = assemble(list(map(prepare, target.meshes)), body_from_parts)

    def start(self, name: str, world_from_body: Floats) -> None:
        """Give a rough pose, which the next update confirms or reports as lost."""
        self._target(name).starts = [np.array(world_from_body, float)]

    def hold(self, name: str) -> None:
        """Have a body's hint vouch for it while it is hidden, because a hand has it there.

        It is then sought only if lost, since a search may take a part of the hand for it.
        """
        self._target(name).held = True

    def start_from_points(
        self, name: str, view: View, pixels: ArrayLike, points: ArrayLike
    ) -> float:
        """As `start`, from four points of the body (n, 3), or three with depth, and their pixels.

        Returns:
            The pose's error at those pixels [px rms].

        Raises:
            InputError: They are too few, or no pose fits them.
        """
        target = self._target(name)
        poses = candidate_poses(view.camera, pixels, points, 4 if view.depth is None else 3)
        error = poses[0][1]
        if error > 2 + 0.06 * np.ptp(np.reshape(pixels, (-1, 2)), axis=0).max():
            raise InputError(
                f"the best pose of {name} misses those pixels by {error:.1f} px; "
                "check that each point goes with its pixel"
            )
        target.starts = [view.world_from_camera @ pose for pose, _ in poses]
        return error

    def update(
        self,
        views: View | Sequence[View],
        stamp: float,
        hints: Mapping[str, Floats] | None = None,
        occluders: Occluders = (),
        *,
        search: bool = True,
    ) -> dict[str, Track]:
        """Measure every body, and seek those that are missing.

        Args:
            views: Of one moment. Several are fitted together.
            stamp: That moment [s].
            hints: Where the caller believes that bodies are. A hint's change predicts its body's
                motion, and a missing body is sought within 50 mm of it.
            occluders: Other things, each a mesh and its `world_from_mesh`. For a body that has a
                hint and is not findable, they are taken to share that hint's error.
            search: False leaves the missing bodies for later, since seeking them is slow.
        """
        self._views, self._occluders = [views] if isinstance(views, View) else views, occluders
        if not self._views:
            raise InputError("an update needs at least one view")
        if stamp < self._stamp - _PAUSES[1]:  # The clock was set back.
            for target in self._targets.values():
                target.next_search = -np.inf
        self._stamp = stamp
        for name, target in self._targets.items():
            predicted = target.predict(stamp, (hints or {}).get(name))
            if target.starts:
                self._confirm(target)
            elif predicted is not None:
                self._follow(target, predicted)
            if target.held and target.track.state is State.LOST and target.hint is not None:
                self._recall(target, target.hint)
        if search and (missing := [each for each in self._targets.values() if self._due(each)]):
            self._seek(missing)
        return self.tracks

    def outline(self, name: str, view: View) -> Floats:
        """(n, 2, 2): short segments [px] along the edges that a body shows at its last pose."""
        target = self._target(name)
        if target.track.pose is None:
            return np.empty((0, 2, 2))
        samples = visible_samples(target.model, target.track.pose, view, self._others(target), 2.0)
        samples = samples[(samples["kind"] != SURFACE) & ~samples["hidden"]]
        points, normals = samples["point"], samples["normal"]
        half = np.cross(normals, (0, 0, 1)) * points[:, 2:] / view.camera.fx
        segments = view.camera.project(np.stack([points - half, points + half], axis=1))
        return segments[np.isfinite(segments).all(axis=(1, 2))]

    def _target(self, name: str) -> Target:
        if name not in self._targets:
            raise UnknownNameError("tracked body", name, self._targets)
        return self._targets[name]

    def _others(self, target: Target | None) -> list[tuple[Mesh, Floats]]:
        return [
            (other.model.mesh, other.track.pose)
            for other in self._targets.values()
            if other is not target and other.track.state is State.TRACKING
            if other.track.pose is not None
        ]

    def _refiner(self, target: Target) -> Refiner:
        fixed, attached = [*self._others(target), *self._occluders], []
        if target.hint is not None and not target.findable:
            fixed, undo = self._others(target), invert(target.hint)
            attached = [(mesh, undo @ pose) for mesh, pose in self._occluders]
        shape = target.model, target.colors, target.symmetry.axes
        return Refiner(*shape, self._views, fixed, attached, self._tolerance)

    def _follow(self, target: Target, predicted: Floats) -> None:
        refiner, track = self._refiner(target), target.track
        lost, fit = track.state is State.LOST, refiner.refine(predicted)
        slipping = fit.doubt(fresh=False) or fit.score < 0.85 * target.score
        if slipping and track.state is State.TRACKING and track.pose is not None and not fit.hidden:
            # It may have changed course, or the fit may have slid into a false minimum.
            turned = [seeking.turned(refiner, fit.pose, 0.25, self._rng) for _ in range(2)]
            fits = [refiner.refine(each, target.model.radius / 2) for each in (track.pose, *turned)]
            better = [
                each for each in fits if each.score > fit.score and each.visible > 0.8 * fit.visible
            ]
            fit = max(better, key=lambda each: each.score, default=fit)
        if not lost and _slid(target, predicted, fit):
            target.miss(State.HIDDEN, UNSEEABLE)
        elif not (doubt := fit.doubt(fresh=lost)) and not (lost and self._taken(target, fit)):
            target.accept(fit, self._stamp, fresh=lost)
        elif not lost:
            target.miss(State.HIDDEN if fit.excused else State.LOST, doubt)

    def _confirm(self, target: Target) -> None:
        """Try the user's poses. They vouch for the body, so it need not fit as a find must."""
        target.colors = Colors()
        refiner = self._refiner(target)
        starts = [
            seeking.turned(refiner, s, a, self._rng) for s in target.starts for a in (0, 0.15, 0.15)
        ]
        fits = [refiner.refine(refiner.refine(s, target.model.radius / 3).pose) for s in starts]
        kept = [fit for s, fit in zip(starts, fits, strict=True) if not _slid(target, s, fit)]
        fit = max(kept or fits, key=lambda f: (target.held or not f.doubt(fresh=False), f.score))
        target.guess, target.score, target.starts = starts[fits.index(fit)], 0.0, []
        if not kept:
            target.miss(State.HIDDEN, UNSEEABLE)
        elif doubt := fit.doubt(fresh=False):
            target.miss(State.HIDDEN if fit.excused else State.LOST, doubt)
        else:
            target.accept(fit, self._stamp, fresh=True)

    def _recall(self, target: Target, hint: Floats) -> None:
        """A lost body may be in the hand after all, too hidden for any search to find it."""
        fit = self._refiner(target).refine(hint)
        if fit.peeking and not _moved(target, hint, fit):
            target.guess = hint
            target.miss(State.HIDDEN, UNSEEABLE)

    def _due(self, target: Target) -> bool:
        state, waited = target.track.state, self._stamp - target.track.stamp
        patient = target.held or 0 <= waited < _PATIENCE
        if state is State.TRACKING or (state is State.HIDDEN and patient):
            return False
        return self._stamp >= target.next_search

    def _seek(self, missing: list[Target]) -> None:
        """From depth first, since there the shapes compete; then near hints, and by colour."""
        for view in self._views:
            wanted = [t for t in missing if t.findable and t.track.state is not State.TRACKING]
            if view.depth is not None and wanted:
                self._detect(view, wanted)
        for target in (each for each in missing if each.track.state is not State.TRACKING):
            target.pause = float(np.clip(2 * target.pause, *_PAUSES))
            target.next_search, refiner = self._stamp + target.pause, self._refiner(target)
            near = [each for each in (target.hint, target.guess) if each is not None]
            searches = [seeking.starts_near(refiner, pose, self._rng) for pose in near]
            if target.findable and target.guess is not None:
                searches.append(seeking.starts_by_color(refiner, target.guess, self._rng))
            for starts in searches:
                if (fit := seeking.best_fit(refiner, starts)) and not self._taken(target, fit):
                    target.accept(fit, self._stamp, fresh=True)
                    break

    def _detect(self, view: View, missing: list[Target]) -> None:
        shapes = {t.model.mesh.digest: t for t in self._targets.values() if t.findable}
        owners = [[t for t in missing if t.model.mesh.digest == digest] for digest in shapes]
        kinds = [
            Kind(self._refiner((each or [target])[0]), target.symmetry, len(each))
            for target, each in zip(shapes.values(), owners, strict=True)
        ]
        known = [*self._others(None), *self._occluders]
        found = detect(view, kinds, known, self._rng, self._effort)
        # Of bodies that share a shape, each takes the find nearest to where it was.
        pairs = [(target, fit) for index, fit in found for target in owners[index]]

        def distance(pair: tuple[Target, Fit]) -> float:
            was = pair[0].hint if pair[0].guess is None else pair[0].guess
            return np.inf if was is None else float(np.linalg.norm((was - pair[1].pose)[:3, 3]))

        for target, fit in sorted(pairs, key=distance):
            if target.track.state is not State.TRACKING and not self._taken(target, fit):
                target.accept(fit, self._stamp, fresh=True)

    def _taken(self, target: Target, fit: Fit) -> bool:
        """Whether a tracked body of about its size is already there."""
        center, radius = target.center(fit.pose), target.model.radius
        return any(
            np.linalg.norm(other.center(other.track.pose) - center) < 0.4 * radius
            for other in self._targets.values()
            if other.track.state is State.TRACKING and other.track.pose is not None
            if other is not target and 0.6 < other.model.radius / radius < 1.7
        )


def _slid(target: Target, start: Floats, fit: Fit) -> bool:
    """Whether a mostly hidden body's fit may have left it for the depths of what hides it."""
    return fit.glimpsed and fit.surface is not None and _moved(target, start, fit)


def _moved(target: Target, start: Floats, fit: Fit) -> bool:
    shift = np.linalg.norm(target.center(fit.pose) - target.center(start))
    return bool(shift > _SLIDE * target.model.radius)
