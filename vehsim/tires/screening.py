"""What a rough fit shows of a run's faults: lag, and sweeps that disagree with their repeats."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ..declarations.block import Array
from .problem import rms
from .rig.quantities import FORCE_OF, Rows, take
from .rig.sweeps import Sweep, without

Predict = Callable[[str, Rows], Array]
"""A rough fit's value of one force at some rows."""

# Repeats may differ in grip by three times the scatter of all sweeps, kept within these shares.
LEAST_TOLERANCE, MOST_TOLERANCE = 0.03, 0.06
# A sweep is also out if it is this many times as far from the fit as its best repeat.
MOST_ERROR_RATIO = 2.5
# A lag is believed if it takes this share off the error. It is sought up to this share of a sweep.
LEAST_GAIN_OF_LAG, LONGEST_LAG = 0.03, 0.05
_LAG_POINTS = 3000


def _condition(sweep: Sweep) -> tuple[Any, ...]:
    return sweep.slip, *sweep.held.values()


def _opening(rows: Rows, sweeps: list[Sweep]) -> list[Sweep]:
    """The sweeps with which each file begins, before any set point changes."""
    by_file = groupby(sweeps, lambda sweep: rows["file"][sweep.rows.start])
    return [sweep for _, own in by_file for sweep in next(groupby(own, _condition))[1]]


def _is_among(sweep: Sweep, others: list[Sweep]) -> bool:
    """Whether other sweeps' set points surround this one's, so that they can speak for it."""
    alike = np.array([list(other.held.values()) for other in others if other.slip == sweep.slip])
    own = np.array(list(sweep.held.values()))
    return bool(len(alike) and ((alike.min(axis=0) <= own) & (own <= alike.max(axis=0))).all())


def suspects(rows: Rows, sweeps: list[Sweep]) -> list[Sweep]:
    """The sweeps that must not shape the rough fit, since a warm-up can outvote the warm tire."""
    opening = _opening(rows, sweeps)
    starts = {sweep.rows.start for sweep in opening}
    later = [sweep for sweep in sweeps if sweep.rows.start not in starts]
    last = {_condition(sweep): sweep for sweep in opening}
    needed = {sweep.rows.start for sweep in last.values() if not _is_among(sweep, later)}
    early = [sweep for sweep in opening if sweep.rows.start not in needed]
    return early + [sweep for _, run in groupby(later, _condition) for sweep in list(run)[:-3]]


def _lagged(slip: Array, lag: float) -> Array:
    """Through a first-order lag of this many rows. A negative one leads."""
    from scipy.linalg import solve_banded

    kept = abs(lag) / (1 + abs(lag))
    # behind[i] − kept·behind[i − 1] = (1 − kept)·slip[i]. Importing lfilter would outlast a fit.
    bands = np.broadcast_to([[1.0], [-kept]], (2, len(slip)))
    behind = solve_banded((1, 0), bands, (1 - kept) * (slip - slip[0])) + slip[0]
    return np.asarray(slip + np.sign(lag) * (behind - slip))


def _best_lag(rows: Rows, slip: str, chosen: Any, longest: float, predict: Predict) -> float:
    from scipy.optimize import minimize_scalar

    sample, force = take(rows, chosen), FORCE_OF[slip]

    def error(lag: float) -> float:
        felt = sample | {slip: _lagged(rows[slip], lag)[chosen]}
        return float(np.nanmean(abs(predict(force, felt) - sample[force])))

    found = minimize_scalar(error, bounds=(-longest, longest), options={"xatol": longest / 500})
    return float(found.x) if found.fun < (1 - LEAST_GAIN_OF_LAG) * error(0) else 0.0


def felt_slips(
    rows: Rows, sweeps: list[Sweep], predict: Predict
) -> tuple[Rows, dict[tuple[int, str], float]]:
    """The rows with the slips that the forces follow, and each lag by its file and slip.

    Relaxation and the rig's filters make a force trail its slip, so that a sweep draws a loop.
    """
    felt = rows | {f"measured_{slip}": rows[slip] for slip in FORCE_OF}
    lags, groups = {}, defaultdict(list)
    for sweep in sweeps:
        groups[int(rows["file"][sweep.rows.start]), sweep.slip].append(sweep)
    for (file, slip), own in groups.items():
        in_file, chosen = rows["file"] == file, np.flatnonzero(~without(own, rows))
        longest = LONGEST_LAG * len(chosen) / len(own)
        chosen = np.random.default_rng(0).permutation(chosen)[:_LAG_POINTS] - in_file.argmax()
        if lag := _best_lag(take(rows, in_file), slip, chosen, longest, predict):
            felt[slip], lags[file, slip] = felt[slip].copy(), lag
            felt[slip][in_file] = _lagged(rows[slip][in_file], lag)
    return felt, lags


@dataclass(frozen=True)
class _Score:
    """A sweep against the rough fit. Errors are shares of its force."""

    sweep: Sweep
    grip: float
    grip_doubt: float
    error: float


def _score(rows: Rows, sweep: Sweep, predict: Predict) -> _Score:
    force, own = FORCE_OF[sweep.slip], take(rows, sweep.rows)
    own = take(own, np.isfinite(own[force]))
    measured, fitted = own[force], predict(force, own)
    grip, size = float(measured @ fitted / (fitted @ fitted)), rms(fitted)
    doubt = rms(measured - grip * fitted) / size / np.sqrt(len(fitted))
    return _Score(sweep, grip, float(doubt), rms(measured - fitted) / size)


def _whole(rows: Rows, sweeps: list[Sweep]) -> list[Sweep]:
    """A piece of a sweep, as when the rig moves to its next start, is no repeat of a whole one."""
    spans = [float(np.ptp(rows[sweep.slip][sweep.rows])) for sweep in sweeps]
    longest: dict[Any, float] = defaultdict(float)
    for sweep, span in zip(sweeps, spans, strict=True):
        longest[_condition(sweep)] = max(longest[_condition(sweep)], span)
    pairs = zip(sweeps, spans, strict=True)
    return [sweep for sweep, span in pairs if span > 0.4 * longest[_condition(sweep)]]


def disagreeing(rows: Rows, sweeps: list[Sweep], predict: Predict) -> list[tuple[Sweep, float]]:
    """Each sweep to leave out, with its grip as a share of its best repeat's."""
    repeats = defaultdict(list)
    for sweep in _whole(rows, sweeps):
        repeats[_condition(sweep)].append(_score(rows, sweep, predict))
    scatter = 1.48 * float(np.median([abs(group[-1].grip - 1) for group in repeats.values()]))
    tolerance = min(max(3 * scatter, LEAST_TOLERANCE), MOST_TOLERANCE)
    opening, found = {sweep.rows.start for sweep in _opening(rows, sweeps)}, []
    for group in repeats.values():
        # Of those that fit about as well as any, the last: it is the likeliest to be warm.
        least = min(score.error for score in group)
        best = [score for score in group if score.error <= 1.2 * least][-1]
        only_opens = all(score.sweep.rows.start in opening for score in group)
        if only_opens and best.grip < 1 - max(2 * tolerance, 5 * scatter, 4 * best.grip_doubt):
            # A warm-up at set points of its own has no repeats, so the rest of the run judges it.
            found += [(score.sweep, score.grip) for score in group]
            continue
        for score in group:
            allowed = max(tolerance, 4 * np.hypot(score.grip_doubt, best.grip_doubt))
            is_ragged = score.error > max(MOST_ERROR_RATIO * best.error, 2 * tolerance)
            if abs(score.grip - best.grip) > allowed or is_ragged:
                found.append((score.sweep, score.grip / best.grip))
    return sorted(found, key=lambda pair: pair[0].rows.start)
