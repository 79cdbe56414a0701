"""A run's signals at the samples of measured logs, and its errors against them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..config.car.inputs import Table
from ..declarations.block import Array
from ..declarations.outputs import FAILED
from ..results.names import LEAST_SAMPLES

Logs = Mapping[str, Table]

# Rows between which a run is interpolated: seconds apart, up to each time. Later, 0.01% apart.
FINE_SPACINGS = {20.0: 0.002, 2000.0: 0.01}
# In rows past a run's last. The run ends within one, and a sample may lie a rounding beyond that.
REACH = 2.0


def fine_times(end: float) -> Array:
    """They depend on no other case, so that a case in a batch equals that case alone."""
    parts, start = [], 0.0
    for stop, spacing in FINE_SPACINGS.items():
        parts.append(np.arange(start, min(stop, end + spacing), spacing))
        start = stop
    parts.append(start * np.exp(np.arange(0, np.log(max(end / start, 1)), 1e-4)))
    times = np.concatenate(parts)
    return times[times <= end]


def with_logged_times(grid: Array, logs: Logs, end: float) -> Array:
    """The times at which to keep a run, in order to compare it with the logs."""
    if not logs:
        return grid
    needed = (log.knots if log.axis == "time" else fine_times(end) for log in logs.values())
    times = np.unique(np.concatenate([grid, *needed, [end]]))
    return times[(times >= 0) & (times <= end)]


def logged_signals(logs: Logs) -> list[str]:
    """The signals to keep, in order to compare a run with the logs."""
    over_distance = any(log.axis == "distance" for log in logs.values())
    return list(dict.fromkeys([*logs, *(("position", "speed") if over_distance else ())]))


def log_metrics(logs: Logs) -> dict[str, type]:
    """The name and type of each metric that the logs give."""
    kinds = {"rmse": float, "samples": int}
    return {f"{kind}_{name}": kinds[kind] for name in logs for kind in kinds}


def _on_passing(places: Array, position: Array, speed: Array, signal: Array) -> Array:
    """One run's signal where it first reaches each place."""
    count = np.count_nonzero(~np.isnan(position))
    if count < 2:
        return np.full(len(places), np.nan)
    after = np.searchsorted(np.maximum.accumulate(position[:count]), places).clip(1, count - 1)
    (x0, x1), (v0, v1), (first, last) = (
        column[[after - 1, after]] for column in (position, speed, signal)
    )
    with np.errstate(all="ignore"):
        of_distance = np.where(places == x0, 0.0, (places - x0) / (x1 - x0))
        # At a steady acceleration, the square of the speed is linear in distance.
        passing = np.sqrt(np.maximum(v0**2 + of_distance * (v1**2 - v0**2), 0))
        of_time = np.where(
            (v0 >= 0) & (v1 >= 0) & (v0 + passing > 0),
            of_distance * (v0 + v1) / (v0 + passing),
            of_distance,
        )
        reached = (places >= position[0]) & (of_time >= 0) & (of_time <= 1 + REACH)
        return np.where(reached, first + of_time * (last - first), np.nan)


def at_samples(name: str, log: Table, times: Array, signals: Mapping[str, Array]) -> Array:
    """A signal, whose last axis is `times`, at each sample of its log; NaN outside its run."""
    signal = signals[name]
    if log.axis == "time":
        rows = np.searchsorted(times, log.knots).clip(max=len(times) - 1)
        return np.where(times[rows] == log.knots, signal[..., rows], np.nan)
    # Rows kept for other reasons would make the answer depend on the output's grid.
    rows = np.searchsorted(times, fine_times(times[-1]))
    runs = (np.atleast_2d(signals[column]) for column in ("position", "speed", name))
    found = [_on_passing(log.knots, *(s[rows] for s in run)) for run in zip(*runs, strict=True)]
    return np.reshape(found, (*signal.shape[:-1], len(log.knots)))


def log_errors(
    logs: Logs, times: Array, signals: Mapping[str, Array], status: Any
) -> dict[str, Any]:
    """Each signal's RMS error over the samples within its run, and how many those are."""
    found = {}
    for name, log in logs.items():
        if log.axis == "time":
            # A batch has room for the samples within its times, and a log may be far longer.
            inside = (log.knots >= 0) & (log.knots <= times[-1])
            log = Table(log.axis, log.knots[inside], log.values[inside])
        errors = at_samples(name, log, times, signals) - log.values
        samples = np.where(status == FAILED, 0, np.isfinite(errors).sum(axis=-1))
        mean_square = np.nansum(errors**2, axis=-1) / np.maximum(samples, 1)
        found[f"rmse_{name}"] = np.where(samples < LEAST_SAMPLES, np.nan, np.sqrt(mean_square))
        found[f"samples_{name}"] = samples
    return found
