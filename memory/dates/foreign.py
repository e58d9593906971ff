"""Time phrases in other languages, through dateparser."""

from datetime import datetime, time

from yester.dates.periods import NoSuchDateError, Period, Vantage, calendar_unit, one_day

_LANGUAGES = (
    "de",
    "fr",
    "es",
    "pt",
    "it",
    "nl",
    "sv",
    "pl",
    "ru",
    "uk",
    "tr",
    "zh",
    "ja",
    "ko",
    "ar",
    "hi",
    "id",
    "vi",
)


def read_foreign(phrase: str, context: Vantage) -> Period:
    from yester.language.english import is_english

    # What the grammar cannot read in English is no date, and dateparser would only guess.
    if any(map(str.isalpha, phrase)) and all(map(is_english, phrase.lower().split())):
        raise NoSuchDateError
    if not phrase.strip():
        raise NoSuchDateError
    from dateparser.date import DateDataParser

    parser = DateDataParser(
        languages=list(_LANGUAGES),
        settings={
            "RELATIVE_BASE": datetime.combine(context.today, time(12)),
            "PREFER_DATES_FROM": "future" if context.tense == "future" else "past",
            "PARSERS": ["relative-time", "absolute-time"],
        },
    )
    found = parser.get_date_data(phrase)
    if found.date_obj is None:
        raise NoSuchDateError
    day = found.date_obj.date()
    return (
        calendar_unit(day, found.period)
        if found.period in ("week", "month", "year")
        else one_day(day)
    )
