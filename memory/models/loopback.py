"""Which hosts are this machine. What is meant for them must not travel through a proxy."""

import socket
from contextlib import suppress
from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    """By its spelling alone, so no name is looked up."""
    host = host.lower().removesuffix(".")
    with suppress(OSError, ValueError):
        # The system reads short forms too, such as 127.1.
        host = socket.inet_ntoa(socket.inet_aton(host))
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
