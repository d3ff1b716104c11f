"""Synthetic hands whose anatomy is known. Each faces +Z, and closes along X."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.geometry.pose import from_rpy
from cyton_grasp_planner.model.robot import Joint, Link, Mimic, Robot
from cyton_grasp_planner.model.shapes import Box, Shape


def _at(x=0.0, y=0.0, z=0.0):
    return from_rpy(np.array([x, y, z]), np.zeros(3))


def _bar(name, length=0.06):
    return Link(name, (Shape(Box((0.01, 0.02, length)), _at(z=length / 2)),))


_PALM = Link("palm", (Shape(Box((0.1, 0.04, 0.02)), _at(z=-0.011)),))
_X, _Y = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


def sliding(mimic=True):
    """Two jaws that open to 80 mm, one following the other with a negative gain and an offset."""
    follows = Mimic("a", -1.0, 0.01) if mimic else None
    joints = (
        Joint("a", "prismatic", "palm", "left", _at(x=0.005), _X, 0.0, 0.04),
        Joint("b", "prismatic", "palm", "right", _at(x=-0.015), _X, -0.03, 0.01, mimic=follows),
    )
    return Robot("sliding", (_PALM, _bar("left"), _bar("right")), joints)


def one_jaw():
    """A hinged jaw that swings 100 degrees away from a fixed one."""
    joints = (
        Joint("fix", "fixed", "palm", "anvil", _at(x=-0.01)),
        Joint("a", "revolute", "palm", "jaw", _at(x=0.015), _Y, -0.18, 1.75),
    )
    return Robot("one_jaw", (_PALM, _bar("anvil", 0.08), _bar("jaw", 0.08)), joints)


def linkage(lower=0.0, upper=0.55):
    """Parallelogram fingers, each with an idle strut, all on one driven joint."""
    links, joints = [_PALM], []
    for side, sign in (("left", 1), ("right", -1)):
        links += [_bar(f"{side}_arm"), _bar(f"{side}_strut", 0.04), _bar(f"{side}_pad", 0.04)]
        closes, level = Mimic("left_arm", sign), Mimic("left_arm", -sign)
        back = (0.0, -1.0, 0.0)
        for part, parent, origin, mimic in (
            ("arm", "palm", _at(x=0.037 * sign), closes if sign < 0 else None),
            ("strut", "palm", _at(x=0.05 * sign), closes),
            ("pad", f"{side}_arm", _at(z=0.06), level),
        ):
            name, limits = f"{side}_{part}", () if mimic else (lower, upper)
            joints.append(Joint(name, "revolute", parent, name, origin, back, *limits, mimic=mimic))
    return Robot("linkage", tuple(links), tuple(joints))


def on_wrist(hand, count=2):
    """The hand at the end of a chain of joints, which at zero leave it where it was."""
    names = [f"arm{i}" for i in range(count)] + [hand.base_link]
    joints = [
        Joint(f"wrist{i}", "revolute", names[i], names[i + 1], _at(), (_X, _Y)[i % 2], -0.5, 0.9)
        for i in range(count)
    ]
    return replace(
        hand, links=(*map(Link, names[:-1]), *hand.links), joints=(*joints, *hand.joints)
    )


def disguised(hand, seed):
    """The same hand with every link's frame turned and moved, axes flipped, and order shuffled.

    Returns it, the old base frame in the new one, and each moving joint's change of sign.
    """
    rng = np.random.default_rng(seed)
    moves = {}
    for link in hand.links:
        moves[link.name] = _at(*rng.uniform(-0.2, 0.2, 3) * (link.name == hand.base_link))
        moves[link.name][:3, :3] = Rotation.random(random_state=rng).as_matrix()
    signs = {joint.name: rng.choice([-1.0, 1.0]) for joint in hand.joints}
    links = [
        Link(
            link.name,
            tuple(
                replace(shape, owner_from_shape=moves[link.name] @ shape.owner_from_shape)
                for shape in link.collisions
            ),
        )
        for link in hand.links
    ]
    joints = []
    for joint in hand.joints:
        sign, child, mimic = signs[joint.name], moves[joint.child], joint.mimic
        if mimic:
            gain = mimic.multiplier * sign * signs[mimic.leader]
            mimic = Mimic(mimic.leader, gain, mimic.offset * sign)
        lower, upper = sorted([sign * joint.lower, sign * joint.upper])
        origin = moves[joint.parent] @ joint.parent_from_joint @ np.linalg.inv(child)
        axis = tuple(sign * child[:3, :3] @ joint.axis)
        joints.append(
            replace(
                joint, parent_from_joint=origin, axis=axis, lower=lower, upper=upper, mimic=mimic
            )
        )
    links, joints = (tuple(each[i] for i in rng.permutation(len(each))) for each in (links, joints))
    return Robot(hand.name, links, joints), moves[hand.base_link], signs
