"""The rear load: the root of F_rz = F_0 + (F_rx − F_f)·h/l in [0, N], by Brent's method."""

from ..jit import inlined_kernel, kernel
from ..lanes.maths import TINY, clip
from ..lanes.primitives import any_of, fma, maximum, minimum, select
from ..lanes.search import brent
from ..tire.forces import cornering_fx, load_sensitivity, straight_fx
from .block import Car, RootSearch
from .brakes import front_force
from .inputs import STEADY

FULL_PRECISION = 1e-12
# Past this, a wider first bracket costs more iterations than it saves widenings.
MOST_OVERSHOOT = 0.25
# The slope falls to 0 as a tall car nears a lift, where it would send the bracket to infinity.
LEAST_SLOPE = 0.05


@kernel
def resting_load(car: Car) -> float:
    return car.vehicle.mass * car.environment.gravity * car.vehicle.rear_weight_fraction


@inlined_kernel
def residual_with(car: Car, load: float, force: float) -> float:
    """Set a trial rear load and its tire force, and give the load that they imply less that one."""
    now = car.now
    now.rear_load, now.tire_force = load, force
    if car.uses.front_resistance:
        now.front_force = front_force(car, car.total_load - load)
        force = force - now.front_force
    car.residual = fma(force, car.transfer, car.static_load) - load
    return car.residual


@kernel
def _cornering_force(car: Car, load: float) -> float:
    return cornering_fx(car.tire, load * car.per_tire, car.tire_slip, car.tire.slip_angle.now)


@kernel
def load_residual(car: Car, load: float) -> float:
    if car.uses.slip_angle:
        force = _cornering_force(car, load)
    else:
        force = straight_fx(car.tire, load * car.per_tire, car.tire_slip)
    return residual_with(car, load, car.tire.count * force)


@kernel
def prepare_search(car: Car) -> None:
    """The first bracket is drawn as if the force were proportional to the load.

    It reaches further by four times the slope's likely error, and is widened if it falls short.
    """
    search = car.root_search
    sensitivity = load_sensitivity(car.tire, resting_load(car) * car.per_tire)
    if car.uses.front_resistance:
        brake = car.brakes.front_torque
        is_steady = brake.kind == STEADY and not car.uses.driver
        braking = select(brake.now > 0.0, 1.0, 0.0) if is_steady else 1.0
        sensitivity += braking + car.vehicle.rolling_resistance
    search.curvature = sensitivity * car.transfer
    search.overshoot = 1.0 + minimum(4.0 * search.curvature, MOST_OVERSHOOT)
    search.tolerance, search.slope_share = FULL_PRECISION, 1.0


@kernel
def _close_in(
    car: Car, near: float, f_near: float, far: float, f_far: float, tolerance: float, slope: float
) -> None:
    f_tolerance = tolerance * minimum(1.0, slope)
    for attempt in range(2):
        unbracketed = (f_near * f_far > 0.0) & (abs(f_far) > f_tolerance)
        if not any_of(unbracketed):
            break
        further = select(f_near > 0.0, car.total_load, 0.0)
        if attempt == 0:
            further = clip(far + 2.0 * f_far / slope, 0.0, car.total_load)
        near, f_near = select(unbracketed, far, near), select(unbracketed, f_far, f_near)
        far = select(unbracketed, further, far)
        f_far = select(unbracketed, load_residual(car, far), f_far)
        car.root_calls += select(unbracketed, 1.0, 0.0)
    f_far = select(f_near * f_far > 0.0, 0.0, f_far)
    car.root_calls += brent(load_residual, car, near, f_near, far, f_far, tolerance, f_tolerance)[1]


@kernel
def solve_load(car: Car, search: RootSearch, guess: float, may_infer: bool) -> None:
    """Leave the car at the root, or at the end of [0, N] past which an axle has lifted.

    With `may_infer`, Brent's first secant is not evaluated where the bracket is so tight that it
    must be within the tolerance. The forces there are read off the same secant.
    """
    now, total, tolerance = car.now, car.total_load, search.tolerance * car.static_load
    near = clip(guess, 0.0, total)
    f_near = load_residual(car, near)
    near_force, near_front_force = now.tire_force, now.front_force
    slope = maximum(LEAST_SLOPE, search.slope_share - car.transfer * near_force / (near + TINY))
    f_tolerance = tolerance * minimum(1.0, slope)
    searching = select(abs(f_near) > f_tolerance, 1.0, 0.0)
    car.root_calls = 1.0 + searching
    if any_of(searching > 0.0):
        far = clip(fma(searching * search.overshoot * f_near, 1.0 / slope, near), 0.0, total)
        f_far = load_residual(car, far)
        product, share = f_near * f_far, 0.0
        if may_infer:
            tight = -product * search.curvature <= f_tolerance * slope * slope * car.static_load
            share = select((product < 0.0) & tight, f_far / (f_far - f_near), 0.0)
            f_far = select(share > 0.0, 0.0, f_far)
        if any_of(abs(f_far) > f_tolerance):
            _close_in(car, near, f_near, far, f_far, tolerance, slope)
        now.rear_load = fma(share, near - now.rear_load, now.rear_load)
        now.tire_force = fma(share, near_force - now.tire_force, now.tire_force)
        if car.uses.front_resistance:
            now.front_force = fma(share, near_front_force - now.front_force, now.front_force)
    car.least_load = minimum(minimum(now.rear_load, total - now.rear_load), car.least_load)
