"""Errors against measured logs, taken at the logs' own times."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..config.car.inputs import Table
from ..declarations.block import Array
from ..declarations.outputs import FAILED


def with_logged_times(grid: Array, logs: Mapping[str, Table], end: float) -> Array:
    if not logs:
        return grid
    times = np.unique(np.concatenate([grid, *(log.knots for log in logs.values())]))
    return times[(times >= 0) & (times <= end)]


def log_errors(
    logs: Mapping[str, Table], times: Array, signals: Mapping[str, Array], status: Any
) -> dict[str, Any]:
    """The RMS error of each signal, whose last axis is `times`, over the samples within its run."""
    found = {}
    for name, log in logs.items():
        inside = (log.knots >= 0) & (log.knots <= times[-1])
        errors = signals[name][..., np.searchsorted(times, log.knots[inside])] - log.values[inside]
        with np.errstate(invalid="ignore"):
            mean_square = np.nansum(errors**2, axis=-1) / np.isfinite(errors).sum(axis=-1)
        found[f"rmse_{name}"] = np.where(status == FAILED, np.nan, np.sqrt(mean_square))
    return found
