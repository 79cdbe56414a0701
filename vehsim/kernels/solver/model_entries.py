"""Entries for someone else's solver, which remember nothing but the held values."""

from ...declarations.block import Array
from ..car.gearbox import set_gear
from ..car.loads import resting_load
from ..car.pieces import seek_pieces
from ..car.states import set_state
from ..jit import Entry, kernel
from .acting import act
from .block import RUNNING, RunState, one_run
from .guards import margin


@kernel
def place_afresh(run: RunState, t: float, y: Array) -> None:
    set_state(run.car, t, y)  # type: ignore[arg-type]
    set_gear(run.car)
    seek_pieces(run.car)
    run.load_guess = resting_load(run.car)


@Entry
def next_knot(memory: Array, t: float) -> float:
    car = one_run(memory).car
    car.time = t
    seek_pieces(car)
    return car.pieces.next_time


@Entry
def guard_margin(memory: Array, t: float, y: Array, guard: int) -> float:
    place_afresh(one_run(memory), t, y)
    return margin(one_run(memory), guard)


@Entry
def update(memory: Array, t: float, y: Array) -> bool:
    """Whether the run can go on."""
    run = one_run(memory)
    place_afresh(run, t, y)
    run.status, run.at_break, run.step.start = RUNNING, 1.0, t
    for n in range(y.size):
        run.step.first[n] = y[n]
    act(run)
    return run.status == RUNNING
