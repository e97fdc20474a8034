"""Hidden checks and students' work travel only encrypted, or within this machine."""

import ipaddress
import socket

import psutil
from distributed.comm.addressing import get_address_host, parse_address

from grader.errors import GraderError

_ENCRYPTED = ("tls", "wss")
TLS_REMEDY = "Start the cluster with TLS, and give its tls:// address."


def require_private(address: str) -> None:
    try:
        is_safe = is_private(address)
    except (ValueError, LookupError, OSError):
        raise GraderError(f"{address!r} is not an address such as tls://head:8786.") from None
    if not is_safe:
        raise GraderError(
            f"{address} is on another machine and not encrypted, so hidden checks could be read "
            f"on their way. {TLS_REMEDY}"
        )


def is_private(address: str) -> bool:
    scheme, _ = parse_address(address)
    host = get_address_host(address)
    return scheme in _ENCRYPTED or _is_this_machine(host)


def _is_this_machine(host: str) -> bool:
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", socket.gethostname())
    own = {one.address for interface in psutil.net_if_addrs().values() for one in interface}
    return is_loopback or host in own
