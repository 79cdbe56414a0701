"""The plain model's powertrain: from a request for torque to the torque at the axle."""

import math
from dataclasses import dataclass, field

from plain_inputs import interp
from scipy.optimize import brentq


def clip(x, low, high):
    return min(max(x, low), high)


def smax(a, b, w):
    return max(a, b) if abs(a - b) >= w / 2 else b + (a - b + w / 2) ** 2 / (2 * w)


def smin(a, b, w):
    return -smax(-a, -b, w)


def fade(u):
    u = clip(u, 0, 1)
    return 1 - u * u * (3 - 2 * u)


def sign(x):
    return math.copysign(1, x) if x else 0


def sense(speed):
    return math.tanh(speed / 0.001)


def against(speed):
    return 1 - fade(-speed / 0.001)


@dataclass
class Held:
    """What changes only between steps. Gears count from 1."""

    gear: int
    since: float = 0.0
    shift_end: float = 0.0
    outputs: dict = field(default_factory=dict)
    memory: dict = field(default_factory=dict)

    @property
    def shifting(self):
        return self.since < self.shift_end


class SlipLimiter:
    """Traction control or anti-lock: the share of the torque that is let through."""

    def __init__(self, case, key):
        self.slip, self.band = case.take(f"{key}.slip", math.inf), case.take(f"{key}.band", 0.05)

    def __call__(self, slip):
        return fade((slip - self.slip) / self.band)


class Battery:
    def __init__(self, case):
        self.map = case.take("battery.motor_efficiency", 0.9)
        self.auxiliary_power = case.take("battery.auxiliary_power", 0)
        self.power_limit = case.take("battery.power_limit", math.inf)

    def efficiency(self, torque, speed):
        if not isinstance(self.map, dict):
            return self.map
        by_torque = [interp(abs(speed), self.map["speed"], row) for row in self.map["value"]]
        return interp(abs(torque), self.map["torque"], by_torque)

    def power(self, torque, speed):
        shaft, efficiency = torque * speed, self.efficiency(torque, speed)
        return (shaft / efficiency if shaft > 0 else shaft * efficiency) + self.auxiliary_power

    def capped(self, torque, speed):
        """The torque, or that which draws the power limit if it is less."""
        if self.power_limit == math.inf or speed == 0:
            return torque
        torque = min(torque, 2 * self.power_limit / speed)
        if self.power(torque, speed) <= self.power_limit:
            return torque
        return brentq(lambda t: self.power(t, speed) - self.power_limit, 0, torque, xtol=1e-13)


class Motor:
    def __init__(self, case):
        self.inertia = case.take("drive.motor_inertia", 0)
        self.lag = case.take("drive.time_constant", 0)
        self.power_limit = case.take("drive.power_limit", math.inf)
        self.speeds = case.take("drive.torque_curve.speed", [])
        self.torques = case.take("drive.torque_curve.value", [])
        self.top_speed = 1.01 * self.speeds[-1] if self.speeds else math.inf
        self.throttle = case.signal("drive.throttle") if case.has("drive.throttle") else None
        self.torque = case.signal("drive.torque", 0)
        self.battery = Battery(case)

    def limit(self, speed):
        speed = abs(speed)
        limit = self.power_limit / speed if speed else math.inf
        if self.speeds:
            limit = min(limit, interp(speed, [*self.speeds, self.top_speed], [*self.torques, 0]))
        return self.battery.capped(limit, speed)

    def demand(self, limit, at):
        return self.throttle(at) * limit if self.throttle else clip(self.torque(at), -limit, limit)

    def last_strong_speed(self):
        powers = {speed: speed * t for speed, t in zip(self.speeds, self.torques, strict=True)}
        return max(speed for speed, power in powers.items() if power >= 0.8 * max(powers.values()))


class Gearbox:
    """A car without one has a single gear."""

    def __init__(self, case, motor):
        final_drive = case.take("drive.gear_ratio", 1)
        self.ratios = [final_drive * ratio for ratio in case.take("drive.gearbox.ratios", [1])]
        self.shift_time = case.take("drive.gearbox.shift_time", 0.2)
        shifts = len(self.ratios) - 1
        speeds = case.take("drive.gearbox.shift_speed", None)
        if speeds is None:
            speeds = motor.last_strong_speed() if shifts else []
        self.shift_speeds = speeds if isinstance(speeds, list) else [speeds] * shifts
        landings = [
            s * self.ratios[i + 1] / self.ratios[i] for i, s in enumerate(self.shift_speeds)
        ]
        default = 0.7 * min(landings, default=0)
        self.downshift_speed = case.take("drive.gearbox.downshift_speed", default)

    def first_gear(self, rolling_speed):
        for index, shift_speed in enumerate(self.shift_speeds):
            if self.ratios[index] * rolling_speed < shift_speed:
                return index + 1
        return len(self.ratios)


class Clutch:
    def __init__(self, case, motor):
        self.capacity = case.take("drive.clutch.capacity", None) or 1.5 * max(motor.torques)
        self.launch_speed = case.take("drive.clutch.launch_speed", 0)
        self.engagement = case.signal("drive.clutch.engagement", 1)

    def bite(self, gear, faster_side):
        if gear == 1 and self.launch_speed > 0:
            return 1 - fade((faster_side - self.launch_speed) / 20)
        return 1


class Shaft:
    def __init__(self, case, wheel_inertia):
        self.stiffness = case.take("drive.shaft.stiffness")
        self.damping = case.take("drive.shaft.damping")
        self.inertia = case.take("drive.shaft.inertia", 0.02 * wheel_inertia)


class Driver:
    def __init__(self, case):
        self.preview = case.take("driver.preview", 0.25)
        self.regen = case.take("driver.regen", 0)
        self.front_brake_share = case.take("driver.front_brake_share", 0.65)
        speed = case.take("driver.speed")
        if isinstance(speed, dict):
            speed = speed | {"time": [time - self.preview for time in speed["time"]]}
        self.speed_ahead = case.signal_of(speed)


class Controller:
    """The law is run by Python itself, which is the definition of what it means."""

    def __init__(self, case):
        self.period = case.take("controller.period")
        self.parameters = case.take("controller.parameters", {})
        self.memory = case.take("controller.memory", {})
        self.law = compile(case.take("controller.law"), "law", "exec")
        self.outputs = {name: 0 for name in ("torque", "rear_brake") if name in self.law.co_names}

    def sample(self, held, inputs):
        functions = {"clip": clip, "interp": interp}
        functions |= {f.__name__: f for f in (abs, min, max, math.sqrt, math.exp, math.sin)}
        names = self.parameters | held.memory | inputs | {"dt": self.period}
        exec(self.law, {"__builtins__": functions}, names)
        held.memory = {name: names[name] for name in self.memory}
        held.outputs = {name: names[name] for name in self.outputs}
