"""Whether a car is one that the model can solve."""

import math
from typing import Any

import numpy as np

from ...declarations.keys import INPUT_KEYS, QUANTITIES, Values, is_set
from ...kernels.tire.cells import interpreted_tire
from ...kernels.tire.curve import curve_angle
from ...kernels.tire.forces import peak_fx
from ...kernels.tire.magic_formula import longitudinal_curve
from .. import limits
from ..tire.checks import check_tire
from .checker import Checker
from .controller import LAW, law_of
from .inputs import Cosine, Table, bounds, varies
from .powertrain_checks import check_powertrain

# From this friction × com_height / wheelbase on, the load can have several roots.
TALL = 0.5
UNLIMITED_SLIP = 1e9
LEAST_ROAD_FRICTION = 1e-3


def _check_controls(car: Checker) -> None:
    if "drive.throttle" in car.values:
        car.needs("drive.throttle", ["drive.torque_curve"])
        problem = "cannot go with drive.torque. Remove one, or set it to null."
        car.refuse_if(is_set(car.values, "drive.torque"), "drive.throttle", problem)
    for control in ("drive.traction_control", "brakes.anti_lock"):
        if is_set(car.values, f"{control}.band"):
            car.needs(control, [f"{control}.slip"])


def _check_cosines(car: Checker) -> None:
    for key in INPUT_KEYS:
        if isinstance(cosine := car.values.get(key), Cosine):
            quantity, (least, most) = QUANTITIES[key], bounds(cosine)
            outside = np.logical_not(quantity.allows(least) & quantity.allows(most))
            car.refuse_if(outside, key, f"offset ± amplitude must stay {quantity.range}.")
            knots = abs(cosine.angular_frequency) * car.values["stop.time"] / math.pi
            problem = f"has over {limits.COSINE_KNOTS:,} crests and troughs before stop.time."
            car.refuse_if(knots > limits.COSINE_KNOTS, key, problem)


def _change_together(signals: list[Any]) -> bool:
    tables = [signal for signal in signals if isinstance(signal, Table)]
    return len(tables) == len(signals) and len({(t.axis, t.knots.tobytes()) for t in tables}) == 1


def _steady_tire(values: Values, road_friction: Any) -> Any:
    """The tire with a row for each surface that it meets, or with B, C, D and E at their worst."""
    curve_keys = [
        key for key in ("tire.B", "tire.C", "tire.D", "tire.E") if varies(values.get(key))
    ]
    if _change_together([values[key] for key in curve_keys]):
        surfaces = np.unique([values[key].values for key in curve_keys], axis=1)
        held = {key: row[:, None] for key, row in zip(curve_keys, surfaces, strict=True)}
    else:
        held = {key: bounds(values[key])[0 if key == "tire.E" else 1] for key in curve_keys}
    held["road.friction"] = np.maximum(road_friction, LEAST_ROAD_FRICTION)
    return interpreted_tire({**values, **held})


def _tire_load(values: Values, share: Any = None) -> Any:
    """On one tire, when its axle carries a share of the weight: by default the rear's at rest."""
    share = values["vehicle.rear_weight_fraction"] if share is None else share
    return share * values["vehicle.mass"] * values["environment.gravity"] / values["tire.count"]


def _check_slip_stiffness(car: Checker) -> None:
    p = car.coefficient
    load_change = _tire_load(car.values) / (p("FNOMIN") * p("LFZO")) - 1
    car.refuse_if(
        (p("PKX1") + p("PKX2") * load_change) * p("LKX") <= 0,
        "tire",
        "its slip stiffness at this car's load is not positive. Check PKX1, PKX2 and FNOMIN.",
    )


def _check_force_keeps_its_sign(car: Checker) -> None:
    values, magic_shape = car.values, abs(car.coefficient("PCX1") * car.coefficient("LCX"))
    if not np.any(bounds(values.get("tire.C", magic_shape))[1] > 2):
        return
    tire = _steady_tire(values, bounds(values["road.friction"])[0])
    slips = values.get("slip.min", -UNLIMITED_SLIP), values.get("slip.max", UNLIMITED_SLIP)
    for share in (0.1, 0.5, 1.0):
        for slip in slips:
            b, c, _, e, shifted, _ = longitudinal_curve(tire, _tire_load(values, share), slip)
            car.refuse_if(
                abs(curve_angle(b * shifted, c, e)) > math.pi,
                "tire",
                "with a shape factor C above 2, its force changes sign at large slip. "
                "Lower C, raise E, or narrow slip.min and slip.max.",
            )


def _controller_may_drive(values: Values) -> bool:
    return "torque" in law_of(values).results if LAW in values else "controller.period" in values


def _check_load_has_one_root(car: Checker) -> None:
    values = car.values
    if "driver.preview" in values:
        key, opposed = "driver.front_brake_share", values["driver.front_brake_share"] > 0
    else:
        least, most = bounds(values.get("drive.throttle", values["drive.torque"]))
        driven = (least != 0) | (most != 0) | _controller_may_drive(values)
        key = "brakes.front_torque"
        opposed = driven & (bounds(values[key])[1] > 0)
    if not np.any(opposed):
        return
    tire, load = _steady_tire(values, bounds(values["road.friction"])[1]), _tire_load(values)
    tallness = (
        peak_fx(tire, load) / load * values["vehicle.com_height"] / values["vehicle.wheelbase"]
    )
    car.refuse_if(
        opposed & (tallness >= TALL),
        key,
        f"this car is tall (friction × com_height / wheelbase ≥ {TALL}), so driving against "
        "its front brake can balance at several axle loads. Remove the drive or the front brake.",
    )


def check_car(car: Checker) -> None:
    check_tire(car)
    _check_controls(car)
    _check_cosines(car)
    check_powertrain(car)
    if car.values["tire.model"] == "mf52":
        _check_slip_stiffness(car)
    _check_force_keeps_its_sign(car)
    _check_load_has_one_root(car)
