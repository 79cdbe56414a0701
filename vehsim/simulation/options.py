"""Which of the car's options a batch uses, as the kernels' cells."""

import math
from typing import Any

from ..config.car.inputs import varies
from ..declarations.keys import Values, is_set


def option_cells(values: Values) -> dict[str, Any]:
    """Which of the car's options are in use, and the neutral values of those with no default."""

    def uses(*keys: str) -> bool:
        return any(is_set(values, key) for key in keys)

    axes = {getattr(value, "axis", "time") for value in values.values() if varies(value)}
    tire_signals = ("road.friction", "tire.B", "tire.C", "tire.D", "tire.E")
    options = {
        "time": "time" in axes,
        "distance": "distance" in axes,
        "varying_tire": any(varies(values.get(key)) for key in tire_signals),
        "varying_grade": varies(values["road.grade"]),
        "slip_limits": uses("slip.min", "slip.max"),
        "slip_angle": uses("tire.slip_angle"),
        "aero": uses("vehicle.drag_area", "vehicle.downforce_area"),
        "motor_limit": uses("drive.torque_curve", "drive.power_limit"),
        "torque_curve": uses("drive.torque_curve"),
        "throttle": uses("drive.throttle"),
        "traction_control": uses("drive.traction_control.slip"),
        "efficiency": uses("drive.efficiency"),
        "front_resistance": uses("brakes.front_torque", "vehicle.rolling_resistance"),
        "rear_resistance": uses("brakes.rear_torque", "vehicle.rolling_resistance"),
        "anti_lock": uses("brakes.anti_lock.slip"),
    }
    neutral = {"slip.min": -math.inf, "slip.max": math.inf, "drive.power_limit": math.inf}
    return (
        {f"uses.{name}": on for name, on in options.items()}
        | neutral
        | {"initial.wheel_speed": math.nan}
    )
