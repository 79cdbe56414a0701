"""The whole calibration: a fit to every log at once, and what it leaves in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...config.car.inputs import Table
from ...config.config import Config
from ...config.load import Source, load
from ...declarations.block import Array
from ...declarations.methods import COMPILED
from ...errors import InputError
from ...results.config_file import check_config_destination, save_config
from ...results.files import Destination
from ...results.names import listed
from ...results.remarks import remarks_on
from ..candidates import run_anyway
from ..search import ACTIVE
from .fit import Fit, best_fit
from .noise import Noise
from .replay import Replay
from .uncertainty import Estimate, uncertainty
from .unknowns import Unknown, read_unknowns, started_signal

# The logs say next to nothing of a key whose interval covers this share of its range.
UNFIXED = 0.8


@dataclass(frozen=True, eq=False)
class FittedLog:
    """One signal of one run, counted from 1, on the samples by which it was judged."""

    run: int
    signal: str
    rmse: float
    samples: int
    samples_in_log: int
    pattern: str | None
    """How its residual differs from noise, if it does."""
    axis: str
    knots: Array = field(repr=False)
    measured: Array = field(repr=False)
    fitted: Array = field(repr=False)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`estimates` are rounded to their intervals. `parameters` and `configs` keep every digit."""

    estimates: dict[str, Estimate]
    parameters: dict[str, float]
    converged: bool
    confounded: list[list[str]]
    """Groups of keys that the logs cannot tell apart."""
    undetermined: list[str]
    """The keys whose intervals cover most of their bounds."""
    at_bound: dict[str, str]
    """For each key that ended on a bound, "lower" or "upper"."""
    logs: list[FittedLog]
    unknowns: Sequence[Unknown] = field(repr=False)
    configs: list[Config] = field(repr=False)
    """The calibrated car on each run."""
    run_remarks: list[str] = field(default_factory=list, repr=False)

    @property
    def config(self) -> Config:
        """The calibrated car on its first run."""
        return self.configs[0]

    @property
    def doubts(self) -> list[str]:
        """Which keys the logs did not fix."""
        doubts = [
            f"The logs cannot tell apart {listed(keys)}: a change in one can make up for another. "
            "Measure one of them, or add another signal or a different run."
            for keys in self.confounded
        ]
        if self.undetermined:
            doubts.append(f"The logs do not fix {listed(self.undetermined)} within the bounds.")
        return doubts

    @property
    def remarks(self) -> list[str]:
        """What to know before trusting the values, `doubts` included, in words."""
        remarks = [] if self.converged else ["The fit did not converge. Narrow the bounds."]
        remarks += self.doubts
        remarks += [
            f"{key} ended on its {side} bound."
            + ("" if key in self.undetermined else " Widen that, or look for what else is wrong.")
            for key, side in self.at_bound.items()
        ]
        remarks += [
            f"{_in_run(log.run, self.configs)}The residual of {log.signal} is not noise: "
            f"{log.pattern}. The model misses something, so the values may be biased."
            for log in self.logs
            if log.pattern
        ]
        for start in self.unknowns:
            if others := [name for name in start.moves if name != started_signal(start.key)]:
                remarks.append(f"{start.name} holds for {listed(others)} too, from the same file.")
        return remarks + self.run_remarks

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write a YAML config for each run: NAME.yaml, then NAME-2.yaml and so on."""
        paths = config_paths(path, len(self.configs), force)
        for config, destination in zip(self.configs, paths, strict=True):
            save_config(config, destination, force)


def config_paths(path: Destination, runs: int, force: bool) -> list[Path]:
    """Where each run's config goes, if nothing is in the way."""
    check_config_destination(first := Path(path), force)
    others = [first.with_stem(f"{first.stem}-{run + 1}") for run in range(1, runs)]
    for other in others:
        check_config_destination(other, force)
    return [first, *others]


def _in_run(run: int, configs: Sequence[Config]) -> str:
    return f"Run {run}: " if len(configs) > 1 else ""


def _fitted_log(run: int, signal: str, log: Table, mask: Any, residual: Array) -> FittedLog:
    knots, measured = log.knots[mask], log.values[mask]
    noise = Noise(Table(log.axis, knots, measured), residual)
    summary = noise.rms, len(knots), len(mask), noise.pattern()
    return FittedLog(run, signal, *summary, log.axis, knots, measured, measured + residual)


def _fitted_logs(fit: Fit, noises: Sequence[Noise], configs: Sequence[Config]) -> list[FittedLog]:
    """On the calibrated configs' clocks, which a fitted start has moved."""
    residuals = (noise.residual for noise in noises)
    return [
        _fitted_log(run, signal, config.measured[signal], mask, next(residuals))
        for run, (config, window) in enumerate(zip(configs, fit.misfit.windows, strict=True), 1)
        for signal, mask in window.items()
    ]


def assess(fit: Fit, configs: Sequence[Config]) -> Calibration:
    """What a fit of these configs' logs found, and how sure that is."""
    misfit, point, unknowns = fit.misfit, fit.point, fit.misfit.replays[0].unknowns
    names, noises = [unknown.name for unknown in unknowns], misfit.noises(point)
    doubt = uncertainty(noises, misfit.linearised(point)[1])
    # Least squares only ever nears a bound.
    bounded = abs(point - point.round()) <= np.minimum(ACTIVE, 0.05 * doubt.reach + 1e-8)
    ends = np.array([point - doubt.reach, point + doubt.reach]).clip(0, 1)
    values, (lows, highs) = misfit.values_at(point), misfit.values_at(ends)
    unfixed = ends[1] - ends[0] > UNFIXED
    fitted = [Replay(config, unknowns, run).config_at(values) for run, config in enumerate(configs)]
    return Calibration(
        estimates=dict(zip(names, map(Estimate.rounded, values, lows, highs), strict=True)),
        parameters=dict(zip(names, values.tolist(), strict=True)),
        converged=bool(fit.converged),
        confounded=[[names[i] for i in group] for group in doubt.confounded],
        undetermined=[names[i] for i in np.flatnonzero(unfixed)],
        at_bound={
            names[i]: "upper" if point[i] > 0.5 else "lower" for i in np.flatnonzero(bounded)
        },
        logs=_fitted_logs(fit, noises, fitted),
        unknowns=unknowns,
        configs=fitted,
    )


def calibrate(
    config: Source | Sequence[Source], vary: Mapping[str, Any], *, seed: int = 0, workers: int = 1
) -> Calibration:
    """Fit `vary`, which maps keys to (low, high), to every log under `measured`.

    `config` may be a list, with one config for each run of a car. A key then holds for all of
    them, and "initial.speed@2" for the second alone. "measured.speed.start" fits a log's start.
    """
    several = isinstance(config, Sequence) and not isinstance(config, str)
    sources: Any = config if several else [config]
    configs = [load(source) for source in sources]
    if not configs:
        raise InputError("there is no config to calibrate")
    for run, one in enumerate(configs, 1):
        if not one.measured:
            whose = f"the config of run {run}" if len(configs) > 1 else "the config"
            raise InputError(f"{whose} has no log to fit. Add one under `measured`.")
    unknowns = read_unknowns(configs, vary)
    replays = [Replay(one, unknowns, run) for run, one in enumerate(configs)]
    calibration = assess(best_fit(replays, seed, workers), configs)
    remarks = [
        _in_run(run, configs) + remark
        for run, one in enumerate(calibration.configs, 1)
        for remark in remarks_on(run_anyway(one.with_values({"solver.method": COMPILED})))
    ]
    return replace(calibration, run_remarks=remarks)
