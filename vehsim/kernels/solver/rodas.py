"""Rodas5P: a stiffly accurate Rosenbrock method of order 5.

It has no Newton loop, so lanes stay in step, each with its own time and step size.
"""

import math

from ...declarations.outputs import FAILED, POSITION, SPEED, WHEEL_ANGLE, WHEEL_SPEED
from ..car.motion import evaluate
from ..jit import kernel
from ..lanes.maths import TINY, exp
from ..lanes.primitives import fma, maximum, minimum, negated, rough_log2, select
from .block import RUNNING, RunState
from .events import longest_step
from .force_control import force_error
from .jacobian import linearise
from .step import FEWEST_TERMS
from .stepping import STATE_COUNT
from .tableau import DENSE, GAMMA, NODES, STAGES, A, C, D

SAFETY, MOST_GROWTH, MOST_SHRINKAGE = 0.85, 10.0, 0.1
# A step may stretch this much to land on a knot.
STRETCH = 1.05

Inverse = tuple[float, float, float, float]


@kernel
def start_rodas(run: RunState) -> None:
    run.step.terms = FEWEST_TERMS
    run.rodas.next_step, run.rodas.growth_limit = 0.0, MOST_GROWTH


@kernel
def _evaluate(run: RunState, t: float, x: float, v: float, omega: float) -> None:
    evaluate(run.car, t, x, v, omega, run.load_guess)
    run.load_guess = run.car.now.rear_load
    run.effort.root_iterations += run.car.root_calls


@kernel
def _choose_end(run: RunState) -> None:
    car, step, rodas, jacobian = run.car, run.step, run.rodas, run.jacobian
    fastest_rate = abs(jacobian.speed.body) + abs(jacobian.wheel_speed.wheel)
    first_step = 1.0 / fma(5.0, fastest_rate, 100.0 / car.stop.time)
    h = rodas.next_step = select(rodas.next_step == 0.0, first_step, rodas.next_step)
    if car.uses.distance:
        h = minimum(longest_step(run), h)
    to_knot = fma(STRETCH, h, step.start) >= car.pieces.next_time
    step.end = select(to_knot, car.pieces.next_time, step.start + h)


@kernel
def _invert(run: RunState, h: float) -> Inverse:
    """The inverse of I/(γh) − J on v and ω, with x and φ eliminated."""
    jacobian, diagonal = run.jacobian, 1.0 / (GAMMA * h)
    body_v, wheel_v = jacobian.speed.body, jacobian.speed.wheel
    if run.car.uses.distance:
        body_v = fma(GAMMA * h, jacobian.position.body, body_v)
        wheel_v = fma(GAMMA * h, jacobian.position.wheel, wheel_v)
    body_omega, wheel_omega = jacobian.wheel_speed.body, jacobian.wheel_speed.wheel
    scale = 1.0 / ((diagonal - body_v) * (diagonal - wheel_omega) - body_omega * wheel_v)
    return (
        (diagonal - wheel_omega) * scale,
        body_omega * scale,
        wheel_v * scale,
        (diagonal - body_v) * scale,
    )


@kernel
def _take_stages(run: RunState, h: float) -> None:
    car, step, jacobian = run.car, run.step, run.jacobian
    k, point, right = run.rodas.stages, run.rodas.point, run.rodas.right_side
    inverse, per_h, gamma_h = _invert(run, h), 1.0 / h, GAMMA * h
    body, wheel = jacobian.at_root.body, jacobian.at_root.wheel
    for i in range(STAGES):
        for n in range(STATE_COUNT):
            value, carried = step.first[n], 0.0
            for j in range(i):
                value, carried = fma(A[i, j], k[j][n], value), fma(C[i, j], k[j][n], carried)
            point[n], right[n] = value, carried * per_h
        if i > 0:
            t = fma(NODES[i], h, step.start)
            _evaluate(run, t, point[POSITION], point[SPEED], point[WHEEL_SPEED])
            body, wheel = car.now.acceleration, car.now.wheel_acceleration
        on_x, on_phi = right[POSITION] + point[SPEED], right[WHEEL_ANGLE] + point[WHEEL_SPEED]
        on_v, on_omega = right[SPEED] + body, right[WHEEL_SPEED] + wheel
        if car.uses.time:
            on_v = fma(D[i] * h, jacobian.time.body, on_v)
            on_omega = fma(D[i] * h, jacobian.time.wheel, on_omega)
        if car.uses.distance:
            on_v = fma(gamma_h * on_x, jacobian.position.body, on_v)
            on_omega = fma(gamma_h * on_x, jacobian.position.wheel, on_omega)
        k[i][SPEED] = fma(inverse[0], on_v, inverse[1] * on_omega)
        k[i][WHEEL_SPEED] = fma(inverse[2], on_v, inverse[3] * on_omega)
        k[i][POSITION] = gamma_h * (on_x + k[i][SPEED])
        k[i][WHEEL_ANGLE] = gamma_h * (on_phi + k[i][WHEEL_SPEED])


@kernel
def _complete(run: RunState) -> float:
    """Fill in the step's polynomial, and give the error of its end over the tolerance."""
    step, k, solver = run.step, run.rodas.stages, run.car.solver
    error = 0.0
    for n in range(STATE_COUNT):
        step.last[n] = run.rodas.point[n] + k[STAGES - 1][n]
        for r in range(FEWEST_TERMS):
            bow = 0.0
            for j in range(STAGES):
                bow = fma(DENSE[r, j], k[j][n], bow)
            step.coefficients[r][n] = bow
        size = maximum(abs(step.first[n]), abs(step.last[n]))
        error = maximum(error, abs(k[STAGES - 1][n]) / fma(solver.rtol, size, solver.atol))
    return error


@kernel
def _control(run: RunState, h: float, error: float, accepted: bool) -> None:
    rodas = run.rodas
    ideal = SAFETY * exp(rough_log2(error + TINY) * (-math.log(2) / 5))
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
    t, x, v, omega = step.start, step.first[POSITION], step.first[SPEED], step.first[WHEEL_SPEED]
    _evaluate(run, t, x, v, omega)
    run.peak_tire_acceleration = maximum(
        abs(car.now.tire_force) * car.inverse_mass, run.peak_tire_acceleration
    )
    linearise(car, run.jacobian, t, x, v, omega)
    _choose_end(run)
    h = step.end - t
    _take_stages(run, h)
    error = _complete(run)
    error = maximum(force_error(run), error)
    accepted = (run.status == RUNNING) & (error <= 1.0)
    _control(run, h, error, accepted)
    run.rhs_calls += STAGES
    run.effort.jacobians += 1.0
    run.effort.factorisations += 1.0
    return accepted
