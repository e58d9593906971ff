"""Rules for whole phrases: a date with the word that governs it, and look-alikes to pass over."""

from dataclasses import replace
from datetime import date

from yester.dates import anchors, compound, cycles, relative  # noqa: F401 - importing adds their rules
from yester.dates.grammar import alias, constant, rule
from yester.dates.periods import DAY, Amount, Meaning, NoSuchDateError, Period, Vantage


@rule("ONSET", "ever? since about|around|back? in|on? DATE")
def since(context: Vantage, start: Meaning) -> Period:
    return replace(start(replace(context, tense="past")), ongoing=True)


@rule("ONSET", "for AMOUNT now|already", "for AMOUNT so far", "since AMOUNT", "AMOUNT now")
@rule("GOVERNED", "for the past|last AMOUNT", guard=lambda site: site.after().word != "of")
def lasting(context: Vantage, amount: Amount) -> Period:
    return replace(relative.ago(context, amount), ongoing=True)


@rule("GOVERNED", "for the past|last CALENDAR_UNIT", guard=lambda site: site.after().word != "of")
def lasting_one(context: Vantage, unit: str) -> Period:
    return lasting(context, Amount.of(1, unit))


@rule("COPIED", "for AMOUNT")
def lasted(context: Vantage, amount: Amount) -> Period:
    """Handed over as the time of something past, "for two years" says when it began."""
    if context.tense == "future" or amount.total_days < 1:
        raise NoSuchDateError
    return lasting(context, amount)


def _up_to(context: Vantage, end: Period, last: date) -> Period:
    if context.tense == "future" and context.today <= last:
        return replace(end, first=context.today, last=last, precision="range", likeliest=end.best)
    return replace(end, first=date.min, last=last, precision="open")


@rule("GOVERNED", "by|until|till|til on? DATE", "up to|until DATE", "no later than DATE")
def by(context: Vantage, deadline: Meaning) -> Period:
    end = deadline(context)
    return _up_to(context, end, end.last)


@rule("GOVERNED", "before DATE", "prior to DATE")
def before(context: Vantage, limit: Meaning) -> Period:
    end = limit(context)
    return _up_to(context, end, end.first - DAY)


@rule("GOVERNED", "after DATE")
def after(context: Vantage, limit: Meaning) -> Period:
    start = limit(context)
    first = start.last + DAY
    if context.tense == "past" and first <= context.today:
        return replace(start, first=first, last=context.today, precision="range", likeliest=first)
    return replace(start, first=first, last=date.max, precision="open")


# Longer than the date inside them, so they win, and the date is passed over.
constant(
    "NOT_A_DATE",
    False,
    "every|each other|single|second? _ADJACENT|DAY_OF_MONTH _DAY_PART?",
    "every|each _WEEKDAY and|or|to|through|-|/ _WEEKDAY _DAY_PART?",
    "every|each _WEEKDAY , _WEEKDAY ,? and|or _WEEKDAY",
    "every|each _CALENDAR_UNIT on|in _REPEATING",
    "the? _PLACE _WEEKDAY|UNIT? of every|each _CALENDAR_UNIT",
    "_WEEKDAY mornings|afternoons|evenings|nights",
    "day|week|month|year after day|week|month|year",
    "saturday night live|fever",
)

alias("LISTED", "NOT_A_DATE|ONSET|DATE")
alias("SPOTTED", "NOT_A_DATE|ONSET|GOVERNED|DATE|VAGUE|ANCHORED")
alias("COPIED", "SPOTTED|HINTED|LEANING|TWO_DAYS")
alias("BARE_WEEKDAY", "WEEKDAY _DAY_PART?")


rule("LIMIT", "since|starting|beginning|from on|in? POINT ,? _UNTIL END")(compound.between)


@rule("LIMIT", "starting|beginning|from on|in|from? POINT onward|onwards|on?", "as of DATE")
def starting(context: Vantage, start: Meaning) -> Period:
    return replace(start(context), ongoing=True)


@rule("LIMIT", "for AMOUNT")
def going_on_for(context: Vantage, amount: Amount) -> Period:
    if context.tense == "future":
        return Period(context.today, amount.moved(context.today, 1) - DAY, "range")
    return Period(amount.moved(context.today, -1) + DAY, context.today, "range")


rule("LIMIT", "for the past|last AMOUNT")(going_on_for)


@rule("LIMIT", "for the past|last CALENDAR_UNIT")
def going_on_for_one(context: Vantage, unit: str) -> Period:
    return going_on_for(context, Amount.of(1, unit))


rule("LIMIT", "through|thru DATE")(by)
alias("LIMIT", "throughout|all? COPIED")
alias("OPENING_DAY", "from|between|since|starting on? _WEEKDAY? MONTH_DAY|FULL_DATE")
