"""What is known of one body, and how it is expected to move."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_rotation, invert, transform_points
from cyton_grasp_planner.perception.tracking.colors import Colors
from cyton_grasp_planner.perception.tracking.evidence import Fit
from cyton_grasp_planner.perception.tracking.model import Model, prepare
from cyton_grasp_planner.perception.tracking.symmetry import Symmetry, find_symmetry

_COASTING = 0.2  # [s] The longest that a body is taken to keep its speed.
_LEARNING = 4  # Frames between looks at its colours.


class State(Enum):
    """Only a body that is `TRACKING` has a pose from the latest views."""

    TRACKING = "tracking"
    HIDDEN = "hidden"
    LOST = "lost"
    UNSEEN = "unseen"


@dataclass(frozen=True, eq=False)
class Track:
    """One body, after an update.

    Attributes:
        name: As it was added.
        state: Hidden bodies are out of view or behind something, and may be where they were.
        pose: The last `world_from_body` that was measured, if any.
        stamp: [s] Of that pose.
        confidence: From 0 to 1; 0 unless it is tracked.
        visible: The share of its outline that was seen.
        residual: [px] The root mean square distance from its edges to the image's.
        covariance: (6, 6) of its centre [m] and of turns about the world's axes [rad].
        reason: Why it is not tracked.
    """

    name: str
    state: State = State.UNSEEN
    pose: Floats | None = None
    stamp: float = -math.inf
    confidence: float = 0.0
    visible: float = 0.0
    residual: float = 0.0
    covariance: Floats = field(default_factory=lambda: np.eye(6))
    reason: str = "it has not been found yet"


class Target:
    """A body that the tracker follows.

    Attributes:
        meshes: Its parts, or its one mesh.
        model: With the parts as they are now arranged.
        findable: Whether it is sought in the whole image.
        track: The latest report.
        guess: Where it is thought to be, if anywhere.
        starts: Poses that the user gave, which the next update tries.
        hint: The caller's latest.
        held: Whether a hand has it at that hint.
        score: Of its recent fits.
        next_search: [s] When it may be sought again.
        pause: [s] Between searches. It grows while they fail.
    """

    def __init__(self, name: str, meshes: list[Mesh], model: Model | None, findable: bool) -> None:
        self.meshes, self.findable, self._whole = meshes, findable, model is None
        self.model, self.colors, self.track = model or prepare(meshes[0]), Colors(), Track(name)
        self.guess: Floats | None = None
        self.hint: Floats | None = None
        self.starts: list[Floats] = []
        self.held = False
        self.score, self.next_search, self.pause = 0.0, -math.inf, 0.0
        self._velocity, self._frames, self._carried = np.zeros(6), 0, False

    @cached_property
    def symmetry(self) -> Symmetry:
        """A body of parts is taken to have none."""
        return find_symmetry(self.meshes[0]) if self._whole else Symmetry.none(self.model.center)

    def center(self, pose: Floats) -> Floats:
        """Where a pose puts its centre."""
        return transform_points(pose, self.model.center)

    def predict(self, stamp: float, hint: Floats | None) -> Floats | None:
        """Its pose now: moved as its hint was, or else as it has been moving."""
        old, self._carried = self.hint, False
        self.hint = old if hint is None else np.array(hint, float)
        if self.guess is None:
            return None
        if old is not None and hint is not None and np.abs(hint - old).max() > 1e-9:
            self.guess, self._carried = hint @ invert(old) @ self.guess, True
        if self._carried or not 0 < (elapsed := stamp - self.track.stamp) < _COASTING:
            return self.guess
        step, center = 0.8 * elapsed * self._velocity, self.center(self.guess)
        rotation = Rotation.from_rotvec(step[3:]).as_matrix()
        return from_rotation(center + step[:3] - rotation @ center, rotation) @ self.guess

    def accept(self, fit: Fit, stamp: float, *, fresh: bool) -> None:
        """Take a fit as its pose, turned by its symmetry to be the nearest to the last one."""
        last, elapsed = self.track.pose, stamp - self.track.stamp
        reference = self.hint if self.guess is None else self.guess
        pose = fit.pose.copy()
        if reference is not None and (fresh or len(self.symmetry.axes)):
            pose = self.symmetry.nearest(pose, reference)
        # Rounding would otherwise build up in the rotation from frame to frame.
        pose[:3, :3] = 1.5 * pose[:3, :3] - 0.5 * pose[:3, :3] @ pose[:3, :3].T @ pose[:3, :3]
        if last is None or fresh or self._carried or elapsed > _COASTING:
            self._velocity = np.zeros(6)
        elif elapsed > 1e-3:
            turn = Rotation.from_matrix(pose[:3, :3] @ last[:3, :3].T).as_rotvec()
            speed = np.concatenate([self.center(pose) - self.center(last), turn]) / elapsed
            self._velocity += 0.6 * (speed - self._velocity)
        if not self._frames % _LEARNING and fit.score > 0.9 * self.score:
            self.colors.learn(fit.inside, fit.outside)
        self._frames += 1
        self.score = fit.score if fresh else self.score + 0.1 * (fit.score - self.score)
        self.guess, self.pause, self.next_search = pose, 0.0, -math.inf
        figures = fit.confidence, fit.visible * fit.outline, fit.residual, fit.covariance
        self.track = Track(self.track.name, State.TRACKING, pose.copy(), stamp, *figures, "")

    def miss(self, state: State, reason: str) -> None:
        """Report that this update did not measure it."""
        self.track = replace(self.track, state=state, confidence=0.0, visible=0.0, reason=reason)
