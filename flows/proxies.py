"""Keeps Prefect's password, and all else that is meant for this machine, away from proxies."""

import os
from urllib.parse import urlsplit
from urllib.request import getproxies

from yester.models.loopback import is_loopback


def exempt_loopback() -> None:
    """Through the environment, which Prefect's HTTP and WebSocket clients and children all read."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if not proxies or exempt == "*":
        return
    api_host = urlsplit(os.environ.get("PREFECT_API_URL", "")).hostname or ""
    hosts = [*exempt.split(","), "localhost", "127.0.0.1", "::1", *filter(is_loopback, [api_host])]
    # The system's own proxy settings count only while the environment has none, so they move in.
    for scheme, url in proxies.items():
        os.environ.setdefault(f"{scheme}_proxy", url)
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys(filter(None, hosts)))
