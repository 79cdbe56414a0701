"""Which uncertain numbers matter: Sobol indices, with bootstrap intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..config.load import Source, load
from ..config.text.entry import canonical
from ..declarations.block import Array
from ..errors import InputError
from .progress import progress_bar
from .ranges import Ranges, read_ranges, reporting, solve_at

SAMPLES, FEWEST_SAMPLES, MOST_SAMPLES = 4096, 64, 2**20
CONFIDENCE, RESAMPLES = 0.95, 500
QUARTERS = 4


@dataclass(frozen=True)
class Index:
    """The share of the variance that a key causes alone, and with all its interactions."""

    first_order: float
    first_order_interval: tuple[float, float]
    total: float
    total_interval: tuple[float, float]


@dataclass(frozen=True)
class Gap:
    """Where in one key's range the cases with no value lie."""

    low: float
    high: float
    share_by_quarter: tuple[float, ...]


@dataclass(frozen=True)
class Sensitivity:
    """`indices` is ranked by total index. With `missing` cases, it holds only outside `gaps`."""

    metric: str
    cases: int
    samples_used: int
    """Those that have a value in all their cases, cut to a power of 2."""
    mean: float
    deviation: float
    """The metric's standard deviation."""
    indices: dict[str, Index]
    missing: int
    gaps: dict[str, Gap]


def _saltelli_points(ranges: Ranges, samples: int, seed: int) -> Array:
    """(block, key, sample): two independent blocks, then the first with one key of the second."""
    from scipy.stats import qmc

    count, (low, high) = len(ranges), np.array(list(ranges.values())).T[..., None]
    first, second = qmc.Sobol(2 * count, rng=seed).random(samples).T.reshape(2, count, samples)
    mixed = np.where(np.eye(count, dtype=bool)[..., None], second, first)
    return np.asarray(low + (high - low) * np.stack([first, second, *mixed]))


def _gaps(ranges: Ranges, points: Array, missing: Any) -> dict[str, Gap]:
    gaps = {}
    for i, (key, ends) in enumerate(ranges.items()):
        values, lost = points[:, i], points[:, i][missing]
        shares = np.histogram(lost, QUARTERS, ends)[0] / np.histogram(values, QUARTERS, ends)[0]
        gaps[key] = Gap(float(lost.min()), float(lost.max()), tuple(shares.tolist()))
    return gaps


def _indices(ranges: Ranges, values: Array, seed: int) -> dict[str, Index]:
    from scipy.stats import bootstrap, sobol_indices

    def statistic(chosen: Any) -> Array:
        # The metric goes in twice, since SciPy fails on one output with one key.
        f = values[:, None, chosen].repeat(2, axis=1)
        with np.errstate(invalid="ignore"):
            found = sobol_indices(func={"f_A": f[0], "f_B": f[1], "f_AB": f[2:]}, n=len(chosen))
        return np.append(found.first_order[0], found.total_order[0])

    everything = np.arange(values.shape[1])
    low, high = bootstrap(
        (everything,),
        statistic,
        n_resamples=RESAMPLES,
        batch=10,
        vectorized=False,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=seed,
    ).confidence_interval
    estimates = (
        (np.stack([statistic(everything), low, high], axis=1) + 0.0)
        .reshape(2, len(ranges), 3)
        .tolist()
    )
    indices = {
        key: Index(first[0], (first[1], first[2]), total[0], (total[1], total[2]))
        for key, first, total in zip(ranges, *estimates, strict=True)
    }
    return dict(sorted(indices.items(), key=lambda item: -item[1].total))


def sensitivity(
    config: Source,
    vary: Mapping[str, Any],
    metric: str,
    *,
    samples: int = SAMPLES,
    seed: int = 0,
    workers: int = 1,
) -> Sensitivity:
    """Rank the keys of `vary`, each uniform over its (low, high), by their effect on a metric.

    It runs samples × (keys + 2) cases. One that fails, lifts or misses its milestone has no value.
    """
    if not FEWEST_SAMPLES <= samples <= MOST_SAMPLES or samples & (samples - 1):
        raise InputError(
            f"samples = {samples}: must be a power of 2 from {FEWEST_SAMPLES} to {MOST_SAMPLES}"
        )
    metric, ranges = canonical(metric), read_ranges(vary)
    config, points = reporting(load(config), [metric]), _saltelli_points(ranges, samples, seed)
    values = np.empty((len(points), samples))
    with progress_bar(values.size, "cases") as advance:
        for i, block in enumerate(points):
            values[i] = solve_at(config, ranges, block, [metric], workers).sound(metric)
            advance(samples)

    missing = np.isnan(values)
    gaps = _gaps(ranges, points, missing) if missing.any() else {}
    complete = values[:, ~missing.any(axis=0)]
    if complete.shape[1] < FEWEST_SAMPLES:
        where = "; ".join(
            f"{key} from {gap.low:.4g} to {gap.high:.4g}" for key, gap in gaps.items()
        )
        raise InputError(
            f"{missing.sum():,} of {values.size:,} cases failed, lifted or have no {metric}, which "
            f"leaves too few. They lie at {where}. Narrow the ranges, or lengthen stop.time."
        )
    # The estimator takes a power of 2.
    complete = complete[:, : 2 ** int(np.log2(complete.shape[1]))]
    spread = float(complete[:2].mean()), float(complete[:2].std())
    return Sensitivity(
        metric,
        values.size,
        complete.shape[1],
        *spread,
        _indices(ranges, complete, seed),
        int(missing.sum()),
        gaps,
    )
