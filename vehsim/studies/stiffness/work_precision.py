"""Each solver's error and cost over a range of tolerances."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...config.config import Config
from ...declarations.block import Array
from ...declarations.methods import ATOL_PER_RTOL, BASE_STEP_BUDGET, COMPILED
from ...declarations.outputs import EFFORT, FAILED, STATUSES
from ...errors import SolverError
from ...results.stiffness_parts import OUT_OF_BUDGET, Trial
from ...simulation.job import Job
from ...simulation.signals import derive, parts_of
from ...simulation.trace import Trace, trace
from .diagnosis import tuned

TOLERANCES = [10.0**-digits for digits in range(3, 11)]
REFERENCE, CONFIRMATION = (COMPILED, 1e-12, 1e-14), ("LSODA", 1e-11, 1e-13)
EVEN_TIMES, MOST_OUTPUT_TIMES = 201, 20_000
# A method may spend this many single-run budgets in all.
BUDGETS_A_METHOD = 2.5
# The confirmation may spend more, and more again for restarting at each knot or sample.
BUDGETS_TO_CONFIRM, BUDGETS_A_KNOT = 10, 0.02
MOST_REPEATS, REPEAT_SECONDS = 7, 0.04
# A state that stays below this is not judged relative to its own size.
LEAST_SIZE = 1e-6


def name_of(method: Any) -> str:
    return method if isinstance(method, str) else str(method.__name__)


@dataclass(frozen=True)
class _Solution:
    rows: Array
    """Time, states and tire force, with the exact end as the last column."""
    status: int

    def errors(self, reference: "_Solution") -> tuple[float, float]:
        """In the states and end time, and in the force, each over its largest magnitude."""
        sizes = np.maximum(np.nanmax(abs(reference.rows), axis=1), LEAST_SIZE)
        errors = np.nanmax(abs(self.rows - reference.rows), axis=1) / sizes
        return float(errors[:-1].max()), float(errors[-1])


class Bench:
    """A run with a tight reference, against which any solver can be tried."""

    def __init__(self, config: Config, budget: float) -> None:
        self.config, self.budget = config, budget
        method, rtol, atol = REFERENCE
        job = Job(tuned(config, rtol, atol), method)
        end = float(trace(job, np.empty(0)).results["end_time"])
        rows = np.empty(0) if config.output.steps else config.output.grid(end)
        times = np.union1d(
            np.linspace(0, end, EVEN_TIMES), rows[:: 1 + len(rows) // MOST_OUTPUT_TIMES]
        )
        self.times = times[times < end]
        self.reference = self._solution(job, trace(job, self.times))
        if self.reference.status == FAILED:
            raise SolverError(f"the reference run failed at t = {end:.6g} s")

    def _solution(self, job: Job, traced: Trace) -> _Solution:
        rows = np.column_stack([np.vstack([self.times, traced.kept]), traced.end])
        force = derive(job, ("tire_force",), rows[0], parts_of(rows[1:]))["tire_force"]
        states = rows[: 1 + len(job.states)]
        return _Solution(np.vstack([states, force]), int(traced.results["status"]))

    def confirm(self) -> float:
        """How far a second method is from the reference; NaN if it cannot say."""
        method, rtol, atol = CONFIRMATION
        self.warm(method)
        budgets = BUDGETS_TO_CONFIRM + BUDGETS_A_KNOT * self.config.knot_count
        return self.trial(method, rtol, atol, budgets * self.budget, repeats=0).error

    def trial(
        self, method: Any, rtol: float, atol: float, budget: float, repeats: int = MOST_REPEATS
    ) -> Trial:
        job = Job(tuned(self.config, rtol, atol), method, EFFORT)
        timings: list[float] = []
        while len(timings) <= repeats and sum(timings) < REPEAT_SECONDS:
            started = time.perf_counter()
            traced = trace(job, self.times, seconds=budget)
            timings.append(time.perf_counter() - started)
        solution = self._solution(job, traced)
        status, errors = STATUSES[solution.status], solution.errors(self.reference)
        if solution.status == FAILED:
            spent = timings[-1] >= budget or traced.results["steps"] >= BASE_STEP_BUDGET
            status, errors = OUT_OF_BUDGET if spent else status, (np.nan, np.nan)
        counts = {name: int(traced.results[name]) for name in ("steps", "rhs_calls", *EFFORT)}
        return Trial(name_of(method), rtol, atol, status, *errors, min(timings), **counts)

    def warm(self, method: Any) -> None:
        """A whole run of one step, so that no timed run compiles or imports."""
        trace(Job(self.config.with_values({"solver.max_steps": 1.0}), method), np.empty(0))

    def ladder(self, method: Any, advance: Callable[[int], None]) -> Iterator[Trial]:
        """Ever tighter trials, until the method's budget is spent."""
        self.warm(method)
        left = BUDGETS_A_METHOD * self.budget
        for rtol in TOLERANCES:
            atol = float(f"{rtol * ATOL_PER_RTOL:.3g}")
            if left > 0:
                trial = self.trial(method, rtol, atol, min(self.budget, left))
                left = 0 if trial.status == OUT_OF_BUDGET else left - trial.seconds
                yield trial
            else:
                yield Trial(name_of(method), rtol, atol, OUT_OF_BUDGET)
            advance(1)

    def step_times(self, method: Any, rtol: float) -> Array:
        job = Job(tuned(self.config, rtol, rtol * ATOL_PER_RTOL), method)
        times: Array = trace(job, np.empty(0), each_step=True, seconds=self.budget / 2).steps[0]
        return times
