"""What the motor can give, and what is asked of it."""

from ..jit import inlined_kernel, kernel
from ..lanes.maths import clip
from ..lanes.memory import cells, lane
from ..lanes.primitives import fma, minimum, next_lane, select, sqrt
from .battery import battery_limit
from .block import Car
from .inputs import on_piece, seek
from .states import slot


@inlined_kernel
def _within_battery(car: Car, limit: float, speed: float) -> float:
    if car.uses.battery_limit:
        return minimum(limit, battery_limit(car.battery, car.limiting_patch, speed))
    return limit


@kernel
def torque_limit(car: Car, motor_speed: float) -> float:
    speed = abs(motor_speed)
    limit = car.drive.power_limit / speed
    if car.uses.torque_curve:
        seek(car.drive.torque_curve, speed)
        limit = minimum(limit, on_piece(car.drive.torque_curve, speed))
    return _within_battery(car, limit, speed)


@inlined_kernel
def held_torque_limit(car: Car, motor_speed: float) -> float:
    """The same within the held piece, and smooth beyond it."""
    piece, speed = car.limit_piece, abs(motor_speed)
    on_curve = fma(piece.slope, speed, piece.at_rest)
    limit = select(piece.by_power > 0.0, car.drive.power_limit / speed, on_curve)
    return _within_battery(car, limit, speed)


@kernel
def _hold_limit(car: Car, turning: float) -> None:
    piece, curve, power = car.limit_piece, car.drive.torque_curve, car.drive.power_limit
    ratio = 1.0 if car.uses.clutch else car.ratio
    speed = abs(ratio * turning)
    seek(curve, speed)
    piece.slope, piece.at_rest = curve.slope, fma(-curve.slope, curve.origin, curve.offset)
    low, high, piece.by_power = curve.low, curve.high, 0.0
    # The line's power rises through the limit at the first root, and falls back at the second.
    spread = sqrt(fma(piece.at_rest, piece.at_rest, 4.0 * piece.slope * power))
    for corner in (2.0 * power / (piece.at_rest + spread), 2.0 * power / (piece.at_rest - spread)):
        if corner > speed:
            high = min(high, corner)
        elif corner > 0.0:
            low, piece.by_power = max(low, corner), 1.0 - piece.by_power
    low = low if low > 0.0 else -high
    piece.low = (low if turning >= 0.0 else -high) / ratio
    piece.high = (high if turning >= 0.0 else -low) / ratio


@inlined_kernel
def _turning(car: Car) -> float:
    return cells(car.state)[slot(car, car.limit_piece.state)]


@kernel
def seek_limit(car: Car) -> bool:
    """Hold the piece in which the motor now turns, and give the lanes in which that is new."""
    turning, piece = _turning(car), car.limit_piece
    has_left = (turning < piece.low) | (turning > piece.high)
    # On the very edge it is sought again, so that the piece depends on the speed alone.
    outside = (turning <= piece.low) | (turning >= piece.high)
    i = next_lane(outside, 0)
    while i >= 0:
        _hold_limit(lane(car, i), _turning(lane(car, i)))
        i = next_lane(outside, i + 1)
    return has_left


@kernel
def configured_demand(car: Car, limit: float) -> float:
    if car.uses.throttle:
        return car.drive.throttle.now * limit
    return clip(car.drive.torque.now, -limit, limit)
