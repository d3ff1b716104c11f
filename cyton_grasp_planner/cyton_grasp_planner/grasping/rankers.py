"""What grasps can be ranked by, beside the predicted chance that they hold."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cyton_grasp_planner.errors import UnknownNameError

if TYPE_CHECKING:
    from cyton_grasp_planner.grasping.grasp import Grasp
    from cyton_grasp_planner.model.body import Body
    from cyton_grasp_planner.wrench.quality import Quality

Ranker = Callable[["Grasp", "Body"], float]
"""Higher is better. Several threads may call it at once."""


def _graspit_quality(grasp: "Grasp", body: "Body", *, volume: bool = False) -> "Quality":
    from cyton_grasp_planner.wrench.quality import grasp_quality

    measures = body.center_of_mass, body.torque_radius
    return grasp_quality(grasp.contacts, *measures, cone_edges=8, volume=volume)


def _auto_grasp(grasp: "Grasp", body: "Body") -> float:
    quality = _graspit_quality(grasp, body, volume=True)
    return 30 * (quality.volume or 0.0) + 100 * quality.epsilon


RANKERS: dict[str, tuple[str, Ranker | None]] = {
    "hold": ("the predicted chance of holding", None),
    "epsilon": ("epsilon with exact cones", lambda grasp, _: grasp.epsilon),
    "graspit": ("GraspIt!'s epsilon", lambda grasp, body: _graspit_quality(grasp, body).epsilon),
    "auto-grasp": ("30 x volume + 100 x epsilon, both GraspIt!'s (slow)", _auto_grasp),
}
"""By name: a line of help, and the function. The search itself works out the one that has none."""


def find_ranker(ranker: str | Ranker) -> Ranker | None:
    """The function of a name in `RANKERS`; a function stands for itself."""
    if callable(ranker):
        return ranker
    if ranker not in RANKERS:
        raise UnknownNameError("ranker", ranker, RANKERS)
    return RANKERS[ranker][1]
