"""What follows from the gear, and when it changes."""

import math

from ..jit import kernel
from ..lanes.primitives import any_of, fma, maximum, minimum, select
from .block import Car
from .motor import configured_demand, torque_limit
from .road import running_resistance

# A shift counts the wheel's speed up to this many times the road's, or spin would run up the gears.
MOST_SPIN = 1.25
# A root-find leaves the car this near to a shift's condition, on either side.
ROOT_ERROR = 1e-9


@kernel
def _select_gear(car: Car) -> None:
    gearbox, final_drive, ratio = car.drive.gearbox, car.drive.gear_ratio, 1.0
    for gear in range(1, car.gear_count + 1):
        ratio = select(car.held.gear == gear, gearbox.ratios[gear], ratio)
    car.ratio = ratio = final_drive * ratio
    next_ratio, shift_speed = 0.0, math.inf
    for gear in range(1, car.gear_count):
        next_ratio = select(car.held.gear == gear, gearbox.ratios[gear + 1], next_ratio)
        shift_speed = select(car.held.gear == gear, gearbox.shift_speed[gear], shift_speed)
    car.next_ratio, per_motor_speed = final_drive * next_ratio, car.vehicle.wheel_radius / ratio
    car.upshift_speed = shift_speed * per_motor_speed
    car.overrev_speed = select(next_ratio > 0.0, car.rev_limit * per_motor_speed, math.inf)
    lowest = select(car.held.gear > 1.0, gearbox.downshift_speed, -math.inf)
    car.downshift_speed = lowest * per_motor_speed


@kernel
def set_gear(car: Car) -> None:
    """Work out the overall ratio, the inertias that turn with it, and the road speeds of shifts."""
    vehicle, drive, radius = car.vehicle, car.drive, car.vehicle.wheel_radius
    car.ratio = drive.gear_ratio
    if car.uses.gearbox:
        _select_gear(car)
    motor_inertia = car.ratio * car.ratio * drive.motor_inertia
    rigid_inertia = 0.0 if car.uses.clutch else motor_inertia
    if car.uses.shaft:
        car.inverse_gearing_inertia = 1.0 / (rigid_inertia + drive.shaft.inertia)
        rigid_inertia = 0.0
    car.inverse_inertia = 1.0 / (vehicle.wheel_inertia + rigid_inertia)
    if car.uses.driver:
        turning = vehicle.front_inertia + vehicle.wheel_inertia + drive.shaft.inertia
        car.effective_mass = vehicle.mass + (turning + motor_inertia) / (radius * radius)


@kernel
def starting_gear(car: Car) -> float:
    """The lowest in which the engine is under its shift speed."""
    gearbox = car.drive.gearbox
    turns = car.drive.gear_ratio * car.initial.speed / car.vehicle.wheel_radius
    for gear in range(1, car.gear_count):
        if turns * gearbox.ratios[gear] < gearbox.shift_speed[gear]:
            return float(gear)
    return float(max(1, car.gear_count))


@kernel
def _pull_margin(car: Car) -> float:
    """By how much the next gear could hold the speed that a shift would leave, over the weight."""
    resistance, mass = running_resistance(car), car.vehicle.mass
    left = car.state.speed - car.drive.gearbox.shift_time * maximum(resistance, 0.0) / mass
    torque = torque_limit(car, car.next_ratio * left * car.inverse_radius)
    if not (car.uses.driver or car.uses.held_torque):
        torque = configured_demand(car, torque)
    pull = car.next_ratio * car.drive.efficiency * torque * car.inverse_radius
    return (pull - resistance) / car.normal_weight


@kernel
def _upshift_margin(car: Car) -> float:
    v, tread = car.state.speed, car.state.wheel_speed * car.vehicle.wheel_radius
    margin = minimum(tread, MOST_SPIN * v) / car.upshift_speed - 1.0
    fast_enough = margin >= -ROOT_ERROR
    if any_of(fast_enough):
        margin = select(fast_enough, minimum(_pull_margin(car), margin), margin)
    return maximum(margin, v / car.overrev_speed - 1.0)


@kernel
def _downshift_margin(car: Car) -> float:
    return select(car.held.gear > 1.0, 1.0 - car.state.speed / car.downshift_speed, -1.0)


@kernel
def shift_margin(car: Car) -> float:
    """After `set_conditions`: from 0 up, a shift is due."""
    margin = maximum(_upshift_margin(car), _downshift_margin(car))
    return select(car.held.shifting > 0.0, -1.0, margin)


@kernel
def shift_if_due(car: Car, lanes: bool) -> bool:
    """After `set_conditions`, begin each shift that is due, and give the lanes that did."""
    held, shifts = car.held, lanes & (shift_margin(car) >= -ROOT_ERROR)
    if any_of(shifts):
        change = select(_downshift_margin(car) >= -ROOT_ERROR, -1.0, 1.0)
        held.gear = fma(select(shifts, 1.0, 0.0), change, held.gear)
        held.shifting = select(shifts, 1.0, held.shifting)
        held.shift_end = select(shifts, car.time + car.drive.gearbox.shift_time, held.shift_end)
        set_gear(car)
    return shifts
