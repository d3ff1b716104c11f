"""Keep ROS traffic on this machine, and one run's traffic away from another's."""

import contextlib
import os
import random
import socket
from collections.abc import Iterator

from cyton_grasp_planner.cli.loopback import check_domain, loopback_variables
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_sim_bridge.launcher import locate

# Above the low numbers that people choose by hand; 101 is the last whose ports are not ephemeral.
_PRIVATE_DOMAINS = range(32, 102)
# DDS gives each domain 250 UDP ports. Its first participant listens at offset 10, and the last
# port is one that no participant reaches.
_FIRST_PORT, _PORTS_PER_DOMAIN, _PARTICIPANT_OFFSET = 7400, 250, 10


def loopback_environment() -> dict[str, str]:
    """Return the variables that make a ROS process send and listen on 127.0.0.1 alone.

    Raises:
        InputError: The profile is missing, in which case Fast DDS would use every interface.
    """
    profile = locate.loopback_profile()
    if not profile.is_file():
        raise InputError(f"{profile} is missing, so ROS traffic cannot be kept on this machine")
    return loopback_variables(profile)


@contextlib.contextmanager
def local_graph(domain: str | None = None) -> Iterator[None]:
    """Put this process and its children on loopback, in that ROS domain or else a private one."""
    check_domain(domain)
    with contextlib.nullcontext(domain) if domain else private_domain() as number:
        settings = loopback_environment() | {"ROS_DOMAIN_ID": str(number)}
        before = {name: os.environ[name] for name in settings if name in os.environ}
        os.environ.update(settings)
        try:
            yield
        finally:
            for name in settings:
                os.environ.pop(name, None)
            os.environ.update(before)


@contextlib.contextmanager
def private_domain() -> Iterator[int]:
    """Reserve a ROS domain that nothing on this machine uses, until the block or process ends."""
    for domain in random.sample(_PRIVATE_DOMAINS, len(_PRIVATE_DOMAINS)):
        first_port = _FIRST_PORT + _PORTS_PER_DOMAIN * domain
        with socket.socket(type=socket.SOCK_DGRAM) as reservation:
            try:
                reservation.bind(("127.0.0.1", first_port + _PORTS_PER_DOMAIN - 1))
                with socket.socket(type=socket.SOCK_DGRAM) as probe:
                    probe.bind(("127.0.0.1", first_port + _PARTICIPANT_OFFSET))
            except OSError:
                continue
            yield domain
            return
    raise NoSolutionError("no ROS domain is free on this machine: set ROS_DOMAIN_ID to share one")
