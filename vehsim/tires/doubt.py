"""How far to trust each point of the data, and each coefficient fitted to it."""

import numpy as np

from ..declarations.block import Array
from .problem import Problem

# An error of over this many standard deviations counts in proportion, not as its square (Huber).
OUTLIER = 3.0
MOST_WEIGHT_RATIO = 2.0
# The data fix a term if its doubt is under this share of its usual size, or if they put it this
# many doubts from its start.
FIXABLE_SHARE, SURE = 0.5, 3.0
# It is worth fitting if it is this many doubts from its start, or saves this share of the variance.
LIKELY, LEAST_SAVING = 2.0, 0.005
_FARTHEST_SHIFT = 10
_LEAST_STRETCHES, _MOST_STRETCHES, _LEAST_ROWS = 15, 60, 20
_DEVIATION_OF_MEDIAN = 1.4826


def weights_from(errors: Array, load: Array) -> Array:
    """By the scatter at each load, which is taken to be linear in it."""
    size = abs(errors)
    if not size.any():
        return np.ones(len(errors))
    thirds = np.array_split(np.argsort(load), 3)
    loads, scatters = ([np.median(values[third]) for third in thirds] for values in (load, size))
    scatter = np.interp(load, loads, scatters)
    scatter = np.maximum(scatter, max(scatter.max() / MOST_WEIGHT_RATIO, 1e-3 * size.max()))
    limit = OUTLIER * _DEVIATION_OF_MEDIAN * scatter
    return np.asarray(np.sqrt(limit / np.maximum(limit, size)) * scatter.mean() / scatter)


def _stretch_sums(values: Array) -> Array:
    """Sums over consecutive rows; none if there are too few rows to tell anything by."""
    if (count := min(_MOST_STRETCHES, len(values) // _LEAST_ROWS)) < _LEAST_STRETCHES:
        return values[:0]
    return np.add.reduceat(values, np.linspace(0, len(values), count, False, dtype=int))


def _covariance(normal: Array) -> Array:
    """For a noise of 1. What the data do not fix at all comes out huge."""
    strengths, directions = np.linalg.eigh(normal)
    floor = 1e-15 * strengths.max(initial=0) + 1e-100
    return np.asarray(directions / np.maximum(strengths, floor) @ directions.T)


def _spread(covariance: Array, noise: float, scores: Array) -> Array:
    """The larger of the deviations for independent errors, and for errors that run in stretches.

    A rig's errors last for a sweep or more, so that its many rows say less than their count does.
    """
    independent = noise * np.sqrt(covariance.diagonal())
    return np.asarray(np.maximum(independent, np.linalg.norm(scores @ covariance, axis=0)))


def _linearised(problem: Problem, point: Array) -> tuple[Array, Array, Array]:
    """The slopes, the residuals, and each stretch's push on each coefficient."""
    slopes, residuals = problem.slopes(point), problem.residuals(point)
    return slopes, residuals, _stretch_sums(slopes * residuals[:, None])


def _noise(residuals: Array, unknowns: int) -> float:
    return float(np.sqrt(residuals @ residuals / max(1, len(residuals) - unknowns)))


def unfit_terms(problem: Problem, point: Array, anchor: Array) -> dict[int, bool]:
    """The optional terms to leave at their start, by index, each with whether the data fix it.

    Some cannot be fixed beside the terms before them. The others are fixed well enough, but not
    told from their start, so that fitting them would only follow the noise.
    """
    slopes, residuals, scores = _linearised(problem, point)
    normal, noise = slopes.T @ slopes, _noise(residuals, len(point))
    noise = max(noise, 1e-6 * abs(problem.data).max())
    pushes = slopes.T @ (slopes @ (point - anchor) - residuals)

    def solved(terms: list[int]) -> tuple[Array, Array, Array]:
        """Each term's distance from its start, its doubt, and the share of error that it saves."""
        covariance = _covariance(normal[np.ix_(terms, terms)])
        shifts = abs(covariance @ pushes[terms])
        savings = shifts**2 / covariance.diagonal() / (noise**2 * len(residuals))
        return shifts, _spread(covariance, noise, scores[:, terms]), savings

    optional = problem.part("optional") > 0
    free, unfit = np.flatnonzero(~optional).tolist(), {}
    for term in np.flatnonzero(optional).tolist():
        shift, doubt, _ = (values[-1] for values in solved([*free, term]))
        is_fixed = doubt < FIXABLE_SHARE or SURE * doubt < min(shift, _FARTHEST_SHIFT)
        if is_fixed and 2 * len(free) < len(residuals):
            free.append(term)
        else:
            unfit[term] = False
    while free:
        shifts, doubts, savings = solved(free)
        idle = optional[free] & (shifts < LIKELY * doubts) & (savings < LEAST_SAVING)
        if not idle.any():
            break
        weakest = int(np.where(idle, shifts / doubts, np.inf).argmin())
        unfit[free.pop(weakest)] = True
    return unfit


def deviations(problem: Problem, point: Array, rivals: list[Array], least_noise: float) -> Array:
    """Each coefficient's standard deviation: at the data's noise, and at `least_noise` if more."""
    slopes, residuals, scores = _linearised(problem, point)
    covariance, noise = _covariance(slopes.T @ slopes), _noise(residuals, len(point))
    noises = np.array([noise, max(noise, least_noise)])
    found = np.array([_spread(covariance, level, scores) for level in noises])
    found[:, np.sqrt(covariance.diagonal()) * abs(problem.data).max() > 1e5] = np.inf
    # The best fits lie along a curved valley, so other starts may end far away and fit as well.
    for rival in rivals:
        excess = np.sum(problem.residuals(rival) ** 2) - residuals @ residuals
        within_two_deviations = excess <= (2 * noises[:, None]) ** 2
        found = np.maximum(found, within_two_deviations * abs(rival - point) / 2)
    return found
