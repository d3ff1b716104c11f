"""Whether a path that nobody planned collides. The contacts of picking and placing do not count."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache, partial
from typing import Any

import numpy as np

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.arrays import Bools, Floats
from cyton_grasp_planner.motion.cell import Cell, measure
from cyton_grasp_planner.motion.pairs import GIVE, TOUCH
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.mirror.routes import with_load
from cyton_sim_bridge.mirror.scene import Edit, Scene

Compute = Callable[[Callable[[], Any]], Future[Any]]

_SPACING = 1e-3  # m that any part may move between two samples.
_CHUNK = 256  # Samples measured at once.
_GIVEN_DEPTH = 2e-3  # m of overlap that is still a contact: a held body slips, and a servo sags.
_STEP_DEPTH = 0.8 * GIVE  # The same for a command, after which the planner must be able to leave.
_DIRECTIONS = np.indices((3, 3, 3)).reshape(3, -1).T - 1.0
_DIRECTIONS /= np.maximum(np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True), 1.0)


class Guard:
    """Keeps a checker ready for the present scene, so that a short line is checked at once."""

    def __init__(self, model: ArmModel, compute: Compute) -> None:
        self._model, self._compute = model, compute
        self._scene: Scene | None = None
        self._future: Future[ArmScene] | None = None

    def update(self, scene: Scene) -> None:
        """Prepare for `scene` elsewhere, unless that is done or other work is under way."""
        if scene is not self._scene and (self._future is None or self._future.done()):
            self._scene = scene
            self._future = self._compute(partial(_prepare, self._model, scene))

    def ready(self, scene: Scene) -> bool:
        """Whether `scene` is prepared, and with it the compiled checks and inverse kinematics."""
        future = self._future
        return bool(scene is self._scene and future and future.done() and not future.exception())

    def clears(self, scene: Scene, start: Floats, goal: Floats) -> bool:
        """Whether a line is known to keep the planner's margin. False proves nothing."""
        if self._future is None or not self.ready(scene):
            return False
        return self._future.result().obstruction([start, goal]) is None


def is_clear(scene: Scene, start: Floats, goal: Floats) -> bool:
    """Whether a line keeps the planner's margin from everything."""
    return _checker(scene).obstruction([start, goal]) is None


def check_path(model: ArmModel, scene: Scene, path: Floats, *, grasping: bool) -> None:
    """Check the straight moves through postures (n, joints).

    A held body may rest on things, and parts that touch at the start may stay in contact.

    Args:
        model: The arm.
        scene: What is around it.
        path: The postures.
        grasping: The hand may also touch loose bodies, and carries one that its fingers close on.

    Raises:
        NoSolutionError: Naming the two parts that collide.
    """
    checker = _checker(scene)
    if checker.obstruction(path) is None:
        return
    samples = _finely(checker.cell, path)
    if (found := _first_collision(model, scene, samples, grasping)) is None:
        return
    index, pair = found
    gaps = samples[:, model.hand_joints]
    closing = grasping and (gaps[index] < gaps[max(index - 1, 0)]).any()
    loaded = with_load(model, scene, samples[index]) if closing else scene
    if loaded is scene or loaded.held is None:
        first, second = checker.names(pair)
        raise NoSolutionError(f"The path collides: {first} would hit {second}.")
    opened = np.flatnonzero((gaps[index:] > gaps[index]).any(axis=1))
    end = index + opened[0] if len(opened) else len(samples)
    check_path(model, loaded, samples[index:end], grasping=True)
    if len(opened):
        left = loaded.edited(Edit(release=[loaded.held.body]), model.tool_pose(samples[end - 1]))
        check_path(model, left, samples[end:], grasping=True)


@lru_cache(maxsize=2)
def _checker(scene: Scene) -> ArmScene:
    return ArmScene(scene.world, scene.held)


def _prepare(model: ArmModel, scene: Scene) -> ArmScene:
    rest, checker = model.robot.rest, _checker(scene)
    checker.obstruction([rest])
    _ = checker.outline
    model.nearby(model.tool_pose(rest), rest)
    return checker


def _finely(cell: Cell, path: Floats) -> Floats:
    travel = np.abs(np.diff(path, axis=0)) @ cell.levers.max(axis=0)
    counts = np.maximum(np.ceil(travel / _SPACING), 1)
    knots = np.concatenate([[0], np.cumsum(counts)])
    places = np.arange(knots[-1] + 1)
    return np.column_stack([np.interp(places, knots, column) for column in path.T])


def _first_collision(
    model: ArmModel, scene: Scene, samples: Floats, grasping: bool
) -> tuple[int, int] | None:
    """The first sample, and its pair, that is more than a contact."""
    checker = _checker(scene)
    cell, depth = checker.cell, _GIVEN_DEPTH if grasping else _STEP_DEPTH
    loose = {placed.name for placed in scene.world.bodies if not placed.fixed}
    names = [checker.names(pair) for pair in range(len(cell.pairs))]
    held = np.array([scene.held is not None and scene.held.body in pair for pair in names])
    handled = np.array([grasping and a in model.hand_links and b in loose for a, b in names])
    at_start = measure(cell, samples[:1], TOUCH)[0] < TOUCH
    may_touch = held | handled | at_start
    # Fingers that begin inside a loose body have pushed it aside, whatever the scene believes.
    excused = handled & at_start
    for pair in np.flatnonzero(excused):
        excused[pair] = _deeper(cell, pair, samples[:1], depth)[0]
    for first in range(0, len(samples), _CHUNK):
        chunk = samples[first : first + _CHUNK]
        hits = measure(cell, chunk, TOUCH) < TOUCH
        unbroken = np.logical_and.accumulate(hits, axis=0) & excused
        hits, excused = hits & ~unbroken, unbroken[-1]
        for pair in np.flatnonzero(hits.any(axis=0) & may_touch):
            rows = np.flatnonzero(hits[:, pair])
            hits[rows, pair] = _deeper(cell, pair, chunk[rows], depth)
        if hits.any():
            row, pair = np.argwhere(hits)[0]
            return first + int(row), int(pair)
    return None


def _deeper(cell: Cell, pair: int | np.integer[Any], postures: Floats, depth: float) -> Bools:
    """(n,) Whether a pair still touches however one part is shifted by `depth`."""
    trials = np.repeat(cell.pairs[pair : pair + 1], len(_DIRECTIONS))
    trials["shift"] = depth * _DIRECTIONS
    return np.asarray((measure(cell._replace(pairs=trials), postures, TOUCH) < TOUCH).all(axis=1))
