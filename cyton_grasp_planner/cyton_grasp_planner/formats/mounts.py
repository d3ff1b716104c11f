"""The order of robots that carry each other."""

from graphlib import CycleError, TopologicalSorter

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.model.world import PlacedRobot


def carriers_first(robots: dict[str, PlacedRobot]) -> tuple[PlacedRobot, ...]:
    """The robots, each after its carrier; raises `InputError` for an unknown mount or a loop."""
    carriers = {name: placed.mount for name, placed in robots.items() if placed.mount}
    for name, (carrier, link) in carriers.items():
        if carrier not in robots:
            raise UnknownNameError("robot", carrier, robots, f"mount of {name!r}")
        robots[carrier].robot.link(link, f"mount of {name!r}")
    try:
        TopologicalSorter({name: mount[:1] for name, mount in carriers.items()}).prepare()
    except CycleError as error:
        raise InputError(f"the mounts form a loop: {' carries '.join(error.args[1])}") from None
    ordered: dict[str, PlacedRobot] = {}
    for name in robots:  # The file's order is otherwise kept, since the first arm is the default.
        stack = [name]
        while stack[0] in carriers:
            stack.insert(0, carriers[stack[0]][0])
        ordered |= {each: robots[each] for each in stack}
    return tuple(ordered.values())
