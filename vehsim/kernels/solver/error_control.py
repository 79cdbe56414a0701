"""How wrong a step of Rodas5P may be: at its end, and midway, where only its interpolant speaks."""

from ...declarations.states import SPEED, WHEEL_SPEED
from ..car.states import SIZES, rate_of, slot
from ..jit import kernel
from ..lanes.primitives import fma, maximum, minimum, spread
from .block import RunState
from .force_control import force_error
from .jacobian import coupled, coupled_count
from .step import slope_at
from .tableau import STAGES

# s: a speed is judged against the size that it will have this much later, if that is more.
FORESIGHT = 0.1
# The error midway counts this many times, since across a corner the estimate is low.
MIDWAY_WEIGHT = 3.0


@kernel
def _set_tolerances(run: RunState) -> None:
    """Else a standing start would spend half of its steps on speeds of a few mm/s."""
    car, step, rate, tolerances = run.car, run.step, run.jacobian.rate, run.rodas.tolerances
    per_radius, time = car.inverse_radius, minimum(FORESIGHT, 0.25 * car.stop.time)
    # The body and the wheels as one, so that the tire's own force drops out.
    wheels = per_radius / car.inverse_inertia
    force = fma(car.moving_mass, rate[SPEED], wheels * rate[WHEEL_SPEED])
    speed = abs(force) * time / fma(wheels, per_radius, car.moving_mass)
    for n in range(car.state_count):
        size = maximum(abs(step.first[n]), abs(step.last[n]))
        if n in (SPEED, WHEEL_SPEED):
            size = maximum(speed if n == SPEED else speed * per_radius, size)
        tolerances[n] = fma(car.solver.rtol, size, car.solver.atol * SIZES[slot(car, n)])


@kernel
def _midway_error(run: RunState, h: float) -> float:
    """After `force_error`: the interpolant's defect, through the step's own matrix."""
    car, rodas, defect, error = run.car, run.rodas, run.rodas.right_side, 0.0
    half, per_h = spread(0.5, h), 1.0 / h
    for i in range(coupled_count(car)):
        defect[i] = fma(-per_h, slope_at(run.step, coupled(i), half), rate_of(car, coupled(i)))
    for i in range(coupled_count(car)):
        total = 0.0
        for j in range(coupled_count(car)):
            total = fma(rodas.inverse[i][j], defect[j], total)
        error = maximum(error, abs(total) / rodas.tolerances[coupled(i)])
    return MIDWAY_WEIGHT * error


@kernel
def step_error(run: RunState, h: float, ending: float) -> float:
    """Over its tolerance, given the tire's acceleration at the end. It leaves the car midway."""
    rodas, error = run.rodas, 0.0
    _set_tolerances(run)
    for n in range(run.car.state_count):
        error = maximum(error, abs(rodas.stages[STAGES - 1][n]) / rodas.tolerances[n])
    # A hard-working tire's force need be no better than atol asks of its sliding speed.
    car, largest = run.car, maximum(ending, run.peak_tire_acceleration)
    effort = largest / car.environment.gravity
    by_sliding = abs(run.jacobian.by_state[WHEEL_SPEED][SPEED]) * car.inverse_radius
    error = maximum(force_error(run, largest, effort * by_sliding * car.solver.atol), error)
    return maximum(_midway_error(run, h), error)
