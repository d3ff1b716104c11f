import math

import pytest

from cyton_hw_driver.boards import load_calibration
from cyton_hw_driver.config.arm import DEFAULT_ARM_FILE
from cyton_hw_driver.errors import ConfigError, LimitError
from cyton_hw_driver.hardware.servo import Servo

SERVOS = load_calibration().servos


def test_the_rest_pose_gives_the_makers_pulses():
    pulses = [servo.count(servo.joint.rest) for servo in SERVOS[:7]]
    assert pulses == pytest.approx([1109, 1344, 1836, 1335, 1555, 795, 1500], abs=1)
    assert [SERVOS[7].count(gap) for gap in (0, 0.0142, 0.0284)] == [2100, 1400, 700]


def test_rounding_never_crosses_a_limit():
    joint = SERVOS[0].joint
    servo = Servo(
        joint, 0, zero=1500, slope=500.3, span=(500, 2500)
    )  # The limits fall at ±785.87 µs.
    assert (servo.count(joint.lower), servo.count(joint.upper)) == (1500 - 785, 1500 + 785)


@pytest.mark.parametrize("position", [math.nan, math.inf, 1.571, -1.571])
def test_there_is_no_pulse_for_a_bad_position(position):
    with pytest.raises(LimitError, match="shoulder_roll"):
        SERVOS[0].count(position)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("baud: 115200", "baud: 57600", "board: baud: the board takes one of"),
        ("type: ssc32", "type: ssc-32", "Did you mean 'ssc32'?"),
        ("zero: 1515", "zeor: 1515", "[shoulder_roll]: servo: zeor: unknown key. Did you mean"),
        ("channel: 7", "channel: 32", "channels 0 to 31"),
        ("channel: 7", "channel: 0", "shoulder_roll is on channel 0 too"),
        ("channel: 7", "channel: 7.5", "expected a whole number"),
        ("slope: 515.662", "slope: 9", "It is in µs/rad"),
        ("[600, 2200]", "[600, 3000]", "beyond the board's"),
        ("zero: 1245", "zero: 1100", "needs 450 µs, outside [500, 2250]"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, words):
    path = tmp_path / "arm.yaml"
    path.write_text(DEFAULT_ARM_FILE.read_text().replace(old, new))
    with pytest.raises(ConfigError) as error:
        load_calibration(path)
    assert words in str(error.value)
