"""What a body's poses say of an attempt."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.dataset.attempt import HOLD_TIME, Episode
from cyton_grasp_planner.dataset.closures import LEAST_LIFT
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.body import Body

_REQUIRED_LIFT, _REQUIRED_SHARE = 0.05, 0.625  # [m], or this share of a shorter lift.
_MOST_SLIP = 0.05  # [m] Or the body's radius, if that is more.
_STIRRED = 0.005  # [m] A body that rises less has stayed where it lay.
_LOWERED = 0.005  # [m] A hand that sinks by more is putting the body down.
_SETTLING = 0.1  # [s] The end of the lift counts as part of the hold.
_UNSEEN = 0.6  # [s] The longest that a held body may be out of sight at the end.
_TRACE = 48


@dataclass(frozen=True)
class Evidence:
    """One source's account.

    Attributes:
        held: None if it cannot tell.
        reason: In words.
        lift: [m] The least rise of the centre of mass during the hold.
        slip: [m] The farthest that this centre moved in the hand after the fingers had closed.
        slip_turn: [rad] Likewise, the body's turn.
        hold_seconds: For how long it was watched at the top.
        trace: Times [s] since the fingers began to close, and the rises [m] then.
    """

    held: bool | None
    reason: str
    lift: float | None = None
    slip: float | None = None
    slip_turn: float | None = None
    hold_seconds: float | None = None
    trace: tuple[list[float], list[float]] | None = None


def poses_of(rows: Floats) -> Floats:
    """(n, 4, 4) from positions and quaternions (n, 7)."""
    poses = np.tile(np.eye(4), (len(rows), 1, 1))
    poses[:, :3, 3], poses[:, :3, :3] = rows[:, :3], Rotation.from_quat(rows[:, 3:]).as_matrix()
    return poses


def weigh(episode: Episode, source: str, body: Body | None) -> Evidence:
    """Judge by one source of sightings. `body` is None if the recording lacks its shape."""
    attempt, seen, arm = episode.attempt, episode.sightings[source], episode.arm_for(source)
    if arm and not episode.took_part(arm):
        return Evidence(None, f"the {'simulated' if arm == 'sim' else arm} arm took no part")
    if attempt.status == "seen" and attempt.lift < LEAST_LIFT:
        return Evidence(None, "the hand closed, but did not lift")
    end = _end_of_hold(episode, arm)
    times, poses = seen.times[seen.times <= end], poses_of(seen.values)[seen.times <= end]
    before, hold = times <= attempt.closing, times >= attempt.ended - _SETTLING
    if not before.any() or not hold.any():
        when = "after the lift" if before.any() else "before the fingers closed"
        return Evidence(None, f"the body was not seen {when}")

    def steady(values: Floats) -> Floats:  # A tracker now and then reports one wild pose.
        return median_filter(values, 3, mode="mirror") if source == "tracker" else values

    center = np.append(body.center_of_mass if body else np.zeros(3), 1.0)
    heights = (poses @ center)[:, 2]
    rises = steady(heights - np.median(heights[before][-3:]))
    lift, peak = float(rises[hold].min()), float(rises[times >= attempt.closing].max(initial=0.0))
    slip = turn = None
    if arm and attempt.closed is not None and (shut := times >= attempt.closed).any():
        in_hand = np.linalg.solve(episode.hand_poses(arm, times[shut]), poses[shut])
        places, turns = (in_hand @ center)[:, :3], Rotation.from_matrix(in_hand[:, :3, :3])
        if times[shut][0] > attempt.closed + _UNSEEN:  # The fingers hid it as they closed.
            first = np.linalg.solve(episode.hand_poses(arm, attempt.closed), poses[~shut][-1])
            origin, upright = (first @ center)[:3], Rotation.from_matrix(first[:3, :3])
        else:
            origin, upright = np.median(places[:3], axis=0), turns[0]
        slip = float(steady(np.linalg.norm(places - origin, axis=1)).max())
        turn = float(steady((upright.inv() * turns).magnitude()).max())

    required = min(_REQUIRED_LIFT, max(_REQUIRED_SHARE * attempt.lift, _STIRRED))
    seconds = max(float(times[-1]) - attempt.ended, 0.0)
    held: bool | None = False
    if peak < _STIRRED:
        reason = "it never left its place"
    elif rises[-1] < min(required, peak / 2):
        reason = f"it fell after rising {1000 * peak:.0f} mm"
    elif not lift >= required:
        reason = f"it was only {1000 * lift:z.0f} mm up, short of {1000 * required:.0f} mm"
    elif slip is not None and slip > max(_MOST_SLIP, body.torque_radius if body else 0.0):
        reason = f"it moved {1000 * slip:.0f} mm from its place in the hand"
    elif times[-1] < end - _UNSEEN:
        held, reason = None, f"the body was lost from sight {seconds:.1f} s after the lift"
    else:
        held, reason = True, f"it stayed {1000 * lift:.0f} mm up for {seconds:.1f} s"
    moments = np.linspace(attempt.closing, max(times[-1], attempt.closing), _TRACE)
    trace = (moments - attempt.closing).round(2), np.interp(moments, times, rises).round(4)
    return Evidence(held, reason, lift, slip, turn, seconds, (trace[0].tolist(), trace[1].tolist()))


def _end_of_hold(episode: Episode, arm: str | None) -> float:
    attempt = episode.attempt
    end = min(attempt.ended + HOLD_TIME, attempt.released, episode.until)
    if arm and end > attempt.ended:
        times = np.linspace(attempt.ended, end, 101)
        heights = episode.hand_poses(arm, times, tool=True)[:, 2, 3]
        if (lowered := heights < heights[0] - _LOWERED).any():
            return float(times[lowered.argmax() - 1])
    return end
