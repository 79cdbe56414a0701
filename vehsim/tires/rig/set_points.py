"""The values at which a rig held a quantity, found from a signal that wanders about them."""

from typing import Any

import numpy as np

from ...declarations.block import Array

SMOOTHED_ROWS = 9
# Set points are at least this far apart: a share of the high values, or an angle or slip.
_RELATIVE_GAP = {"fz": 0.08, "pressure": 0.05}
_ABSOLUTE_GAP = {"gamma": 0.01, "alpha": 0.012, "kappa": 0.012}
_BINS_A_GAP, _MOST_BINS = 6, 10_000
# A set point stands out by this share of the commonest one.
_LEAST_PROMINENCE = 0.03


def least_gap(quantity: str, values: Array) -> float:
    if quantity in _ABSOLUTE_GAP:
        return _ABSOLUTE_GAP[quantity]
    return _RELATIVE_GAP[quantity] * float(np.percentile(abs(values), 95)) or 1.0


def steady(values: Array, gap: float) -> Array:
    """A signal without its noise. Rows that are not in the order of time come back as they are."""
    from scipy.ndimage import median_filter

    smooth: Array = median_filter(values, SMOOTHED_ROWS, mode="nearest")
    return smooth if np.mean(abs(values - smooth)) < 2 * gap else values


def prominent_peaks(heights: Array, distance: int, prominence: float) -> Any:
    """As `scipy.signal.find_peaks` gives them, whose import takes longer than a small fit."""
    changes = np.flatnonzero(np.diff(heights))
    rises = np.diff(heights)[changes] > 0
    peaks = ((changes[:-1] + 1 + changes[1:]) // 2)[rises[:-1] & ~rises[1:]]
    crowded, found = np.zeros(len(heights), bool), []
    for peak in peaks[np.argsort(heights[peaks])[::-1]]:
        if not crowded[peak]:
            crowded[max(0, peak - distance + 1) : peak + distance] = True
            sides = heights[peak::-1], heights[peak:]
            dips = (side[np.maximum.accumulate(side) <= side[0]].min() for side in sides)
            found += [peak] * bool(heights[peak] - max(dips) >= prominence)
    return np.sort(np.array(found, int))


def set_points(quantity: str, values: Array) -> tuple[Array, Any]:
    """The set points, in rising order, and the index of each row's nearest."""
    from scipy.ndimage import gaussian_filter1d

    gap = least_gap(quantity, values)
    values = steady(values, gap)
    bins = min(_MOST_BINS, int(_BINS_A_GAP * (np.ptp(values) / gap + 2)))
    counts, edges = np.histogram(values, bins, (values.min() - gap, values.max() + gap))
    density = gaussian_filter1d(counts.astype(float), _BINS_A_GAP / 3, mode="constant")
    least = _LEAST_PROMINENCE * density.max()
    peaks = edges[prominent_peaks(np.pad(density, 1), _BINS_A_GAP, least) - 1]
    nearest = np.searchsorted((peaks[1:] + peaks[:-1]) / 2, values)
    used, nearest = np.unique(nearest, return_inverse=True)
    return np.array([np.median(values[nearest == i]) for i in range(len(used))]), nearest


def last_set_point(quantity: str, values: Array) -> Array:
    """For each row, the set point that the signal last came near. So wandering changes nothing."""
    points, nearest = set_points(quantity, values)
    places = np.interp(steady(values, least_gap(quantity, values)), points, np.arange(len(points)))
    arrivals = np.where(abs(places - nearest) < 0.25, np.arange(len(values)), 0)
    return np.asarray(points[nearest[np.maximum.accumulate(arrivals)]])


def commonest(quantity: str, values: Array) -> float:
    """The set point with the most rows; of several alike, the one nearest the middle."""
    points, nearest = set_points(quantity, values)
    counts = np.bincount(nearest)
    common = points[counts >= 0.9 * counts.max()]
    return float(common[abs(common - values.mean()).argmin()])


def is_varied(quantity: str, values: Array) -> bool:
    """Whether the rig set a quantity to several values, rather than holding it at one."""
    gap = least_gap(quantity, values)
    low, high = np.percentile(steady(values, gap), [2, 98])
    return len(set_points(quantity, values)[0]) > 1 or high - low > 4 * gap


def shows_curvature(quantity: str, values: Array) -> bool:
    """Whether a varied quantity takes more than two values, besides its wandering."""
    points, nearest = set_points(quantity, values)
    return len(points) != 2 or np.median(abs(values - points[nearest])) > 0.2 * np.ptp(points)
