"""The torques on the rear axle: the motor's and the brake's."""

from ...declarations.parameters import SlipControl
from ..jit import kernel
from ..lanes.maths import clip, sign
from ..lanes.primitives import fma, minimum
from .block import Car
from .inputs import on_piece, seek
from .smooth import fade, moving, reverse_share, smooth_sign


@kernel
def _allowed(control: SlipControl, slip: float) -> float:
    return fade((slip - control.slip) / control.band)


@kernel
def _motor_limit(car: Car) -> float:
    motor_speed = abs(car.drive.gear_ratio * car.state.wheel_speed)
    limit = car.drive.power_limit / motor_speed
    if car.uses.torque_curve:
        seek(car.drive.torque_curve, motor_speed)
        limit = minimum(limit, on_piece(car.drive.torque_curve, motor_speed))
    return limit


@kernel
def set_drive_torque(car: Car) -> None:
    drive, now = car.drive, car.now
    torque = drive.torque.now
    if car.uses.motor_limit:
        limit = _motor_limit(car)
        torque = drive.throttle.now * limit if car.uses.throttle else clip(torque, -limit, limit)
    if car.uses.traction_control:
        torque = torque * _allowed(drive.traction_control, now.slip * sign(torque))
    now.motor_torque, now.drive_torque = torque, drive.gear_ratio * torque
    if car.uses.efficiency:
        # The loss follows the flow of power.
        driven_back = reverse_share(car.state.wheel_speed * car.vehicle.wheel_radius * sign(torque))
        efficiency = drive.efficiency
        now.drive_torque *= fma(1.0 / efficiency - efficiency, driven_back, efficiency)


@kernel
def set_rear_brake_torque(car: Car) -> None:
    now, torque = car.now, car.brakes.rear_torque.now
    if car.uses.anti_lock:
        released = 1.0 - _allowed(car.brakes.anti_lock, -now.slip * sign(car.state.speed))
        torque = torque * (1.0 - moving(car.state.speed) * released)
    car.rear_sign = smooth_sign(car.state.wheel_speed * car.vehicle.wheel_radius)
    now.rear_brake_torque = torque * car.rear_sign
