"""A space's time zone and date order."""

from zoneinfo import ZoneInfo

import tzlocal

from yester.records.spans import DateOrder
from yester.settings import Settings
from yester.store.space import Space

_DAY_FIRST_ZONES = ("Europe/", "Africa/", "Australia/", "Asia/Kolkata", "Pacific/Auckland")


def calendar_of(space: Space, settings: Settings) -> tuple[ZoneInfo, DateOrder]:
    """Its own, or those that it would be made with."""
    if space.exists:
        return space.timezone, space.date_order
    zone = settings.timezone or tzlocal.get_localzone_name() or "UTC"
    return ZoneInfo(zone), settings.date_order or (
        "DMY" if zone.startswith(_DAY_FIRST_ZONES) else "MDY"
    )
