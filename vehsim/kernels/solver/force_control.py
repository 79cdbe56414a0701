"""Error control on the tire force between steps.

Slip is a small difference of two states, so an interpolant that is right in both can be far off in
the force. The force at mid-step is compared with the one that the interpolated motion implies.
"""

from ...declarations.outputs import SPEED
from ..car.loads import load_residual
from ..car.motion import accelerations, load_at_acceleration, set_conditions
from ..jit import kernel
from ..lanes.primitives import fma, maximum, spread
from .block import RunState
from .step import point_at, slope_at

# The force is held to this many times rtol, of the largest so far or of this share of the weight.
FORCE_TOLERANCE = 100.0
LEAST_FORCE = 1e-4


@kernel
def force_error(run: RunState) -> float:
    """The error in the present step, over its tolerance."""
    car, step = run.car, run.step
    half, per_h = spread(0.5, step.start), 1.0 / (step.end - step.start)
    t, x, v, omega = point_at(step, half)
    implied = slope_at(step, SPEED, half) * per_h
    set_conditions(car, t, x, v, omega)
    load_residual(car, load_at_acceleration(car, implied))
    scale = maximum(run.peak_tire_acceleration, LEAST_FORCE * car.environment.gravity)
    # Over a tiny step, rounding in the speed is all that the slope shows.
    allowed = fma(FORCE_TOLERANCE * car.solver.rtol, scale, 1e-12 * abs(v) * per_h)
    return abs(accelerations(car)[0] - implied) / allowed
