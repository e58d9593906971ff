import random

import pytest

from yester.records.statistics import difference, grouped_rate, rate


@pytest.mark.parametrize(
    ("hits", "total", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718), (20, 20, 0.8389, 1)],
)
def test_wilsons_interval(hits, total, low, high):
    interval = rate(hits, total)
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=1e-4)


@pytest.mark.parametrize(("hits", "total"), [(0, 0), (3, 2), (-1, 2)])
def test_what_is_not_a_rate_is_refused(hits, total):
    with pytest.raises(ValueError, match="not a rate"):
        rate(hits, total)


def test_newcombes_interval():
    gap = difference(rate(56, 70), rate(48, 80))
    assert (gap.value, gap.low, gap.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert not gap.holds_zero
    assert difference(rate(5, 10), rate(4, 10)).holds_zero


def test_copies_of_a_trial_do_not_narrow_an_interval():
    assert grouped_rate([(0, 50)] * 4).high == pytest.approx(rate(0, 4).high)
    assert grouped_rate([(50, 50), (0, 50)] * 3).low <= rate(3, 6).low


def test_grouped_intervals_hold_the_true_rate_when_trials_go_together():
    chance = random.Random(1)

    def group():
        own = chance.betavariate(0.4, 1.6)
        return sum(chance.random() < own for _ in range(10)), 10

    intervals = [grouped_rate([group() for _ in range(30)]) for _ in range(400)]
    assert sum(each.low <= 0.2 <= each.high for each in intervals) >= 0.92 * 400
