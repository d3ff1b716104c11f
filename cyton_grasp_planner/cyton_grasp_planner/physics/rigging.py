"""Changes to a world, for `Physics.change`: add, remove, mount and unmount.

Each function returns a new world in which untouched entries are the same objects, or raises
`InputError`.
"""

from dataclasses import replace

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World


def with_body(world: World, placed: PlacedBody) -> World:
    """The world with one more body."""
    _check_new_name(world, placed.name)
    return replace(world, bodies=(*world.bodies, placed))


def with_robot(world: World, placed: PlacedRobot) -> World:
    """The world with a new robot, or with this in place of the robot that has its name."""
    robots = {each.name: each for each in world.robots}
    if placed.name not in robots:
        _check_new_name(world, placed.name)
    placed.robot.posture(placed.joints)
    if placed.mount:
        world.robot(placed.mount[0]).robot.link(placed.mount[1], "mount")
        if placed.mount[0] in carried(world, placed.name):
            raise InputError(f"robot {placed.name!r} would carry itself")
    robots[placed.name] = placed
    ordered: dict[str, PlacedRobot] = {}
    for each in robots.values():
        stack = [each]
        while mount := stack[0].mount:
            stack.insert(0, robots[mount[0]])
        ordered |= {link.name: link for link in stack}
    return replace(world, robots=tuple(ordered.values()))


def without(world: World, name: str) -> World:
    """The world without a body, or without a robot that carries nothing."""
    if name not in _names(world):
        raise UnknownNameError("body or robot", name, _names(world))
    if riders := carried(world, name)[1:]:
        raise InputError(f"robot {name!r} carries {riders[0]!r}; unmount or remove that first")
    return replace(
        world,
        robots=tuple(placed for placed in world.robots if placed.name != name),
        bodies=tuple(placed for placed in world.bodies if placed.name != name),
    )


def carried(world: World, name: str) -> list[str]:
    """That name, and those of the robots that it carries, however indirectly."""
    names = [name]
    for placed in world.robots:
        if placed.mount and placed.mount[0] in names:
            names.append(placed.name)
    return names


def taken_apart(world: World, name: str, link: str, piece: str, world_from_link: Floats) -> World:
    """The world with a link, and all below it, taken off a robot.

    Args:
        world: The world.
        name: The robot.
        link: One that is fixed to its parent, such as the palm of an arm's hand.
        piece: The name of the new robot that these links become.
        world_from_link: Where that stands.
    """
    placed = world.robot(name)
    robot, path = placed.robot, placed.robot.path_to(link)
    if not path or path[-1].kind != "fixed":
        raise InputError(f"link {link!r} is not fixed to a parent, so it does not come off")
    _check_new_name(world, piece)
    gone = set(robot.descendants(link))
    left = replace(
        robot,
        links=tuple(each for each in robot.links if each.name not in gone),
        joints=tuple(joint for joint in robot.joints if joint.child not in gone),
        arm=robot.arm if robot.arm and robot.arm.tool not in gone else None,
        rules=replace(robot.rules, pairs=frozenset(filter(gone.isdisjoint, robot.rules.pairs))),
        traits=None,
        source=None,
    )
    taken = replace(robot.subtree(link), source=None)

    def values(part: Robot) -> dict[str, float]:
        pairs = zip(robot.driven, placed.posture.tolist(), strict=True)
        return {joint.name: value for joint, value in pairs if joint in part.driven}

    robots = []
    for each in world.robots:
        if each is placed:
            robots.append(replace(placed, robot=left, joints=values(left)))
            robots.append(PlacedRobot(piece, taken, world_from_link, None, values(taken)))
        elif each.mount and each.mount[0] == name and each.mount[1] in gone:
            robots.append(replace(each, mount=(piece, each.mount[1])))
        else:
            robots.append(each)
    return replace(world, robots=tuple(robots))


def _names(world: World) -> list[str]:
    return [placed.name for placed in world.bodies] + [placed.name for placed in world.robots]


def _check_new_name(world: World, name: str) -> None:
    if not name.strip() or "/" in name:
        raise InputError(f"a name must not be blank or hold '/', as {name!r} does")
    if name in _names(world):
        raise InputError(f"the name {name!r} is taken")
