"""A job's states from start to end, on any solver."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.methods import COMPILED
from ..declarations.outputs import FAILED, STATES
from ..kernels.lanes.primitives import LANES
from ..kernels.solver.batch_entries import Rows, solve_in_lanes, solve_singly
from ..kernels.solver.scipy_entries import start_run
from .job import Job
from .scipy_driver import PRESENT, scipy_steps
from .workers import stop_if_cancelled

# Attempted steps in one call of a kernel: about 50 ms, so that Ctrl-C is heard.
ATTEMPTS = 10_000


class _Case:
    """One of a job's cases being solved. It fills `states`, and at its end `results`."""

    def __init__(self, job: Job, index: int, times: Array, states: Sequence[Array]) -> None:
        self.job, self.index, self.times = job, index, times
        self.states: Any = tuple(states)
        self.memory, self.results = job.memory(), np.empty(len(job.readout.rows))

    def steps(self, attempts: int = ATTEMPTS) -> Generator[None, None, None]:
        """Pauses after each step or, if compiled, after each `attempts`."""
        job, inputs = self.job, self.job.inputs(slice(self.index, self.index + 1))
        if job.method == COMPILED:
            results = Rows(job.readout.rows, self.results[:, None])
            while not solve_singly(self.memory, inputs, results, self.times, self.states, attempts):
                yield
            return
        self.memory[LANES * inputs.rows] = inputs.values.ravel()
        # A trial step may overflow; the solver then shortens it, or the run fails by name.
        with np.errstate(all="ignore"):
            yield from scipy_steps(job.method, self.memory, self.times, self.states)
        self.take_results()

    def take_results(self) -> None:
        self.results[:] = self.memory[LANES * self.job.readout.rows]


@dataclass(frozen=True)
class Trace:
    states: Array
    """(state, time) at the times asked for; NaN after the end."""
    results: dict[str, Any]
    steps: Array
    """The time and state at the start and after each step, as (1 + state, step), if asked for."""


def trace(job: Job, times: Array, *, each_step: bool = False, seconds: float = np.inf) -> Trace:
    """Solve a job's one case. It counts as failed if it takes longer than `seconds`."""
    states, visited = np.full((len(STATES), len(times)), np.nan), []
    if each_step:
        start_run(unstepped := job.memory())
        visited.append(unstepped[PRESENT])
    case, deadline = _Case(job, 0, times, list(states)), time.perf_counter() + seconds
    with closing(case.steps(1 if each_step else ATTEMPTS)) as steps:
        for _ in steps:
            if each_step:
                visited.append(case.memory[PRESENT])
            if time.perf_counter() > deadline:
                case.take_results()
                case.results[0] = FAILED
                break
    rows = np.array(visited).reshape(-1, len(PRESENT))
    if each_step:
        rows = rows[np.diff(rows[:, 0], prepend=-np.inf) > 0]
    return Trace(states, job.readout.read(case.results), rows.T)


def trace_all(job: Job, count: int, times: Array, states: list[Array]) -> dict[str, Any]:
    """Solve all of a job's cases into states that are (case, time), or empty if not wanted."""
    results = Rows(job.readout.rows, np.empty((len(job.readout.rows), count)))
    if job.method == COMPILED:
        kept: Any = tuple(state.ravel() for state in states)
        memory, inputs = job.memory(), job.inputs()
        while not solve_in_lanes(memory, inputs, results, times, kept, ATTEMPTS):
            stop_if_cancelled()
    else:
        for index in range(count):
            case = _Case(job, index, times, [s[index] if s.size else s for s in states])
            for _ in case.steps():
                pass
            results.values[:, index] = case.results
    return job.readout.read(results.values)
