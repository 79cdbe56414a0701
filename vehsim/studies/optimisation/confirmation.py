"""From a search's best points to one that holds on Radau."""

from dataclasses import dataclass

import numpy as np

from ...declarations.block import Array
from ...declarations.methods import COMPILED
from ...declarations.outputs import FAILED
from ...results.run import Run
from ..search import Search
from .goal import Values
from .trials import Trials

# The winner is rounded to these before it is confirmed, so that what is printed holds.
DIGITS = 7
# Shares of the objective's size: by which the solvers may differ, and by which to back off in turn.
AGREEMENT = 1e-4
BACK_OFFS = np.append(0, np.geomspace(1e-8, 1, 17))
TIGHT = {"solver.method": COMPILED, "solver.rtol": 1e-10, "solver.atol": 1e-12}
FINE = {"solver.method": COMPILED, "solver.rtol": 1e-8}
RADAU = {"solver.method": "Radau"}


@dataclass(frozen=True, eq=False)
class Winner:
    point: Array
    runs: list[Run]
    """One for each condition."""
    values: Values


def confirmed(trials: Trials, search: Search) -> Winner | None:
    """The best point that holds at a tight tolerance and on Radau, backing off from any cliff."""
    points, costs = search.ranked()
    if not len(costs):
        return None
    size = max(abs(costs[0]), 0.01 * (costs[-1] - costs[0]))
    ranks = np.searchsorted(costs, costs[0] + BACK_OFFS * size)
    ranks = np.unique(ranks.clip(max=len(costs) - 1))
    rounded = np.char.mod(f"%.{DIGITS}g", points[ranks]).astype(float).clip(search.low, search.high)
    ceilings = costs[ranks] + AGREEMENT * size
    # One batch spares Radau, which may take seconds a run, most of the points that do not hold.
    tight = trials.with_solver(TIGHT).values(rounded)
    holding = (trials.goal.cost(tight) <= ceilings) | (tight["status"] == FAILED).any(axis=0)
    for point, ceiling in zip(rounded[holding], ceilings[holding], strict=True):
        runs, values = trials.with_solver(RADAU).runs(point)
        if trials.goal.cost(values)[0] <= ceiling:
            return Winner(point, runs, values)
    return None
