from cyton_grasp_msgs.msg import Status

from cyton_grasp_planner.ros.status import status_of


def test_an_unexpected_error_is_a_failure_that_names_it():
    status = status_of(ZeroDivisionError("by zero"))
    assert status.code == Status.FAILED
    assert "ZeroDivisionError('by zero')" in status.message
