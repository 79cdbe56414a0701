"""Comparing runs that cover different shares of a log.

A run that stops early has a small RMS error, since it is compared on little. So the samples on
which to judge are those of the run that explains most of the log.
"""

from typing import Any

import numpy as np

from ..config.car.inputs import Table
from ..declarations.outputs import ended_well
from .batch import Batch

# Of a log's size: errors smaller than this are all as good as each other.
EXACT = 1e-4
# For each sample, so that among runs that explain nothing the longest is best.
LEAST_CREDIT = 0.05
# A sweep's case is ranked if it rests on this share of the best-explaining case's samples.
COMPARABLE = 0.9


def explained(log: Table, samples: Any, variance: Any, mean_square_error: Any) -> Any:
    """How much likelier, as a logarithm, a run makes the samples it covers than their mean does."""
    floor = EXACT**2 * np.mean(log.values**2) + np.finfo(float).tiny
    credit = (np.log(variance + floor) - np.log(mean_square_error + floor)) / 2
    return samples * np.fmax(credit, LEAST_CREDIT)


def comparable_samples(batch: Batch, signal: str) -> float:
    """The fewest samples on which a case's RMS error may be set against the others'."""
    log = batch.config.measured[signal]
    values = log.values[log.knots >= 0] if log.axis == "time" else log.values
    values, counts = values - values[0], np.arange(1, len(values) + 1)
    variances = np.cumsum(values**2) / counts - (np.cumsum(values) / counts) ** 2
    best = (0.0, 0)
    for cases in batch.slices():
        sound = ended_well(batch.part("status", cases))
        samples = np.where(sound, batch.part(f"samples_{signal}", cases), 0)
        errors = batch.part(f"rmse_{signal}", cases)
        scores = explained(log, samples, variances[samples - 1].clip(0), errors**2)
        best = max(best, (scores.max(), samples[scores.argmax()]))
    return COMPARABLE * best[1]
