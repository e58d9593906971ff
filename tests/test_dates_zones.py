from datetime import UTC, date, datetime
from importlib.resources import files
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from yester import InputError, find_dates
from yester.dates import date_order_in, is_southern, read_period, read_phrase, read_recurrence
from yester.store.calendars import calendar_of

WEDNESDAY = date(2024, 5, 15)
SOUTHERN_SUMMER = "2023-12-01 to 2024-02-29"


@pytest.mark.parametrize(
    ("zone", "order", "southern"),
    [
        ("America/Sao_Paulo", "DMY", True),
        ("Brazil/East", "DMY", True),
        ("America/Buenos_Aires", "DMY", True),
        ("America/Asuncion", "DMY", True),
        ("Australia/Sydney", "DMY", True),
        ("Africa/Johannesburg", "DMY", True),
        ("Asia/Calcutta", "DMY", False),
        ("Europe/Kiev", "DMY", False),
        ("Europe/Stockholm", "DMY", False),
        ("America/Mexico_City", "DMY", False),
        ("America/Toronto", "MDY", False),
        ("US/Eastern", "MDY", False),
        ("Asia/Manila", "MDY", False),
        ("Asia/Tokyo", "MDY", False),
        ("UTC", "MDY", False),
        ("Etc/GMT+3", "MDY", False),
    ],
)
def test_a_zone_gives_the_order_and_the_hemisphere(zone, order, southern):
    assert (date_order_in(zone), is_southern(zone)) == (order, southern)
    assert is_southern(ZoneInfo(zone)) == southern


def test_every_zone_has_an_order():
    zones = (files("tzdata") / "zones").read_text().split()
    assert {date_order_in(zone) for zone in zones} == {"DMY", "MDY"}


@pytest.mark.parametrize(
    ("text", "options", "span"),
    [
        ("I left last summer", {"timezone": "Australia/Sydney"}, SOUTHERN_SUMMER),
        ("I left last winter", {"timezone": "Australia/Sydney"}, "2023-06-01 to 2023-08-31"),
        ("I left on 04/03", {"timezone": "America/Sao_Paulo"}, "2024-03-04"),
        ("I left on 04/03", {"timezone": "America/Sao_Paulo", "date_order": "MDY"}, "2024-04-03"),
        ("I left today", {"timezone": "Australia/Sydney"}, "2024-05-16"),
        ("I left today", {}, "2024-05-15"),
    ],
)
def test_find_dates_follows_the_zone(text, options, span):
    [phrase] = find_dates(text, said_at=datetime(2024, 5, 15, 22, tzinfo=UTC), **options)
    assert str(phrase.span) == span


@pytest.mark.parametrize("zone", ["Mars/Olympus", "", "Europe"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(InputError, match="not a time zone"):
        find_dates("yesterday", said_at=WEDNESDAY, timezone=zone)


def test_the_readers_take_southern_seasons():
    options = {"tense": "past", "date_order": "DMY", "southern": True}
    spans = (
        read_phrase("last summer", said_on=WEDNESDAY, **options).span,
        read_period("last summer", today=WEDNESDAY, **options),
        read_recurrence("every Monday last summer", said_on=WEDNESDAY, **options).span,
    )
    assert set(map(str, spans)) == {SOUTHERN_SUMMER}


def test_only_a_new_space_takes_its_order_from_the_zone():
    settings = SimpleNamespace(timezone="America/Sao_Paulo", date_order=None)
    zone = ZoneInfo(settings.timezone)
    stored = SimpleNamespace(exists=True, timezone=zone, date_order="MDY")
    assert calendar_of(stored, settings) == (zone, "MDY")
    assert calendar_of(SimpleNamespace(exists=False), settings) == (zone, "DMY")


@pytest.mark.parametrize(
    ("zone", "holiday", "day"),
    [
        ("UTC", "Thanksgiving", "2024-11-28"),
        ("America/Toronto", "Thanksgiving", "2024-10-14"),
        ("Europe/London", "Thanksgiving", "2024-11-28"),
        ("Europe/London", "Mother's Day", "2024-03-10"),
        ("Australia/Sydney", "Father's Day", "2024-09-01"),
        ("Pacific/Auckland", "Labour Day", "2024-10-28"),
        ("Asia/Kolkata", "Independence Day", "2024-08-15"),
        ("Europe/London", "the August bank holiday", "2024-08-26"),
        ("Europe/Dublin", "the August bank holiday", "2024-08-05"),
    ],
)
def test_a_holiday_is_the_countrys_own(zone, holiday, day):
    [found] = find_dates(f"We met on {holiday}.", said_at=date(2024, 12, 10), timezone=zone)
    assert str(found.span) == day
