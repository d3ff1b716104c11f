import numpy as np
import pytest

from cyton_hw_driver.config.arm import DEFAULT_ARM_FILE, load_arm
from cyton_hw_driver.errors import ConfigError

TEXT = DEFAULT_ARM_FILE.read_text()


def test_the_alpha_has_its_safe_limits():
    *joints, gripper = load_arm().joints
    degrees = [(-90, 90), (-65, 85), (-90, 90), (-83, 62), (-90, 90), (-65, 65), (-67.5, 67.5)]
    limits = np.array([(joint.lower, joint.upper) for joint in joints])
    assert limits == pytest.approx(np.radians(degrees), abs=1e-7)
    assert {(joint.max_speed, joint.allow_stalling) for joint in joints} == {(1.0, False)}
    assert (gripper.upper, gripper.max_speed, gripper.allow_stalling) == (0.0284, 0.04, True)


def test_an_exponent_without_a_point_is_a_number(tmp_path):
    path = tmp_path / "arm.yaml"
    path.write_text(TEXT.replace("goal_tolerance: 0.0005", "goal_tolerance: 1e-3"))
    assert load_arm(path).joints[-1].goal_tolerance == 0.001


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (TEXT, "", "expected keys and values, found nothing"),
        (TEXT, "joints: [", "not valid YAML"),
        (TEXT, "\0\xff", "not valid YAML"),
        ("version: 1", "version: 2", "version: this driver reads version 1, not 2"),
        ("version: 1", "", "version: missing"),
        ("max_speed: 0.04", "max_sped: 1", "joints[gripper]: max_sped: unknown key"),
        ("joints:", "joint:", "Did you mean 'joints'?"),
        ("max_speed: 0.04", "max_speed: 0", "max_speed: must be above zero"),
        ("max_speed: 0.04", "max_speed: .nan", "expected a finite number, found nan"),
        ("max_speed: 0.04", "max_speed: yes", "expected a finite number, found True"),
        ("max_speed: 0.04", "max_speed: 1\n    max_speed: 2", "'max_speed' is given twice"),
        ("[0.0, 0.0284]", "[0.0284, 0.0]", "must be below the highest"),
        ("[0.0, 0.0284]", "0.0284", "expected [lowest, highest]"),
        ("[-1.1780972, 1.1780972]", "[-67.5, 67.5]", "Is it in degrees?"),
        ("rest: 0.7853982", "rest: 45", "rest: shoulder_roll is 45 rad"),
        ("unit: m", "unit: mm", "unit: 'mm' is unknown"),
        ("allow_stalling: true", "allow_stalling: 3", "expected true or false"),
        ("name: wrist_roll", "name: elbow_roll", "another joint has this name"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_mistake_is_named_with_its_file_and_field(tmp_path, old, new, words):
    path = tmp_path / "arm.yaml"
    path.write_text(TEXT.replace(old, new))
    with pytest.raises(ConfigError) as error:
        load_arm(path)
    assert str(error.value).startswith(str(path))
    assert words in str(error.value)
