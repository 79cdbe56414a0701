"""Whether a car's options go together."""

from itertools import pairwise

import numpy as np

from ...declarations.keys import RATIOS, SHIFT_SPEED, TORQUE_CURVE, is_set
from ...declarations.options import KEY_OF_OPTION, options_of
from .. import limits
from .checker import Checker
from .defaults import last_curve_speed, lowest_landing
from .gears import by_gear

# Above this share of where an upshift lands, a downshift could follow it at once.
HUNTING_SHARE = 0.75
# A speed this many times the curve's last was surely meant in rpm.
IMPLAUSIBLE = 2.0
_IN_RPM = "A bare number is in rad/s: for rpm, write it as in `6000 rpm`."


def _check_gearbox(car: Checker) -> None:
    values, ratios = car.values, by_gear(car.values, RATIOS)
    for lower, higher in pairwise(ratios.values()):
        car.refuse_if(higher >= lower, RATIOS, "must fall from each gear to the next.")
    too_high = values.get("initial.gear", 1) > len(ratios)
    car.refuse_if(too_high, "initial.gear", f"the gearbox has {len(ratios)} gears.")
    if len(ratios) == 1:
        return
    speeds = by_gear(values, SHIFT_SPEED)
    if SHIFT_SPEED not in values and len(speeds) < len(ratios) - 1:
        problem = "is missing. A car with a driver, or with no torque curve, needs it."
        car.refuse_if(
            "driver.preview" in values or TORQUE_CURVE not in values, SHIFT_SPEED, problem
        )
    for speed in (values.get(SHIFT_SPEED, 0.0), *speeds.values()):
        beyond = speed > IMPLAUSIBLE * last_curve_speed(values)
        car.refuse_if(beyond, SHIFT_SPEED, f"is far beyond the torque curve. {_IN_RPM}")
    if (key := "drive.gearbox.downshift_speed") in values:
        most = HUNTING_SHARE * lowest_landing(values)
        problem = f"the gearbox would hunt. Keep it to {np.min(most):.4g} rad/s, or leave it unset."
        car.refuse_if(values[key] > most, key, problem)


def _check_clutch(car: Checker) -> None:
    values, last = car.values, last_curve_speed(car.values)
    problem = "must be above 0, since a clutch lets the motor turn on its own."
    car.refuse_if(values["drive.motor_inertia"] <= 0, "drive.motor_inertia", problem)
    if TORQUE_CURVE not in values or not values[TORQUE_CURVE].values.any():
        car.needs("drive.clutch", ["drive.clutch.capacity"], ", or a drive.torque_curve")
    for key, most in (
        ("drive.clutch.launch_speed", last),
        ("initial.motor_speed", IMPLAUSIBLE * last),
    ):
        car.refuse_if(values.get(key, 0.0) >= most, key, f"is beyond the torque curve. {_IN_RPM}")


def _check_shaft(car: Checker) -> None:
    car.refuse_if(
        "drive.traction_control.slip" in car.values,
        "drive.shaft",
        "cannot go with drive.traction_control, whose instant feedback through a spring rings "
        "without end. Write the traction control as a `controller`.",
    )


def _check_controller(car: Checker) -> None:
    samples = car.values["stop.time"] / car.values["controller.period"]
    problem = f"gives over {limits.SAMPLES:,} samples before stop.time. Lengthen it."
    car.refuse_if(samples > limits.SAMPLES, "controller.period", problem)


def _excludes(car: Checker, section: str, *keys: str) -> None:
    for key in keys:
        problem = f"cannot go with {section}. Remove one, or set it to null."
        car.refuse_if(is_set(car.values, key), key, problem)


def _check_driver(car: Checker) -> None:
    car.needs("driver", ["driver.speed"], ", or a cycle")
    inputs = ("drive.torque", "drive.throttle", "brakes.front_torque", "brakes.rear_torque")
    _excludes(car, "a driver", *inputs)


def _check_road_load(car: Checker) -> None:
    _excludes(car, "vehicle.road_load", "vehicle.drag_area", "vehicle.rolling_resistance")
    a, b, c = (car.values[f"vehicle.road_load.{name}"] for name in "ABC")
    problem = "is below −2·√(A·C), so at some speed the road would push the car."
    car.refuse_if(b < -2 * np.sqrt(a * c), "vehicle.road_load.B", problem)


def _check_battery(car: Checker) -> None:
    left = car.values.get("battery.power_limit", np.inf) - car.values["battery.auxiliary_power"]
    problem = "must be above battery.auxiliary_power. A bare number is in W: for kW, write `80 kW`."
    car.refuse_if(left <= 0, "battery.power_limit", problem)


_CHECKS = {
    "gearbox": _check_gearbox,
    "clutch": _check_clutch,
    "shaft": _check_shaft,
    "controller": _check_controller,
    "driver": _check_driver,
    "road_load": _check_road_load,
    "battery": _check_battery,
}


def check_powertrain(car: Checker) -> None:
    options = options_of(car.values)
    for key, option in ("initial.gear", "gearbox"), ("initial.motor_speed", "clutch"):
        lacking = key in car.values and option not in options
        car.refuse_if(lacking, key, f"needs a {KEY_OF_OPTION[option]}")
    for option, check in _CHECKS.items():
        if option in options:
            check(car)
