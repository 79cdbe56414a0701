"""The car's equations of motion."""

from ..jit import kernel
from ..lanes.maths import clip, sign
from ..lanes.primitives import fma, sqrt
from ..tire.block import BRUSH
from ..tire.forces import prepare_tire
from .block import Car, input_at
from .driveline import set_drive_torque, set_rear_brake_torque
from .inputs import value_of
from .loads import axle_grip, prepare_bracket, solve_load
from .smooth import moving, reverse_share, smooth_max, smooth_sign


@kernel
def _set_tire(car: Car) -> None:
    car.tire.road_friction = car.road.friction.now
    prepare_tire(car.tire)


@kernel
def _set_weight(car: Car) -> None:
    grade = car.road.grade.now
    car.normal_weight = car.vehicle.mass * car.environment.gravity / sqrt(fma(grade, grade, 1.0))
    car.slope_force = car.normal_weight * grade
    car.total_load = car.normal_weight
    car.static_load = car.normal_weight * car.vehicle.rear_weight_fraction


@kernel
def prepare_car(car: Car) -> None:
    """Work out what follows from the parameters alone."""
    vehicle, drive, radius = car.vehicle, car.drive, car.vehicle.wheel_radius
    car.transfer = vehicle.com_height / vehicle.wheelbase
    car.per_tire = 1.0 / car.tire.count
    car.inverse_mass = 1.0 / (vehicle.mass + vehicle.front_inertia / (radius * radius))
    motor_inertia = drive.gear_ratio * drive.gear_ratio * drive.motor_inertia
    car.inverse_inertia = 1.0 / (vehicle.wheel_inertia + motor_inertia)
    for i in range(car.varying_count):
        signal = input_at(car, car.varying_rows[i])
        signal.low = signal.high = signal.now = 0.0
    _set_tire(car)
    _set_weight(car)
    prepare_bracket(car, resting_load(car))


@kernel
def _set_inputs(car: Car) -> None:
    for i in range(car.varying_count):
        signal = input_at(car, car.varying_rows[i])
        signal.now = value_of(signal, car.time, car.state.position)
    if car.uses.varying_tire:
        _set_tire(car)
    if car.uses.varying_grade:
        _set_weight(car)


@kernel
def _set_aero(car: Car, v: float) -> None:
    vehicle = car.vehicle
    pressure = 0.5 * car.environment.air_density * v * abs(v)
    downforce = abs(pressure) * vehicle.downforce_area
    car.now.drag_force = pressure * vehicle.drag_area
    car.total_load = car.normal_weight + downforce
    rear_weight = car.normal_weight * vehicle.rear_weight_fraction
    car.static_load = rear_weight + downforce * vehicle.rear_downforce_fraction


@kernel
def set_conditions(car: Car) -> None:
    """Set all that does not depend on the rear load."""
    now, slip, uses = car.now, car.slip, car.uses
    if car.varying_count:
        _set_inputs(car)
    v, omega = car.state.speed, car.state.wheel_speed
    sliding = fma(omega, car.vehicle.wheel_radius, -v)
    now.slip = car.tire_slip = sliding / smooth_max(abs(v), slip.vxlow, slip.smoothing)
    if uses.slip_limits:
        above_least = smooth_max(now.slip, slip.min, slip.smoothing)
        car.tire_slip = -smooth_max(-above_least, -slip.max, slip.smoothing)
    if car.tire.has_shifts:
        car.tire.shift_scale = moving(v)
    if car.tire.kind == BRUSH:
        car.tire.heading = 1.0 - 2.0 * reverse_share(v)
    if uses.aero:
        _set_aero(car, v)
    if uses.front_resistance:
        car.front_sign = smooth_sign(v)
    if uses.rear_resistance:
        set_rear_brake_torque(car)
    set_drive_torque(car)


@kernel
def rear_rolling_torque(car: Car) -> float:
    vehicle = car.vehicle
    return vehicle.rolling_resistance * vehicle.wheel_radius * car.now.rear_load * car.rear_sign


@kernel
def set_rates(car: Car) -> None:
    """Set the rates that depend on the load, at the load that was last tried."""
    now = car.now
    force, torque = now.tire_force - car.slope_force, now.drive_torque
    if car.uses.aero:
        force = force - now.drag_force
    if car.uses.front_resistance:
        force = force - now.front_force
    if car.uses.rear_resistance:
        torque = torque - now.rear_brake_torque - rear_rolling_torque(car)
    torque = fma(-car.vehicle.wheel_radius, now.tire_force, torque)
    car.rate.position, car.rate.speed = car.state.speed, force * car.inverse_mass
    car.rate.wheel_angle, car.rate.wheel_speed = car.state.wheel_speed, torque * car.inverse_inertia


@kernel
def load_at_acceleration(car: Car, acceleration: float) -> float:
    """The rear load that goes with an acceleration, after `set_conditions`."""
    traction = acceleration / car.inverse_mass + car.slope_force + car.now.drag_force
    return clip(fma(traction, car.transfer, car.static_load), 0.0, car.total_load)


@kernel
def evaluate(car: Car, load_guess: float) -> None:
    """From `car.time` and `car.state` to `car.rate`, on the inputs' present pieces."""
    set_conditions(car)
    solve_load(car, load_guess)
    set_rates(car)


@kernel
def resting_load(car: Car) -> float:
    return car.vehicle.mass * car.environment.gravity * car.vehicle.rear_weight_fraction


@kernel
def describe(car: Car) -> None:
    """After `evaluate`, fill in the signals that the motion does not need."""
    now = car.now
    now.speed, now.wheel_speed = car.state.speed, car.state.wheel_speed
    now.acceleration, now.wheel_acceleration = car.rate.speed, car.rate.wheel_speed
    now.front_load = car.total_load - now.rear_load
    now.drive_power = now.drive_torque * now.wheel_speed
    now.motor_speed = car.drive.gear_ratio * now.wheel_speed
    now.grip = axle_grip(car, now.rear_load)
    car.overrun = now.slip * sign(now.speed) * moving(now.speed)
