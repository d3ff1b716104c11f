"""One small step of the tool, which stops short of limits, obstacles and singularities."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ik.stack import TaskStack
from cyton_grasp_planner.ik.tasks import Twist
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.world import World

_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.1, 0.1, 0.1])  # A radian counts as much as 0.1 m.
_MARGIN = 0.0025  # [m] A little over the mirror's own, so that it accepts each step at once.
_CRAWL = 0.05  # A step that an obstacle cuts to less than this share has arrived.


def between(start: Floats, end: Floats) -> Floats:
    """The shift [m] and rotation vector [rad] from one pose to another, along the outer axes."""
    turn = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).as_rotvec()
    return np.concatenate([end[:3, 3] - start[:3, 3], turn])


def shifted(pose: Floats, shift: Floats) -> Floats:
    """The pose after a shift such as `between` gives."""
    moved = pose.copy()
    moved[:3, 3] += shift[:3]
    moved[:3, :3] = Rotation.from_rotvec(shift[3:]).as_matrix() @ pose[:3, :3]
    return moved


def capped(shift: Floats, linear: float, angular: float) -> Floats:
    """The shift or twist, scaled down as a whole until both its halves are within bounds."""
    excess = max(np.linalg.norm(shift[:3]) / linear, np.linalg.norm(shift[3:]) / angular, 1.0)
    return np.asarray(shift / excess)


def stack_in(world: World, held: str, speed: float) -> TaskStack:
    """The arm's stack. What it holds, and its hand on loose bodies, are for the mirror to judge."""
    bodies = tuple(body for body in world.bodies if body.name != held)
    loose = [body.name for body in bodies if not body.fixed]
    return TaskStack(
        replace(world, bodies=bodies), margin=_MARGIN, speed=speed, retreat=0.0, touching=loose
    )


def step_tool(
    stack: TaskStack, posture: Floats, shift: Floats, seconds: float, slack: float
) -> tuple[Floats, str]:
    """Shift the tool, as far as the stack allows.

    Args:
        stack: The arm in its world.
        posture: Where it starts.
        shift: (6,) Along the world's axes [m], then about them [rad].
        seconds: The time for it.
        slack: The share of the step by which the tool may miss. Slowing for a speed limit or an
            obstacle is no miss.

    Returns:
        The new posture; or the old one, and why, if it would miss by more. A step that is taken
        thus always gains ground, and the arm cannot chatter or slide off sideways.
    """
    step, linkage = stack.step([Twist(shift / seconds)], posture, seconds), stack.linkage
    poses = link_pose(linkage.robot, [posture, step.posture], linkage.tip, linkage.base)
    made, wanted = _WEIGHTS * between(*poses), _WEIGHTS * shift
    share = made @ wanted / (wanted @ wanted)
    flat_out = (np.abs(step.velocity[linkage.free]) > 0.999 * stack.speeds * linkage.units).any()
    if share > (0.0 if flat_out else _CRAWL if step.blocked else 1.0):
        made = made / min(share, 1.0)
    if np.linalg.norm(made - wanted) < slack * np.linalg.norm(wanted):
        return step.posture, ""
    cause = f": {step.blocked[0]} is next to {step.blocked[1]}" if step.blocked else ""
    return posture, f"the tool can go no further that way{cause}; try another, or move a joint"
