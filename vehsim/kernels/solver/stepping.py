"""Starting a run, and carrying it on through each step that a solver accepts."""

import math

from ...declarations.block import Array
from ...declarations.methods import BASE_STEP_BUDGET, BUDGETED_RTOL, STEPS_PER_KNOT
from ...declarations.outputs import BY_TIME, FAILED, Effort, Ledger
from ..car.block import input_at
from ..car.inputs import knot_count
from ..car.loads import resting_load
from ..car.pieces import just_after, seek_pieces
from ..car.start import start_car
from ..car.states import set_state, slot
from ..jit import kernel
from ..lanes.memory import cells, lane, rows_in
from ..lanes.primitives import any_of, maximum, next_lane, select, sqrt
from .block import RUNNING, RunState
from .events import find_events, land_on_stop, start_level
from .extremes import find_extremes
from .ledger import DURATION_ROWS, book_step, book_stores
from .rows import Trajectories, record, record_end
from .step import time_at, value_at

EFFORT_ROWS, LEDGER_ROWS = rows_in(Effort), rows_in(Ledger)


@kernel
def _step_budget(run: RunState) -> float:
    car = run.car
    if car.solver.max_steps > 0.0:
        return car.solver.max_steps
    budget = BASE_STEP_BUDGET
    for i in range(car.varying_count):
        budget += STEPS_PER_KNOT * knot_count(input_at(car, car.varying_rows[i]), car.stop.time)
    if car.uses.controller:
        budget += STEPS_PER_KNOT * car.stop.time / car.controller.period
    return budget * maximum(1.0, sqrt(sqrt(BUDGETED_RTOL / car.solver.rtol)))


@kernel
def _keeps_books(run: RunState) -> bool:
    return run.keeps_drive_ledger or run.keeps_road_ledger or run.keeps_durations


@kernel
def start(run: RunState) -> None:
    """Set one lane's run at time 0."""
    car = run.car
    start_car(car)
    for n in range(car.state_count):
        run.step.first[n] = cells(car.state)[slot(car, n)]
    run.step.start, run.status, run.steps, run.rhs_calls = 0.0, RUNNING, 0.0, 0.0
    run.next_row, run.next_row_time, run.peak_tire_acceleration, car.horizon = 0, 0.0, 0.0, 0.0
    run.step_budget, run.load_guess, car.least_load = _step_budget(run), resting_load(car), math.inf
    run.at_break, run.shifts = 1.0, 0.0
    car.time = 0.0
    seek_pieces(car)
    for i in range(EFFORT_ROWS):
        cells(run.effort)[i] = 0.0
    if _keeps_books(run):
        for i in range(LEDGER_ROWS):
            cells(run.ledger)[i] = 0.0
        for i in range(DURATION_ROWS):
            cells(run.durations)[i] = 0.0
        book_stores(run, -1.0)
    for i in range(run.extreme_count):
        run.extremes[i].best = -math.inf
    for i in range(run.level_count):
        start_level(run, run.levels[i])


@kernel
def _move_on(run: RunState, accepted: bool) -> None:
    step, car, cut = run.step, run.car, run.accepted_share < 1.0
    if any_of(cut):
        for n in range(car.state_count):
            step.last[n] = select(cut, value_at(step, n, run.accepted_share), step.last[n])
    for n in range(car.state_count):
        step.first[n] = select(accepted, step.last[n], step.first[n])
    step.start = select(accepted, run.reached, step.start)
    run.steps += select(accepted, 1.0, 0.0)
    finished = (run.status == RUNNING) & (just_after(step.start) >= car.stop.time)
    run.status = select(finished, BY_TIME, run.status)
    exhausted = (run.status == RUNNING) & (run.steps >= run.step_budget)
    run.status = select(exhausted, FAILED, run.status)
    car.least_load = math.inf
    set_state(car, step.start, step.first)
    run.at_break = select(seek_pieces(car), 1.0, run.at_break)


@kernel
def accept_step(run: RunState, accepted: bool, times: Array, kept: Trajectories) -> None:
    """Take in the step: its events, its measures and its output rows."""
    find_events(run, accepted)
    step, share = run.step, run.accepted_share
    run.reached = select(share < 1.0, time_at(step, share), step.end)
    ends_piece = (share < 1.0) | (just_after(run.reached) >= run.car.pieces.next_time)
    run.at_break = select(accepted & ends_piece, 1.0, run.at_break)
    if run.extreme_count:
        find_extremes(run, accepted)
    if _keeps_books(run):
        book_step(run, accepted)
    if times.size:
        due = accepted & (just_after(run.next_row_time) < run.reached)
        i = next_lane(due, 0)
        while i >= 0:
            record(lane(run, i), times, kept)
            i = next_lane(due, i + 1)
    _move_on(run, accepted)


@kernel
def finish(run: RunState, times: Array, kept: Trajectories) -> None:
    """Close one lane's run."""
    land_on_stop(run)
    if _keeps_books(run):
        set_state(run.car, run.step.start, run.step.first)
        book_stores(run, 1.0)
    record_end(run, times, kept)
