"""A sweep's best cases."""

import numpy as np

from ..declarations.outputs import ended_well
from .batch import Batch
from .log_cover import comparable_samples


def headline(batch: Batch) -> tuple[str, int]:
    """The metric that a sweep is most likely about, and 1 if less of it is better, or −1."""
    for prefix in ("rmse_", "distance_to_0mps", "time_to_", "energy_per_distance"):
        for name in batch.metrics:
            if name.startswith(prefix):
                return name, 1
    return "end_speed", -1


def best_cases(batch: Batch, metric: str, sign: int, count: int) -> tuple[list[int], int]:
    """The best cases that neither failed nor lifted, and how many such cases lack the metric."""
    best: list[tuple[float, int]] = []
    lacking, signal = 0, metric.removeprefix("rmse_")
    least = comparable_samples(batch, signal) if f"samples_{signal}" in batch else 0
    for cases in batch.slices():
        sound, values = ended_well(batch.part("status", cases)), sign * batch.part(metric, cases)
        if least:
            values = np.where(batch.part(f"samples_{signal}", cases) >= least, values, np.nan)
        lacking += int((sound & np.isnan(values)).sum())
        ranked = np.flatnonzero(sound & ~np.isnan(values))
        if len(ranked) > count:
            ranked = ranked[np.argpartition(values[ranked], count)[:count]]
        best = sorted(
            [*best, *zip(values[ranked].tolist(), (ranked + cases.start).tolist(), strict=True)]
        )[:count]
    return [case for _, case in best], lacking
