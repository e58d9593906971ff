"""The day on which a holiday falls in a given year."""

import warnings
from datetime import date
from functools import lru_cache
from typing import TypedDict

from dateutil.easter import easter

from yester.dates.periods import DAY, NoSuchDateError

_LARGEST_PART = {"GB": "ENG", "CA": "ON", "AU": "NSW"}
"""These countries leave well-known holidays to their parts."""


class Holiday(TypedDict, total=False):
    """An entry of the HOLIDAY table."""

    month: int
    day: int
    easter: int
    country: str
    name: str
    later: int
    weekday: int
    local: str
    elsewhere: dict[str, "Holiday"]


def holiday_in(holiday: Holiday, year: int, country: str | None = None) -> date:
    """As the speaker's country keeps it, where that is known."""
    for countries, other in holiday.get("elsewhere", {}).items():
        if country in countries.split():
            return holiday_in(other, year)
    if country and "local" in holiday:
        own = (day for day, name in _calendar(country, year) if name.startswith(holiday["local"]))
        if day := next(own, None):
            return day
    if "month" in holiday:
        day = date(year, holiday["month"], holiday["day"])
        return day + (holiday.get("weekday", day.weekday()) - day.weekday()) % 7 * DAY
    if "easter" in holiday:
        return easter(year) + holiday["easter"] * DAY
    for day, name in _calendar(holiday["country"], year) if "country" in holiday else ():
        if holiday["name"] in name:
            return day + holiday.get("later", 0) * DAY
    raise NoSuchDateError


def holiday_mondays(country: str | None, year: int) -> list[date]:
    days = _calendar(country, year, is_public=True) if country else []
    return [day for day, _ in days if day.weekday() == 0]


@lru_cache(256)
def _calendar(country: str, year: int, *, is_public: bool = False) -> list[tuple[date, str]]:
    import holidays

    if not hasattr(holidays, country):
        return []
    categories = None if is_public else holidays.country_holidays(country).supported_categories
    with warnings.catch_warnings():
        # For a year that it does not cover, the library warns, and the feast is then no date.
        warnings.simplefilter("ignore")
        days = holidays.country_holidays(
            country,
            subdiv=_LARGEST_PART.get(country),
            years=year,
            observed=False,
            language="en_US",
            categories=categories,
        )
    return sorted(days.items())
