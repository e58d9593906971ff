"""Prefect flows over the library's stages."""

import os

from yester.flows.proxies import exempt_loopback

# Prefect reads these when it is imported, so they are set before any flow module imports it.
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
)
exempt_loopback()
