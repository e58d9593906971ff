"""The time of a message, however its file spells it."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from yester.errors import InputError

YEARS = range(1000, 9000)
LONGEST = 80
_EPOCH = re.compile(r"(\d{9,10}|\d{12,13}|\d{15,16}|\d{18,19})(\.\d+)?")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[/-](\d\d?)[/-]\d\d")
_DOTTED_DATE = re.compile(r"(?<![\d:.])\d\d?\. ?\d\d?\. ?\d{4}")
_FULL_YEAR = re.compile(r"(?<![\d+])\d{4}")
# dateutil reads "GMT+2" as POSIX does, two hours behind; people and JavaScript mean ahead.
_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)")
_ADVICE = "write it as 2023-05-28T14:00:00"


def read_time(value: object) -> datetime | None:
    """Read a date with or without a time, or a Unix time. Nothing is guessed or taken from now."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    try:
        moment = _parse(value)
    except InputError:
        raise
    except (ValueError, ArithmeticError, OSError):
        raise InputError(f"the time is not a whole date; {_ADVICE}") from None
    if moment.year not in YEARS:
        raise InputError(f"the year {moment.year} is out of range")
    return moment


def _parse(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if not isinstance(value, str | int | float | date) or len(text := str(value).strip()) > LONGEST:
        raise ValueError
    if epoch := _EPOCH.fullmatch(text):
        thousands = (len(epoch[1]) - 9) // 3
        return datetime.fromtimestamp(float(text) / 1000**thousands, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_spelled(_NOISE.sub(" ", text))


def _parse_spelled(text: str) -> datetime:
    from dateutil.parser import parse

    _refuse_ambiguous(text)
    day_first = bool(_DOTTED_DATE.search(text))
    # A part that the text lacks comes from the default, so two defaults expose it.
    one, other = (
        parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other or not _FULL_YEAR.search(text):
        raise ValueError
    return one


def _refuse_ambiguous(text: str) -> None:
    if found := _NUMERIC_DATE.search(text):
        first, second = int(found[1]), int(found[2])
        if first != second and max(first, second) <= 12:
            raise InputError(f"the date {first}/{second} may be day or month first; {_ADVICE}")


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise InputError(f"the zone {name} is ambiguous; write an offset such as -05:00")
    return None
