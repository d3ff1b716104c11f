"""Sorts dice into a tray in seeded scenes, in this process and faster than real time.

The d4 lies among them, but is not asked for: it slips out of the gripper's pads.
"""

import time

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.model.world import World
from cyton_sim_bridge.tasks.rig import Odometry
from cyton_sim_bridge.tasks.scenes import bodies_in, sorting_scene
from cyton_sim_bridge.tasks.simulated import SimulatedRig
from cyton_sim_bridge.tasks.sorting import sort

_SCENES, _TARGET = 20, 19
_DICE = "d6", "d8", "d10", "d12", "d20"
_REST = 2.0  # [s] Before the dice are judged.
_WATCH_EVERY = 5  # Reports of the base.


class _WatchedRig(SimulatedRig):
    """Notes what the robots touch while they drive, the body in the hand aside."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.bumps: set[tuple[str, str]] = set()
        self._reports = 0

    def odometry(self) -> Odometry:
        self._reports += 1
        if self._reports % _WATCH_EVERY == 0:
            physics, held = self.simulator.physics, self._held.body if self._held else ""
            bodies = {placed.name for placed in physics.world.bodies} - {held}
            for contact in physics.contacts():
                pair = contact.first, contact.second
                if any("/" in name for name in pair) and bodies.intersection(pair):
                    self.bumps.add(pair)
        return super().odometry()


def run(seeds: range = range(_SCENES)) -> list[Figure]:
    """A scene succeeds if all five end in the tray, and the base has bumped into nothing."""
    succeeded = sorted_dice = dice = drove = 0
    simulated, began = 0.0, time.process_time()
    for seed in seeds:
        world = sorting_scene(seed)
        rig, loose = _WatchedRig(world), set(_DICE)
        report = sort(rig, "tray", _DICE, seed=seed)
        rig.simulator.advance(_REST)
        inside = bodies_in(rig.simulator.physics, "tray")
        succeeded += inside == loose and not rig.bumps and not report.halted
        sorted_dice, dice = sorted_dice + len(inside), dice + len(loose)
        drove, simulated = drove + (report.driven > 0), simulated + rig.simulator.now()
        remarks = [*report.lines()[1:], *(f"{a} bumped {b}." for a, b in sorted(rig.bumps))]
        head = f"Scene {seed}: {len(inside)} of {len(loose)}, driving {report.driven:.1f} m."
        progress(" ".join([head, *remarks]))
    count, spent = len(seeds), time.process_time() - began
    return [
        Figure(
            f"scenes with the d6 to d20 all sorted, of {count}", succeeded, "scenes", target=_TARGET
        ),
        Figure(f"those dice in the tray, of {dice}", sorted_dice, "dice"),
        Figure("scenes in which the base had to drive", drove, "scenes"),
        Figure("the robot's time for a scene, mean", simulated / count, "s", False),
        Figure("CPU time for a scene, planning and physics", spent / count, "s", False),
    ]
