"""The planner's grasps, judged by code that is not ours."""

import pytest

from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.grasping.planner import plan_grasps
from support.outside import outside_hand, referee_faults, scan
from support.reference_hold import load_referee, referee_holds


@pytest.mark.parametrize("die", ["d8", "d10", "d20"])
def test_the_cyton_gripper_on_the_dice(shared, die):
    hand, body = load_hand("cyton_gripper"), load_body(die)
    plan = plan_grasps(hand, body, count=3, friction=0.6, steps=5000)
    assert referee_faults(shared, hand, body, plan) == [None] * 3


@pytest.mark.parametrize(
    ("hand_name", "scan_name"),
    [
        ("Barrett", "mug.obj"),
        ("Barrett", "scissors.stl"),
        ("Allegro", "strawberry.stl"),
        ("Allegro", "cracker_box.stl"),
        ("Robotiq 85", "banana.obj"),
        ("Panda", "pear.stl"),
    ],
)
def test_outside_hands_give_valid_grasps_that_hold(shared, hand_name, scan_name):
    hand, body = outside_hand(shared, hand_name), scan(shared, scan_name)
    plan = plan_grasps(hand, body, count=2, friction=0.6)
    assert referee_faults(shared, hand, body, plan) == [None] * 2
    assert referee_holds(load_referee(shared), hand, body, 0.6, plan.grasps) == [True] * 2


@pytest.mark.parametrize(
    ("hand_name", "name"), [("Panda", "usb_stick.obj"), ("Robotiq 85", "utensil_holder.obj")]
)
def test_a_broad_patch_on_a_fine_scan_has_no_stray_contact_at_its_fringe(shared, hand_name, name):
    hand, body = outside_hand(shared, hand_name), load_body(shared / "data/objects/gso" / name)
    plan = plan_grasps(hand, body, friction=0.6)
    assert referee_faults(shared, hand, body, plan) == [None] * 10


def test_the_robotiqs_followers_track_its_driver(shared):
    hand = outside_hand(shared, "Robotiq 85")
    grasp = plan_grasps(hand, scan(shared, "pear.stl"), count=1, steps=2000).grasps[0]
    followers = [joint for joint in hand.moving if joint.mimic]
    assert len(followers) == 5
    for joints in (grasp.joints, grasp.pregrasp_joints, grasp.squeeze):
        for joint in followers:
            assert joints[joint.name] == joint.mimic.multiplier * joints["finger_joint"]
