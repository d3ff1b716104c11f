"""Which links are too closely joined to collide.

MuJoCo's own filter sees neither through a link without shapes nor to a base that is fixed.
"""

import itertools
from collections import defaultdict

from cyton_grasp_planner.collision.rules import ignored_pairs
from cyton_grasp_planner.model.world import World

_Link = tuple[str, str]  # The robot's name and the link's.


def neighbours(world: World) -> list[tuple[_Link, _Link]]:
    """Pairs of links with shapes that have only joints, and links without shapes, between them.

    Links that are fixed together, across a mount too, count as one part. Pairs that a robot's
    own rules exempt are added.
    """
    part_of: dict[_Link, _Link] = {}  # A part is known by its topmost link.
    carrier_of: dict[_Link, _Link] = {}
    shaped: dict[_Link, list[_Link]] = defaultdict(list)
    for placed in world.robots:
        robot = placed.robot
        above = {joint.child: joint for joint in robot.joints}
        for name in robot.descendants(robot.base_link):
            link, joint = (placed.name, name), above.get(name)
            parent = (placed.name, joint.parent) if joint else placed.mount
            part_of[link] = part_of[parent] if parent else link
            if joint and joint.kind != "fixed":
                carrier_of[link], part_of[link] = part_of[link], link
            if robot.link(name).collisions:
                shaped[part_of[link]].append(link)

    pairs = [
        ((placed.name, first), (placed.name, second))
        for placed in world.robots
        for first, second in sorted(ignored_pairs(placed.robot))
    ]
    for part, carrier in carrier_of.items():
        while not shaped[carrier] and carrier in carrier_of:
            carrier = carrier_of[carrier]
        pairs += itertools.product(shaped[carrier], shaped[part])
    return pairs
