"""The power that the motor draws, and the torque at which that reaches the battery's limit.

An efficiency map is held one bilinear patch at a time, as a table is by its pieces.
"""

import math

from ...declarations.block import Column
from ...declarations.inputs import EfficiencyMap
from ...declarations.powertrain import Battery
from ..jit import kernel
from ..lanes.memory import lane
from ..lanes.primitives import fma, next_lane, select
from .block import Car, Patch, Span
from .inputs import rows_up_to


@kernel
def _hold_span(span: Span, knots: Column, size: int, after: int) -> tuple[int, int]:
    """Hold the span that ends at a knot, and give the rows at its ends. Outside, they are one."""
    low, high = max(after - 1, 0), min(after, size - 1)
    span.origin = knots[low]
    span.low = knots[low] if after > 0 else -math.inf
    span.high = knots[high] if after < size else math.inf
    span.per_length = 1.0 / (knots[high] - knots[low]) if high > low else 0.0
    return low, high


@kernel
def _hold_patch(table: EfficiencyMap, patch: Patch, torque_row: int) -> None:
    count, values = table.speed_count, table.values
    column = rows_up_to(table.speeds, count, patch.speed.sought, 0.0)
    left, right = _hold_span(patch.speed, table.speeds, count, column)
    low, high = _hold_span(patch.torque, table.torques, table.torque_count, torque_row)
    patch.corner, above = values[low * count + left], values[high * count + left]
    patch.by_speed = (values[low * count + right] - patch.corner) * patch.speed.per_length
    patch.by_torque = (above - patch.corner) * patch.torque.per_length
    by_speed_above = (values[high * count + right] - above) * patch.speed.per_length
    patch.by_both = (by_speed_above - patch.by_speed) * patch.torque.per_length


@kernel
def _outside(span: Span, place: float) -> bool:
    span.sought = place
    return (place < span.low) | (place > span.high)


@kernel
def _line(patch: Patch, speed: float) -> tuple[float, float]:
    """At one speed the efficiency is a + b·torque."""
    along = speed - patch.speed.origin
    b = fma(patch.by_both, along, patch.by_torque)
    return fma(-b, patch.torque.origin, fma(patch.by_speed, along, patch.corner)), b


@kernel
def _efficiency(table: EfficiencyMap, patch: Patch, speed: float, torque: float) -> float:
    if not table.speed_count:
        return table.now
    outside = _outside(patch.speed, speed) | _outside(patch.torque, torque)
    i = next_lane(outside, 0)
    while i >= 0:
        one = lane(patch, i)
        row = rows_up_to(table.torques, table.torque_count, one.torque.sought, 0.0)
        _hold_patch(lane(table, i), one, row)
        i = next_lane(outside, i + 1)
    a, b = _line(patch, speed)
    return fma(b, torque, a)


@kernel
def battery_power(car: Car) -> float:
    speed, torque, table = car.now.motor_speed, car.now.motor_torque, car.battery.motor_efficiency
    efficiency = _efficiency(table, car.working_patch, abs(speed), abs(torque))
    power = torque * speed
    return select(power > 0.0, power / efficiency, power * efficiency) + car.battery.auxiliary_power


@kernel
def _torque_drawing(battery: Battery, patch: Patch, speed: float) -> float:
    """The root of torque·speed = power·(a + b·torque)."""
    power, (a, b) = battery.power_limit - battery.auxiliary_power, _line(patch, speed)
    return power * a / fma(-power, b, speed)


@kernel
def _seek_limit(battery: Battery, patch: Patch) -> None:
    """Hold the first patch at whose upper edge the motor would draw too much."""
    table, speed = battery.motor_efficiency, patch.speed.sought
    for row in range(table.torque_count + 1):
        _hold_patch(table, patch, row)
        a, b = _line(patch, speed)
        given = (battery.power_limit - battery.auxiliary_power) * fma(b, patch.torque.high, a)
        if patch.torque.high * speed >= given:
            return


@kernel
def battery_limit(battery: Battery, patch: Patch, speed: float) -> float:
    if not battery.motor_efficiency.speed_count:
        power = battery.power_limit - battery.auxiliary_power
        return power * battery.motor_efficiency.now / speed
    torque = _torque_drawing(battery, patch, speed)
    outside = _outside(patch.speed, speed) | _outside(patch.torque, torque)
    i = next_lane(outside, 0)
    while i >= 0:
        _seek_limit(lane(battery, i), lane(patch, i))
        i = next_lane(outside, i + 1)
    return _torque_drawing(battery, patch, speed)


@kernel
def forget_patch(patch: Patch) -> None:
    patch.speed.low, patch.speed.high = math.inf, -math.inf
