"""Settings and fixtures for every test."""

import signal
from pathlib import Path

import pytest

from cyton_sim_bridge.launcher.network import local_graph


@pytest.fixture(scope="session", autouse=True)
def _private_ros_graph():
    """Keep this run's ROS traffic on loopback, and away from every other run's."""
    with local_graph():
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A shell's background job ignores SIGINT, and so would every process that a test starts."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared() -> Path:
    """The reference data beside the checkout, which is not ours to distribute."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip(f"needs the reference data in {folder}")
    return folder


@pytest.fixture(scope="module")
def ros():
    """A `support.ros.Client`: a ROS node inside the test process."""
    from support.ros import Client

    with Client() as client:
        yield client
