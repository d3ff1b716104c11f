"""A planner and a client in two network namespaces, which have no link but a veth pair."""

import contextlib
import json
import os
import shutil
import subprocess
import uuid

import pytest

from cyton_sim_bridge.launcher.network import loopback_environment
from support.planner import FIRST_START
from support.processes import CYTON_GRASP, Process

IP = shutil.which("ip", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"]))
REQUEST = "{primitive: {type: 1, dimensions: [0.016, 0.016, 0.016]}, count: 2}"


def ip(*words):
    return subprocess.run([IP, *words], check=True, capture_output=True, text=True, timeout=60)


@pytest.fixture
def hosts():
    if not IP or os.geteuid():
        pytest.skip("needs root and iproute2's `ip`, to make network namespaces")
    names = [f"cyton-{uuid.uuid4().hex[:8]}" for _ in range(2)]
    with contextlib.ExitStack() as stack:
        try:
            for name in names:
                ip("netns", "add", name)
                stack.callback(ip, "netns", "delete", name)
            peer = "peer", "name", "wire", "netns", names[1]
            ip("-n", names[0], "link", "add", "wire", "type", "veth", *peer)
        except subprocess.CalledProcessError as error:
            pytest.skip(f"this machine allows no namespace or veth pair: {error.stderr.strip()}")
        for number, name in enumerate(names, 1):
            ip("-n", name, "address", "add", f"192.0.2.{number}/24", "dev", "wire")
            ip("-n", name, "link", "set", "lo", "up")
            ip("-n", name, "link", "set", "wire", "up")
            ip("-n", name, "route", "add", "224.0.0.0/4", "dev", "wire")
        yield names


def on(host, *words):
    """Run a command with ROS's own defaults, but for shared memory, which two hosts lack."""
    unset = [word for name in loopback_environment() for word in ("-u", name)]
    environment = "env", *unset, "FASTDDS_BUILTIN_TRANSPORTS=UDPv4"
    return Process(IP, "netns", "exec", host, *environment, CYTON_GRASP, *words)


def test_they_work_with_network_and_cannot_see_each_other_without(hosts):
    server, client = hosts

    def call(host, planner, wait, *flags):
        return on(host, "call", f"{planner}/plan_grasps", REQUEST, "--json", "--wait", wait, *flags)

    with (
        on(server, "launch", "planner", "namespace:=open", "--network") as shared,
        on(server, "launch", "planner", "namespace:=closed") as private,
    ):
        for planner in (shared, private):
            planner.wait_for_output("Ready to plan", FIRST_START)
        with call(client, "open", 60, "--network") as across, call(server, "closed", 60) as beside:
            for each in (across, beside):
                assert each.wait(120) == 0
                assert len(json.loads(each.output)["grasps"]) == 2
        with (
            call(client, "open", 4) as shy,
            call(client, "closed", 4, "--network") as bold,
            call(client, "closed", 4) as neither,
        ):
            for each in (shy, bold, neither):
                assert each.wait() == 1
                assert "unknown service or action" in each.output
            assert "Known: none" in shy.output
            assert "Known: none" in neither.output
            assert "/closed/" not in bold.output.partition("Known:")[2]
