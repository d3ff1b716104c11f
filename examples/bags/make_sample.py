"""Make the sample bag: three picks through the demo's nodes, thinned to keep it small.

    python examples/bags/make_sample.py NEW_FOLDER

The d20 is held, the d6 is taken away as the hand approaches, and the fingers let the d10 go.
"""

import sys
import tempfile
from pathlib import Path

from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.destination import check_new_bag
from cyton_grasp_planner.dataset.writing import BagWriter
from cyton_sim_bridge.ros.staged_picks import Staged, record_picks

CHECKOUT = Path(__file__).resolve().parents[2]
PICKS = [Staged("d20", 0), Staged("d6", 1, "taken"), Staged("d10", 2, "opened")]
PERIODS = {  # [s] The least time between two messages of each topic that is kept.
    "/grasp_attempt": 0.0,
    "/scene": 0.0,
    "/real/status": 0.0,
    "/real/calibration": 0.0,
    "/mirror/settings": 0.0,
    "/real/joint_states": 0.1,
    "/sim/joint_states": 0.1,
    "/target/joint_states": 0.1,
    "/sim/scene": 0.1,
    "/sim/contacts": 1.0,
}


def thin(source: Path, destination: Path) -> None:
    """Copy only what an evaluation needs. The mirror supplies the rest in a replay."""
    due = dict.fromkeys(PERIODS, 0.0)
    # The scene names its meshes by their paths. A name of the same length keeps the message valid.
    checkout = bytes(CHECKOUT)
    blank = b"/".ljust(len(checkout), b"x")
    with BagWriter(destination) as writer:
        for channel, time, data in Bag(source).messages(lambda channel: channel.topic in PERIODS):
            if time * 1e-9 >= due[channel.topic]:
                due[channel.topic] = time * 1e-9 + PERIODS[channel.topic]
                writer.write(channel, time, bytes(data).replace(checkout, blank))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    check_new_bag(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        record_picks(Path(folder, "whole"), PICKS)
        thin(Path(folder, "whole"), Path(sys.argv[1]))
