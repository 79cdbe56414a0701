"""How far a fit's values can be trusted, from its residuals and their slopes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...declarations.block import Array
from .noise import Noise

CONFIDENCE = 0.95
# Of a blend of keys, each scaled to an effect of 1. Under the first its effect is too weak to tell
# the keys apart, and under the second it is only the error of the differences.
WEAK, NONE = 0.05, 1e-4
# A key is part of a blend from this share up, and matters if its interval reaches this share of
# its range to either side.
PART, LOOSE = 0.15, 0.02
# In ranges: the reach of a blend with no effect, and the most that the bounds leave of it. That is
# above 1, since a fit may end at one corner of the bounds with the truth at another.
FREE, FARTHEST = 100.0, 2.0
LEAST_DEGREES_OF_FREEDOM, LEAST_NOISE_LEFT = 2.0, 0.1


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval within the bounds, rounded to two digits of that interval."""

    value: float
    low: float
    high: float
    decimals: int

    @classmethod
    def rounded(cls, value: float, low: float, high: float) -> Self:
        reach = max(high - value, value - low, 1e-12 * abs(value), 1e-300)
        decimals = 1 - math.floor(math.log10(reach))
        value, low, high = (round(float(x), decimals) + 0.0 for x in (value, low, high))
        return cls(value, low, high, decimals)

    @property
    def value_text(self) -> str:
        """The value, to `decimals` places."""
        return f"{self.value:.{max(self.decimals, 0)}f}"

    @property
    def interval_text(self) -> str:
        """The interval, as in "0.81 to 0.84"."""
        return " to ".join(f"{end:.{max(self.decimals, 0)}f}" for end in (self.low, self.high))


@dataclass(frozen=True, eq=False)
class Uncertainty:
    reach: Array
    """Half of each unknown's interval, as a share of its range."""
    confounded: list[list[int]]
    """Groups of unknowns whose effects on the logs can stand in for each other."""


def _confounded(weak_blends: Array, reach: Array) -> list[list[int]]:
    # The projection onto the weak blends, since any mix of them is weak too.
    linked = (abs(weak_blends.T @ weak_blends) > PART**2) & np.outer(reach > LOOSE, reach > LOOSE)
    joined = np.linalg.matrix_power(linked, len(reach))
    groups = dict.fromkeys(tuple(np.flatnonzero(row).tolist()) for row in joined)
    return [list(group) for group in groups if len(group) > 1]


def _reaches(noises: Sequence[Noise], responses: Array, leverage: Array) -> Array:
    """The covariance of `responses.T @ weighted noise`, scaled so that it gives the intervals."""
    from scipy.special import stdtrit

    covariances, freedoms = [], []
    splits = np.cumsum([len(noise.residual) for noise in noises])[:-1]
    logs = zip(noises, np.split(responses, splits), np.split(leverage, splits), strict=True)
    for noise, response, pull in logs:
        # The fit has taken up some of the noise: one independent sample for each key that it fixes.
        left = max(1 - pull.sum() / noise.independent_samples, LEAST_NOISE_LEFT)
        covariances.append(noise.covariance_along(noise.weight * response) / left)
        freedoms.append(max(left * noise.degrees_of_freedom, LEAST_DEGREES_OF_FREEDOM))
    # Welch and Satterthwaite's degrees of freedom, for a sum of estimated variances.
    shares = np.diagonal(covariances, axis1=1, axis2=2) / np.diag(sum(covariances))
    student = stdtrit(1 / (np.reciprocal(freedoms) @ shares**2), (1 + CONFIDENCE) / 2)
    return np.asarray(np.outer(student, student) * sum(covariances))


def uncertainty(noises: Sequence[Noise], slopes: Array) -> Uncertainty:
    """The sandwich covariance of weighted least squares, with each log's own autocovariance."""
    weights = np.concatenate([np.full(len(noise.residual), noise.weight) for noise in noises])
    sizes = np.linalg.norm(weights[:, None] * slopes, axis=0)
    felt = sizes > 0
    # Each unknown's slopes are scaled to 1, so that the singular values compare blends of them.
    scaled = weights[:, None] * slopes[:, felt] / sizes[felt]
    directions, effects, blends = np.linalg.svd(scaled, full_matrices=False)
    responses = (directions / effects.clip(NONE)) @ blends / sizes[felt]
    reaches = _reaches(noises, responses, (directions**2).sum(axis=1))
    for unseen in blends[effects < NONE] / sizes[felt]:
        reaches += FREE**2 * np.outer(unseen, unseen) / (unseen @ unseen)
    # A key can make up for another only as far as its bounds allow.
    bounded = np.linalg.solve(np.eye(len(reaches)) + reaches / FARTHEST**2, reaches)
    reach, weak = np.ones(len(sizes)), np.zeros(((effects < WEAK).sum(), len(sizes)))
    reach[felt], weak[:, felt] = np.sqrt(abs(np.diag(bounded))), blends[effects < WEAK]
    return Uncertainty(reach, _confounded(weak, reach))
