"""Which links of a GraspIt! robot never collide."""

from collections.abc import Sequence
from itertools import combinations

from cyton_grasp_planner.formats.graspit.elements import Element
from cyton_grasp_planner.model.robot import CollisionRules
from cyton_grasp_planner.model.traits import Chain

LINK_RULES = ("Normal", "Off", "OverlappingPair")

_CONTACT_GAP = 2e-4  # [m]
_PALM = (-1, 0)
_BUILT_IN = {  # Pairs of (chain, link), by the robot's type.
    "Robonaut": [(_PALM, (0, 1))],
    "Pr2Gripper": [((0, 0), (1, 0))],
    "Pr2Gripper2010": [((0, 0), (1, 0))],
    "RobotIQ": [(_PALM, (chain, 1)) for chain in range(3)],
    "Shadow": [(_PALM, (4, 1)), ((1, 0), (0, 0))],
}


def collision_rules(root: Element, palm: str, chains: Sequence[Chain]) -> CollisionRules:
    """The standing rules, those of the robot's type, and those in its file."""
    names = {(c, i): name for c, chain in enumerate(chains) for i, name in enumerate(chain.links)}
    names[_PALM] = palm

    def named(element: Element, chain: int, attribute: str) -> str:
        links = chains[chain].links
        return palm if chain < 0 else links[element.index(attribute, len(links))]

    pairs = [pair for chain in chains for pair in combinations(chain.links, 2)]
    pairs += [(palm, chain.links[0]) for chain in chains]
    built_in = _BUILT_IN.get(root.attributes.get("type", ""), [])
    pairs += [(names[a], names[b]) for a, b in built_in if a in names and b in names]
    for number, chain in enumerate(root.all("chain")):
        for name, link in zip(chains[number].links, chain.all("link"), strict=True):
            if link.attributes.get("collisionRule") == "OverlappingPair":
                target = {None: number, "base": -1}.get(link.attributes.get("targetChain"))
                target = link.index("targetChain", len(chains), -1) if target is None else target
                pairs.append((name, named(link, target, "targetLink")))
    for parent in (root, *root.all("chain")):
        for element in parent.all("disableCollision"):
            first, second = (
                named(element, element.index(f"{body}_chain", len(chains), -1), f"{body}_link")
                for body in ("body1", "body2")
            )
            pairs.append((first, second))
    return CollisionRules(frozenset((min(p), max(p)) for p in pairs if p[0] != p[1]), _CONTACT_GAP)
