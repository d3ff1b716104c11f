import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.model.robot import Joint, Link, Mimic, Robot


def robot(links, *joints):
    return Robot("toy", tuple(map(Link, links)), joints)


def hinge(links, **options):
    return Joint(links, "revolute", *links, **options)


def test_mimics_of_mimics_compose_in_any_order():
    toy = robot(
        "abcd",
        hinge("cd", mimic=Mimic("bc", -3, 0.5)),
        hinge("bc", mimic=Mimic("ab", 2, 0.25)),
        hinge("ab"),
    )
    assert toy.joint_values([1.0]) == {"ab": 1, "bc": 2.25, "cd": -6.25}
    assert [joint.name for joint in toy.path_to("d")] == ["ab", "bc", "cd"]


@pytest.mark.parametrize(
    ("links", "joints", "message"),
    [
        ("abc", [hinge("ab")], "exactly one root"),
        ("abc", [hinge("bc"), hinge("cb")], "loop"),
        ("abc", [hinge("ac"), hinge("bc")], "two joints have the child 'c'"),
        ("ab", [hinge("az")], "unknown link 'z'"),
        ("ab", [hinge("ab", mimic=Mimic("zz"))], "unknown joint 'zz'"),
    ],
)
def test_only_a_tree_is_a_robot(links, joints, message):
    with pytest.raises(InputError, match=message):
        robot(links, *joints)


def test_postures_are_filled_in_and_checked():
    toy = robot("abc", hinge("ab", lower=0.2, upper=1), hinge("bc", lower=-1, upper=1))
    assert_allclose(toy.posture({"bc": 0.5}), [0.2, 0.5])
    assert toy.posture([1 + 1e-7, 0])[0] == 1
    for values, message in [
        ({"bc": 45}, "'bc' is 45, outside.*degrees, give 0.7854"),
        ({"bc": float("nan")}, "'bc' is nan"),
        ({"bcc": 0}, "Did you mean 'bc'"),
        ([0], r"takes 2 joint values \(ab, bc\), not 1"),
    ]:
        with pytest.raises(InputError, match=message):
            toy.posture(values)


def test_a_subtree_is_a_robot_of_its_own():
    hand = load_robot("cyton_alpha").subtree("gripper_palm")
    assert (hand.base_link, hand.arm) == ("gripper_palm", None)
    assert [joint.name for joint in hand.driven] == ["gripper"]
