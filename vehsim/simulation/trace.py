"""A job's states from start to end, on any solver."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.methods import COMPILED
from ..declarations.outputs import FAILED
from ..kernels.lanes.primitives import LANES
from ..kernels.solver.batch_entries import Rows, solve_in_lanes, solve_singly
from ..results.run import GearChange
from .job import Job
from .scipy_driver import scipy_steps
from .signals import flat, parts_of
from .watcher import ControlFunction, Watcher
from .workers import stop_if_cancelled

# Attempted steps in one call of a kernel: about 50 ms, so that Ctrl-C is heard.
ATTEMPTS = 10_000


class _Case:
    """One of a job's cases being solved. It fills `parts`, and at its end `results`."""

    def __init__(self, job: Job, index: int, times: Array, parts: Sequence[Array]) -> None:
        self.job, self.index, self.times, self.kept = job, index, times, flat(parts)
        self.memory, self.results = job.layout.memory(), np.empty(len(job.readout.rows))

    def steps(self, each_step: bool = False) -> Generator[None, None, None]:
        """Pauses now and then; with `each_step`, at the start and after each."""
        job, inputs = self.job, self.job.layout.inputs(slice(self.index, self.index + 1))
        if job.method == COMPILED:
            solve, results = solve_singly[job.build], Rows(job.readout.rows, self.results[:, None])
            attempts = 0 if each_step else ATTEMPTS
            while not solve(self.memory, inputs, results, self.times, self.kept, attempts):
                yield
                attempts = max(attempts, 1)
            return
        self.memory[LANES * inputs.rows] = inputs.values.ravel()
        # A trial step may overflow; the solver then shortens it, or the run fails by name.
        with np.errstate(all="ignore"):
            yield from scipy_steps(job, self.memory, self.times, self.kept)
        self.take_results()

    def take_results(self) -> None:
        self.results[:] = self.memory[LANES * self.job.readout.rows]


@dataclass(frozen=True)
class Trace:
    kept: Array
    """The job's kept values as (value, time), at the times asked for; NaN after the end."""
    end: Array
    """The time and the kept values at the end."""
    steps: Array
    """Those at the start and after each step, as columns, if asked for."""
    results: dict[str, Any]
    gear_changes: list[GearChange]
    faulty_line: int
    """Where Python would have raised in the law's last sample, or 0."""


def trace(
    job: Job,
    times: Array,
    *,
    each_step: bool = False,
    seconds: float = np.inf,
    controller: ControlFunction | None = None,
) -> Trace:
    """Solve a job's one case. It counts as failed if it takes longer than `seconds`."""
    kept, visited = np.full((len(job.kept), len(times)), np.nan), []
    case, deadline = _Case(job, 0, times, parts_of(kept)), time.perf_counter() + seconds
    watcher = Watcher(job, controller)
    with closing(case.steps(each_step)) as steps:
        for _ in steps:
            watcher.look(case.memory)
            if each_step:
                visited.append(case.memory[job.present])
            if time.perf_counter() > deadline:
                case.take_results()
                case.results[0] = FAILED
                break
    end = case.memory[job.present]
    rows = np.array([*visited, end])
    if each_step:
        rows = rows[np.diff(rows[:, 0], append=np.inf) > 0]
    faulty_line = int(case.memory[LANES * job.law.fault_row]) if job.law else 0
    results = job.readout.read(case.results)
    return Trace(kept, end, rows.T, results, watcher.gear_changes, faulty_line)


def trace_all(job: Job, count: int, times: Array, parts: list[Array]) -> dict[str, Any]:
    """Solve all of a job's cases into parts whose first axis is the case, or that are empty."""
    results = Rows(job.readout.rows, np.empty((len(job.readout.rows), count)))
    if job.method == COMPILED:
        memory, inputs, kept = job.layout.memory(), job.layout.inputs(), flat(parts)
        while not solve_in_lanes[job.build](memory, inputs, results, times, kept, ATTEMPTS):
            stop_if_cancelled()
    else:
        for index in range(count):
            case = _Case(job, index, times, [part[index] if part.size else part for part in parts])
            for _ in case.steps():
                pass
            results.values[:, index] = case.results
    return job.readout.read(results.values)
