"""The defaults that follow from other keys. They are never stored, so they follow an override."""

from functools import reduce
from typing import Any

import numpy as np

from ...declarations.keys import RATIOS, SHIFT_SPEED, TORQUE_CURVE, Values
from ...declarations.options import options_of
from .gears import by_gear

REV_LIMITER = 1.01
"""The torque curve falls to 0 at this many times its last speed."""
STRONG_POWER, CAPACITY_MARGIN, GEARING_INERTIA, DOWNSHIFT_SHARE = 0.8, 1.5, 0.02, 0.7


def last_curve_speed(values: Values) -> float:
    return float(values[TORQUE_CURVE].knots[-1]) if TORQUE_CURVE in values else np.inf


def _shift_speeds(values: Values) -> dict[int, Any]:
    usual = values.get(SHIFT_SPEED)
    if usual is None and (curve := values.get(TORQUE_CURVE)):
        power = curve.knots * curve.values
        usual = float(curve.knots[power >= STRONG_POWER * power.max()][-1])
    shifts = list(by_gear(values, RATIOS))[:-1]
    return dict.fromkeys(shifts, usual) | by_gear(values, SHIFT_SPEED)


def lowest_landing(values: Values) -> Any:
    """The lowest motor speed just after an upshift."""
    ratios, limit = by_gear(values, RATIOS), REV_LIMITER * last_curve_speed(values)
    landings = (
        np.minimum(speed, limit) * ratios[gear + 1] / ratios[gear]
        for gear, speed in _shift_speeds(values).items()
    )
    return reduce(np.minimum, landings, np.inf)


def derived_defaults(values: Values) -> dict[str, Any]:
    options, found = options_of(values), dict[str, Any]()
    if "clutch" in options and (curve := values.get(TORQUE_CURVE)):
        found["drive.clutch.capacity"] = CAPACITY_MARGIN * float(curve.values.max())
    if "shaft" in options:
        found["drive.shaft.inertia"] = GEARING_INERTIA * values["vehicle.wheel_inertia"]
    if "gearbox" in options and (speeds := _shift_speeds(values)):
        found |= {f"{SHIFT_SPEED}.{gear}": speed for gear, speed in speeds.items()}
        if not by_gear(values, SHIFT_SPEED):
            found[SHIFT_SPEED] = speeds[1]
        found["drive.gearbox.downshift_speed"] = DOWNSHIFT_SHARE * lowest_landing(values)
    return {key: value for key, value in found.items() if key not in values}
