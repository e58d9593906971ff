"""Rules for numbers and lengths of time: "twenty-one", "the 3rd", "a year and a half"."""

from yester.dates import guards
from yester.dates.grammar import alias, constant, value
from yester.dates.periods import Amount

Count = tuple[float, float]
"""A likely number, and how far off it may be."""

_LONGEST_DECIMAL = 8

value("NUMBER", "SMALL|HUNDREDS")(int)
alias("NUMBER", "SPELLED")
alias("SPELLED", "ONES|TEENS|TENS")
alias("ORDINAL", "ORDINAL_WORD")
alias("PLACE", "ORDINAL")
constant("COUNT", (1, 0), "a|an")
alias("COUNT", "LOOSE_COUNT")


@value("SPELLED", "TENS -? ONES")
@value("ORDINAL", "TENS -? ORDINAL_WORD")
def tens_and_ones(tens: int, ones: int) -> int | None:
    return tens + ones if ones < 10 else None


@value("ORDINAL", "NTH")
def digit_ordinal(written: str) -> int:
    return int(written[:-2])


@value("COUNT", "NUMBER|DECIMAL|THOUSANDS")
def exact_count(number: int | str) -> Count | None:
    return (float(number), 0) if len(str(number)) <= _LONGEST_DECIMAL else None


@value("COUNT", "NUMBER and FRACTION")
def count_and_fraction(number: int, fraction: float) -> Count:
    return number + fraction, 0


@value("COUNT", "NUMBER or|to|- NUMBER")
def count_between(low: int, high: int) -> Count | None:
    return ((low + high) / 2, (high - low + 1) / 2) if low < high else None


@value("LENGTH", "COUNT -|more|full|whole? UNIT")
def count_of_units(count: Count, unit: str) -> Amount:
    # "A few days" stretches further, for its size, than "a few years".
    doubt = 2 * count[1] if unit == "day" and count[0] == 3 else count[1]
    return Amount.of(count[0], unit, doubt)


@value("LENGTH", "NUMBER UNIT_LETTER", guard=guards.is_one_word)
def short_length(number: int, unit: str) -> Amount:
    return Amount.of(number, unit)


@value("LENGTH", "COUNT UNIT and FRACTION")
def units_and_fraction(count: Count, unit: str, fraction: float) -> Amount:
    return _finer(Amount.of(count[0] + fraction, unit))


@value("LENGTH", "half a|an UNIT", "a half -? UNIT")
def half_a_unit(unit: str) -> Amount:
    return _finer(Amount.of(0.5, unit))


constant("LENGTH", Amount.of(15, "minute"), "a? quarter of an hour")


@value("LENGTH", "a|an|one UNIT or two")
def one_or_two(unit: str) -> Amount:
    return Amount.of(1.5, unit, 1)


def _finer(amount: Amount) -> Amount:
    return amount._replace(unit="quarter") if amount.unit == "year" else amount


alias("LENGTHS", "LENGTH")


@value("TWO_LENGTHS", "LENGTH ,|and? LENGTH")
@value("LENGTHS", "TWO_LENGTHS ,? and? LENGTH")
def sum_of_lengths(large: Amount, small: Amount) -> Amount | None:
    if Amount.of(1, large.unit).total_days <= Amount.of(1, small.unit).total_days:
        return None
    return small._replace(months=large.months + small.months, days=large.days + small.days)


alias("LENGTHS", "TWO_LENGTHS")
alias("AMOUNT", "LENGTHS")


@value("AMOUNT", "exactly LENGTHS")
def exact_length(amount: Amount) -> Amount:
    return amount._replace(unit="day") if amount.unit in ("week", "fortnight") else amount


@value("AMOUNT", "_HEDGE LENGTHS", "LENGTHS or so")
def hedged(amount: Amount) -> Amount:
    return amount._replace(slack=max(amount.slack, 1 if amount.total_days >= 2 else 0))
