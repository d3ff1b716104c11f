import contextlib
import os

import psutil
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_sim_bridge.launcher import locate, network


def test_a_node_listens_on_loopback_alone(ros):
    sockets = psutil.Process().net_connections()
    assert len(sockets) > 1
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_a_missing_profile_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(locate, "loopback_profile", lambda: tmp_path / "loopback.xml")
    with pytest.raises(InputError, match="loopback.xml is missing"):
        network.loopback_environment()


def test_private_domains_are_never_shared():
    with contextlib.ExitStack() as stack:
        domains = [stack.enter_context(network.private_domain()) for _ in range(20)]
    assert len({*domains, int(os.environ["ROS_DOMAIN_ID"])}) == 21


def test_a_domain_in_use_is_not_handed_out(monkeypatch):
    monkeypatch.setattr(network, "_PRIVATE_DOMAINS", [int(os.environ["ROS_DOMAIN_ID"])])
    with pytest.raises(NoSolutionError, match="no ROS domain is free"), network.private_domain():
        pass
