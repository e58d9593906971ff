"""Where the server listens, and under which names it answers."""

import os
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Self

from yester.errors import InputError, YesterError

SHORTEST_TOKEN = 24
"""Of a server that other machines can reach."""
_HOST_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\]")


@dataclass(frozen=True)
class Listening:
    address: IPv4Address | IPv6Address
    port: int
    hosts: frozenset[str] = frozenset()
    """The names, besides loopback's, by which clients call the server."""

    @classmethod
    def checked(cls, host: str, port: int, allowed: Iterable[str]) -> Self:
        try:
            address = ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise InputError(
                f"--host takes an address of this machine, such as 0.0.0.0, not {host!r}. "
                "The name that clients use goes to --allow-host."
            ) from None
        hosts = frozenset(map(_host_name, allowed))
        if not address.is_loopback and not hosts:
            raise InputError(
                f"To listen on {address}, name each host that clients use: --allow-host NAME."
            )
        if hosts and len(os.environ.get("YESTER_TOKEN", "").strip()) < SHORTEST_TOKEN:
            raise InputError(
                f"To serve other machines, set YESTER_TOKEN to a secret of {SHORTEST_TOKEN} "
                "characters or more, such as `openssl rand -hex 32` prints."
            )
        return cls(address, port, hosts)

    def open(self) -> socket.socket:
        family = socket.AF_INET6 if self.address.version == 6 else socket.AF_INET
        try:
            listener = socket.create_server((str(self.address), self.port), family=family)
        except OSError as fault:
            raise YesterError(
                f"Cannot listen on port {self.port} of {self.address}: {fault.strerror}. "
                "Try another --port or --host."
            ) from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    def url(self, port: int) -> str:
        host = f"[{self.address}]" if self.address.version == 6 else self.address
        return f"http://{host}:{port}/"


def _host_name(name: str) -> str:
    if not _HOST_NAME.fullmatch(name.lower()):
        raise InputError(
            f"--allow-host takes one name such as memory.example.com, with no scheme, port or "
            f"wildcard, not {name!r}."
        )
    return name.lower()
