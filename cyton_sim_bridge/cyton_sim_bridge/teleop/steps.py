"""One small step of the tool, which stops short of limits and singularities."""

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.jacobian import jacobian
from cyton_sim_bridge.mirror.model import ArmModel

_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.1, 0.1, 0.1])  # A radian counts as much as 0.1 m.
_DAMPING = 0.02  # [m/rad] Directions in which the joints have less leverage than this fade out.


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


def step_tool(
    model: ArmModel, posture: Floats, shift: Floats, reach: Floats, slack: float
) -> Floats | None:
    """Shift the tool by least squares, damped only near a singularity.

    Args:
        model: The arm.
        posture: Where it starts.
        shift: (6,) Along the world's axes [m], then about them [rad].
        reach: (joints,) How far each may go. The step is shortened to fit.
        slack: The share of the step by which the tool may miss.

    Returns:
        The new posture, or None if it would miss by more. A step that is taken thus always gains
        ground, and the arm cannot chatter or slide off sideways.
    """
    matrix = _WEIGHTS[:, None] * jacobian(model.robot, posture, model.tool, model.world_from_base)
    wanted = _WEIGHTS * shift
    lower, upper = model.robot.limits
    while True:
        left, leverage, right = np.linalg.svd(matrix, full_matrices=False)
        change = (wanted @ left * leverage / np.maximum(leverage, _DAMPING) ** 2) @ right
        change[~matrix.any(axis=0)] = 0.0  # Exactly, so that rounding does not stir the gripper.
        blocked = ((posture <= lower) & (change < 0)) | ((posture >= upper) & (change > 0))
        if not blocked.any():
            break
        matrix[:, blocked] = 0.0
    excess = max(float((np.abs(change) / reach).max()), 1.0)
    moved = model.clamp(posture + change / excess)
    made = excess * _WEIGHTS * between(model.tool_pose(posture), model.tool_pose(moved))
    return moved if np.linalg.norm(made - wanted) < slack * np.linalg.norm(wanted) else None
