"""What happens between steps: first a shift ends or begins, and then the controller samples."""

from ...declarations.outputs import FAILED
from ..car.controller import sample
from ..car.gearbox import shift_if_due
from ..car.motion import evaluate, set_conditions
from ..car.pieces import just_after, next_sample, seek_pieces
from ..car.states import set_state
from ..jit import kernel
from ..lanes.primitives import any_of, select
from .block import RUNNING, RunState
from .step_size import expect_a_shock


@kernel
def _shift(run: RunState, lanes: bool) -> bool:
    car, held = run.car, run.car.held
    ends = lanes & (held.shifting > 0.0) & (just_after(car.time) >= held.shift_end)
    held.shifting = select(ends, 0.0, held.shifting)
    set_conditions(car)
    shifts = shift_if_due(car, lanes)
    run.shifts += select(shifts, 1.0, 0.0)
    expect_a_shock(run, shifts | ends)
    return any_of(shifts)


@kernel
def _sample(run: RunState, lanes: bool) -> bool:
    car = run.car
    due = lanes & (just_after(car.time) >= next_sample(car))
    if not any_of(due):
        return False
    if car.law.reads_forces:
        evaluate(car, run.load_guess)
    else:
        set_conditions(car)
    run.status = select(sample(car, due), FAILED, run.status)
    return car.law.is_in_python


@kernel
def act(run: RunState) -> bool:
    """Change the held values that are due. True if Python should look before the next step."""
    car, step, noteworthy = run.car, run.step, False
    if car.held_count:
        lanes = (run.status == RUNNING) & (run.at_break > 0.0)
        if any_of(lanes):
            run.at_break = 0.0
            set_state(car, step.start, step.first)
            if car.uses.gearbox:
                noteworthy = _shift(run, lanes)
            if car.uses.controller:
                noteworthy = _sample(run, lanes) or noteworthy
            seek_pieces(car)
    return noteworthy
