"""Added requests that close a hand, score a grasp and plan grasps."""

from collections.abc import Mapping

import numpy as np

from cyton_grasp_planner.cli.tcp.moves import approach
from cyton_grasp_planner.cli.tcp.rig import Rig
from cyton_grasp_planner.cli.tcp.session import Planned, Session
from cyton_grasp_planner.cli.tcp.stage import Stage, Thing
from cyton_grasp_planner.cli.tcp.words import Words, column, pose_row, row
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Joint, Robot

_MOST_GRASPS = 1000
_MOST_SECONDS = 60.0
_FARTHEST = 1e4  # mm
_CONE_EDGES = 8
_NOTHING = Body("nothing", ())  # In the world's frame, in which all things are then obstacles.


def approach_to_contact(session: Session, words: Words) -> list[str]:
    """Slide a hand along its approach axis, or back, until it touches; gives how far it went."""
    hand, distance = session.robot(words), words.number("the distance", -_FARTHEST, _FARTHEST)
    words.end()
    gone = approach(session.stage, hand, distance * MM)
    session.shared.edited()
    return column([gone / MM])


def auto_grasp(session: Session, words: Words) -> list[str]:
    """Close a hand as GraspIt! does; gives the DOF values reached."""
    from cyton_grasp_planner.grasping.autograsp import Grasper

    stage, rig = session.stage, session.robot(words)
    words.end()
    hand = _hand_of(rig)
    palm = stage.link_poses(rig)[0, rig.robot.link_index(hand.base_link)]
    now = _all_joints(rig, {})
    grasper = Grasper(hand, _NOTHING, _within_reach(stage, rig, hand, palm))
    start = grasper.state(palm, {joint.name: _clamped(joint, now) for joint in hand.moving})
    grasper.check_free(start)
    joints = now | grasper.joints(grasper.close(start))
    rig.move(rig.values_of(joints), joints)
    session.shared.edited()
    return column(rig.values / rig.units)


def get_quality(session: Session, words: Words) -> list[str]:
    """GraspIt!'s epsilon (-1 without force closure) and volume, on one line."""
    from cyton_grasp_planner.wrench.quality import grasp_quality

    stage, rig = session.stage, session.robot(words)
    number = _object(stage, words)
    words.end()
    own = {index for index, thing in enumerate(stage.things) if thing.owner == rig.name}
    contacts = [each.contact for each in session.shared.touches([number])[0] if each.other in own]
    if not contacts:
        return [row([-1.0, 0.0])]
    body = stage.things[number].body
    measures = body.center_of_mass, body.torque_radius
    quality = grasp_quality(contacts, *measures, cone_edges=_CONE_EDGES, volume=True)
    return [row([quality.epsilon if quality.epsilon > 0 else -1.0, quality.volume or 0.0])]


def plan(session: Session, words: Words) -> list[str]:
    """A count; then for each grasp, best first: the hand's pose, its DOFs, epsilon and score."""
    from cyton_grasp_planner.grasping.planner import plan_grasps

    with session.shared.lock:
        stage, hand = session.stage, session.robot(words)
        number = _object(stage, words)
        count = words.whole("count", 1, _MOST_GRASPS) if words else 10
        seed = words.whole("seed", 0) if words else 0
        seconds = words.number("seconds", 1e-3, _MOST_SECONDS) if words else None
        words.end()
        model = _hand_of(hand)
        thing, world_from_object = stage.things[number], stage.poses()[0, number]
        moving = {rig.name for rig in (hand, *stage.carriers(hand))}
        obstacles = _posed(stage, invert(world_from_object), {thing.owner, *moving})
    with session.shared.planning:
        grasps = plan_grasps(
            model, thing.body, obstacles=obstacles, count=count, seed=seed, time_limit=seconds
        ).grasps
    session.planned, lines = Planned(hand, thing.owner, grasps), [str(len(grasps))]
    for grasp in grasps:
        lines.append(pose_row(world_from_object @ grasp.object_from_hand))
        lines.append(row(hand.values_of(_all_joints(hand, grasp.joints)) / hand.units))
        lines.append(row([grasp.epsilon, grasp.score]))
    return lines


def set_grasp(session: Session, words: Words) -> list[str]:
    """Put the hand in a grasp of this client's last plan, from 0; gives the hand's pose."""
    stage, planned = session.stage, session.planned
    if planned is None or planned.hand not in stage.rigs:
        raise InputError("There is no plan for this world; send planGrasps first.")
    hand, grasp = planned.hand, planned.grasps[words.index("grasp", len(planned.grasps))]
    words.end()
    if hand.mount or not hand.is_hand:
        raise InputError(f"The hand of {hand.name} is on an arm, so it cannot be put anywhere.")
    hand.parent_from_base = stage.bodies[planned.body].world_from_body @ grasp.object_from_hand
    hand.move(hand.values_of(grasp.joints), grasp.joints)
    session.shared.edited()
    return [pose_row(hand.parent_from_base)]


def _hand_of(rig: Rig) -> Robot:
    if rig.robot.arm:
        return rig.robot.subtree(rig.robot.arm.hand_base)
    if not rig.is_hand:
        raise InputError(f"Robot {rig.name} is not a hand.")
    return rig.robot


def _clamped(joint: Joint, values: Mapping[str, float]) -> float:
    """The dynamics let a joint pass its limit a little."""
    return min(max(values[joint.name], joint.lower), joint.upper)


def _within_reach(stage: Stage, rig: Rig, hand: Robot, palm: Floats) -> list[tuple[Body, Floats]]:
    """What could block a hand's fingers, posed in the world."""
    links, poses = {link.name for link in hand.links if link.collisions}, stage.poses()[0]
    own = [k for k, t in enumerate(stage.things) if t.owner == rig.name and t.link in links]
    reach = max((_reach(hand, stage.things[k]) for k in own), default=0.0)
    low, high = stage.boxes(poses)
    near = np.linalg.norm(np.clip(palm[:3, 3], low, high) - palm[:3, 3], axis=1) < reach
    found = np.flatnonzero(near & stage.pairs[own].all(axis=0))
    return [(stage.things[k].body, poses[k]) for k in found]


def _reach(hand: Robot, link: Thing) -> float:
    """[m] No point of a link is ever further than this from the palm's origin."""
    joints = hand.path_to(str(link.link))
    slides = sum(max(-j.lower, j.upper) for j in joints if j.kind == "prismatic")
    offsets = sum(np.linalg.norm(joint.parent_from_joint[:3, 3]) for joint in joints)
    return float(slides + offsets + np.linalg.norm(link.corners[:, :3], axis=1).max())


def _object(stage: Stage, words: Words) -> int:
    number = words.index("body", len(stage.things))
    if stage.things[number].link:
        raise InputError(f"Body {number} is a link, not an object.")
    return number


def _all_joints(rig: Rig, given: Mapping[str, float]) -> dict[str, float]:
    """Those that are not given, such as an arm's, are as they stand."""
    names = (joint.name for joint in rig.robot.moving)
    return dict(zip(names, rig.joints(rig.values).tolist(), strict=True)) | dict(given)


def _posed(stage: Stage, frame_from_world: Floats, but: set[str]) -> list[tuple[Body, Floats]]:
    """Every thing with a shape, in some frame, but for those of these bodies and robots."""
    things = zip(stage.things, np.asarray(frame_from_world @ stage.poses()[0]), strict=True)
    return [(t.body, pose) for t, pose in things if t.owner not in but and t.body.shapes]
