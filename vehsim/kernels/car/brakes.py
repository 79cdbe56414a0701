"""What resists each axle's turning: its brake, and rolling resistance."""

from ..jit import inlined_kernel, kernel
from ..lanes.maths import sign
from ..lanes.primitives import maximum, minimum
from ..tire.forces import peak_fx
from .block import Car
from .smooth import moving, smooth_sign, within_slip


@kernel
def set_rear_brake_torque(car: Car) -> None:
    v, torque = car.state.speed, car.brakes.rear_torque.now
    if car.uses.held_brake:
        torque = maximum(0.0, car.held.rear_brake)
    if car.uses.anti_lock:
        released = 1.0 - within_slip(car.brakes.anti_lock, -car.now.slip * sign(v))
        torque = torque * (1.0 - moving(v) * released)
    car.rear_sign = smooth_sign(car.state.wheel_speed * car.vehicle.wheel_radius)
    car.now.rear_brake_torque = torque * car.rear_sign


@kernel
def rear_rolling_torque(car: Car) -> float:
    vehicle = car.vehicle
    return vehicle.rolling_resistance * vehicle.wheel_radius * car.now.rear_load * car.rear_sign


@kernel
def set_front_brake_force(car: Car) -> None:
    car.front_brake_force = car.brakes.front_torque.now * car.inverse_radius
    car.front_sign = smooth_sign(car.state.speed)


@inlined_kernel
def axle_grip(car: Car, load: float) -> float:
    return car.tire.count * peak_fx(car.tire, load * car.per_tire)


@inlined_kernel
def front_force(car: Car, front_load: float) -> float:
    """The front wheels roll, so their force stops at the tires' peak, as under an ideal ABS."""
    asked = car.front_brake_force + car.vehicle.rolling_resistance * front_load
    return minimum(asked, axle_grip(car, front_load)) * car.front_sign
