"""Keep ROS traffic on this machine, and one run's traffic away from another's."""

import contextlib
import os
import random
import socket
from collections.abc import Iterator

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_sim_bridge.launcher import locate

# Above the low numbers that people choose by hand; 101 is the last whose ports are not ephemeral.
_PRIVATE_DOMAINS = range(32, 102)
_LAST_DOMAIN = 232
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
    return {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(profile),
        # Any other range makes ROS add transports of its own, which listen on every interface.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_STATIC_PEERS": "",
    }


@contextlib.contextmanager
def local_graph(domain: str | None = None) -> Iterator[None]:
    """Put this process and its children on loopback, in that ROS domain or else a private one."""
    if domain and not (domain.isdecimal() and int(domain) <= _LAST_DOMAIN):
        raise InputError(f"ROS_DOMAIN_ID is {domain!r}, not a number from 0 to {_LAST_DOMAIN}")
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
