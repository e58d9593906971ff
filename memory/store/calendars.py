"""A space's time zone and date order."""

from zoneinfo import ZoneInfo

import tzlocal

from yester.records.spans import DateOrder
from yester.settings import Settings
from yester.store.space import Space


def calendar_of(space: Space, settings: Settings) -> tuple[ZoneInfo, DateOrder]:
    """Its own, or those that it would be made with."""
    if space.exists:
        return space.timezone, space.date_order
    from yester.dates import date_order_in

    zone = ZoneInfo(settings.timezone or tzlocal.get_localzone_name() or "UTC")
    return zone, settings.date_order or date_order_in(zone)
