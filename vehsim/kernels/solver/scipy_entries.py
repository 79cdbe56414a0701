"""Entries for solvers that step in Python: the right-hand side, the Jacobian, and each step."""

import numpy as np

from ...declarations.block import Array
from ...declarations.outputs import POSITION, SPEED, WHEEL_ANGLE, WHEEL_SPEED
from ..car.motion import evaluate, just_after, resting_load, seek_pieces
from ..jit import entry, kernel
from .block import RUNNING, RunState, one_run
from .events import longest_step
from .force_control import force_error
from .jacobian import linearise
from .step import MOST_TERMS
from .stepping import STATE_COUNT, Trajectories, accept_step, finish, start

# A solver's own interpolant is read at these Chebyshev points within each step.
DENSE_NODES = 0.5 - 0.5 * np.cos(np.pi * np.arange(1, MOST_TERMS + 1) / (MOST_TERMS + 1))
BOWS_FROM_SAGS = np.linalg.inv(
    np.vander(DENSE_NODES, increasing=True) * (DENSE_NODES * (1 - DENSE_NODES))[:, None]
)


@entry
def start_run(memory: Array) -> None:
    run = one_run(memory)
    run.case, run.step.terms = 0, MOST_TERMS
    start(run)


@entry
def differentiate(memory: Array, t: float, y: Array, in_run: bool, out: Array) -> None:
    """Fill `out` with dy/dt if it has 4 cells, or with the flattened Jacobian if it has 16.

    In a run the signals keep their pieces and the work is counted. Otherwise nothing is remembered.
    """
    run, car = one_run(memory), one_run(memory).car
    x, v, omega = y[POSITION], y[SPEED], y[WHEEL_SPEED]
    if not in_run:
        seek_pieces(car, t, x)
    evaluate(car, t, x, v, omega, run.load_guess if in_run else resting_load(car))
    if car.now.rear_load >= 0.0:
        run.load_guess = car.now.rear_load
    run.effort.root_iterations += car.root_calls
    if out.size == STATE_COUNT:
        run.rhs_calls += 1.0
        out[POSITION], out[SPEED] = v, car.now.acceleration
        out[WHEEL_ANGLE], out[WHEEL_SPEED] = omega, car.now.wheel_acceleration
    else:
        run.effort.jacobians += 1.0
        linearise(car, run.jacobian, t, x, v, omega)
        _spread_jacobian(run, out)


@kernel
def _spread_jacobian(run: RunState, out: Array) -> None:
    jacobian = run.jacobian
    for i in range(out.size):
        out[i] = 0.0
    out[POSITION * STATE_COUNT + SPEED] = out[WHEEL_ANGLE * STATE_COUNT + WHEEL_SPEED] = 1.0
    gradients = (jacobian.position, jacobian.speed, jacobian.wheel_speed)
    for i, state in enumerate((POSITION, SPEED, WHEEL_SPEED)):
        out[SPEED * STATE_COUNT + state] = gradients[i].body
        out[WHEEL_SPEED * STATE_COUNT + state] = gradients[i].wheel


@entry
def take_step(
    memory: Array,
    end: float,
    last: Array,
    samples: Array,
    times: Array,
    kept: Trajectories,
    checks_force: bool,
) -> tuple[bool, bool, float]:
    """Take in a step, given its interpolant at DENSE_NODES as (state, node).

    Gives whether the run goes on, whether the solver must restart, and its longest next step.
    """
    run, step = one_run(memory), one_run(memory).step
    step.end = end
    for n in range(STATE_COUNT):
        step.last[n] = last[n]
        for r in range(MOST_TERMS):
            bow = 0.0
            for j in range(MOST_TERMS):
                chord = DENSE_NODES[j] * (last[n] - step.first[n])
                bow += BOWS_FROM_SAGS[r, j] * (samples[n, j] - step.first[n] - chord)
            step.coefficients[r][n] = bow
    pieces, longest = run.car.pieces, np.inf
    if checks_force:
        run.peak_tire_acceleration = max(
            abs(run.car.now.tire_force) * run.car.inverse_mass, run.peak_tire_acceleration
        )
        error = force_error(run)
        longest = (end - step.start) * max(0.1, 0.9 * error**-0.25)
        if error > 1.0 and just_after(step.start) < step.start + 0.01 * longest:
            return True, True, longest
    before = (pieces.next_time, pieces.behind, pieces.ahead)
    accept_step(run, run.status == RUNNING, times, kept)
    restart = run.accepted_share < 1.0 or before != (pieces.next_time, pieces.behind, pieces.ahead)
    return run.status == RUNNING, restart, min(longest_step(run), max(longest, 1e-10 * end))


@entry
def finish_run(memory: Array, times: Array, kept: Trajectories) -> None:
    finish(one_run(memory), times, kept)
