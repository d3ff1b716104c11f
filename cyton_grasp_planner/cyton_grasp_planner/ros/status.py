"""How a request that went wrong is told to its caller."""

import traceback

from cyton_grasp_msgs.msg import Status
from rclpy.logging import get_logger

from cyton_grasp_planner.errors import CytonGraspError, InputError, NoSolutionError


class StatusError(CytonGraspError):
    """Ends a request with one of the `Status` codes that the library has no error for."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def status_of(error: Exception) -> Status:
    """The status for an error. One that nobody raised on purpose is logged, and is `FAILED`."""
    if isinstance(error, StatusError):
        return Status(code=error.code, message=str(error))
    if isinstance(error, InputError):
        return Status(code=Status.INVALID_REQUEST, message=str(error))
    if isinstance(error, NoSolutionError):
        return Status(code=Status.NO_SOLUTION, message=str(error))
    get_logger("planner").error("".join(traceback.format_exception(error)))
    return Status(code=Status.FAILED, message=f"internal error: {error!r}")
