"""Many cases of one car, in memory."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..config.load import Source, load
from ..config.sweep.design import Design
from ..config.sweep.section import read_cases
from ..config.text.tree import entry_from
from ..declarations.methods import COMPILED
from ..errors import InputError
from ..results.batch import Batch
from .plan import FEWEST_CASES, Columns, Plan, sliced, spans
from .workers import in_parallel

PARTS_A_WORKER, LEAST_COMPILED_STEPS = 8, 200_000


def _names(given: Iterable[str] | None, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    return otherwise if given is None else (given,) if isinstance(given, str) else tuple(given)


def _solve_apart(plan: Plan, start: int, stop: int) -> tuple[int, Columns]:
    return start, plan.solve(start, stop)


def solve_in_memory(plan: Plan, workers: int = 1) -> Batch:
    size, compiled = plan.design.size, plan.method == COMPILED
    # Several parts for each worker, since cases differ in cost, but none too small to pay its way.
    share = size if workers <= 1 else math.ceil(size / (PARTS_A_WORKER * workers))
    least = max(FEWEST_CASES, LEAST_COMPILED_STEPS // plan.rough_steps) if compiled else 1
    at_once = min(plan.cases_at_once, max(share, least))
    if at_once < size or len(plan.variants) > 1:
        plan.check()
    columns, parts = plan.empty(size), spans(0, size, at_once)
    if compiled:
        tasks = ((*span, sliced(columns, *span)) for span in parts)
        list(in_parallel(plan.fill, tasks, min(workers, len(parts)), compiled))
    else:
        solved = in_parallel(_solve_apart, ((plan, *span) for span in parts), workers, compiled)
        for start, part in solved:
            for name, column in part.items():
                columns[name][start : start + len(column)] = column
    return Batch(plan.config, columns, plan.time)


def simulate_many(
    config: Source,
    parameters: Mapping[str, Any] | None = None,
    *,
    signals: Iterable[str] | None = None,
    metrics: Iterable[str] | None = None,
    workers: int = 1,
) -> Batch:
    """Run one case for each element of the equal-length `parameters`, or the config's own `sweep`.

    `parameters` maps dotted keys to arrays in SI.

    A case that fails or lifts is an outcome in `status`. Trajectories are kept only for `signals`,
    and peaks and energies are found only for `metrics`.
    """
    config = load(config)
    if parameters is not None:
        cases = entry_from({"sweep.table": dict(parameters)}).find("sweep.table")
        design = Design(read_cases(replace(cases, key="parameters")))
    else:
        design = config.design or Design()
    if not design.keys:
        raise InputError(
            "there are no cases. Give arrays of parameters, or a config with a `sweep`."
        )
    if signals is not None or metrics is not None:
        design = replace(
            design, signals=_names(signals, design.signals), metrics=_names(metrics, design.metrics)
        )
    return solve_in_memory(Plan(config, design), workers)
