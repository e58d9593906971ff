"""The day on which a holiday falls in a given year."""

import warnings
from datetime import date
from functools import lru_cache
from typing import TypedDict

from dateutil.easter import easter

from yester.dates.periods import DAY, NoSuchDateError


class Holiday(TypedDict, total=False):
    """An entry of the HOLIDAY table."""

    month: int
    day: int
    easter: int
    country: str
    name: str
    later: int


def holiday_in(holiday: Holiday, year: int) -> date:
    if "month" in holiday:
        return date(year, holiday["month"], holiday["day"])
    if "easter" in holiday:
        return easter(year) + holiday["easter"] * DAY
    for day, name in _calendar(holiday["country"], year):
        if holiday["name"] in name:
            return day + holiday.get("later", 0) * DAY
    raise NoSuchDateError


@lru_cache(256)
def _calendar(country: str, year: int) -> list[tuple[date, str]]:
    import holidays

    categories = holidays.country_holidays(country).supported_categories
    with warnings.catch_warnings():
        # For a year that it does not cover, the library warns, and the feast is then no date.
        warnings.simplefilter("ignore")
        days = holidays.country_holidays(
            country, years=year, observed=False, language="en_US", categories=categories
        )
    return sorted(days.items())
