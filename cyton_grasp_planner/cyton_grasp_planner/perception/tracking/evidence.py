"""How well the images bear a pose out."""

from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.geometry.arrays import Bools, Floats, Ints, Records
from cyton_grasp_planner.perception.tracking.colors import Colors
from cyton_grasp_planner.perception.tracking.model import Model
from cyton_grasp_planner.perception.tracking.samples import CONTOUR, CREASE, SURFACE

UNSEEABLE = "too little of it is in view"

_MATCH = 2.0  # [tolerances]
_LEAST_SAMPLES = 15
_LEAST_VISIBLE, _HALF = 0.25, 0.5
_VAGUE = 0.2  # [radii or rad] A standard deviation past which a pose says little.


@dataclass(frozen=True, eq=False)
class Fit:
    """A pose and its evidence. Shares are of what nothing is known to hide.

    Attributes:
        pose: `world_from_body`.
        covariance: (6, 6) of the centre's position [m] and of turns about the world's axes [rad].
        visible: The share of the whole outline that nothing is known to hide.
        outline: The share of the outline at which there is an edge.
        surface: The share of the depths that lie on the model; None if there are too few.
        through: The share of the depths that lie behind it, where it would have stopped them.
        bounded: Where the outline has the body's colours inside, the share at which they end.
        score: Up to 1, for comparing fits; it falls with every residual.
        residual: [px] The root mean square at the matched edges.
        vagueness: The greatest deviations in position [radii] and in angle [rad].
        inside: The colour bins on the body.
        outside: And around it.
    """

    pose: Floats
    covariance: Floats
    visible: float
    outline: float
    surface: float | None
    through: float
    bounded: float
    score: float
    residual: float
    vagueness: tuple[float, float]
    inside: Ints
    outside: Ints

    @property
    def hidden(self) -> bool:
        """Whether too little could be seen to say anything."""
        return self.visible < _LEAST_VISIBLE

    @property
    def glimpsed(self) -> bool:
        """Whether most of the outline is hidden."""
        return self.visible < _HALF

    @property
    def excused(self) -> bool:
        """Whether a poor fit may be put down to what hides the body."""
        return self.hidden or (self.glimpsed and self.through < 0.1)

    @property
    def peeking(self) -> bool:
        """Whether a third or more of it is hidden, and the depth shows most of the rest."""
        return self.visible < 2 / 3 and (self.surface or 0.0) > 0.7

    @property
    def confidence(self) -> float:
        """From 0 to 1. It is low for a body whose range or turning the views hardly show."""
        vague = max(self.vagueness[0] / _VAGUE, 2 * self.vagueness[1] / _VAGUE, 1.0)
        return float(np.clip(self.score, 0, 1) / vague**2)

    def doubt(self, *, fresh: bool) -> str:
        """Why the pose is not to be believed; empty if it is.

        One that is `fresh` from a search was the best of many, so it has to fit better.
        """
        if self.glimpsed if fresh else self.hidden:
            return UNSEEABLE
        if self.surface is None:
            if self.outline < (0.55 if fresh else 0.4):
                return f"only {self.outline:.0%} of its outline is in the image"
            if self.bounded < (0.8 if fresh else 0.45):
                return f"its colours end at only {self.bounded:.0%} of its outline"
        else:
            if self.through > (0.05 if fresh else 0.12):
                return f"the depth image sees through {self.through:.0%} of it"
            if self.surface < (0.85 if fresh else 0.6):
                return f"only {self.surface:.0%} of its surface is in the depth image"
            if self.outline < (0.7 if fresh else 0.45):
                return f"only {self.outline:.0%} of its outline is in the image"
        if self.vagueness[0] > 2.5 * _VAGUE:
            return "what is seen of it does not fix its position"
        return ""


def weigh(
    model: Model,
    colors: Colors,
    free_axes: Floats,
    pose: Floats,
    samples: Records,
    information: Floats,
    tolerance: float,
) -> Fit:
    """Sum up fitted samples, given their information's lower triangle and edge tolerance [px]."""
    kind, residual, seen = samples["kind"], samples["residual"], ~samples["hidden"]
    matched, closeness = np.abs(residual) < _MATCH, np.exp(-0.5 * (residual / 1.2) ** 2)
    contour, crease, face = (seen & (kind == each) for each in (CONTOUR, CREASE, SURFACE))
    ranged, edge = face & (samples["count"] > 0), contour | crease

    def share(values: Floats | Bools, among: Bools) -> float | None:
        count = np.count_nonzero(among)
        return float(values[among].sum() / count) if count >= _LEAST_SAMPLES else None

    def sharpness(among: Bools) -> float:
        """Two faces may be lit alike, so a missing crease counts for little."""
        weights = np.where(crease & ~matched, 0.35, 1.0) * among
        return float(weights @ closeness / max(weights.sum(), _LEAST_SAMPLES))

    through = share(residual > 2 * _MATCH, ranged) or 0.0
    # Without depth, only colour tells where something unknown covers the body.
    bare, spilt = colors.own(samples["inside"]), np.zeros_like(seen)
    spilt[contour] = colors.odds[samples["outside"][contour]] > 0.75
    if (surface := share(closeness, ranged)) is None:
        closeness[spilt] = 0
        score = (sharpness(edge) + sharpness(edge & bare)) / 2
    else:
        score = (sharpness(edge) + surface) / 2 - through

    # Neighbouring samples share their errors, and what they leave open is as wide as the body.
    units = np.repeat([model.radius, 1.0], 3)
    known = (information + np.tril(information, -1).T) * np.outer(units, units) / 2 + np.eye(6)
    axes = free_axes @ pose[:3, :3].T
    covariance = np.linalg.inv(known) * np.outer(units, units)
    known[3:, 3:] += 1e6 * axes.T @ axes
    spread = np.linalg.inv(known)
    position, angle = np.sqrt(np.linalg.eigvalsh([spread[:3, :3], spread[3:, 3:]])[:, -1])

    inside = samples["inside"]
    on_body = (inside >= 0) & matched & (contour | face)
    return Fit(
        pose,
        covariance,
        (share(seen, kind == CONTOUR) or 0.0) if contour.sum() >= _LEAST_SAMPLES else 0.0,
        share(matched | samples["stepped"], contour) or 0.0,
        share(np.abs(residual) < 1.25 * _MATCH, ranged),
        through,
        share(matched & ~spilt, contour & bare) or 0.0,
        score,
        tolerance * (share(residual**2, edge & matched) or 0.0) ** 0.5,
        (float(position), float(angle)),
        inside[on_body],
        samples["outside"][contour & (inside >= 0)],
    )
