"""Rodas5P: a stiffly accurate Rosenbrock method of order 5.

It has no Newton loop, so lanes stay in step, each with its own time and step size.
"""

import math

from ...declarations.outputs import FAILED
from ..car.states import SIZES, rate_of, set_state, slot
from ..jit import kernel
from ..lanes.maths import TINY, moderate_exp
from ..lanes.memory import cells
from ..lanes.primitives import fma, maximum, minimum, negated, rough_log2, select
from .block import RUNNING, RunState
from .events import longest_step
from .extremes import END, MIDDLE, START, note_forces
from .force_control import force_error, note_tire_acceleration
from .forecast import evaluate_stage, renew_forecast, rewind_forecast, start_forecast
from .jacobian import coupled, coupled_count, linearise
from .linear import invert, solve
from .step import FEWEST_TERMS
from .tableau import DENSE, GAMMA, NODES, STAGES, A, C, D

SAFETY, MOST_GROWTH, MOST_SHRINKAGE = 0.85, 10.0, 0.1
# A step may stretch this much to land on a knot.
STRETCH = 1.05


@kernel
def start_rodas(run: RunState) -> None:
    run.step.terms = FEWEST_TERMS
    start_forecast(run)
    run.rodas.next_step, run.rodas.growth_limit = 0.0, MOST_GROWTH


@kernel
def _choose_end(run: RunState) -> None:
    car, step, rodas, jacobian = run.car, run.step, run.rodas, run.jacobian
    fastest_rate = 0.0
    for i in range(coupled_count(car)):
        fastest_rate += abs(jacobian.by_state[coupled(i)][coupled(i)])
    # A fifth of the fastest time constant, and no more than a hundredth of the run.
    first_step = 1.0 / fma(5.0, fastest_rate, 100.0 / car.stop.time)
    h = rodas.next_step = select(rodas.next_step == 0.0, first_step, rodas.next_step)
    if car.uses.distance:
        h = minimum(longest_step(run), h)
    to_knot = fma(STRETCH, h, step.start) >= car.pieces.next_time
    step.end = select(to_knot, car.pieces.next_time, step.start + h)


@kernel
def _take_stages(run: RunState, h: float) -> None:
    car, step, jacobian = run.car, run.step, run.jacobian
    k, right, per_h, gamma_h = run.rodas.stages, run.rodas.right_side, 1.0 / h, GAMMA * h
    invert(car, jacobian, gamma_h, run.rodas.inverse)
    for i in range(STAGES):
        for n in range(car.state_count):
            value, carried = step.first[n], 0.0
            for j in range(i):
                value, carried = fma(A[i, j], k[j][n], value), fma(C[i, j], k[j][n], carried)
            cells(car.state)[slot(car, n)], right[n] = value, carried * per_h
        if i > 0:
            car.time = fma(NODES[i], h, step.start)
            evaluate_stage(run, True)
        for n in range(car.state_count):
            right[n] += rate_of(car, n) if i > 0 else jacobian.rate[n]
        if car.uses.time:
            for j in range(coupled_count(car)):
                n = coupled(j)
                right[n] = fma(D[i] * h, jacobian.by_time[n], right[n])
        solve(car, jacobian, gamma_h, run.rodas.inverse, right, k[i])


@kernel
def _complete(run: RunState) -> float:
    """Fill in the step's polynomial, and give the error of its end over the tolerance."""
    car, step, k = run.car, run.step, run.rodas.stages
    error = 0.0
    for n in range(car.state_count):
        step.last[n] = cells(car.state)[slot(car, n)] + k[STAGES - 1][n]
        for r in range(FEWEST_TERMS):
            coefficient = 0.0
            for j in range(STAGES):
                coefficient = fma(DENSE[r, j], k[j][n], coefficient)
            step.coefficients[r][n] = coefficient
        size = maximum(abs(step.first[n]), abs(step.last[n]))
        tolerance = fma(car.solver.rtol, size, car.solver.atol * SIZES[slot(car, n)])
        error = maximum(error, abs(k[STAGES - 1][n]) / tolerance)
    return error


@kernel
def _control(run: RunState, h: float, error: float, accepted: bool) -> None:
    rodas = run.rodas
    ideal = SAFETY * moderate_exp(rough_log2(error + TINY) * (-math.log(2) / 5))
    factor = select(error < math.inf, maximum(MOST_SHRINKAGE, ideal), MOST_SHRINKAGE)
    # A step that a knot cut short says little about the next.
    most = maximum(rodas.growth_limit * h, select(accepted, rodas.next_step, 0.0))
    rodas.next_step = minimum(factor * h, most)
    rodas.growth_limit = select(accepted, MOST_GROWTH, 1.0)
    stalled = (run.status == RUNNING) & negated(
        rodas.next_step > fma(4e-16, run.step.start, 1e-100)
    )
    run.status = select(stalled & negated(accepted), FAILED, run.status)


@kernel
def attempt_step(run: RunState) -> bool:
    """Try one step in every lane, and give the lanes in which it is accepted."""
    step, car = run.step, run.car
    set_state(car, step.start, step.first)
    evaluate_stage(run, False)
    note_tire_acceleration(run)
    note_forces(run, START)
    linearise(car, run.jacobian)
    renew_forecast(run)
    _choose_end(run)
    h = step.end - step.start
    _take_stages(run, h)
    note_forces(run, END)
    error = _complete(run)
    error = maximum(force_error(run), error)
    note_forces(run, MIDDLE)
    accepted = (run.status == RUNNING) & (error <= 1.0)
    _control(run, h, error, accepted)
    rewind_forecast(run, accepted)
    run.rhs_calls += STAGES
    run.effort.jacobians += 1.0
    run.effort.factorisations += 1.0
    return accepted
