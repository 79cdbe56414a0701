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
LEAST_DEGREES_OF_FREEDOM = 2.0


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


def uncertainty(noises: Sequence[Noise], slopes: Array) -> Uncertainty:
    """The sandwich covariance of weighted least squares, with each log's own autocovariance."""
    from scipy.special import stdtrit

    counts = [len(noise.residual) for noise in noises]
    weighted = slopes * np.repeat([noise.weight for noise in noises], counts)[:, None]
    sizes = np.linalg.norm(weighted, axis=0)
    idle = sizes == 0
    # Each unknown's slopes are scaled to 1, so that the singular values compare blends of them.
    directions, effects, blends = np.linalg.svd(weighted[:, ~idle] / sizes[~idle], False)
    responses = np.zeros((len(slopes), len(sizes)))
    responses[:, ~idle] = (directions / effects.clip(NONE)) @ blends / sizes[~idle]

    variances, imprecision = np.zeros(len(sizes)), np.zeros(len(sizes))
    splits = np.cumsum(counts)[:-1]
    logs = zip(noises, np.split(responses, splits), np.split(directions, splits), strict=True)
    for noise, response, direction in logs:
        # The fit has taken up some of the noise: one independent sample for each key that it fixes.
        left = max(1 - (direction**2).sum() / noise.independent_samples, 0.1)
        variance = np.diag(noise.covariance_along(noise.weight * response)) / left
        variances += variance
        imprecision += variance**2 / max(left * noise.degrees_of_freedom, LEAST_DEGREES_OF_FREEDOM)
    # Welch and Satterthwaite's degrees of freedom, for a sum of estimated variances.
    freedom = variances[~idle] ** 2 / imprecision[~idle]
    reach = np.full(len(sizes), np.inf)
    fitted = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variances[~idle])
    reach[~idle] = np.where((abs(blends[effects < NONE]) > PART).any(axis=0), np.inf, fitted)
    weak = np.zeros(((effects < WEAK).sum(), len(sizes)))
    weak[:, ~idle] = blends[effects < WEAK]
    return Uncertainty(reach, _confounded(weak, reach))
