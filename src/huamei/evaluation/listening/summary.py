"""Mean opinion scores and A/B preferences, with 95% confidence intervals.

Ratings by one listener, or of one sentence, are not independent. The variance of a mean is
therefore clustered by both, and Student's t has as many degrees of freedom as the scarcer allows.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from huamei.errors import needs_extra
from huamei.evaluation.listening.ratings import Rating

Interval = tuple[float, float]


class Opinion(NamedTuple):
    system: str
    mean: float
    interval: Interval | None  # None if there are too few ratings
    ratings: int
    listeners: int


class Preference(NamedTuple):
    system: str
    other: str
    share: float  # that preferred `system`; a tie counts as half
    interval: Interval | None
    wins: int
    ties: int
    losses: int
    listeners: int


def opinions(ratings: Sequence[Rating]) -> list[Opinion]:
    """Best first."""
    groups = defaultdict(list)
    for rating in ratings:
        if rating.trial.test == "mos":
            groups[rating.trial.system].append(rating)
    found = []
    for system, group in groups.items():
        mean, variance, t = _estimate(group, [float(rating.answer) for rating in group])
        margin = t * math.sqrt(variance)
        # Equal ratings say nothing of the spread.
        interval = (max(1.0, mean - margin), min(5.0, mean + margin)) if margin else None
        found.append(Opinion(system, mean, interval, len(group), _listeners(group)))
    return sorted(found, key=lambda opinion: (-opinion.mean, opinion.system))


def preferences(ratings: Sequence[Rating]) -> list[Preference]:
    groups = defaultdict(list)
    for rating in ratings:
        if rating.trial.test == "ab":
            groups[tuple(sorted([rating.trial.system, rating.trial.other]))].append(rating)
    found = []
    for (system, other), group in sorted(groups.items()):
        points = [_points(rating, system) for rating in group]
        share, variance, t = _estimate(group, points)
        # Wilson's interval, for the number of independent ratings that has this variance.
        worth = min(len(group), share * (1 - share) / variance) if variance else len(group)
        pull = t * t / worth
        margin = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
        low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
        interval = (max(0.0, low), min(1.0, high)) if t else None
        wins, ties, losses = (points.count(value) for value in (1, 0.5, 0))
        found.append(
            Preference(system, other, share, interval, wins, ties, losses, _listeners(group))
        )
    return found


def _points(rating: Rating, system: str) -> float:
    if rating.answer == "same":
        return 0.5
    return float((rating.answer == "a") == (rating.trial.system == system))


def _listeners(ratings: Sequence[Rating]) -> int:
    return len({rating.listener for rating in ratings})


def _estimate(ratings: Sequence[Rating], values: Sequence[float]) -> tuple[float, float, float]:
    """The mean, its variance, and the multiple of its deviation that holds 95% (0 if unknown)."""
    with needs_extra("evaluate", "A summary of ratings"):
        from scipy.special import stdtrit

    mean = sum(values) / len(values)

    def clustered(keys: Sequence[object]) -> float:
        sums: dict[object, float] = defaultdict(float)
        for key, value in zip(keys, values, strict=True):
            sums[key] += (value - mean) / len(values)
        return sum(s * s for s in sums.values()) * len(sums) / (len(sums) - 1)

    ways = [[rating.listener for rating in ratings], [rating.trial.item for rating in ratings]]
    ways = [keys for keys in ways if len(set(keys)) > 1]
    if not ways:
        return mean, 0.0, 0.0
    alone = clustered(range(len(values)))
    variance = alone + sum(max(0.0, clustered(keys) - alone) for keys in ways)
    return mean, variance, float(stdtrit(min(len(set(keys)) for keys in ways) - 1, 0.975))
