"""The car's equations of motion."""

from ..jit import kernel
from ..lanes.maths import clip, sign
from ..lanes.primitives import fma
from ..tire.forces import prepare_tire
from .battery import battery_power
from .block import Car, input_at
from .brakes import (
    axle_grip,
    front_force,
    rear_rolling_torque,
    set_front_brake_force,
    set_rear_brake_torque,
)
from .driveline import gearing_speed, set_drive_torque
from .inputs import on_piece, seek, value_of
from .loads import solve_load
from .road import body_resistance, set_aero, set_road_load, set_weight
from .slip import set_slip
from .smooth import moving


@kernel
def set_tire(car: Car) -> None:
    car.tire.road_friction = car.road.friction.now
    prepare_tire(car.tire)


@kernel
def _set_inputs(car: Car) -> None:
    for i in range(car.varying_count):
        signal = input_at(car, car.varying_rows[i])
        signal.now = value_of(signal, car.time, car.state.position)
    if car.uses.varying_tire:
        set_tire(car)
    if car.uses.varying_grade:
        set_weight(car)


@kernel
def set_conditions(car: Car) -> None:
    """Set all that does not depend on the rear load."""
    if car.varying_count:
        _set_inputs(car)
    set_slip(car)
    if car.uses.aero:
        set_aero(car)
    if car.uses.road_load:
        set_road_load(car)
    set_drive_torque(car)
    if car.uses.front_resistance:
        set_front_brake_force(car)
    if car.uses.rear_resistance:
        set_rear_brake_torque(car)


@kernel
def set_rates(car: Car) -> None:
    """Set the core's rates, at the load that was last tried."""
    now, rate = car.now, car.rate
    force = now.tire_force - body_resistance(car)
    torque = now.shaft_torque if car.uses.shaft else now.drive_torque
    if car.uses.front_resistance:
        force = force - now.front_force
    if car.uses.rear_resistance:
        torque = torque - now.rear_brake_torque - rear_rolling_torque(car)
    torque = fma(-car.vehicle.wheel_radius, now.tire_force, torque)
    rate.position, rate.speed = car.state.speed, force * car.inverse_mass
    rate.wheel_angle, rate.wheel_speed = car.state.wheel_speed, torque * car.inverse_inertia


@kernel
def evaluate(car: Car, load_guess: float) -> None:
    """From `car.time` and `car.state` to `car.rate`, on the inputs' present pieces."""
    set_conditions(car)
    solve_load(car, car.root_search, load_guess, False)
    set_rates(car)


@kernel
def infer_forces(car: Car, acceleration: float) -> None:
    """After `set_conditions`, set the load and the forces that a known acceleration implies."""
    now, traction = car.now, fma(acceleration, car.moving_mass, body_resistance(car))
    now.rear_load = clip(fma(traction, car.transfer, car.static_load), 0.0, car.total_load)
    if car.uses.front_resistance:
        now.front_force = front_force(car, car.total_load - now.rear_load)
    now.tire_force = traction + now.front_force


@kernel
def describe_motion(car: Car) -> None:
    """After `set_slip`, fill in the signals that need no force."""
    now, v = car.now, car.state.speed
    now.speed, now.tread_speed = v, car.state.wheel_speed * car.vehicle.wheel_radius
    car.overrun = (car.felt_slip if car.uses.relaxation else now.slip) * sign(v) * moving(v)
    if car.uses.driver:
        now.target_speed = car.driver.speed.now
        if car.target.size:
            seek(car.target, car.time)
            now.target_speed = on_piece(car.target, car.time)
        car.speed_error = v - now.target_speed


@kernel
def describe_drive(car: Car) -> None:
    """After `set_conditions`, fill in the drive's signals."""
    now = car.now
    now.drive_power, now.gear = now.drive_torque * gearing_speed(car), car.held.gear
    if car.uses.battery:
        now.battery_power = battery_power(car)


@kernel
def describe_forces(car: Car) -> None:
    """After `evaluate`, fill in the signals that follow from the load."""
    now = car.now
    now.acceleration, now.wheel_acceleration = car.rate.speed, car.rate.wheel_speed
    now.front_load, now.grip = car.total_load - now.rear_load, axle_grip(car, now.rear_load)
