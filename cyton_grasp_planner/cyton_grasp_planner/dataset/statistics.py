"""Success rates with their confidence intervals, and the comparison of two planner settings."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import bdtr, stdtrit

from cyton_grasp_planner.dataset.records import Record

_Z = 1.959963984540054  # For 95%.


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval of a proportion, which stays sound at 0 and at 100%."""
    middle = (successes + _Z**2 / 2) / (trials + _Z**2)
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    half = spread / (trials + _Z**2)
    return round(max(middle - half, 0.0), 6), round(min(middle + half, 1.0), 6)


def rates(attempts: Sequence[Record], group: Callable[[Record], str]) -> list[dict[str, Any]]:
    """For each group, the share held of the attempts that have a verdict."""
    groups: dict[str, list[bool | None]] = defaultdict(list)
    for record in attempts:
        groups[group(record)].append(record["held"])
    rows = []
    for name, verdicts in sorted(groups.items()):
        held, dropped = verdicts.count(True), verdicts.count(False)
        judged = held + dropped
        rows.append(
            {
                "name": name,
                "attempts": len(verdicts),
                "held": held,
                "dropped": dropped,
                "unknown": len(verdicts) - judged,
                "rate": round(held / judged, 6) if judged else None,
                "interval": list(wilson(held, judged)) if judged else None,
            }
        )
    return rows


def hold_share(plan: dict[str, Any]) -> float | None:
    """How a replanned grasp fared, from 0 to 1: 0 if none was found, and None if untested."""
    if not plan["found"]:
        return 0.0
    test = plan["hold_test"]
    share = test["held"] if test["hold_rate"] is None else test["hold_rate"]
    return None if share is None else float(share)


def compare(attempts: Sequence[Record]) -> dict[str, Any] | None:
    """Two settings on the same attempts, pair by pair; None if no attempt was planned again."""
    pairs = [record["replanned"] for record in attempts if len(record["replanned"]) == 2]
    pairs = [pair for pair in pairs if None not in map(hold_share, pair)]
    if not pairs:
        return None
    shares = np.array([[hold_share(plan) for plan in pair] for pair in pairs])
    gains, count = shares[:, 1] - shares[:, 0], len(pairs)
    wins, losses, interval = int((gains > 0).sum()), int((gains < 0).sum()), None
    if count > 1:
        half = stdtrit(count - 1, 0.975) * gains.std(ddof=1) / math.sqrt(count)
        interval = np.clip([gains.mean() - half, gains.mean() + half], -1, 1).round(6).tolist()
    sides = []
    for side, plans in enumerate(zip(*pairs, strict=True)):
        epsilons = [plan["epsilon"] for plan in plans if plan["found"]]
        sides.append(
            {
                "settings": plans[0]["settings"],
                "found": len(epsilons),
                "hold_rate": round(float(shares[:, side].mean()), 6),
                "median_epsilon": round(float(np.median(epsilons)), 6) if epsilons else None,
                "better_in": (losses, wins)[side],
            }
        )
    chance = 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)) if wins + losses else 1.0
    return {
        "attempts": count,
        "planners": sides,
        "difference": round(float(gains.mean()), 6),
        "interval": interval,
        "p_value": round(min(chance, 1.0), 6),
    }
