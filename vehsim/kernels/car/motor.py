"""What the motor can give, and what is asked of it."""

from ..jit import kernel
from ..lanes.maths import clip
from ..lanes.primitives import minimum
from .battery import battery_limit
from .block import Car
from .inputs import on_piece, seek


@kernel
def torque_limit(car: Car, motor_speed: float) -> float:
    speed = abs(motor_speed)
    limit = car.drive.power_limit / speed
    if car.uses.torque_curve:
        seek(car.drive.torque_curve, speed)
        limit = minimum(limit, on_piece(car.drive.torque_curve, speed))
    if car.uses.battery_limit:
        limit = minimum(limit, battery_limit(car.battery, car.limiting_patch, speed))
    return limit


@kernel
def configured_demand(car: Car, limit: float) -> float:
    if car.uses.throttle:
        return car.drive.throttle.now * limit
    return clip(car.drive.torque.now, -limit, limit)
