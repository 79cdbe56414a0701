"""Finding the best point, and the samples on which every candidate is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...declarations.block import Array
from ...declarations.methods import COMPILED
from ...errors import InputError
from ...results.log_cover import explained
from ...results.names import LEAST_SAMPLES
from ..candidates import in_parts
from ..search import INFEASIBLE, Search
from .noise import Noise
from .replay import Replay, Window
from .unknowns import bounds_of

SURVEY, STARTS, MOST_STEPS, MOST_ROUNDS = 512, 4, 100, 8
# Differences are taken over this share of each range, on runs at least this accurate.
NUDGE, RTOL = 1e-4, 1e-8
# Two descents found the same minimum if their likelihoods' logarithms differ by less than this.
SAME_MINIMUM = 1.0
# Weights have settled once none changes by this share.
SETTLED = 0.05


@dataclass(frozen=True, eq=False)
class Misfit:
    """Several runs' residuals on fixed samples. Points are in shares of each unknown's range."""

    replays: Sequence[Replay]
    windows: Sequence[Window] = ()

    def values_at(self, points: Array) -> Array:
        low, high = bounds_of(self.replays[0].unknowns)
        return np.asarray(np.clip(low * (1 - points) + high * points, low, high))

    def explained(self, points: Array) -> Array:
        """How much of the logs each point's runs explain before they stop."""
        total = np.zeros(len(points))
        for replay in self.replays:
            for name, residuals in replay.within_runs(self.values_at(points)).items():
                log, covered = replay.config.measured[name], np.isfinite(residuals)
                counts = covered.sum(axis=1)
                shares = covered / np.maximum(counts, 1)[:, None]
                values = log.values - log.values.mean()
                variances = (shares @ values**2 - (shares @ values) ** 2).clip(0)
                total += explained(log, counts, variances, np.nansum(shares * residuals**2, axis=1))
        return total

    def on_runs_of(self, point: Array) -> "Misfit":
        """With the samples that lie within one point's runs."""
        runs = (replay.within_runs(self.values_at(point[None])) for replay in self.replays)
        return replace(self, windows=[{n: np.isfinite(r[0]) for n, r in x.items()} for x in runs])

    @property
    def counts(self) -> list[int]:
        return [int(mask.sum()) for window in self.windows for mask in window.values()]

    def residuals(self, points: Array) -> list[Array]:
        """(case, sample) for each log of each run."""
        runs = zip(self.replays, self.windows, strict=True)
        values = self.values_at(points)
        return [r for replay, window in runs for r in replay.residuals(values, window).values()]

    def noises(self, point: Array) -> list[Noise]:
        runs = zip(self.replays, self.windows, strict=True)
        logs = [log for replay, window in runs for log in replay.logs_in(window).values()]
        return [Noise(log, r[0]) for log, r in zip(logs, self.residuals(point[None]), strict=True)]

    def cost(self, points: Array) -> Any:
        """Minus the likelihood's logarithm, if each log has white noise of its own size."""
        tiny = np.finfo(float).tiny
        costs = [
            r.shape[1] / 2 * np.log((r**2).mean(axis=1) + tiny) for r in self.residuals(points)
        ]
        return np.nan_to_num(sum(costs), nan=INFEASIBLE)

    def linearised(self, point: Array) -> tuple[Array, Array]:
        """All residuals, and their slopes as (sample, unknown), from one batch for each run."""
        nudges = NUDGE * np.eye(len(point))
        points = np.vstack([point, point + nudges, point - nudges]).clip(0, 1)
        residuals = np.hstack(self.residuals(points))
        # Beside a lift or an impossible car, the difference is one-sided.
        lost = np.isnan(residuals).any(axis=1)
        points[lost], residuals[lost] = points[0], residuals[0]
        (above, below), (at_above, at_below) = np.split(points[1:], 2), np.split(residuals[1:], 2)
        spans = np.diag(above - below)
        return residuals[0], (at_above - at_below).T / np.where(spans > 0, spans, np.inf)


@dataclass(frozen=True, eq=False)
class Fit:
    misfit: Misfit
    point: Array
    converged: bool


def _weights(misfit: Misfit, point: Array) -> Array:
    return np.array([noise.weight for noise in misfit.noises(point)])


def _descend(misfit: Misfit, start: Array, weights: Array) -> Fit:
    from scipy.optimize import least_squares

    by_sample = np.repeat(weights, misfit.counts)
    # SciPy's first step is as long as the point is far from 0, so its bounds here are 1 and 2.
    at = lru_cache(1)(lambda *point: misfit.linearised(np.array(point) - 1))
    if not np.isfinite(by_sample * at(*(start + 1))[0]).all():
        return Fit(misfit, start, False)
    result = least_squares(
        lambda point: by_sample * at(*point)[0],
        start + 1,
        lambda point: by_sample[:, None] * at(*point)[1],
        bounds=(1, 2),
        ftol=1e-6,
        xtol=1e-9,
        max_nfev=MOST_STEPS,
    )
    return Fit(misfit, result.x - 1, result.success)


def _settle(fit: Fit, most_explained: float) -> Fit:
    """Fit again on the winner's own samples, and weighted by its residuals, until both hold."""
    weights = None
    for _ in range(MOST_ROUNDS):
        misfit = fit.misfit.on_runs_of(fit.point)
        # A winner that stops at once, by a hair, must not take the samples with it.
        if min(misfit.counts) < LEAST_SAMPLES or (
            misfit.explained(fit.point[None])[0] < most_explained / 2
        ):
            misfit = fit.misfit
        earlier, weights = weights, _weights(misfit, fit.point)
        same_weights = earlier is not None and np.allclose(weights, earlier, SETTLED, 0)
        if same_weights and misfit.counts == fit.misfit.counts:
            break
        fit = _descend(misfit, fit.point, weights)
    return fit


def _check_samples(misfit: Misfit, unknowns: int) -> None:
    for run, window in enumerate(misfit.windows, 1):
        for name, mask in window.items():
            if mask.sum() < LEAST_SAMPLES:
                where = f" in run {run}" if len(misfit.windows) > 1 else ""
                raise InputError(
                    f"within the bounds, no car meets {LEAST_SAMPLES} samples of measured.{name}"
                    f"{where}. Check its `start`, and that the car neither stops nor lifts at once."
                )
    if sum(misfit.counts) <= unknowns:
        raise InputError(f"{sum(misfit.counts)} samples cannot fix {unknowns} keys. Vary fewer.")


def best_fit(replays: Sequence[Replay], seed: int, workers: int) -> Fit:
    """Least squares from a survey's best points; and evolution, if they lead to different ends."""
    unknowns = replays[0].unknowns
    low, high = np.zeros(len(unknowns)), np.ones(len(unknowns))
    given = np.array([(u.given - u.low) / (u.high - u.low) for u in unknowns])
    # Not Sobol points, since importing them takes longer than most fits.
    survey = np.random.default_rng(seed).random((SURVEY, len(unknowns)))
    survey[0] = np.nan_to_num(given).clip(0, 1)
    rough = Misfit([replay.with_solver({"solver.method": COMPILED}) for replay in replays])
    rtol = min(replay.config["solver.rtol"] or RTOL for replay in replays)
    fine = Misfit([r.with_solver({"solver.rtol": min(rtol, RTOL)}) for r in rough.replays])

    def in_batches(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
        rows = max(replay.rows for replay in replays)
        return lambda points: np.concatenate(in_parts(function, points, workers, rows))

    scores = in_batches(rough.explained)(survey)
    order = np.argsort(-scores, kind="stable")
    misfit = fine.on_runs_of(survey[order[0]])
    _check_samples(misfit, len(unknowns))
    rough = replace(rough, windows=misfit.windows)
    costs = in_batches(rough.cost)(survey[order[: SURVEY // 8]])
    starts = survey[order[np.argsort(costs, kind="stable")[:STARTS]]]
    fits = [_descend(misfit, start, _weights(misfit, start)) for start in starts]
    if len(misfit.counts) > 1:
        # Far from the minimum, a residual is no measure of a log's noise.
        fits = [_descend(misfit, fit.point, _weights(misfit, fit.point)) for fit in fits]
    costs = misfit.cost(np.array([fit.point for fit in fits]))
    fit, searched = fits[costs.argmin()], True
    if (costs < min(costs.min() + SAME_MINIMUM, INFEASIBLE)).sum() < 2:
        search = Search(in_batches(rough.cost), low, high)
        searched = search.evolve(np.vstack([survey, fit.point]), seed)
        if not len(points := search.ranked()[0]):
            raise InputError("every car within the bounds fails or lifts before its log ends")
        fit = replace(fit, point=points[0])
    fit = _settle(fit, scores.max())
    return replace(fit, converged=fit.converged and searched)
