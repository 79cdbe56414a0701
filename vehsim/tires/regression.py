"""Least squares from several starts, of the coefficients that the data can fix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..errors import InputError, suggestion
from .doubt import deviations, unfit_terms, weights_from
from .problem import Model, Problem, Unknown

# A coefficient is unfixed if it is uncertain by this share of its usual size, given the data's
# noise or this share of the largest force, whichever is more.
UNFIXED_SHARE, LEAST_NOISE = 0.25, 0.01
# Starts are compared on the first number of points, and the best is finished on the second.
PREVIEW_POINTS, MOST_POINTS = 1000, 20_000
# The shares by which the misfit may grow, for a pull to the start and for terms left there.
MOST_COST_OF_PULL, MOST_COST_OF_TRIMMING = 0.01, 0.05
# A coefficient within this share of its usual size of a bound has ended on it.
ON_BOUND = 0.01


@dataclass(frozen=True)
class Estimate:
    values: dict[str, float]
    uncertainty: dict[str, float]
    undetermined: list[str]
    unfitted: list[str]
    """Left at their start."""
    on_bound: dict[str, float]


def constrained(
    unknowns: dict[str, Unknown],
    fixed: Mapping[str, float],
    bounds: Mapping[str, tuple[float, float]],
) -> dict[str, Unknown]:
    free = {name: unknown for name, unknown in unknowns.items() if name not in fixed}
    for name in bounds.keys() & free.keys():
        low, high = bounds[name]
        if not low < high:
            raise InputError(f"the bounds of {name} must be a low and then a high")
        start = min(max(free[name].start, low), high)
        free[name] = replace(free[name], start=start, low=low, high=high, optional=False)
    return free


def by_known_name(given: Mapping[str, Any] | None, known: list[str]) -> dict[str, Any]:
    spellings, renamed = {name.lower(): name for name in known}, {}
    for name, value in (given or {}).items():
        if name.lower() not in spellings:
            raise InputError(f"{name} is not a coefficient of this fit. {suggestion(name, known)}")
        renamed[spellings[name.lower()]] = value
    return renamed


def _sampled(problem: Problem, most: int) -> Problem:
    """Seeded, and still in the order of the data."""
    order = np.random.default_rng(0).permutation(len(problem.data))
    return replace(problem, rows=np.sort(order[:most]))


def _search(problem: Problem, anchors: list[Array]) -> tuple[Array, Array, list[Array]]:
    """The best point, the anchor that it came from, and where every start ended."""
    preview, largest = _sampled(problem, PREVIEW_POINTS), abs(problem.data).max()
    trials = [preview.descend(anchor, anchor, LEAST_NOISE * largest, 30) for anchor in anchors]
    freed = [preview.descend(trial, trial, 0.1 * preview.misfit(trial), 30) for trial in trials]
    best, anchor = min(zip(freed, anchors, strict=True), key=lambda t: problem.misfit(t[0]))
    return best, anchor, trials + freed


def _settle(problem: Problem, point: Array, anchor: Array) -> Array:
    """The pull slackens until it costs the fit next to nothing, since a start can be far off."""
    least, floor = problem.misfit(point), 1e-9 * abs(problem.data).max()
    for slack in np.geomspace(1, 1e-4, 5):
        settled = problem.descend(point, anchor, least * slack + floor, 50)
        if problem.misfit(settled) <= (1 + MOST_COST_OF_PULL) * least:
            break
    # Data with next to no noise go on improving as the pull, which follows the misfit, fades.
    improved = floor < problem.misfit(settled) < 0.8 * least
    return _settle(problem, settled, anchor) if improved else settled


def _begin(
    model: Model, data: Array, starts: list[dict[str, Unknown]]
) -> tuple[Problem, list[Array]]:
    needed = sum(not unknown.optional for unknown in starts[0].values())
    if not starts[0] or len(data) <= needed:
        raise InputError(f"{len(data)} points cannot fix {needed} free coefficients")
    problem = _sampled(Problem(model, data, starts[0], None, np.ones(len(data))), MOST_POINTS)
    sizes, low, high = map(problem.part, ("size", "low", "high"))
    anchors = [np.clip([u.start for u in start.values()], low, high) / sizes for start in starts]
    return problem, anchors


def rough_values(model: Model, data: Array, starts: list[dict[str, Unknown]]) -> dict[str, float]:
    """A quick fit that follows most of the data, and that a bad sweep does not bend."""
    problem, anchors = _begin(model, data, starts)
    problem, point = _sampled(problem, 2 * PREVIEW_POINTS), anchors[len(anchors) // 2]
    anchor, pull = point, LEAST_NOISE * abs(data).max()
    for _ in range(3):
        point = problem.descend(point, anchor, pull, 15)
        errors = abs(problem.errors(point))
        pull = 2 * np.median(errors) + 1e-9 * pull
        problem = problem.weighted(1 / np.hypot(1, errors / pull))
    return problem.values(point)


def _trimmed(
    problem: Problem, point: Array, anchor: Array
) -> tuple[Problem, Array, dict[str, bool]]:
    """The problem without the terms not worth fitting, its best point, and `unfit_terms`."""
    names = list(problem.unknowns)
    unfit = unfit_terms(problem, point, anchor) if problem.part("optional").any() else {}
    if unfit:
        free = ~np.isin(np.arange(len(names)), list(unfit))
        is_fixed = {names[i]: unfit[i] for i in sorted(unfit)}
        trimmed = problem.holding(list(is_fixed))
        settled = _settle(trimmed, point[free], anchor[free]) if free.any() else point[free]
        # The choice rests on slopes at one point, which can mislead where terms multiply.
        allowed = MOST_COST_OF_TRIMMING + 2 * len(unfit) / len(problem.rows)
        floor = 1e-6 * abs(problem.data).max()
        if trimmed.misfit(settled) <= (1 + allowed) * problem.misfit(point) + floor:
            return trimmed, settled, is_fixed
    return problem, _settle(problem, point, anchor), {}


def estimate(
    model: Model, data: Array, starts: list[dict[str, Unknown]], load: Array | None = None
) -> Estimate:
    """Given each point's `load`, outliers count for less, and so do loads with more scatter."""
    whole, anchors = _begin(model, data, starts)
    point, anchor, rivals = _search(whole, anchors)
    if load is not None:
        whole = whole.weighted(weights_from(whole.errors(point), load[whole.rows]))
    problem, point, unfit = _trimmed(whole, point, anchor)
    values = {name: float(unknown.start) for name, unknown in whole.unknowns.items()}
    values |= problem.values(point)

    # A term that the data show no need of might still be there, which adds to the others' doubt.
    unfixed = [name for name, is_fixed in unfit.items() if not is_fixed]
    problem = whole.holding(unfixed)
    names, (sizes, low, high) = list(problem.unknowns), map(problem.part, ("size", "low", "high"))
    best = np.array([values[name] for name in names])
    rivals = [rival[[name in names for name in whole.unknowns]] for rival in rivals]
    least_noise = LEAST_NOISE * abs(data).max()
    doubts, with_some_noise = deviations(problem, best / sizes, rivals, least_noise)
    # A term has no say once the one that it multiplies is left at 0.
    is_inert = np.isinf(doubts) & np.isclose(best, problem.part("start"))
    for name in compress(names, is_inert & (problem.part("optional") > 0)):
        values[name], unfit[name] = float(problem.unknowns[name].start), False
        unfixed.append(name)
    loose = [name for name in compress(names, with_some_noise > UNFIXED_SHARE) if name not in unfit]
    nearest = np.where(best - low < high - best, low, high)
    bounded = abs(best - nearest) < ON_BOUND * np.minimum(sizes, high - low)
    return Estimate(
        values,
        dict(zip(names, (doubts * sizes).tolist(), strict=True)) | dict.fromkeys(unfixed, np.inf),
        loose + unfixed,
        list(unfit),
        dict(compress(zip(names, nearest.tolist(), strict=True), bounded)),
    )
