from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.bench.data import HANDS
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.grasping.fingers import travel
from cyton_grasp_planner.grasping.guesses import describe_hand
from cyton_grasp_planner.grasping.hand import prepare_hand
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.model.robot import Joint, Link
from support import hands

THREE = {f"{f}_{j}": 1 for f in ("thumb", "left", "right") for j in ("knuckle", "middle")}
KNOWN = {
    "sliding": (hands.sliding, {"left", "right"}, {"a": -1}),
    "two joints": (lambda: hands.sliding(mimic=False), {"left", "right"}, {"a": -1, "b": 1}),
    "one jaw": (hands.one_jaw, {"jaw"}, {"a": -1}),
    "linkage": (hands.linkage, {"left_pad", "right_pad"}, {"left_arm": 1}),
    "continuous": (
        lambda: hands.linkage(-np.inf, np.inf),
        {"left_pad", "right_pad"},
        {"left_arm": 1},
    ),
    "wrist": (
        lambda: hands.on_wrist(hands.sliding()),
        {"left", "right"},
        {"a": -1, "wrist0": 0, "wrist1": 0},
    ),
    "three fingers": (
        lambda: load_hand("three_finger_hand"),
        {"thumb_distal", "left_distal", "right_distal"},
        THREE | {"spread": 0},
    ),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", KNOWN)
def test_guesses_do_not_depend_on_frames_signs_or_order(name, seed):
    make, fingers, closing = KNOWN[name]
    plain = describe_hand(make())
    hand, new_from_old, signs = hands.disguised(make(), seed)
    guesses, turn = describe_hand(hand), new_from_old[:3, :3]
    assert set(guesses["fingers"]) == set(plain["fingers"]) == fingers
    assert plain["closing"] == closing
    assert guesses["closing"] == {joint: way * signs[joint] for joint, way in closing.items()}
    assert plain["approach"][2] > 0.97
    assert np.dot(guesses["approach"], turn[:, 2]) > 0.97
    assert abs(np.dot(guesses["across"], turn[:, 0])) > 0.97
    assert_allclose(guesses["center"], (new_from_old @ [*plain["center"], 1])[:3], atol=0.006)


@pytest.mark.parametrize("name", ["two joints", "one jaw", "continuous", "wrist"])
def test_each_kind_grasps_between_its_jaws(name):
    hand = hands.disguised(KNOWN[name][0](), 7)[0]
    best = plan_grasps(hand, load_body("d20"), count=3, steps=20_000, threads=1).grasps[0]
    assert best.epsilon > 0.02 and len({contact.link for contact in best.contacts}) >= 2


def test_a_fixed_jaw_gets_pads_that_face_the_moving_one():
    pads = [pad for pad in describe_hand(hands.one_jaw())["pads"] if pad["kind"] == "tip"]
    facing = {(pad["link"], round(pad["normal"][0])) for pad in pads}
    assert facing == {("anvil", 1), ("jaw", -1)}


@pytest.mark.parametrize(
    ("limits", "expected"),
    [((-0.02, 0.01), (0.0, 0.03)), ((0.0, 0.04), (0.0, 0.04))],
    ids=["narrower", "of the wrong sign"],
)
def test_a_mimics_limits_bind_its_leader_if_they_are_plausible(limits, expected):
    hand = hands.sliding()
    follower = replace(hand.joints[1], lower=limits[0], upper=limits[1])
    assert_allclose(travel(replace(hand, joints=(hand.joints[0], follower)))[:, 0], expected)


def test_a_finger_is_kept_out_of_a_part_that_is_bolted_to_the_palm():
    hand = load_hand("three_finger_hand")
    origin = np.eye(4)
    origin[:3, 3] = -0.09, 0, 0.07
    guard = Link("guard", hand.link("thumb_medial").collisions)
    bolt = Joint("bolt", "fixed", "palm", "guard", origin)
    guarded = replace(hand, links=(*hand.links, guard), joints=(*hand.joints, bolt))
    pairs = {frozenset(pair) for pair in prepare_hand(guarded).arrays.pairs.tolist()}
    assert frozenset(map(guarded.link_index, ("guard", "thumb_proximal"))) in pairs
    assert describe_hand(guarded)["open"]["thumb_knuckle"] > -0.85


def test_an_arm_is_told_where_its_hand_begins():
    with pytest.raises(InputError, match="--base-link, such as 'palm'"):
        describe_hand(hands.on_wrist(hands.sliding(), 5))


@pytest.mark.parametrize(
    ("name", "fingers", "ways", "approach"),
    [
        ("Barrett", 3, [0, -1, -1, 0, -1, -1, -1, -1], (0, 0, 1)),
        ("Allegro", 4, [0, 1, 1, 1] * 3 + [0, 0, 1, 1], (0.68, 0.38, 0.63)),
        ("Robotiq 85", 2, [1], (0, 0, 1)),
        ("Panda", 2, [-1], (0, 0, 1)),
    ],
)
def test_published_hands(shared, name, fingers, ways, approach):
    path, base_link = HANDS[name]
    guesses = describe_hand(load_hand(shared / "data/robots" / path, base_link))
    assert len(guesses["fingers"]) == fingers
    assert list(guesses["closing"].values()) == ways
    assert np.dot(guesses["approach"], approach) > 0.98
