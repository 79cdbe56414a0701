"""Entries that take many cases through Rodas5P, and find the signals along trajectories."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...declarations.block import Array
from ...declarations.outputs import POSITION, SPEED, WHEEL_SPEED
from ..car.motion import describe, evaluate_afresh, prepare_car
from ..jit import kernel, threaded_entry
from ..lanes.memory import cells, lane
from ..lanes.primitives import any_of, is_nan, load, next_lane, select, store, width_of
from .block import IDLE, NO_CASE, RUNNING, RunState, many_runs, one_run
from .rodas import attempt_step, start_rodas
from .stepping import Trajectories, accept_step, finish, start


class Rows(NamedTuple):
    """Values that go into or come out of the memory's rows."""

    rows: NDArray[np.int64]
    values: Array
    """(row, case)."""


@kernel
def _take_case(run: RunState, inputs: Rows, case: int) -> None:
    for i in range(inputs.rows.size):
        cells(run)[inputs.rows[i]] = inputs.values[i, case]


@kernel
def _refill(
    run: RunState, case: int, inputs: Rows, results: Rows, times: Array, kept: Trajectories
) -> None:
    if run.case != NO_CASE:
        finish(run, times, kept)
        for i in range(results.rows.size):
            results.values[i, run.case] = cells(run)[results.rows[i]]
    run.case = case
    if case < results.values.shape[1]:
        _take_case(run, inputs, case)
        start(run)
        start_rodas(run)
    else:
        # NaN ends every search at once, so an idle lane never holds up the others.
        run.status, run.step.first[SPEED] = IDLE, math.nan


@kernel
def _solve(
    run: RunState, inputs: Rows, results: Rows, times: Array, kept: Trajectories, attempts: int
) -> bool:
    for _ in range(attempts):
        ended = run.status > RUNNING
        i = next_lane(ended, 0)
        while i >= 0:
            first = lane(run, 0)
            _refill(lane(run, i), first.next_case, inputs, results, times, kept)
            first.next_case += 1
            i = next_lane(ended, i + 1)
        if not any_of(run.status == RUNNING):
            return True
        accept_step(run, attempt_step(run), times, kept)
    return False


@threaded_entry
def solve_in_lanes(
    memory: Array, inputs: Rows, results: Rows, times: Array, kept: Trajectories, attempts: int
) -> bool:
    """Go on for some attempted steps, so that Ctrl-C is heard; true once every case has ended."""
    return _solve(many_runs(memory), inputs, results, times, kept, attempts)


@threaded_entry
def solve_singly(
    memory: Array, inputs: Rows, results: Rows, times: Array, kept: Trajectories, attempts: int
) -> bool:
    return _solve(one_run(memory), inputs, results, times, kept, attempts)


@kernel
def _derive(run: RunState, inputs: Rows, times: Array, kept: Trajectories, signals: Rows) -> None:
    car, like, rows = run.car, run.status, times.size
    for case in range(kept[SPEED].size // rows):
        _take_case(run, inputs, case)
        prepare_car(car)
        for row in range(0, rows, width_of(like)):
            begin, end = case * rows + row, (case + 1) * rows
            x, v = load(kept[POSITION], begin, end, like), load(kept[SPEED], begin, end, like)
            omega = load(kept[WHEEL_SPEED], begin, end, like)
            evaluate_afresh(car, load(times, row, rows, like), x, v, omega)
            describe(car)
            for i in range(signals.rows.size):
                value = select(is_nan(v), math.nan, cells(run)[signals.rows[i]])
                store(signals.values[i], begin, end, value)


@threaded_entry
def derive_in_lanes(
    memory: Array, inputs: Rows, times: Array, kept: Trajectories, signals: Rows
) -> None:
    """Fill `signals`, as (signal, case × time), from the states. The lanes run along time."""
    _derive(many_runs(memory), inputs, times, kept, signals)


@threaded_entry
def derive_singly(
    memory: Array, inputs: Rows, times: Array, kept: Trajectories, signals: Rows
) -> None:
    _derive(one_run(memory), inputs, times, kept, signals)
