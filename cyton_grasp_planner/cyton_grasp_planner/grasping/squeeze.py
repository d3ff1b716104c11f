"""Chooses the servo targets that press on an object without pushing it away.

A position servo's torque is proportional to how far its target lies past the touch. So the targets
follow from contact forces that balance one another and lie well inside their friction cones.
"""

from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.cholesky import add_outer, factor, solve
from cyton_grasp_planner.geometry.vec import (
    Vec,
    add,
    along,
    cross,
    dot,
    load,
    norm,
    perpendicular,
    put,
    rotate,
    row,
    scale,
    sub,
    vec,
)
from cyton_grasp_planner.grasping.layout import Hand
from cyton_grasp_planner.jit import inline, inner, stack_floats
from cyton_grasp_planner.kinematics.tree import FIXED, PRISMATIC

MOST_TOUCHES = 48

# [N m/rad] and [N/m]: the servos that squeezes are planned for. Stiffer ones press the same way,
# only harder.
_TURNING_STIFFNESS, _SLIDING_STIFFNESS = 5.0, 2000.0
_GRIPPER_TURN, _GRIPPER_SLIDE = 0.3, 0.01  # [rad], [m] past the touch; enough to stall the servo.
_FINGER_TURN = 0.2  # [rad] The most that any joint of a hand with independent fingers goes past.
_FINGER_FORCE = 32.0  # [N] The sum of its normal forces, unless that limit comes first.


@inline
def _add_efforts(
    hand: Hand, poses: Floats, link: int, point: Vec, force: Vec, efforts: Floats
) -> None:
    """Add to `efforts` (driven,) what the joints need for a link to exert a force at a point."""
    for index in range(len(hand.joints) - 1, -1, -1):
        joint = hand.joints[index]
        if joint.child != link:
            continue
        link = joint.parent
        if joint.kind != FIXED:
            frame = load(poses[joint.child])
            load_on_axis = force if joint.kind == PRISMATIC else cross(sub(point, frame[3]), force)
            efforts[joint.driver] += joint.gain * dot(rotate(frame, vec(joint.axis)), load_on_axis)


@inner
def balanced_forces(contacts: Floats, touches: Records, count: int, forces: Floats) -> float:
    """Contact forces (count, 3) that cancel, press about equally by patch, and keep in their cones.

    Args:
        contacts: (count, 8) rows as `wrench.epsilon` takes them.
        touches: The same contacts' `TOUCH` records.
        count: How many there are.
        forces: Output. Their normal parts sum to 1.

    Returns:
        The mean share of the friction that they use.
    """
    press, shear = stack_floats(MOST_TOUCHES), stack_floats(MOST_TOUCHES)
    matrix, residual, wrench = stack_floats(36), stack_floats(6), stack_floats(6)
    for i in range(count):
        corners = 0
        for j in range(count):
            corners += touches[j].patch == touches[i].patch
        press[i], shear[i] = 1.0 / corners, 0.3 * contacts[i, 6] ** 2
    total = used = 0.0
    for _ in range(6):  # Weighted least squares, shifting the load off contacts that pull or slip.
        for k in range(36):
            matrix[k], residual[k % 6] = (1e-9 if k % 7 == 0 else 0.0), 0.0
        for i in range(count):
            arm, normal = row(contacts, i), vec(contacts[i, 3:])
            tangent = perpendicular(normal)
            for axis, weight in (
                (tangent, shear[i]),
                (cross(normal, tangent), shear[i]),
                (normal, 1.0),
            ):
                put(wrench, axis)
                put(wrench[3:], cross(arm, axis))
                add_outer(matrix, 6, wrench, weight * press[i])
            for k in range(6):
                residual[k] += press[i] * wrench[k]
        factor(matrix, 6)
        solve(matrix, 6, residual)
        total, used, settled = 0.0, 0.0, True
        for i in range(count):
            normal = vec(contacts[i, 3:])
            pull = add(vec(residual), cross(vec(residual[3:]), row(contacts, i)))
            push = press[i] * max(1.0 - dot(pull, normal), 0.0)
            drag = scale(along(pull, normal, -dot(pull, normal)), -press[i] * shear[i])
            put(forces[i], along(drag, normal, push))
            total, used = total + push, used + norm(drag) / max(contacts[i, 6], 1e-9)
            if push == 0.0:
                settled, press[i] = settled and press[i] < 1e-3, 0.1 * press[i]
            elif norm(drag) > 0.7 * contacts[i, 6] * push:
                settled, shear[i] = False, 0.5 * shear[i]
        if settled:
            break
    for i in range(count):
        put(forces[i], scale(row(forces, i), 1.0 / max(total, 1e-9)))
    return used / max(total, 1e-9)


@inner
def choose_squeeze(
    hand: Hand,
    poses: Floats,
    touches: Records,
    count: int,
    forces: Floats,
    touching: Floats,
    squeezed: Floats,
) -> None:
    """Write the servo targets that press with forces in these proportions."""
    for joint in range(len(squeezed)):
        squeezed[joint] = 0.0
    for i in range(count):
        _add_efforts(
            hand, poses, touches[i].link, vec(touches[i].position), row(forces, i), squeezed
        )
    force = _FINGER_FORCE if hand.groups > 1 else 1e3
    for joint in range(len(squeezed)):
        slides = hand.drivers[joint].slides
        stiffness = _SLIDING_STIFFNESS if slides else _TURNING_STIFFNESS
        squeezed[joint] *= hand.drivers[joint].in_finger / stiffness
        most = _GRIPPER_SLIDE if slides else _FINGER_TURN if hand.groups > 1 else _GRIPPER_TURN
        force = min(force, most / max(abs(squeezed[joint]), 1e-12))
    for joint in range(len(squeezed)):
        squeezed[joint] = touching[joint] + force * squeezed[joint]
