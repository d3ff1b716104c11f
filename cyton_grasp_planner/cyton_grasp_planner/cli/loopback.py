"""The ROS settings that the bag commands and the bridge's launcher must agree on."""

from pathlib import Path

from cyton_grasp_planner.errors import InputError

_LAST_DOMAIN = 232


def loopback_variables(profile: Path) -> dict[str, str]:
    """What makes a ROS process use this Fast DDS profile, and no transport beside it."""
    return {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(profile),
        # Any other range makes ROS add transports of its own, which listen on every interface.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_STATIC_PEERS": "",
    }


def check_domain(domain: str | None) -> None:
    """Raise `InputError` unless this value of `ROS_DOMAIN_ID` is empty or a domain's number."""
    if domain and not (domain.isdecimal() and int(domain) <= _LAST_DOMAIN):
        raise InputError(f"ROS_DOMAIN_ID is {domain!r}, not a number from 0 to {_LAST_DOMAIN}")
