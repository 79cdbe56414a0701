"""A global search within bounds: SciPy's differential evolution, from a survey."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..declarations.block import Array
from .progress import progress_bar

# Costs from here up are infeasible, and ranked by how far they miss.
INFEASIBLE = 1e30
POPULATION, GENERATIONS = 128, 200
# It has converged when a generation's costs agree to the first share of their size, or when the
# best has gained less than the second over `PATIENCE` generations.
AGREED, STALLED, PATIENCE = 1e-8, 1e-5, 25
# A bound or limit is active within this share of its range or size.
ACTIVE = 1e-3


class Search:
    """For the least `cost` of points that are (case, key). It remembers all that it has tried."""

    def __init__(self, cost: Callable[[Array], Array], low: Array, high: Array) -> None:
        self._cost, self.low, self.high = cost, low, high
        self.near = ACTIVE * (high - low)
        self._points: list[Array] = []
        self._costs: list[Array] = []

    @property
    def cases(self) -> int:
        return sum(map(len, self._costs))

    def _try(self, points: Array) -> Array:
        self._points.append(points.copy())
        self._costs.append(self._cost(points))
        return self._costs[-1]

    def evolve(self, survey: Array, seed: int) -> bool:
        """Go on from a survey of the bounds. True if that converged within `GENERATIONS`."""
        from scipy.optimize import differential_evolution

        costs = self._try(survey)
        order, feasible = np.argsort(costs, kind="stable"), costs[costs < INFEASIBLE]
        # Half of the first population is the survey's best, and half is spread over the bounds.
        chosen = list(dict.fromkeys([*order[: POPULATION // 2], *range(POPULATION)]))[:POPULATION]
        # A best cost near 0 is no measure of what a gain is worth.
        least_size = 1e-3 * (np.median(feasible) - feasible.min()) if len(feasible) else 0.0
        bests: list[float] = []

        def stalled() -> bool:
            size = max(abs(bests[-1]), least_size)
            return len(bests) > PATIENCE and bests[-1 - PATIENCE] - bests[-1] <= STALLED * size

        with progress_bar(GENERATIONS, "generations at most") as advance:

            def after_generation(intermediate_result: Any) -> bool:
                advance(1)
                bests.append(intermediate_result.fun)
                return stalled()

            result = differential_evolution(
                lambda population: self._try(population.T),
                np.column_stack([self.low, self.high]),
                init=survey[chosen],
                maxiter=GENERATIONS,
                tol=AGREED,
                rng=seed,
                polish=False,
                vectorized=True,
                updating="deferred",
                callback=after_generation,
            )
        # Evolution only ever nears a bound.
        best = np.where(result.x - self.low < self.near, self.low, result.x)
        self._try(np.where(self.high - best < self.near, self.high, best)[None])
        return bool(result.success or stalled())

    def ranked(self) -> tuple[Array, Array]:
        """The feasible points and their costs, best first, and among equals the latest first."""
        points, costs = np.concatenate(self._points)[::-1], np.concatenate(self._costs)[::-1]
        order = np.argsort(costs, kind="stable")[: (costs < INFEASIBLE).sum()]
        return points[order], costs[order]
