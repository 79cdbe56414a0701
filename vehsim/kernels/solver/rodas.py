"""Rodas5P: a stiffly accurate Rosenbrock method of order 5.

It has no Newton loop, so lanes stay in step, each with its own time and step size.
"""

from ..car.states import rate_of, set_state, slot
from ..jit import kernel
from ..lanes.memory import cells
from ..lanes.primitives import fma
from .block import RUNNING, RunState
from .error_control import step_error
from .extremes import END, MIDDLE, START, note_forces
from .force_control import note_tire_acceleration
from .forecast import evaluate_stage, renew_forecast, rewind_forecast, start_forecast
from .jacobian import coupled, coupled_count, linearise
from .linear import invert, solve
from .step import FEWEST_TERMS
from .step_size import choose_end, choose_next_step, start_step_size
from .tableau import DENSE, GAMMA, NODES, STAGES, A, C, D


@kernel
def start_rodas(run: RunState) -> None:
    start_forecast(run)
    start_step_size(run)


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
def _fill_polynomial(run: RunState) -> None:
    car, step, k = run.car, run.step, run.rodas.stages
    for n in range(car.state_count):
        step.last[n] = cells(car.state)[slot(car, n)] + k[STAGES - 1][n]
        for r in range(FEWEST_TERMS):
            coefficient = 0.0
            for j in range(STAGES):
                coefficient = fma(DENSE[r, j], k[j][n], coefficient)
            step.coefficients[r][n] = coefficient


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
    choose_end(run)
    h = step.end - step.start
    _take_stages(run, h)
    note_forces(run, END)
    ending = abs(car.now.tire_force) * car.inverse_mass
    _fill_polynomial(run)
    error = step_error(run, h, ending)
    note_forces(run, MIDDLE)
    accepted = (run.status == RUNNING) & (error <= 1.0)
    choose_next_step(run, h, error, accepted)
    rewind_forecast(run, accepted)
    run.rhs_calls += STAGES
    run.effort.jacobians += 1.0
    run.effort.factorisations += 1.0
    return accepted
