"""Error control on the tire force between steps.

Slip is a small difference of two states, so an interpolant that is right in both can be far off in
the force. The force at mid-step is compared with the one that the interpolated motion implies.
"""

from ...declarations.states import SPEED
from ..car.loads import load_residual
from ..car.motion import infer_forces, set_conditions, set_rates
from ..jit import kernel
from ..lanes.primitives import fma, maximum, spread
from .block import RunState
from .step import move_to, slope_at

# The force is held to this many times rtol, of the largest so far or of this share of the weight.
FORCE_TOLERANCE = 60.0
LEAST_FORCE = 1e-4


@kernel
def note_tire_acceleration(run: RunState) -> None:
    acceleration = abs(run.car.now.tire_force) * run.car.inverse_mass
    run.peak_tire_acceleration = maximum(acceleration, run.peak_tire_acceleration)


@kernel
def force_error(run: RunState, largest: float, excused: float) -> float:
    """The step's error in acceleration, over a share of the `largest` and what is `excused`."""
    car, step = run.car, run.step
    half, per_h = spread(0.5, step.start), 1.0 / (step.end - step.start)
    move_to(car, step, half)
    implied = slope_at(step, SPEED, half) * per_h
    set_conditions(car)
    infer_forces(car, implied)
    load_residual(car, car.now.rear_load)
    set_rates(car)
    scale = maximum(largest, LEAST_FORCE * car.environment.gravity)
    # Over a tiny step, rounding in the speed is all that the slope shows.
    allowed = fma(FORCE_TOLERANCE * car.solver.rtol, scale, 1e-12 * abs(car.state.speed) * per_h)
    return abs(car.rate.speed - implied) / (allowed + excused)
