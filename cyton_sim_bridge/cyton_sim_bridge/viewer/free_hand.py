"""A hand that the user carries about: sliding it up to things, and closing it."""

from collections.abc import Sequence

import numpy as np

from cyton_grasp_planner.collision.continuous import sweep
from cyton_grasp_planner.collision.queries import collides
from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position, from_rotation, invert
from cyton_grasp_planner.grasping.anatomy import Anatomy
from cyton_grasp_planner.grasping.evaluate import evaluate_grasp
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.grasping.hand import prepare_hand
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody
from cyton_sim_bridge.viewer.looks import fused

_GAP = 2e-4  # [m] Left at the end of an approach, so that the fingers start free.
_CENTERINGS = 8


def eigen_posture(hand: Robot, amplitudes: Sequence[float]) -> Floats:
    """The posture at those eigengrasp amplitudes, within the joint limits."""
    eigengrasps = anatomy_of(hand).eigengrasps
    posture = eigengrasps.origin + np.asarray(amplitudes) @ eigengrasps.basis
    return np.asarray(np.clip(posture, *hand.limits))


def anatomy_of(hand: Robot) -> Anatomy:
    """The planner's analysis of a hand, which is slow only the first time."""
    return prepare_hand(hand).anatomy


def hovering(hand: Robot, target: PlacedBody) -> Floats:
    """A `world_from_hand` just above a body, pointing down, to close across its narrower side."""
    anatomy, mesh = anatomy_of(hand), target.body.mesh.transformed(target.world_from_body)
    axes = target.world_from_body[:3, :3].T * (1, 1, 0)
    sides = [side / np.linalg.norm(side) for side in axes if np.linalg.norm(side) > 0.5]
    across, down = min(sides, key=lambda side: np.ptp(mesh.vertices @ side)), np.array([0, 0, -1.0])
    own_across = anatomy.across - anatomy.approach * (anatomy.across @ anatomy.approach)
    own_across /= np.linalg.norm(own_across)
    own = np.array([own_across, anatomy.approach, np.cross(own_across, anatomy.approach)])
    rotation = np.array([across, down, np.cross(across, down)]).T @ own
    opened = fused(hand, np.clip(anatomy.posture(0.0), *hand.limits)).mesh.vertices
    reach = ((opened - anatomy.center) @ anatomy.approach).max()
    spot = np.append(mesh.bounds.mean(axis=0)[:2], mesh.bounds[1, 2] + 1.5 * reach + 0.005)
    return from_rotation(spot - rotation @ anatomy.center, rotation)


def approach(
    hand: Robot, posture: Floats, world_from_hand: Floats, bodies: Sequence[PlacedBody]
) -> tuple[Floats, str]:
    """Slide the hand along its approach axis. Return where it stops, and the body that it meets.

    Raises:
        NoSolutionError: It would touch nothing.
    """
    solid = fused(hand, posture)
    farthest = max(
        np.linalg.norm(each.body.mesh.vertices, axis=1).max()
        + np.linalg.norm((each.world_from_body - world_from_hand)[:3, 3])
        for each in bodies
    )
    way = (farthest + np.linalg.norm(solid.mesh.vertices, axis=1).max()) * anatomy_of(hand).approach
    end = world_from_hand @ from_position(way)
    impacts = [
        (impact.time, each.name)
        for each in bodies
        if (
            impact := sweep(
                solid, world_from_hand, end, each.body, each.world_from_body, clearance=_GAP
            )
        )
    ]
    if not impacts:
        raise NoSolutionError("nothing lies ahead of the hand; point it at a body.")
    time, name = min(impacts)
    return world_from_hand @ from_position(time * way), name


def close(
    hand: Robot,
    posture: Floats,
    world_from_hand: Floats,
    target: PlacedBody,
    others: Sequence[PlacedBody] = (),
    friction: float | None = None,
) -> Grasp:
    """Close the fingers on a body, from a posture.

    A gripper whose jaws move together stops when one touches. It is then shifted sideways until
    both do, since a real one would push the body to the middle.

    Raises:
        NoSolutionError: The hand starts inside a body.
    """
    solid = fused(hand, posture)
    for each in (target, *others):
        if collides(solid, world_from_hand, each.body, each.world_from_body):
            raise NoSolutionError(f"the hand is inside {each.name}.")
    anatomy, joints = anatomy_of(hand), hand.joint_values(posture)
    pose = invert(target.world_from_body) @ world_from_hand
    grasp = evaluate_grasp(hand, target.body, pose, joints, friction)
    jaw_links = {name for joint in hand.moving for name in hand.descendants(joint.child)}
    for _ in range(_CENTERINGS if len(anatomy.groups) == 1 else 0):
        on_jaws = [contact for contact in grasp.contacts if contact.link in jaw_links]
        if len({contact.link for contact in on_jaws}) != 1:
            break
        pose, across = grasp.object_from_hand, grasp.object_from_hand[:3, :3] @ anatomy.across
        pushing = np.sign(np.mean([contact.normal for contact in on_jaws], axis=0) @ across)
        # The touching jaw backs off a little, and the other comes up to the body.
        start = from_position(-pushing * across * 1e-5) @ pose
        way = -pushing * across * float(np.abs(anatomy.apertures).max())
        jaws = fused(hand, hand.posture(grasp.joints))
        impact = sweep(jaws, start, from_position(way) @ start, target.body)
        if impact is None or impact.time == 0:
            break
        middle = from_position(0.5 * impact.time * way) @ start
        try:
            grasp = evaluate_grasp(hand, target.body, middle, joints, friction)
        except NoSolutionError:
            break
    return grasp
