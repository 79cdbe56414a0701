"""Entries for solvers that step in Python: the right-hand side, the Jacobian, and each step."""

import numpy as np

from ...declarations.block import Array
from ...declarations.states import POSITION, SPEED, WHEEL_ANGLE, WHEEL_SPEED
from ..car.motion import evaluate
from ..car.pieces import just_after
from ..car.states import rate_of, set_state
from ..jit import Entry, P, R, kernel
from .acting import act
from .block import RUNNING, RunState, one_run
from .events import longest_step
from .force_control import force_error, note_tire_acceleration
from .jacobian import coupled, coupled_count, linearise
from .model_entries import place_afresh
from .rows import Trajectories
from .step import MOST_TERMS
from .stepping import accept_step, finish, start

RATES, JACOBIAN = range(2)

# A solver's own interpolant is read at these Chebyshev points within each step.
DENSE_NODES = 0.5 - 0.5 * np.cos(np.pi * np.arange(1, MOST_TERMS + 1) / (MOST_TERMS + 1))
COEFFICIENTS_FROM_SAGS = np.linalg.inv(
    np.vander(DENSE_NODES, increasing=True) * (DENSE_NODES * (1 - DENSE_NODES))[:, None]
)


class _ScipyEntry(Entry[P, R]):
    constants = (("terms", MOST_TERMS),)


@_ScipyEntry
def start_run(memory: Array) -> None:
    run = one_run(memory)
    run.case = 0
    start(run)
    act(run)


@kernel
def _fill_jacobian(run: RunState, out: Array) -> None:
    count = run.car.state_count
    run.effort.jacobians += 1.0
    linearise(run.car, run.jacobian)
    for i in range(out.size):
        out[i] = 0.0
    out[POSITION * count + SPEED] = out[WHEEL_ANGLE * count + WHEEL_SPEED] = 1.0
    for i in range(coupled_count(run.car)):
        for n in range(count):
            out[coupled(i) * count + n] = run.jacobian.by_state[n][coupled(i)]


@Entry
def differentiate(memory: Array, t: float, y: Array, in_run: bool, wanted: int, out: Array) -> None:
    """Fill `out` with the RATES or the flattened JACOBIAN. One entry compiles the car only once.

    In a run the inputs keep their pieces, and the load starts from the last one.
    """
    run, car = one_run(memory), one_run(memory).car
    if in_run:
        set_state(car, t, y)  # type: ignore[arg-type]
    else:
        place_afresh(run, t, y)
    evaluate(car, run.load_guess)
    if car.now.rear_load >= 0.0:
        run.load_guess = car.now.rear_load
    run.effort.root_iterations += car.root_calls
    if wanted == JACOBIAN:
        _fill_jacobian(run, out)
        return
    run.rhs_calls += 1.0
    for n in range(out.size):
        out[n] = rate_of(car, n)


@kernel
def _fit_step(run: RunState, end: float, last: Array, samples: Array) -> None:
    step = run.step
    step.end = end
    for n in range(run.car.state_count):
        step.last[n] = last[n]
        for r in range(MOST_TERMS):
            coefficient = 0.0
            for j in range(MOST_TERMS):
                sag = samples[n, j] - step.first[n] - DENSE_NODES[j] * (last[n] - step.first[n])
                coefficient += COEFFICIENTS_FROM_SAGS[r, j] * sag
            step.coefficients[r][n] = coefficient


@_ScipyEntry
def take_step(
    memory: Array,
    end: float,
    last: Array,
    samples: Array,
    times: Array,
    kept: Trajectories,
    checks_force: bool,
) -> tuple[bool, float]:
    """Take in a step, given its interpolant at DENSE_NODES as (state, node).

    Gives whether the solver must restart, and its longest next step.
    """
    run, step, longest = one_run(memory), one_run(memory).step, np.inf
    _fit_step(run, end, last, samples)
    if checks_force:
        note_tire_acceleration(run)
        error = force_error(run, run.peak_tire_acceleration, 0.0)
        longest = (end - step.start) * max(0.1, 0.9 * error**-0.25)
        if error > 1.0 and just_after(step.start) < step.start + 0.01 * longest:
            return True, longest
    accept_step(run, run.status == RUNNING, times, kept)
    restart = run.at_break > 0.0
    act(run)
    return restart, min(longest_step(run), max(longest, 1e-10 * end))


@_ScipyEntry
def finish_run(memory: Array, times: Array, kept: Trajectories) -> None:
    finish(one_run(memory), times, kept)
