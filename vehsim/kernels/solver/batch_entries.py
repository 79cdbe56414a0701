"""Entries that take many cases through Rodas5P, and find the signals along trajectories."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...declarations.block import Array
from ...declarations.states import SPEED
from ..car.gearbox import set_gear
from ..car.loads import resting_load
from ..car.motion import describe_drive, describe_forces, describe_motion, evaluate
from ..car.pieces import seek_pieces
from ..car.start import prepare_car
from ..car.states import slot
from ..jit import P, R, ThreadedEntry, kernel
from ..lanes.memory import cells, lane
from ..lanes.primitives import any_of, is_nan, load, next_lane, select, store, width_of
from .acting import act
from .block import IDLE, NO_CASE, RUNNING, RunState, many_runs, one_run
from .rodas import attempt_step, start_rodas
from .rows import Trajectories, first_row, kept_array, kept_count
from .step import FEWEST_TERMS
from .stepping import accept_step, finish, start


class Rows(NamedTuple):
    """Values that go into or come out of the memory's rows."""

    rows: NDArray[np.int64]
    values: Array
    """(row, case)."""


class _RodasEntry(ThreadedEntry[P, R]):
    constants = (("terms", FEWEST_TERMS),)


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
        run.status, run.load_guess = IDLE, math.nan


@kernel
def _solve(
    run: RunState, inputs: Rows, results: Rows, times: Array, kept: Trajectories, attempts: int
) -> bool:
    for attempt in range(attempts + 1):
        ended = run.status > RUNNING
        i = next_lane(ended, 0)
        while i >= 0:
            first = lane(run, 0)
            _refill(lane(run, i), first.next_case, inputs, results, times, kept)
            first.next_case += 1
            i = next_lane(ended, i + 1)
        if not any_of(run.status == RUNNING):
            return True
        # Python watches a single run, for its shifts and to be its controller.
        if (act(run) and width_of(run.status) == 1) or attempt == attempts:
            break
        accept_step(run, attempt_step(run), times, kept)
    return False


@_RodasEntry
def solve_in_lanes(
    memory: Array, inputs: Rows, results: Rows, times: Array, kept: Trajectories, attempts: int
) -> bool:
    """Go on for some attempted steps, so that Ctrl-C is heard; true once every case has ended."""
    return _solve(many_runs(memory), inputs, results, times, kept, attempts)


@_RodasEntry
def solve_singly(
    memory: Array, inputs: Rows, results: Rows, times: Array, kept: Trajectories, attempts: int
) -> bool:
    return _solve(one_run(memory), inputs, results, times, kept, attempts)


@kernel
def _restore(run: RunState, case: int, row: int, times: Array, kept: Trajectories) -> None:
    """Put the car back as it was at some rows of a case, one in each lane."""
    car, rows = run.car, times.size
    car.time = load(times, row, rows, run.status)
    for n in range(kept_count(run)):
        first = first_row(run, case, n, rows)
        value = load(kept_array(kept, n), first + row, first + rows, car.time)
        if n < car.state_count:
            cells(car.state)[slot(car, n)] = value
        else:
            cells(run)[int(car.held_rows[n - car.state_count])] = value
    if car.uses.gearbox:
        set_gear(car)
    seek_pieces(car)


@kernel
def _derive(run: RunState, inputs: Rows, times: Array, kept: Trajectories, signals: Rows) -> None:
    car, rows = run.car, times.size
    for case in range(kept[SPEED].size // rows):
        _take_case(run, inputs, case)
        prepare_car(car)
        for row in range(0, rows, width_of(car.time)):
            _restore(run, case, row, times, kept)
            evaluate(car, resting_load(car))
            describe_motion(car)
            describe_drive(car)
            describe_forces(car)
            for i in range(signals.rows.size):
                value = select(is_nan(car.state.speed), math.nan, cells(run)[signals.rows[i]])
                store(signals.values[i], case * rows + row, (case + 1) * rows, value)


@ThreadedEntry
def derive_in_lanes(
    memory: Array, inputs: Rows, times: Array, kept: Trajectories, signals: Rows
) -> None:
    """Fill `signals`, as (signal, case × time), from the states. The lanes run along time."""
    _derive(many_runs(memory), inputs, times, kept, signals)


@ThreadedEntry
def derive_singly(
    memory: Array, inputs: Rows, times: Array, kept: Trajectories, signals: Rows
) -> None:
    _derive(one_run(memory), inputs, times, kept, signals)
