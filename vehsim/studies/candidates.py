"""Solving the cars that a search proposes, some of which cannot exist."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import numpy as np

from ..config.config import Config
from ..config.sweep.design import Design
from ..declarations.block import Array
from ..declarations.outputs import STATUSES
from ..errors import SolverError
from ..kernels.lanes.primitives import LANES
from ..results.run import Run
from ..simulation.plan import FEWEST_CASES, MOST_SAMPLES, Plan, spans
from ..simulation.single import simulate
from ..simulation.workers import in_parallel

T = TypeVar("T")

OUTCOMES = (*STATUSES, "impossible cars")
IMPOSSIBLE = len(STATUSES)


def solve_possible(
    config: Config,
    columns: Mapping[str, Array],
    count: int,
    metrics: Iterable[str] = (),
    signals: Iterable[str] = (),
) -> dict[str, Array]:
    """A batch's columns, with NaN and the status `IMPOSSIBLE` for a car that would be refused."""
    possible = ~config.impossible(columns) if columns else np.ones(count, bool)
    table = {key: column[possible] for key, column in columns.items() if possible.any()}
    plan = Plan(config, Design(dict(table), signals=tuple(signals), metrics=tuple(metrics)))
    results = {}
    # With no columns there is one case, which stands for all that are possible.
    for name, solved in plan.solve(0, plan.design.size).items():
        results[name] = np.full((count, *solved.shape[1:]), np.nan)
        results[name][possible] = solved
    results["status"][~possible] = IMPOSSIBLE
    return results


def in_parts(function: Callable[[Array], T], points: Array, workers: int, rows: int = 1) -> list[T]:
    """A function of each part of some points: a part a worker, or more if cases keep many rows."""
    share = max(FEWEST_CASES, math.ceil(len(points) / max(workers, 1)))
    parts = spans(0, len(points), min(share, max(LANES, MOST_SAMPLES // rows)))
    done = in_parallel(
        lambda start, stop: (start, function(points[start:stop])),
        parts,
        min(workers, len(parts)),
        compiled=True,
    )
    return [result for _, result in sorted(done, key=lambda part: part[0])]


def run_anyway(config: Config) -> Run:
    """A run, even if its solver fails."""
    try:
        return simulate(config)
    except SolverError as error:
        run: Run = error.run
        return run
