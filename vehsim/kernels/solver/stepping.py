"""Starting a run, and carrying it on through each step that a solver accepts."""

import math

from ...declarations.block import Array
from ...declarations.methods import BASE_STEP_BUDGET, STEPS_PER_KNOT
from ...declarations.outputs import (
    BY_TIME,
    FAILED,
    POSITION,
    SPEED,
    STATES,
    WHEEL_ANGLE,
    WHEEL_SPEED,
    Effort,
    Ledger,
)
from ..car.block import input_at
from ..car.inputs import knot_count
from ..car.motion import just_after, prepare_car, resting_load, seek_pieces
from ..jit import kernel
from ..lanes.memory import cells, lane, rows_in
from ..lanes.primitives import any_of, load, negated, next_lane, register, select, store, width_of
from .block import RUNNING, RunState
from .events import find_events, land_on_stop, start_watch
from .measures import kinetic_energy, measure
from .step import time_at, value_at

STATE_COUNT = len(STATES)
EFFORT_ROWS, LEDGER_ROWS = rows_in(Effort), rows_in(Ledger)

Trajectories = tuple[Array, Array, Array, Array]
"""Each state as a flat (case, time) array, or an empty one if it is not kept."""


@kernel
def _step_budget(run: RunState) -> float:
    car = run.car
    if car.solver.max_steps > 0.0:
        return car.solver.max_steps
    budget = BASE_STEP_BUDGET
    for i in range(car.varying_count):
        budget += STEPS_PER_KNOT * knot_count(input_at(car, car.varying_rows[i]), car.stop.time)
    return budget


@kernel
def start(run: RunState) -> None:
    """Set one lane's run at time 0."""
    car, initial, state = run.car, run.car.initial, run.step.first
    prepare_car(car)
    rolling = initial.speed / car.vehicle.wheel_radius
    state[POSITION], state[SPEED], state[WHEEL_ANGLE] = 0.0 - initial.rollout, initial.speed, 0.0
    state[WHEEL_SPEED] = rolling if math.isnan(initial.wheel_speed) else initial.wheel_speed
    run.step.start, run.status, run.steps, run.rhs_calls = 0.0, RUNNING, 0.0, 0.0
    run.next_row, run.next_row_time, run.peak_tire_acceleration, car.horizon = 0, 0.0, 0.0, 0.0
    run.step_budget, run.load_guess, car.least_load = _step_budget(run), resting_load(car), math.inf
    seek_pieces(car, 0.0, state[POSITION])
    for i in range(EFFORT_ROWS):
        cells(run.effort)[i] = 0.0
    if run.keeps_ledger:
        for i in range(LEDGER_ROWS):
            cells(run.ledger)[i] = 0.0
        run.ledger.kinetic_energy = -kinetic_energy(run)
    for i in range(run.extreme_count):
        run.extremes[i].best = -math.inf
    for i in range(run.watch_count):
        start_watch(run, run.watches[i])


@kernel
def _reached(run: RunState) -> float:
    return select(run.accepted_share < 1.0, time_at(run.step, run.accepted_share), run.step.end)


@kernel
def _record(run: RunState, times: Array, kept: Trajectories) -> None:
    """Write one lane's rows in this step. What spills past it is overwritten later."""
    step, row, rows, until = run.step, run.next_row, times.size, just_after(_reached(run))
    offset, beyond = run.case * rows, -1
    while beyond < 0:
        t = load(times, row, rows, register())
        theta = (t - step.start) / (step.end - step.start)
        for state in range(STATE_COUNT):
            if kept[state].size:
                store(kept[state], offset + row, offset + rows, value_at(step, state, theta))
        beyond = next_lane(negated(t <= until), 0)
        row += width_of(t) if beyond < 0 else beyond
    run.next_row, run.next_row_time = row, times[row] if row < rows else math.inf


@kernel
def _move_on(run: RunState, accepted: bool) -> None:
    step, car = run.step, run.car
    if any_of(run.accepted_share < 1.0):
        for state in range(STATE_COUNT):
            cut = select(
                run.accepted_share < 1.0,
                value_at(step, state, run.accepted_share),
                step.last[state],
            )
            step.last[state] = cut
    for state in range(STATE_COUNT):
        step.first[state] = select(accepted, step.last[state], step.first[state])
    step.start = select(accepted, _reached(run), step.start)
    run.steps += select(accepted, 1.0, 0.0)
    finished = (run.status == RUNNING) & (just_after(step.start) >= car.stop.time)
    run.status = select(finished, BY_TIME, run.status)
    exhausted = (run.status == RUNNING) & (run.steps >= run.step_budget)
    run.status = select(exhausted, FAILED, run.status)
    car.least_load = math.inf
    seek_pieces(car, step.start, step.first[POSITION])


@kernel
def accept_step(run: RunState, accepted: bool, times: Array, kept: Trajectories) -> None:
    """Take in the step: its events, its measures and its output rows."""
    find_events(run, accepted)
    if run.extreme_count or run.keeps_ledger:
        measure(run, accepted)
    if times.size:
        due = accepted & (run.next_row_time <= just_after(_reached(run)))
        i = next_lane(due, 0)
        while i >= 0:
            _record(lane(run, i), times, kept)
            i = next_lane(due, i + 1)
    _move_on(run, accepted)


@kernel
def finish(run: RunState, times: Array, kept: Trajectories) -> None:
    """Close one lane's run."""
    land_on_stop(run)
    if run.keeps_ledger:
        run.ledger.kinetic_energy += kinetic_energy(run)
    for trajectory in kept:
        if trajectory.size:
            for row in range(run.next_row, times.size):
                trajectory[run.case * times.size + row] = math.nan
