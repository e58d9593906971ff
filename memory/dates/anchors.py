"""Rules for times counted from another event: "two days before the offsite", "the next morning"."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from yester.dates import guards
from yester.dates.amounts import exact_length
from yester.dates.grammar import alias, constant, rule, value
from yester.dates.periods import (
    DAY,
    Amount,
    Meaning,
    Period,
    Vantage,
    beside,
    calendar_unit,
    one_day,
    shifted,
    weekday_of,
)
from yester.records.spans import Precision, Span

Move = Callable[[Period], Period]

_LONGEST_EVENT_WORDS = 8


@dataclass(frozen=True)
class Anchor:
    """The event that a phrase counts from, in its own words; "" is the one told just before."""

    event: str
    move: Move = field(repr=False, compare=False)
    is_of_plan: bool = False
    """It counts from the day that was planned, as "two days late" does."""
    is_inside: bool = False
    """It names one of the event's own days, which must have been told."""

    def apply(self, span: Span, *, lasts: bool = False) -> tuple[Span, Precision]:
        """The phrase's span, given the event's. It is open if the event's is.

        Of an event that `lasts`, "before" counts from the start and "after" from the end.
        """
        if span.first is None or span.last is None or (self.is_inside and not lasts):
            return Span(), "open"
        precision: Precision = "day" if span.days == 1 else "range"
        try:
            period = self.move(Period(span.first, span.last, precision, span.best))
            if lasts and not self.is_inside:
                early, late = (self.move(one_day(day)) for day in (span.first, span.last))
                is_after = late.first > span.last
                period = early if early.last < span.first else late if is_after else period
        except (ValueError, OverflowError):
            return Span(), "open"
        return period.span, period.precision


class UnanchoredError(Exception):
    """A phrase counts from an event whose date is not at hand."""

    def __init__(
        self, move: Move, event_words: int = 0, *, is_of_plan: bool = False, is_inside: bool = False
    ) -> None:
        self.anchor = Anchor("", move, is_of_plan, is_inside)
        self.event_words = event_words


def any_day(context: Vantage) -> Period:
    return one_day(context.centre)


@rule("ADJACENT", "CALENDAR_UNIT")
def any_unit(context: Vantage, unit: str) -> Period:
    return calendar_unit(context.centre, unit)


constant("ADJACENT", any_day, "day|night|morning|afternoon|evening")
alias("ADJACENT", "NAME")


def _step(repeating: Meaning, context: Vantage, sign: int) -> Move:
    """The move to the repeat that holds a period, or to the one before or after it."""

    def move(base: Period) -> Period:
        if repeating is any_day:
            return shifted(base, Amount.of(1, "day"), sign) if sign else base
        if sign:
            return beside(base, repeating, context, sign)
        return repeating(replace(context, near=base.best, pivot=None, within=None))

    return move


def _in_story(context: Vantage, move: Move) -> Period:
    if context.story is None:
        raise UnanchoredError(move)
    return move(context.story)


@rule("STORY", "AMOUNT STORY_DIRECTION", guard=guards.ends_phrase)
@rule("STORY", "AMOUNT DIRECTION that|this|then|it", guard=guards.is_day_ending)
def story_offset(context: Vantage, amount: Amount, sign: int) -> Period:
    return _in_story(context, lambda base: shifted(base, amount, sign))


@rule("STORY", "STORY_SHIFT ADJACENT", guard=guards.is_story_step)
def story_step(context: Vantage, sign: int, repeating: Meaning) -> Period:
    return _in_story(context, _step(repeating, context, sign))


@rule("DAY_STEP", "STORY_SHIFT day|night", guard=guards.is_story_step)
def story_day(context: Vantage, sign: int) -> Period:
    return story_step(context, sign, any_day)


@rule("STORY", "next day|morning|evening", guard=guards.is_next_day)
def story_next_day(context: Vantage) -> Period:
    return story_day(context, 1)


@rule("STORY", "the ADJACENT STORY_DIRECTION", guard=guards.ends_phrase)
@rule("STORY", "the ADJACENT DIRECTION it")
@rule("STORY", "the ADJACENT DIRECTION that", guard=guards.is_day_ending)
def story_step_after(context: Vantage, repeating: Meaning, sign: int) -> Period:
    return story_step(context, sign, repeating)


@rule("STORY_UNIT", "STORY_SHIFT CALENDAR_UNIT")
def story_unit(context: Vantage, sign: int, unit: str) -> Period:
    return calendar_unit(context.story.best if context.story else context.today, unit, sign)


constant("EVENT_WORD", 1, "_WORD|CLITIC|NTH|SMALL|CODE|-")


@value(
    "EVENT", *("EVENT_WORD " * n for n in range(1, _LONGEST_EVENT_WORDS + 1)), guard=guards.is_event
)
def event(*words: int) -> int:
    """How many tokens name the event."""
    return len(words)


@rule("ANCHORED", "AMOUNT DIRECTION EVENT")
def event_offset(_: Vantage, amount: Amount, sign: int, words: int) -> Period:
    raise UnanchoredError(lambda base: shifted(base, amount, sign), words)


@rule("ANCHORED", "the ADJACENT DIRECTION EVENT")
@rule("ANCHORED", "DAY_OF DIRECTION EVENT", guard=guards.opens_a_sentence)
def event_step(context: Vantage, repeating: Meaning, sign: int, words: int) -> Period:
    raise UnanchoredError(_step(repeating, context, sign), words)


@rule("ANCHORED", "the same ADJACENT as|that EVENT", "the DAY_OF of EVENT")
def event_time(context: Vantage, repeating: Meaning, words: int) -> Period:
    return event_step(context, repeating, 0, words)


constant("DAY_OF", any_day, "day|night|morning|afternoon|evening")


# In running text these would find too much: "same day delivery", "a day late and a dollar short".
@rule("LEANING", "same ADJACENT _DAY_PART?")
def same_day(context: Vantage, repeating: Meaning) -> Period:
    return story_step(context, 0, repeating)


rule("LEANING", "the? ADJACENT right|straight|just|immediately? STORY_DIRECTION")(story_step_after)
rule("LEANING", "the? ADJACENT right|straight|just|immediately DIRECTION EVENT")(event_step)


@rule("LEANING", "the? WEEKDAY ,|of|in? the week STORY_DIRECTION")
@rule("LEANING", "the? WEEKDAY ,|of|in? the week DIRECTION EVENT")
def weekday_a_week_off(_: Vantage, weekday: int, sign: int, words: int = 0) -> Period:
    raise UnanchoredError(lambda base: one_day(weekday_of(base.best, weekday, sign)), words)


@rule("LEANING", "the eve of EVENT")
def eve_of_event(context: Vantage, words: int) -> Period:
    return event_step(context, any_day, -1, words)


@rule("LEANING", "AMOUNT to the day DIRECTION EVENT")
def exact_offset(context: Vantage, amount: Amount, sign: int, words: int) -> Period:
    return event_offset(context, exact_length(amount), sign, words)


@rule("LEANING", "AMOUNT SLIP")
def off_plan(_: Vantage, amount: Amount, sign: int) -> Period:
    # A plan that slips by a week keeps its weekday.
    exact = exact_length(amount)
    raise UnanchoredError(lambda base: shifted(base, exact, sign), is_of_plan=True)


@rule("LEANING", "AMOUNT THAN _EVENT")
def off_what_was_meant(context: Vantage, amount: Amount, sign: int) -> Period:
    return off_plan(context, amount, sign)


@rule("LEANING", "PUT_OFF by? AMOUNT")
def put_off(context: Vantage, sign: int, amount: Amount) -> Period:
    return off_plan(context, amount, sign)


@rule("LEANING", "the|our|my? DAY_OF_MANY _DAY_OF of|in EVENT")
def day_inside(_: Vantage, place: int, words: int) -> Period:
    def move(base: Period) -> Period:
        return one_day((base.first if place >= 0 else base.last + DAY) + place * DAY)

    raise UnanchoredError(move, words, is_inside=True)


@rule("SAME_DAY", "the same? _DAY_OF that|when? EVENT", "as|like EVENT")
def day_of_event(context: Vantage, words: int) -> Period:
    """ "The day we moved", "as planned"."""
    return event_step(context, any_day, 0, words)
