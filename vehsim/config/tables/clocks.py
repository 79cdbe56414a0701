"""Times of day and dates, as seconds from the first."""

import re
import warnings
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from ...declarations.block import Array

DATE = r"\d{1,4}[-/. ](?:\d\d?|[^\W\d]{3,9}\.?)[-/. ]\d{1,4}"
_DAY = rf"(?:[^\W\d]{{3,9}},? )?(?:{DATE}|[^\W\d]{{3,9}} \d\d?(?:,? \d{{4}})?|\d{{8}})"
CLOCK = re.compile(
    rf"(?:(?P<day>{_DAY})(?:,? +|[T_]))?(?:(?P<hour>\d+):)?(?P<minute>\d+):(?P<second>[0-5]\d)"
    r"(?:(?:[.,]|:(?=\d{3}))(?P<fraction>\d+))?"
    r"(?P<zone>(?: ?[ap]m)?(?: ?(?-i:[A-Z]{1,5}))?(?: ?[-+]\d\d:?\d\d)?(?: \d{4})?)",
    re.I,
)
HOUR, DAY = 3600, 86_400


@lru_cache(maxsize=256)
def _start_of_hour(day: str, hour: str, zone: str, day_first: bool) -> float:
    """Dates are slow to parse, so each is parsed once for a whole hour of samples."""
    if not (day or zone):
        return float(hour) * HOUR
    from dateutil.parser import parse

    try:
        with warnings.catch_warnings(action="ignore"):
            time = parse(f"{day} {hour}:00{zone}", default=datetime(2000, 1, 1), dayfirst=day_first)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return np.nan


def from_first(seconds: Array, period: float) -> Array:
    """A clock that falls by most of its period has passed midnight, or the hour."""
    known = np.isfinite(seconds)
    times, elapsed = seconds[known], np.full(len(seconds), np.nan)
    turns = np.cumsum(np.diff(times, prepend=times[:1]) < -0.9 * period)
    elapsed[known] = (times - times[:1] + turns * period).round(9)
    return elapsed


def clock_seconds(cells: list[str]) -> Array:
    """NaN for each cell that is not a time, and for 10:14, which may be hours or minutes."""
    hours: dict[tuple[str, str, str], int] = {}
    picks, within = np.zeros(len(cells), int), np.full(len(cells), np.nan)
    has_hours = has_fractions = False
    for row, match in enumerate(map(CLOCK.fullmatch, cells)):
        if match and (match["hour"] or not (match["day"] or match["zone"])):
            day, hour, minute, second, fraction, zone = match.groups("")
            picks[row] = hours.setdefault((day, hour or "0", zone), len(hours))
            within[row] = 60 * float(minute) + float(f"{second}.{fraction}")
            has_hours, has_fractions = has_hours or bool(hour), has_fractions or bool(fraction)
    if not (has_hours or has_fractions):
        return np.full(len(cells), np.nan)
    # One date for all need not be understood, so it may be in any language.
    dated = len({day for day, _, _ in hours}) > 1
    stamps = [(day if dated else "", hour, zone) for day, hour, zone in hours]
    readings = [
        np.array([_start_of_hour(*stamp, day_first) for stamp in stamps])
        for day_first in (False, True)
    ]
    # From 01/02 to 02/02 is a day or a month, and a log takes the shorter.
    starts = min(readings, key=lambda reading: np.nan_to_num(np.ptp(reading), nan=np.inf))
    seconds = (starts - np.fmin.reduce(starts))[picks] + within
    return from_first(seconds, DAY if has_hours else HOUR)
