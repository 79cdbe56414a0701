"""A car's validated values as the kernels' cells, by path."""

import math
from typing import Any

from ..config.car.defaults import REV_LIMITER, last_curve_speed
from ..config.car.efficiency_map import EfficiencyMap
from ..config.car.gears import by_gear
from ..config.car.inputs import Cosine, Table, varies
from ..declarations.keys import (
    EFFICIENCY,
    MEMORY,
    PARAMETER,
    RATIOS,
    SHIFT_SPEED,
    TORQUE_CURVE,
    Values,
    is_set,
)
from ..declarations.options import OPTIONS, options_of, states_of
from ..declarations.states import ALL_STATES, CORE_STATES
from ..kernels.car.inputs import COSINE, OVER_DISTANCE, OVER_TIME
from ..kernels.tire.cells import number_cells, tire_cells
from .layout import Pointed, row
from .pieces import linear_form


def _option_cells(values: Values) -> dict[str, Any]:
    """Which of the car's options are in use, and the neutral values of those with no default."""

    def uses(*keys: str) -> bool:
        return any(is_set(values, key) for key in keys)

    fitted = options_of(values)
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
        "motor_limit": uses("drive.torque_curve", "drive.power_limit", "battery.power_limit"),
        "torque_curve": uses("drive.torque_curve"),
        "held_limit": uses("drive.throttle") and "controller" not in fitted,
        "throttle": uses("drive.throttle"),
        "traction_control": uses("drive.traction_control.slip"),
        "efficiency": uses("drive.efficiency"),
        "front_resistance": uses("brakes.front_torque", "vehicle.rolling_resistance")
        or "driver" in fitted,
        "rear_resistance": uses("brakes.rear_torque", "vehicle.rolling_resistance")
        or not fitted.isdisjoint(("driver", "controller")),
        "anti_lock": uses("brakes.anti_lock.slip"),
        "battery_limit": uses("battery.power_limit"),
        "extra_states": len(states_of(values)) > CORE_STATES,
        **{option: option in fitted for option in OPTIONS},
    }
    neutral = {"slip.min": -math.inf, "slip.max": math.inf, "drive.power_limit": math.inf}
    return (
        {f"uses.{name}": on for name, on in options.items()}
        | neutral
        | {f"initial.{name}": math.nan for name in ("wheel_speed", "motor_speed", "gear")}
    )


def _input_cells(key: str, signal: Table | Cosine) -> dict[str, Any]:
    if isinstance(signal, Cosine):
        parts = vars(signal) | {"kind": COSINE}
    else:
        knots, values = linear_form(signal)
        parts = {"kind": OVER_TIME if signal.axis == "time" else OVER_DISTANCE, "size": len(knots)}
        parts |= {"knots": Pointed(knots), "values": Pointed(values)}
    return {f"{key}.{name}": part for name, part in parts.items()}


def _varying_cells(values: Values) -> dict[str, Any]:
    varying = {key: signal for key, signal in values.items() if varies(signal)}
    rows = [row(f"car.{key}") for key in varying if key != TORQUE_CURVE]
    cells = {"varying_count": len(rows)} | {f"varying_rows.{i}": r for i, r in enumerate(rows)}
    for key, signal in varying.items():
        cells |= _input_cells(key, signal)
    if "driver.speed" in varying:
        cells |= _input_cells("target", varying["driver.speed"])
    return cells


def _powertrain_cells(values: Values) -> dict[str, Any]:
    last = last_curve_speed(values)
    cells: dict[str, Any] = {"last_curve_speed": last, "rev_limit": REV_LIMITER * last}
    if f"{RATIOS}.1" in values:
        cells["gear_count"] = len(by_gear(values, RATIOS))
    if isinstance(table := values.get(EFFICIENCY), EfficiencyMap):
        parts = {name: Pointed(numbers) for name, numbers in vars(table).items()}
        counts = {"speed_count": len(table.speeds), "torque_count": len(table.torques)}
        cells |= {f"{EFFICIENCY}.{name}": part for name, part in (parts | counts).items()}
    return cells


def car_cells(values: Values, states: tuple[str, ...]) -> dict[str, Any]:
    # A law's numbers go to its registers, and a lone shift speed to each gear's entry.
    own = {
        k: v
        for k, v in values.items()
        if k != SHIFT_SPEED and not k.startswith((PARAMETER, MEMORY))
    }
    cells = (
        _option_cells(values) | tire_cells(values) | number_cells(own) | _powertrain_cells(values)
    )
    cells |= _varying_cells(values) | {"state_count": len(states)}
    turning = next(
        name for name in ("motor_speed", "gearing_speed", "wheel_speed") if name in states
    )
    cells["limit_piece.state"] = states.index(turning)
    cells |= {f"state_slots.{n}": list(ALL_STATES).index(name) for n, name in enumerate(states)}
    return {f"car.{path}": value for path, value in cells.items()}
