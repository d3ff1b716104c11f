import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.kinematics import frames
from cyton_grasp_planner.kinematics.frames import FrameTree

SECOND = 10**9


def along_x(x):
    return (x, 0, 0, 0, 0, 0, 1)


def test_any_two_frames_of_a_random_tree_relate_as_their_poses_in_the_root_do():
    rng, tree, poses = np.random.default_rng(0), FrameTree(), {"0": np.eye(4)}
    for index in range(1, 20):
        parent, turn, step = str(rng.integers(index)), Rotation.random(None, rng), np.eye(4)
        step[:3, :3], step[:3, 3] = turn.as_matrix(), rng.normal(size=3)
        tree.add(
            parent, f"/{index}", (*step[:3, 3], *turn.as_quat()), SECOND if index % 2 else None
        )
        poses[str(index)] = poses[parent] @ step
    for to, source in rng.choice(list(poses), (50, 2)):
        assert tree.transform(to, source) == pytest.approx(np.linalg.inv(poses[to]) @ poses[source])


@pytest.mark.parametrize("seed", range(5))
def test_it_interpolates_as_scipy_does_whatever_the_order_of_arrival(seed):
    turns, tree = Rotation.random(2, seed), FrameTree()
    tree.add("a", "b", (4, 0, 0, *-turns[1].as_quat()), 5 * SECOND)
    tree.add("a", "b", (0, 0, 0, *turns[0].as_quat()), SECOND)
    pose = tree.transform("a", "b", 2 * SECOND)
    assert pose[:3, :3] == pytest.approx(Slerp([1, 5], turns)(2).as_matrix())
    assert pose[:3, 3] == pytest.approx([1, 0, 0])


def test_a_zero_stamp_takes_the_latest_time_that_every_step_has_reached():
    tree = FrameTree()
    for parent, child, times in (("a", "b", (1, 9)), ("b", "c", (1, 3))):
        for time in times:
            tree.add(parent, child, along_x(time), time * SECOND)
    assert tree.transform("a", "c")[0, 3] == pytest.approx(6)


def test_each_refusal_names_its_cause():
    tree = FrameTree()
    for parent, child in ("ab", "cd", "ef", "fe"):
        tree.add(parent, child, along_x(1), SECOND)
    tree.add("a", "nan", along_x(math.nan), None)
    tree.add("a", "zero", (0,) * 7, None)
    for source, stamp, cause in [
        ("nan", 0, "unknown frame 'nan'"),
        ("zero", 0, "unknown frame 'zero'"),
        ("d", 0, "separate TF trees"),
        ("e", 0, "loop"),
        ("b", 2 * SECOND, "not at the stamp 2.000 s"),
    ]:
        with pytest.raises(InputError, match=cause):
            tree.transform("a", source, stamp)


def test_old_samples_go_and_a_restarted_clock_is_followed():
    tree = FrameTree()
    for time in range(1, 100):
        tree.add("a", "b", along_x(time), time * SECOND)
    assert tree.transform("a", "b", 89 * SECOND)[0, 3] == 89
    with pytest.raises(InputError, match="not at the stamp"):
        tree.transform("a", "b", 80 * SECOND)
    tree.add("a", "b", along_x(-1), SECOND)
    assert tree.transform("a", "b")[0, 3] == -1
    tree.add("a", "fixed", along_x(2), None)
    tree.forget_motion()
    assert tree.transform("a", "fixed")[0, 3] == 2
    with pytest.raises(InputError, match="unknown frame 'b'"):
        tree.transform("a", "b")


def test_frames_and_samples_are_bounded(monkeypatch):
    monkeypatch.setattr(frames, "MOST_FRAMES", 3)
    monkeypatch.setattr(frames, "MOST_SAMPLES", 10)
    tree = FrameTree()
    for name in "bcde":
        tree.add("a", name, along_x(1), None)
    with pytest.raises(InputError, match="unknown frame 'b'"):
        tree.transform("a", "b")
    for time in range(1, 100):
        tree.add("a", "e", along_x(time), time)
    assert tree.transform("a", "e", 90)[0, 3] == 90
    with pytest.raises(InputError, match="not at the stamp"):
        tree.transform("a", "e", 89)
