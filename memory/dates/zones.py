"""What a time zone says about dates: the order of day and month, and the hemisphere."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from yester.errors import InputError
from yester.records.spans import DateOrder

_QUOTED = re.compile("'[^']*'")
_COMMONEST_ORDER: DateOrder = "DMY"


class Place(NamedTuple):
    country: str
    southern: bool


def zone_named(zone: str | ZoneInfo) -> ZoneInfo:
    try:
        return zone if isinstance(zone, ZoneInfo) else ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{zone!r:.80} is not a time zone, such as Europe/Vienna.") from None


def is_southern(zone: str | ZoneInfo) -> bool:
    """Whether the zone's city is south of the equator. UTC, which has none, is not."""
    place = _place(str(zone_named(zone)))
    return place is not None and place.southern


def country_of(zone: str | ZoneInfo) -> str | None:
    """Its two-letter code."""
    place = _place(str(zone_named(zone)))
    return place.country if place else None


def date_order_in(zone: str | ZoneInfo) -> DateOrder:
    """The order in which the zone's country writes day and month; MDY if it has no country."""
    country = country_of(zone)
    return _order_of(country) if country else "MDY"


@cache
def _places() -> dict[str, Place]:
    table = (files("tzdata") / "zoneinfo" / "zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {name: Place(country, spot.startswith("-")) for country, spot, name, *_ in rows}


def _place(name: str) -> Place | None:
    if name in _places():
        return _places()[name]
    from babel.core import get_global

    # Not tzdata's links, which join countries whose clocks agree: Iceland to Abidjan.
    return _places().get(get_global("zone_aliases").get(name, name))


@cache
def _order_of(country: str) -> DateOrder:
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(f"und_{country}")
    except UnknownLocaleError:
        return _COMMONEST_ORDER
    if locale.date_formats["medium"].pattern == Locale("root").date_formats["medium"].pattern:
        # CLDR knows the country's main language, but not how it writes dates.
        return _COMMONEST_ORDER
    short, medium = (
        _QUOTED.sub("", locale.date_formats[width].pattern) for width in ("short", "medium")
    )
    # Sweden and South Africa put the year first in figures, and yet say the day before the month.
    pattern = medium if short.startswith("y") else short
    return "DMY" if pattern.index("d") < pattern.index("M") else "MDY"
