"""A rig run cut into sweeps: one cycle of one slip, with all else held at set points."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ...declarations.block import Array
from .quantities import CONDITIONS, FORCE_OF, OTHER_SLIP, Rows
from .set_points import last_set_point, least_gap, steady

LEAST_ROWS, LEAST_SPAN = 12, 0.02
# Up to this slip or angle, the other slip is pure: in a row alone, and in the mean over a sweep.
PURE, PURE_ON_AVERAGE = 0.005, 0.008
_ROUGHEST_STEP, _STRAY_SHARE = 0.15, 0.03


@dataclass(frozen=True)
class Sweep:
    rows: slice
    slip: str
    """The one that is swept: "kappa" or "alpha"."""
    held: dict[str, float]
    """The set points of the other slip, the load, the camber and the pressure."""

    @property
    def is_pure(self) -> bool:
        return abs(self.held[OTHER_SLIP[self.slip]]) <= PURE_ON_AVERAGE


def _runs(labels: Array, start: int = 0) -> list[slice]:
    """The stretches of rows over which no label changes, if long enough for a sweep."""
    cuts = start + 1 + np.flatnonzero(np.diff(np.atleast_2d(labels)).any(axis=0))
    ends = np.array([start, *cuts, start + labels.shape[-1]])
    return [slice(ends[i], ends[i + 1]) for i in np.flatnonzero(np.diff(ends) >= LEAST_ROWS)]


def _cycles(slip: Array, start: int) -> Iterator[slice]:
    """A cycle begins each time that the slip sets out from 0 towards the side it first took."""
    reach = abs(slip).max()
    share = slip / reach * np.sign(slip[(abs(slip) > reach / 2).argmax()])
    decided = np.flatnonzero((share > 0.5) | (share < 0.1))
    departures = decided[:-1][np.diff((share[decided] > 0.5).astype(int)) > 0]
    cuts, span = [0], np.ptp(slip)
    for cut, following in pairwise([*departures, len(slip)]):
        if min(np.ptp(slip[cuts[-1] : cut + 1]), np.ptp(slip[cut:following])) > 0.7 * span:
            cuts.append(cut)
    for first, last in pairwise([*cuts, len(slip)]):
        is_smooth = np.median(abs(np.diff(slip[first:last]))) < _ROUGHEST_STEP * span
        if last - first >= LEAST_ROWS and is_smooth:
            yield slice(start + first, start + last)


def _sweeps_in(rows: Rows, stretch: slice) -> Iterator[tuple[slice, str]]:
    slips = {name: rows[name][stretch] for name in FORCE_OF}
    smooth = {name: steady(slip, least_gap(name, slip)) for name, slip in slips.items()}
    swept = max(smooth, key=lambda name: np.std(smooth[name]))
    other = OTHER_SLIP[swept]
    for part in _runs(last_set_point(other, slips[other]), stretch.start):
        slip = rows[swept][part]
        if np.ptp(steady(slip, LEAST_SPAN)) > LEAST_SPAN:
            yield from ((cycle, swept) for cycle in _cycles(slip, part.start))


def _without_strays(rows: Rows, found: list[tuple[slice, str]]) -> list[tuple[slice, str]]:
    """A move from one slip angle to the next, in a file of slip sweeps, is no sweep of its own."""
    covered: Counter[tuple[float, str]] = Counter()
    for part, slip in found:
        covered[rows["file"][part.start], slip] += part.stop - part.start
    return [
        (part, slip)
        for part, slip in found
        if covered[rows["file"][part.start], slip]
        > _STRAY_SHARE * covered[rows["file"][part.start], OTHER_SLIP[slip]]
    ]


def find_sweeps(rows: Rows) -> list[Sweep]:
    """In order. Data that are not a record in time have few or none."""
    held = {name: last_set_point(name, rows[name]) for name in CONDITIONS if name in rows}
    stretches = _runs(np.array([rows["file"], *held.values()]))
    found = [sweep for stretch in stretches for sweep in _sweeps_in(rows, stretch)]
    found = _without_strays(rows, found)
    settings: list[dict[str, float]] = [
        {name: float(values[part.start]) for name, values in held.items()} for part, _ in found
    ]
    for swept, other in OTHER_SLIP.items():
        if own := [i for i, (_, slip) in enumerate(found) if slip == swept]:
            medians = np.array([np.median(rows[other][found[i][0]]) for i in own])
            for i, value in zip(own, _merged(medians), strict=True):
                settings[i][other] = float(value)
    return [Sweep(*sweep, setting) for sweep, setting in zip(found, settings, strict=True)]


def _merged(slips: Array) -> Array:
    """Each slip as the median of those that lie close to it."""
    ordered = np.sort(slips)
    groups = np.split(ordered, 1 + np.flatnonzero(np.diff(ordered) > PURE))
    medians = np.array([np.median(group) for group in groups])
    return medians[np.searchsorted([group[-1] for group in groups], slips)]


def without(sweeps: list[Sweep], rows: Rows) -> Any:
    """A mask of all rows but these sweeps'."""
    kept = np.ones(len(rows["row"]), bool)
    for sweep in sweeps:
        kept[sweep.rows] = False
    return kept


def pure_and_combined(rows: Rows, sweeps: list[Sweep], slip: str) -> tuple[Any, Any]:
    """Masks of the rows in which `slip` acts alone, and in which the other acts too."""
    own, other = abs(rows[slip]), abs(rows[OTHER_SLIP[slip]])
    pure, combined = other <= PURE, (other > PURE) & (own > PURE)
    # Between sweeps a rig waits at one slip and changes its set points. The tire has not settled.
    waits = {(rows["file"][sweep.rows.start], sweep.held.get(slip, 0.0)) for sweep in sweeps}
    for file, waiting_at in waits:
        pure &= (rows["file"] != file) | (abs(rows[slip] - waiting_at) > PURE)
    for sweep in sweeps:
        pure[sweep.rows] = sweep.is_pure and sweep.slip == slip
        combined[sweep.rows] = not sweep.is_pure
    return pure, combined
