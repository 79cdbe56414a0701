"""The raced cars' equations, written for other solvers. No code is vehsim's.

Each car has only the terms that its sweep needs, as someone would write it for that one job: a flat
road, no brakes, full throttle, and wheels that stay on the ground.
"""

import math
from collections.abc import Mapping
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

_TIRE = ["FNOMIN", "PCX1", "PDX1", "PDX2", "PEX1", "PEX2", "PEX3", "PKX1", "PKX2", "PKX3"]
# A field of CAR is named for the last part of its key. These are the keys, with their defaults.
_KEYS = {
    **{f"vehicle.{name}": 0 for name in ("mass", "wheelbase", "com_height", "wheel_radius")},
    **{f"vehicle.{name}": 0 for name in ("wheel_inertia", "front_inertia", "rolling_resistance")},
    **{f"vehicle.{name}_area": 0 for name in ("drag", "downforce")},
    **{f"vehicle.rear_{name}_fraction": 0.5 for name in ("weight", "downforce")},
    **{f"tire.coefficients.{name}": 0 for name in (*_TIRE, "PHX1", "PHX2")},
    **{f"drive.{name}": 0 for name in ("torque", "motor_inertia", "time_constant", "efficiency")},
    **{f"drive.gearbox.{name}": 0 for name in ("shift_speed", "shift_time")},
    **{f"controller.parameters.{name}": 0 for name in ("target", "feed_forward", "kp", "ki")},
    "environment.gravity": 9.80665,
    "road.friction": 1,
    "initial.speed": 0,
    "tire.count": 2,
    "tire.relaxation_length": 0,
    "controller.period": 0,
    "drive.gear_ratio": 1,
    "drive.power_limit": math.inf,
    "drive.traction_control.slip": 0,
    "drive.clutch.launch_speed": 0,
}
_LISTS = ["ratios", "curve_speeds", "curve_torques", "curve_slopes", "last_rates"]
_DERIVED = ["transfer", "per_load", "capacity", "top_speed", "load_tolerance"]
_HELD = ["last_load", "ratio", "next_ratio", "in_first", "shifting", "command", "past_shift"]
LONGEST_LIST, AIR_DENSITY, DAMPING_TIME, BAND = 8, 1.225, 0.003, 0.05
CAR = np.dtype(
    [(key.rpartition(".")[2], float) for key in [*_KEYS, *_DERIVED, *_HELD]]
    + [(name, float, LONGEST_LIST) for name in _LISTS]
)

_FAST = {"fastmath": {"contract", "arcp", "reassoc", "nsz"}, "error_model": "numpy"}
inlined = register_jitable(forceinline=True, **_FAST)
_doubles = numba.types.CPointer(numba.float64)
# A record is passed as a pointer, which is what CyRK hands over.
rates_for_cyrk = numba.cfunc(
    numba.void(_doubles, numba.float64, _doubles, numba.from_dtype(CAR)),
    **_FAST,
)


def cars_of(values: Mapping[str, Any]) -> Any:
    """One record for each case. `values` holds numbers, columns and lists by dotted key."""
    columns = np.broadcast_arrays(*(np.atleast_1d(values.get(*key)) for key in _KEYS.items()))
    cars = np.zeros(len(columns[0]), CAR).view(np.recarray)
    for name, column in zip(CAR.names, columns, strict=False):
        cars[name] = column
    cars.PDX1, cars.PDX2 = cars.PDX1 * cars.friction, cars.PDX2 * cars.friction
    cars.transfer = cars.com_height / cars.wheelbase
    cars.per_load = 1 / (cars["count"] * cars.FNOMIN)
    cars.last_load, cars.ratio = cars.mass * cars.gravity / 2, cars.gear_ratio
    ratios = values.get("drive.gearbox.ratios", [1])
    cars.ratios[:, : len(ratios)] = np.outer(cars.gear_ratio, ratios)
    if speeds := values.get("drive.torque_curve.speed"):
        torques = values["drive.torque_curve.value"]
        cars.capacity, cars.top_speed = 1.5 * max(torques), 1.01 * speeds[-1]
        speeds, torques = [-1, *speeds, 1.01 * speeds[-1], 1e300], [torques[0], *torques, 0, 0]
        cars.curve_speeds[:, : len(speeds)], cars.curve_torques[:, : len(speeds)] = speeds, torques
        cars.curve_slopes[:, : len(speeds) - 1] = np.diff(torques) / np.diff(speeds)
    return np.asarray(cars).view(CAR)


@inlined
def fade(u: float) -> float:
    u = min(max(u, 0.0), 1.0)
    return 1 - u * u * (3 - 2 * u)


@inlined
def tanh(x: float) -> float:
    """By `exp`, which takes half the time of the library's."""
    return 1.0 if x > 19 else 1 - 2 / (math.exp(2 * x) + 1)


@inlined
def slip_speed(v: float) -> float:
    """The slip's denominator, which is regular at rest."""
    return abs(v) if abs(v) > 0.01 else 0.005 + v * v / 0.02


@inlined
def force_and_slope(load: float, slip: float, moving: float, car: Any, with_slope: bool) -> Any:
    """The axle's force, and if asked its derivative by the load."""
    c, dfz = car.PCX1, load * car.per_load - 1
    friction, stiffness = car.PDX1 + car.PDX2 * dfz, car.PKX1 + car.PKX2 * dfz
    b = stiffness / (c * friction) * (math.exp(car.PKX3 * dfz) if car.PKX3 else 1.0)
    u = b * (slip + moving * (car.PHX1 + car.PHX2 * dfz))
    e = car.PEX1 + dfz * (car.PEX2 + dfz * car.PEX3)
    bow = u - math.atan(u)
    bent = u - e * bow
    angle = c * math.atan(bent)
    sine = math.sin(angle)
    if not with_slope:
        return friction * load * sine, 0.0
    du = u * (car.PKX2 / stiffness + car.PKX3 - car.PDX2 / friction) + b * moving * car.PHX2
    dbent = du * (1 - e * u * u / (1 + u * u)) - bow * (car.PEX2 + 2 * dfz * car.PEX3)
    dsine = math.cos(angle) * c * dbent / (1 + bent * bent)
    by_dfz = car.PDX2 * sine + friction * dsine
    return friction * load * sine, friction * sine + load * car.per_load * by_dfz


@inlined
def _tire_force(slip: float, v: float, static: float, transfer: float, car: Any) -> float:
    """The load is by Newton's method from the last one, which is cheaper than Brent's."""
    load, moving, force = car.last_load, fade(1 - abs(v) / 0.1), 0.0
    for _ in range(50):
        force, slope = force_and_slope(load, slip, moving, car, True)
        change = (static + transfer * force - load) / (1 - transfer * slope)
        load, force = load + change, force + slope * change
        if abs(change) < car.load_tolerance * load:
            break
    car.last_load = load
    return force


@inlined
def _chassis(dy: Any, y: Any, slip: float, torque: float, inertia: float, car: Any) -> None:
    """The four core rates of a car with wings and rolling resistance."""
    v, omega, r = y[1], y[3], car.wheel_radius
    pressure = AIR_DENSITY / 2 * v * abs(v)
    weight, downforce = car.mass * car.gravity, abs(pressure) * car.downforce_area
    static = weight * car.rear_weight_fraction + downforce * car.rear_downforce_fraction
    total, rolling = weight + downforce, car.rolling_resistance * tanh(v / 0.001)
    # The front's rolling force is linear in the rear load, so it is solved for beforehand.
    gain = 1 / (1 - rolling * car.transfer)
    static = gain * (static - rolling * total * car.transfer)
    force = _tire_force(slip, v, static, gain * car.transfer, car)
    push = force - rolling * (total - car.last_load) - pressure * car.drag_area
    holding = force + car.rolling_resistance * car.last_load * tanh(omega * r / 0.001)
    dy[0], dy[1] = v, push / (car.mass + car.front_inertia / (r * r))
    dy[2], dy[3] = omega, (torque - r * holding) / (car.wheel_inertia + inertia)


@inlined
def torque_limit(motor_speed: float, car: Any) -> float:
    speed, piece = abs(motor_speed), 0
    while speed > car.curve_speeds[piece + 1] and piece < LONGEST_LIST - 2:
        piece += 1
    torque = car.curve_torques[piece] + car.curve_slopes[piece] * (speed - car.curve_speeds[piece])
    return car.power_limit / speed if torque * speed > car.power_limit else torque


@inlined
def _at_axle(torque: float, omega: float, car: Any) -> float:
    flow, eta = omega * car.wheel_radius * math.copysign(1, torque), car.efficiency
    if flow < 0:
        eta += (1 / eta - eta) * (1 - fade(-flow / 0.001))
    return car.ratio * torque * eta


@inlined
def upshift_level(v: float, omega: float, car: Any) -> float:
    """The shift is due where this is 0 or more."""
    r = car.wheel_radius
    revs = car.ratio * min(omega, 1.25 * v / r) - car.shift_speed
    if revs > 0:
        pressure = AIR_DENSITY / 2 * v * v
        load = car.mass * car.gravity + pressure * car.downforce_area
        resistance = pressure * car.drag_area + car.rolling_resistance * load
        landing = car.next_ratio * (v - car.shift_time * resistance / car.mass) / r
        pull = car.next_ratio * car.efficiency * torque_limit(landing, car)
        revs = min(revs, pull - r * resistance)
    return max(revs, car.ratio * v / r - car.top_speed)


def core_rates(dy: Any, t: float, y: Any, car: Any) -> None:
    v, omega = y[1], y[3]
    slip = (omega * car.wheel_radius - v) / slip_speed(v)
    force = _tire_force(slip, v, car.mass * car.gravity / 2, car.transfer, car)
    dy[0], dy[1] = v, force / car.mass
    dy[2], dy[3] = omega, (car.torque - car.wheel_radius * force) / car.wheel_inertia


def sprint_rates(dy: Any, t: float, y: Any, car: Any) -> None:
    v, omega = y[1], y[3]
    slip = (omega * car.wheel_radius - v) / slip_speed(v)
    torque = torque_limit(car.ratio * omega, car) * fade((slip - car.slip) / BAND)
    _chassis(dy, y, slip, _at_axle(torque, omega, car), car.ratio**2 * car.motor_inertia, car)


def geared_rates(dy: Any, t: float, y: Any, car: Any) -> None:
    """The fifth state is the engine's speed.

    CyRK has no events inside numba. So the rates freeze once the solver has gone past a shift,
    which takes it to the end in a few steps, and the shift is then found on its dense output.
    """
    v, omega, engine = y[1], y[3], y[4]
    if t > car.past_shift:
        for state in range(5):
            dy[state] = car.last_rates[state]
        return
    torque, slipping, clutch = torque_limit(engine, car), engine - car.ratio * omega, 0.0
    if car.shifting:
        torque = min(max(-car.motor_inertia * slipping / 0.02, 0.0), torque)
    else:
        due = car.next_ratio > 0 and upshift_level(v, omega, car) > 0
        car.past_shift = t if due else math.inf
        clutch = car.capacity * tanh(slipping / 0.5)
        if car.in_first:
            clutch *= 1 - fade((max(engine, car.ratio * omega) - car.launch_speed) / 20)
    slip = (omega * car.wheel_radius - v) / slip_speed(v)
    _chassis(dy, y, slip, _at_axle(clutch, omega, car), 0.0, car)
    dy[4] = (torque - clutch) / car.motor_inertia
    for state in range(5):
        car.last_rates[state] = dy[state]


def lagged_rates(dy: Any, t: float, y: Any, car: Any) -> None:
    """The fifth state is the carcass slip, and the sixth the lagged torque."""
    v, omega, carcass, lagged = y[1], y[3], y[4], y[5]
    speed, length = slip_speed(v), car.relaxation_length / (1 + 100 * carcass * carcass)
    winding = (omega * car.wheel_radius - v - speed * carcass) / (length + speed * DAMPING_TIME)
    limit = torque_limit(car.ratio * omega, car)
    torque = _at_axle(min(max(lagged, -limit), limit), omega, car)
    _chassis(dy, y, carcass + DAMPING_TIME * winding, torque, car.ratio**2 * car.motor_inertia, car)
    dy[4], dy[5] = winding, (min(car.command, limit) - lagged) / car.time_constant
