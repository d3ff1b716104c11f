"""Predicts whether a grasp will hold, without simulating it.

Epsilon asks what the contacts could do with any forces. A real hand has only its squeeze, so what
also matters is the lever that the object's weight gets, and how much friction the squeeze uses up.
The weights are logistic fits to shake tests; docs/planner.md gives the data and the accuracy.
"""

import math

from cyton_grasp_planner.jit import inline

# For the logarithm of epsilon, the logarithm of the lever, the friction used, and a constant.
_GRIPPER = 1.43, -1.90, 0.0, 0.87
_FINGERS = 1.14, -0.93, -1.75, 2.46


@inline
def chance_of_holding(gripper: bool, epsilon: float, lever: float, friction_used: float) -> float:
    """From 0 to 1, for an object of 100 g.

    Args:
        gripper: Whether one drive closes all the fingers.
        epsilon: The grasp's quality.
        lever: [m] From the middle of the squeeze to the centre of mass.
        friction_used: The share of the friction that balancing the squeeze takes.
    """
    a, b, c, d = _GRIPPER if gripper else _FINGERS
    odds = a * math.log(epsilon + 0.002) + b * math.log(lever + 0.005) + c * friction_used + d
    return 1.0 / (1.0 + math.exp(-odds))
