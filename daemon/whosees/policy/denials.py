"""Detects who was denied steadily of late, from what each recent photo did to them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Flags = NDArray[np.bool_]

# These four are set by judgement, not fitted. A streak is the denials since the last admission.
MIN_STREAK = 3
# A streak of this length is steady whatever came before it.
SUFFICIENT_STREAK = 10
# A shorter streak is steady if the earlier denial rate makes it less probable than this.
MAX_STREAK_PROBABILITY = 0.01
# A habit survives a few admissions: this many denials among the last `HABIT_WINDOW` decisions.
HABIT_DENIAL_COUNT, HABIT_WINDOW = 18, 20


class SteadyDenials(NamedTuple):
    """Both have shape (subject_count,). `denial_counts` is 0 where the denials are not steady."""

    denial_counts: NDArray[np.intp]
    allows_public: Flags


def detect_steady_denials(denied: Flags, admitted: Flags, public: Flags) -> SteadyDenials:
    """Return how often each subject was denied steadily, and whether a public photo since admitted them.

    `denied` and `admitted` have shape (photo_count, subject_count), and `public` (photo_count,), newest
    photo first. `admitted` covers restricted photos only: publishing a photo says nothing about one person.
    """
    in_streak = ~np.logical_or.accumulate(admitted, axis=0)
    streak = denied & in_streak
    streak_lengths = streak.sum(axis=0)
    earlier_denial_counts = denied.sum(axis=0) - streak_lengths
    earlier_rates = earlier_denial_counts / (earlier_denial_counts + admitted.sum(axis=0)).clip(1)
    is_improbable = earlier_rates**streak_lengths < MAX_STREAK_PROBABILITY
    has_streak = (streak_lengths >= MIN_STREAK) & (is_improbable | (streak_lengths >= SUFFICIENT_STREAK))

    habit = denied & (np.cumsum(denied | admitted, axis=0, dtype=np.int16) <= HABIT_WINDOW)
    has_habit = habit.sum(axis=0) >= HABIT_DENIAL_COUNT

    evidence = (streak & has_streak) | (habit & has_habit)
    since_first_denial = np.logical_or.accumulate(evidence[::-1], axis=0)[::-1]
    published = public[:, None] & ~denied & since_first_denial
    return SteadyDenials(evidence.sum(axis=0), published.any(axis=0))
