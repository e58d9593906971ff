"""Intervals for rates, and tests for the difference between two."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist

from pydantic import BaseModel, ConfigDict

CONFIDENCE = 0.95
_RESAMPLES = 10_000


class Interval(BaseModel):
    """An estimate, and the range that holds the true value with 95% confidence."""

    model_config = ConfigDict(frozen=True)

    value: float
    low: float
    high: float

    @property
    def holds_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def as_percent(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


def rate(hits: float, total: float) -> Interval:
    """Wilson's interval, which stays honest near 0 and 1 and for few trials."""
    if not 0 <= hits <= total or total <= 0:
        raise ValueError(f"{hits} of {total} is not a rate")
    z, share = _z(), hits / total
    centre = (hits + z * z / 2) / (total + z * z)
    half = z * sqrt(hits * (1 - share) + z * z / 4) / (total + z * z)
    low = 0.0 if hits == 0 else centre - half
    return Interval(value=share, low=low, high=1.0 if hits == total else centre + half)


def grouped_rate(groups: Sequence[tuple[int, int]]) -> Interval:
    """The rate over (hits, trials) groups whose trials go together, as a session's rows do.

    Wilson's interval, for the number of independent trials that would scatter as much.
    """
    groups = [group for group in groups if group[1]]
    hits, total = sum(hit for hit, _ in groups), sum(size for _, size in groups)
    share = rate(hits, total).value
    if len(groups) == 1 or hits in (0, total):
        # No scatter can be seen, so the worst is assumed: each group stands or falls as one.
        worth = total * total / sum(size * size for _, size in groups)
    else:
        scatter = sum((hit - share * size) ** 2 for hit, size in groups)
        scatter *= len(groups) / (len(groups) - 1)
        worth = total / max(1.0, scatter / (hits * (1 - share)))
    return rate(share * worth, worth).model_copy(update={"value": share})


def difference(one: Interval, other: Interval) -> Interval:
    """The first estimate less the second, by Newcombe's method."""
    gap = one.value - other.value
    below = sqrt((one.value - one.low) ** 2 + (other.high - other.value) ** 2)
    above = sqrt((one.high - one.value) ** 2 + (other.value - other.low) ** 2)
    return Interval(value=gap, low=gap - below, high=gap + above)


def _z() -> float:
    return NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided chance of so uneven a split, if each change were a coin toss."""
    changed = fixed + broken
    tail = sum(comb(changed, count) for count in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail / (1 << changed))


def bootstrap_mean(values: Sequence[float]) -> Interval:
    """The percentile interval of the mean, the same each time for the same values."""
    import numpy as np

    distinct, counts = np.unique(values, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(values), counts / len(values), _RESAMPLES)
    low, high = np.quantile(
        draws @ distinct / len(values), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    )
    return Interval(value=sum(values) / len(values), low=low, high=high)
