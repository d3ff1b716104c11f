"""Teleoperation from a terminal, as a client of the mirror."""

import time

from std_srvs.srv import Trigger

from cyton_grasp_planner.cli.output import progress
from cyton_sim_bridge.ros.connection import Connection
from cyton_sim_bridge.ros.pilot_link import PERIOD, PilotLink
from cyton_sim_bridge.teleop.controls import from_key, key_help
from cyton_sim_bridge.teleop.settings import Settings
from cyton_sim_bridge.teleop.terminal import read_keys, single_keys

_GENERAL_HELP = "Hold a key to move.  Tab: joints or tool  Space: stop  Enter: resume  Ctrl-C: quit"


def drive_by_keys(terminal: int, namespace: str, settings: Settings, wait: float) -> None:
    """Run until `KeyboardInterrupt` or `EOFError`, having waited up to `wait` [s] for a mirror."""
    with single_keys(terminal), Connection("keyboard", wait, namespace) as ros:
        link = PilotLink(ros.node, settings, progress)
        stop, resume = ros.service(Trigger, "stop"), ros.service(Trigger, "resume")

        def ready() -> bool:
            read_keys(terminal)  # What was typed before the arm could answer must not move it.
            link.tick()
            return link.ready

        ros.wait(ready, f"a mirror in {ros.node.get_namespace()}; start one with `launch`")
        progress(_GENERAL_HELP)
        tool, shown = False, None
        while pilot := link.pilot:
            if shown != (shown := tool):
                progress(f"{'Tool' if tool else 'Joints'}, + and -:\n{key_help(tool, pilot.model)}")
            began = time.monotonic()
            ros.pause(PERIOD)
            keys = read_keys(terminal)
            tool ^= keys.count("\t") % 2 == 1
            if keys:
                pilot.jog("keys", from_key(keys[-1], tool, pilot.model, settings), began)
            if " " in keys:
                pilot.drop("keys")
                progress(stop().message or "Stopped")
            elif "\n" in keys or "\r" in keys:
                progress(resume().message or "Resumed")
            link.tick()
