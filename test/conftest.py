"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest

from cyton_sim_bridge.launcher.network import loopback_environment, private_domain


@pytest.fixture(scope="session", autouse=True)
def _private_ros_graph():
    """Keep this run's ROS traffic on loopback, and away from every other run's."""
    with private_domain() as domain:
        os.environ.update(loopback_environment(), ROS_DOMAIN_ID=str(domain))
        yield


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
