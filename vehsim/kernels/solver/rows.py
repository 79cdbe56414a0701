"""The rows of output that a run writes as it goes."""

import math

from ...declarations.block import Array
from ...declarations.states import CORE_STATES
from ..car.pieces import just_after
from ..jit import kernel
from ..lanes.memory import cells
from ..lanes.primitives import SHORT_LENGTH, load, negated, next_lane, short_vector, spread, store
from .block import RunState
from .step import value_at

Trajectories = tuple[Array, Array, Array, Array, Array]
"""Each core state as (case, time), then the other states and the held values together as (case,
value, time). All are flat, and empty if not kept."""


@kernel
def kept_count(run: RunState) -> int:
    return run.car.state_count + run.car.held_count


@kernel
def kept_array(kept: Trajectories, n: int) -> Array:
    return kept[n if n < CORE_STATES else CORE_STATES]


@kernel
def first_row(run: RunState, case: int, n: int, rows: int) -> int:
    """Where in its array the nth kept value of a case begins."""
    if n < CORE_STATES:
        return case * rows
    return (case * (kept_count(run) - CORE_STATES) + n - CORE_STATES) * rows


@kernel
def _held(run: RunState, n: int) -> float:
    return cells(run)[int(run.car.held_rows[n - run.car.state_count])]


@kernel
def record(run: RunState, times: Array, kept: Trajectories) -> None:
    """Write one lane's rows up to where it has reached. What spills is overwritten later.

    A row at that very time is left to the next step, as held values may change first.
    """
    step, rows, row, case = run.step, times.size, run.next_row, run.case
    start, per_length, beyond = step.start, 1.0 / (step.end - step.start), -1
    while beyond < 0:
        time = load(times, row, rows, short_vector())
        beyond = next_lane(negated(just_after(time) < run.reached), 0)
        theta = (time - start) * per_length
        for n in range(CORE_STATES):
            if kept[n].size:
                store(kept[n], case * rows + row, (case + 1) * rows, value_at(step, n, theta))
        for n in range(CORE_STATES, kept_count(run) if kept[CORE_STATES].size else 0):
            first, is_state = first_row(run, case, n, rows), n < run.car.state_count
            value = value_at(step, n, theta) if is_state else spread(_held(run, n), theta)
            store(kept[CORE_STATES], first + row, first + rows, value)
        row += SHORT_LENGTH if beyond < 0 else beyond
    run.next_row, run.next_row_time = row, times[row] if row < rows else math.inf


@kernel
def record_end(run: RunState, times: Array, kept: Trajectories) -> None:
    """A row at the run's end holds its last values, and later rows hold NaN."""
    for n in range(kept_count(run)):
        trajectory, first = kept_array(kept, n), first_row(run, run.case, n, times.size)
        if trajectory.size:
            value = run.step.first[n] if n < run.car.state_count else _held(run, n)
            for row in range(run.next_row, times.size):
                within = times[row] <= just_after(run.step.start)
                trajectory[first + row] = value if within else math.nan
