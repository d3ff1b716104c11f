"""One measured result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """A measurement beside its peer's.

    Attributes:
        name: What was measured.
        value: Our result, in `unit`.
        unit: Such as "ms" or "grasps/s".
        higher_is_better: False for times, sizes and errors.
        peer: Whose figure `peer_value` is, and whether it was measured in this run.
        peer_value: In `unit`, if there is a peer.
        target: The value that we promise to reach, in `unit`.
        scales: Whether the value depends on the machine's speed. The target, and a peer's recorded
            value, are then scaled by the calibration loop.
        peer_recorded: True if `peer_value` was recorded on the reference machine, not in this run.
    """

    name: str
    value: float
    unit: str
    higher_is_better: bool = True
    peer: str = ""
    peer_value: float | None = None
    target: float | None = None
    scales: bool = False
    peer_recorded: bool = False

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer we are."""
        if not self.peer_value or not self.value:
            return None
        ratio = self.value / self.peer_value
        return ratio if self.higher_is_better else 1 / ratio

    @property
    def met(self) -> bool | None:
        """Whether the target is reached, if there is one."""
        if self.target is None:
            return None
        return bool(
            self.value >= self.target if self.higher_is_better else self.value <= self.target
        )
