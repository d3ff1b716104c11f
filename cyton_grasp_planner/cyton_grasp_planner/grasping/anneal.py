"""One short annealing chain over the hand's pose and its eigengrasp amplitudes."""

import math
from typing import Any

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.random import in_cube, signed, start_stream, uniform
from cyton_grasp_planner.geometry.vec import apply, load, scale, shifted, store, turned, vec
from cyton_grasp_planner.grasping.energy import Wish, energy, set_posture
from cyton_grasp_planner.grasping.layout import Hand, Surroundings, Target
from cyton_grasp_planner.jit import inner, stack_ints

_HOT, _COLD = 0.1, 0.003  # The temperature at the first step and at the last.
_FINEST = 0.15  # The last step's size, as a share of the first's.
_SHIFT, _TURN, _CLOSURE, _SHAPE = 0.2, 0.35, 0.1, 0.6  # At first: hand lengths, rad, amplitudes.
_SWEEPS, _NUDGE = 5, 0.08  # Tries for each joint in the refinement, and their share of its range.


@inner
def anneal(
    hand: Hand,
    target: Target,
    around: Surroundings,
    seed: int,
    steps: int,
    chain: Any,
    posture: Floats,
    poses: Floats,
) -> None:
    """Improve a `CHAIN` record in place. The last two are scratch."""
    state = stack_ints(1)
    start_stream(state, seed, 2 * chain.number + 1)
    wish = Wish(chain.power, chain.centering, vec(chain.approach), chain.loyalty)
    base, amplitudes = load(chain.pose), chain.amplitudes[: len(hand.basis)]
    set_posture(hand, amplitudes, chain.offsets, posture)
    value = energy(hand, target, around, wish, base, posture, poses, math.inf)
    refining = min(_SWEEPS * len(posture), steps // 4) if len(posture) > 1 else 0
    steps -= refining
    temperature, cooling = _HOT, (_COLD / _HOT) ** (1.0 / max(steps, 1))
    size, shrinking = 1.0, _FINEST ** (1.0 / max(steps, 1))
    shift = _SHIFT * min(hand.length, 2.0 * target.radius)
    for _ in range(steps):
        trial, move, reach = base, uniform(state), size * (0.3 + 0.7 * uniform(state))
        k = 0 if move < 0.85 else int(uniform(state) * len(amplitudes))
        before = amplitudes[k]
        if move < 0.4:
            trial = shifted(base, scale(in_cube(state), reach * shift))
        elif move < 0.7:
            trial = turned(base, scale(in_cube(state), reach * _TURN), apply(base, hand.center))
        elif k == 0:
            amplitudes[0] = min(max(before + reach * _CLOSURE * signed(state), 0.0), 1.0)
        else:
            amplitudes[k] = min(max(before + reach * _SHAPE * signed(state), -1.0), 1.0)
        set_posture(hand, amplitudes, chain.offsets, posture)
        # Drawing the Metropolis threshold first lets most bad states be dropped half scored.
        limit = value - temperature * math.log(1.0 - uniform(state))
        found = energy(hand, target, around, wish, trial, posture, poses, limit)
        if found <= limit:
            base, value = trial, found
        else:
            amplitudes[k] = before
        temperature, size = temperature * cooling, size * shrinking
    # Eigengrasps move all fingers alike, so finish downhill with each joint on its own.
    for step in range(refining):
        joint = step % len(posture)
        before, span = chain.offsets[joint], hand.drivers[joint].upper - hand.drivers[joint].lower
        chain.offsets[joint] += _NUDGE * span * signed(state) * hand.drivers[joint].in_finger
        set_posture(hand, amplitudes, chain.offsets, posture)
        found = energy(hand, target, around, wish, base, posture, poses, value)
        if found < value:
            value = found
        else:
            chain.offsets[joint] = before
    store(chain.pose, base)
