"""Makes figures from different machines comparable."""

import time
from dataclasses import replace

from cyton_grasp_planner.bench.figure import Figure

_REFERENCE_SECONDS = (
    0.845  # For the loop below, in Python 3.11, beside the peers' recorded figures.
)


def slowness() -> float:
    """How many times slower than the reference machine this one is: the better of two runs."""
    times = []
    for _ in range(2):
        began = time.process_time()
        sum(i * i for i in range(20_000_000))
        times.append(time.process_time() - began)
    return min(times) / _REFERENCE_SECONDS


def calibrated(figure: Figure, factor: float) -> Figure:
    """The figure with its target, and a peer's recorded value, as they would be on this machine."""
    if not figure.scales:
        return figure
    scale = 1 / factor if figure.higher_is_better else factor
    target, peer = figure.target, figure.peer_value
    return replace(
        figure,
        target=None if target is None else target * scale,
        peer_value=peer * scale if peer is not None and figure.peer_recorded else peer,
    )
