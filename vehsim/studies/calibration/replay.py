"""One logged run, driven again by candidate cars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...config.config import Config
from ...config.load import load_resolved
from ...config.output_sections import Output
from ...declarations.block import Array
from ...declarations.outputs import ended_well
from ...simulation.logs import Logs, at_samples, fine_times, logged_signals, with_logged_times
from ..candidates import solve_possible
from .unknowns import Unknown

Window = dict[str, Any]
"""For each logged signal, a mask of the samples on which candidates are judged."""

_STOPS = ("stop.distance", "stop.speed")
# Metres past the last sample of a log over distance, at which a replay may end.
RUN_OFF = 1.0


@dataclass(frozen=True, eq=False)
class Replay:
    """Points are (case, unknown), and results are (case, sample) for each logged signal."""

    config: Config
    unknowns: Sequence[Unknown]
    run: int = 0

    def _columns(self, points: Array) -> tuple[dict[str, Array], dict[str, Array]]:
        """The car's keys, and how much later than the config says each signal's log starts."""
        keys: dict[str, Array] = {}
        delays: dict[str, Array] = {}
        for unknown, column in zip(self.unknowns, points.T, strict=True):
            if self.run in unknown.runs:
                keys |= {} if unknown.moves else {unknown.key: column}
                delays |= dict.fromkeys(unknown.moves, column - unknown.given)
        return keys, delays

    def config_at(self, point: Array) -> Config:
        keys, delays = self._columns(point)
        logs = {
            name: replace(log, knots=log.knots - delays.get(name, 0.0))
            for name, log in self.config.measured.items()
        }
        overrides = {key: float(value) for key, value in keys.items()}
        return load_resolved(replace(self.config, measured=logs, design=None), overrides)

    def _last(self, logs: Logs, axis: str) -> float:
        """The latest time or place at which any candidate meets a sample."""
        delays = self._columns(np.array([unknown.low for unknown in self.unknowns]))[1]
        ends = (log.knots[-1] - delays.get(n, 0) for n, log in logs.items() if log.axis == axis)
        return float(max(ends, default=0.0))

    def _times(self, logs: Logs, end: float) -> Array:
        """A log that may move is met between rows, which must then be close."""
        moving = any(unknown.moves and self.run in unknown.runs for unknown in self.unknowns)
        times = with_logged_times(fine_times(end if moving else 0), logs, end)
        return Output(times=times).grid(end)

    @property
    def rows(self) -> int:
        """About how many a candidate's run keeps."""
        logs = self.config.measured
        samples = sum(len(log.knots) for log in logs.values())
        return samples + len(self._times(logs, self._without_stops(logs)["stop.time"]))

    def _sampled(
        self, config: Config, logs: Logs, points: Array
    ) -> tuple[dict[str, Array], dict[str, Array]]:
        """Each signal at its log's samples, with NaN outside a sound run; and the batch."""
        keys, delays = self._columns(points)
        # An optimisation may vary a stop, which a replay sets for itself.
        keys = {key: column for key, column in keys.items() if not key.startswith("stop.")}
        times = self._times(logs, config["stop.time"])
        config = replace(config, output=Output(times=times), measured={}, report={})
        solved = solve_possible(config, keys, len(points), signals=logged_signals(logs))
        sampled = {
            name: np.full((len(points), len(log.knots)), np.nan) for name, log in logs.items()
        }
        for case in np.flatnonzero(ended_well(solved["status"])):
            signals = {name: solved[name][case] for name in logged_signals(logs)}
            for name, log in logs.items():
                knots = log.knots - (delays[name][case] if name in delays else 0.0)
                sampled[name][case] = (
                    np.interp(knots, times, signals[name], left=np.nan, right=np.nan)
                    if log.axis == "time"
                    else at_samples(name, replace(log, knots=knots), times, signals)
                )
        return sampled, solved

    def within_runs(self, points: Array) -> dict[str, Array]:
        """Residuals of runs that keep their stops: NaN outside each run."""
        logs, config = self.config.measured, self.config
        if (
            all(log.axis == "time" for log in logs.values())
            and (end := self._last(logs, "time")) > 0
        ):
            config = config.with_values({"stop.time": min(config["stop.time"], end)})
        sampled = self._sampled(config, logs, points)[0]
        return {name: sampled[name] - log.values for name, log in logs.items()}

    def logs_in(self, window: Window) -> Logs:
        return {
            name: replace(log, knots=log.knots[window[name]], values=log.values[window[name]])
            for name, log in self.config.measured.items()
            if name in window
        }

    def _without_stops(self, logs: Logs) -> Config:
        values = {key: value for key, value in self.config.values.items() if key not in _STOPS}
        axes, end = {log.axis for log in logs.values()}, self._last(logs, "time")
        values["stop.time"] = max(end, values["stop.time"]) if "distance" in axes else end
        if axes == {"distance"}:
            values["stop.distance"] = self._last(logs, "distance") + RUN_OFF
        return replace(self.config, values=values)

    def residuals(self, points: Array, window: Window) -> dict[str, Array]:
        """On every sample of a window, since the cars drive on through their stops.

        A car holds its first values before it starts, and its last at places that it never reaches.
        One that fails, lifts or is impossible has NaN.
        """
        logs = self.logs_in(window)
        sampled, solved = self._sampled(self._without_stops(logs), logs, points)
        sound = ended_well(solved["status"])
        for name, values in sampled.items():
            for case in np.flatnonzero(sound & np.isnan(values).any(axis=1)):
                signal, missing = solved[name][case], np.isnan(values[case])
                early = np.arange(len(missing)) < missing.argmin()
                values[case, missing] = signal[~np.isnan(signal)][-1]
                values[case, early] = signal[0]
        return {name: sampled[name] - log.values for name, log in logs.items()}

    def with_solver(self, settings: Mapping[str, Any]) -> "Replay":
        return replace(self, config=self.config.with_values(settings))
