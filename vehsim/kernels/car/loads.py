"""The rear load: the root of F_rz = F_0 + (F_rx − F_f)·h/l in [0, N], by Brent's method."""

from ..jit import kernel
from ..lanes.maths import TINY, clip
from ..lanes.primitives import any_of, fma, maximum, minimum, select
from ..lanes.search import brent
from ..tire.forces import cornering_fx, load_sensitivity, straight_fx
from .block import Car
from .brakes import front_force
from .inputs import STEADY

RELATIVE_TOLERANCE = 1e-12
MOST_OVERSHOOT = 0.25
LEAST_SLOPE = 0.05


@kernel
def resting_load(car: Car) -> float:
    return car.vehicle.mass * car.environment.gravity * car.vehicle.rear_weight_fraction


@kernel
def load_residual(car: Car, load: float) -> float:
    """Set the tire forces at a trial rear load, and give the load that they imply less that one."""
    tire, now = car.tire, car.now
    if car.uses.slip_angle:
        force = cornering_fx(tire, load * car.per_tire, car.tire_slip, tire.slip_angle.now)
    else:
        force = straight_fx(tire, load * car.per_tire, car.tire_slip)
    force = tire.count * force
    now.rear_load, now.tire_force = load, force
    if car.uses.front_resistance:
        now.front_force = front_force(car, car.total_load - load)
        force = force - now.front_force
    car.residual = fma(force, car.transfer, car.static_load) - load
    return car.residual


@kernel
def prepare_bracket(car: Car, usual_load: float) -> None:
    """How far the first bracket reaches past the root of a force proportional to load.

    The tighter it is, the fewer iterations follow; if it falls short, it is widened.
    """
    sensitivity = load_sensitivity(car.tire, usual_load * car.per_tire)
    if car.uses.front_resistance:
        brake = car.brakes.front_torque
        braking = (
            select(brake.now > 0.0, 1.0, 0.0)
            if brake.kind == STEADY and not car.uses.driver
            else 1.0
        )
        sensitivity += braking + car.vehicle.rolling_resistance
    car.overshoot = 1.0 + minimum(4.0 * sensitivity * car.transfer, MOST_OVERSHOOT)


@kernel
def solve_load(car: Car, guess: float) -> None:
    """Leave the car at the root, or at the end of [0, N] past which an axle has lifted."""
    total, tolerance = car.total_load, RELATIVE_TOLERANCE * car.static_load
    near = clip(guess, 0.0, total)
    f_near = load_residual(car, near)
    untransferred = fma(-car.transfer, car.now.tire_force, near)
    per_slope = (near + TINY) / maximum(fma(LEAST_SLOPE, near, TINY), untransferred)
    f_tolerance = tolerance / maximum(1.0, per_slope)
    far, f_far, calls = near, f_near, 1.0

    for attempt in range(2):
        unbracketed = (f_near * f_far > 0.0) & (abs(f_far) > f_tolerance)
        if not any_of(unbracketed):
            break
        if attempt == 0:
            further = clip(fma(car.overshoot * f_near, per_slope, near), 0.0, total)
        else:
            further = select(f_near > 0.0, total, 0.0)
        near, f_near = select(unbracketed, far, near), select(unbracketed, f_far, f_near)
        far = select(unbracketed, further, far)
        f_far = load_residual(car, far)
        calls += select(unbracketed, 1.0, 0.0)

    f_far = select(f_near * f_far > 0.0, 0.0, f_far)
    load, more = brent(load_residual, car, near, f_near, far, f_far, tolerance, f_tolerance)
    car.root_calls = calls + more
    car.least_load = minimum(minimum(load, total - load), car.least_load)
