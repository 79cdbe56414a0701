"""Seeded, plausible cars with gearboxes, shafts, controllers, drivers and batteries."""

import numpy as np
from random_cars import random_car, random_signal, random_tire

TRACTION_LAW = """\
filtered += 0.6 * (wheel_speed - filtered)
error = (speed * (1 + target) + 0.4) / wheel_radius - filtered
wanted = demand / 2 + kp * error + integral
if 0 < wanted < demand:
    integral += 5 * kp * error * dt
torque = clip(wanted, min(demand, 0), max(demand, 0))
"""
BRAKE_LAW = """\
if slip < -target and speed > 2:
    level = max(level - 8 * most * dt, 0)
else:
    level = min(level + 2 * most * dt, most)
rear_brake = level if time > begin else 0
"""
CRUISE_LAW = """\
error = cruise - speed - 0.1 * acceleration
torque = min(demand, most * error / gear)
rear_brake = -strongest * (error + 1)
"""


class _Builder:
    """A body and its tires, to which each method adds one part, sized to suit."""

    def __init__(self, *seed, duration):
        self.rng = rng = np.random.default_rng(seed)
        u, self.duration = rng.uniform, rng.uniform(*duration)
        self.mass, wheelbase, self.radius = u(200, 2500), u(1.5, 3.2), u(0.2, 0.4)
        self.grip_torque = 0.5 * 9.81 * self.mass * self.radius
        self.inertia = self.mass * self.radius**2 * u(0.008, 0.05)
        # In first gear: the overall ratio, and the road speed at the curve's last point.
        self.ratio, self.top_speed = u(4, 16), u(9, 25)
        self.last = self.ratio * self.top_speed / self.radius
        self.peak = self.grip_torque / self.ratio * u(0.4, 2.2)
        self.car = {
            "vehicle.mass": self.mass,
            "vehicle.wheelbase": wheelbase,
            "vehicle.com_height": wheelbase * u(0.1, 0.24),
            "vehicle.wheel_radius": self.radius,
            "vehicle.wheel_inertia": self.inertia,
            "vehicle.rear_weight_fraction": u(0.35, 0.65),
            "tire": random_tire(rng, self.mass * 9.81 / 4, self.duration),
            "drive.gear_ratio": self.ratio,
            "drive.motor_inertia": self.inertia / self.ratio**2 * u(0.5, 8),
            "drive.torque_curve": {
                "speed": self.last * np.array([0.15, 0.4, 0.7, 1]),
                "value": self.peak * np.array([u(0.5, 1), u(0.8, 1), 1, u(0.6, 0.9)]),
                "speed_unit": "rad/s",
            },
            "stop.time": self.duration,
            "output.interval": self.duration / 50,
        }
        self.maybe(0.5, "vehicle.front_inertia", self.inertia * u(0.5, 1))
        self.maybe(0.3, "vehicle.downforce_area", u(0, 3))
        self.maybe(0.6, "drive.efficiency", u(0.8, 1))
        self.maybe(0.2, "drive.power_limit", self.peak * self.last * u(0.4, 1))
        self.maybe(0.5, "road.grade", self.signal(-0.2, 0.2))
        self.maybe(0.4, "road.friction", self.signal(0.2, 1.1))
        self.maybe(0.3, "brakes.anti_lock.slip", u(0.05, 0.2))
        self.maybe(0.1, "slip", {"vxlow": 1, "smoothing": 0.1, "min": -1.5, "max": 1.5})
        if self.chance(0.3):
            a, c = self.mass * u(0.05, 0.2), u(0.2, 0.8)
            self.car["vehicle.road_load"] = {"A": a, "B": np.sqrt(a * c) * u(-0.5, 1), "C": c}
        else:
            self.maybe(0.7, "vehicle.drag_area", u(0.3, 1.5))
            self.maybe(0.7, "vehicle.rolling_resistance", u(0.005, 0.03))

    def chance(self, probability):
        return self.rng.random() < probability

    def maybe(self, probability, key, value):
        if self.chance(probability):
            self.car[key] = value

    def signal(self, low, high):
        return random_signal(self.rng, low, high, self.duration)

    def pedals(self):
        u = self.rng.uniform
        if self.chance(0.8):
            self.car["drive.throttle"] = 1 if self.chance(0.5) else self.signal(-0.3, 1)
        else:
            self.car["drive.torque"] = self.signal(-0.3 * self.peak, self.peak)
        self.maybe(0.2, "brakes.front_torque", self.signal(0, 1.5 * self.grip_torque))
        self.maybe(0.25, "brakes.rear_torque", self.signal(0, self.grip_torque))
        self.maybe(0.5, "initial.speed", self.top_speed * u(-0.1, 2))
        self.maybe(0.15, "stop.distance", u(5, 100))
        self.maybe(0.15, "stop.speed", self.rng.choice([0, u(1, 25)]))

    def clutch(self):
        u = self.rng.uniform
        self.car["drive.clutch"] = {}
        self.maybe(0.7, "drive.clutch.launch_speed", self.last * u(0.15, 0.7))
        self.maybe(0.3, "drive.clutch.capacity", self.peak * u(0.8, 3))
        self.maybe(0.2, "drive.clutch.engagement", {"time": [0, u(0.05, 1)], "value": [0, 1]})
        self.maybe(0.2, "initial.motor_speed", self.last * u(0, 1))

    def gearbox(self, *, sets_shift_speed=False):
        u, count = self.rng.uniform, self.rng.integers(2, 7)
        first = u(2, 4)
        ratios = first * np.cumprod([1, *u(0.6, 0.88, count - 1)])
        self.clutch()
        self.car |= {"drive.gear_ratio": self.ratio / first, "drive.gearbox.ratios": ratios}
        if sets_shift_speed or self.chance(0.6):
            speeds = self.last * u(0.5, 1.02, count - 1)
            self.car["drive.gearbox.shift_speed"] = speeds if self.chance(0.4) else speeds[0]
        self.maybe(0.7, "drive.gearbox.shift_time", u(0.03, 0.5))
        self.maybe(0.1, "initial.gear", self.rng.integers(1, count + 1))

    def compliance(self, probability):
        """Lag, relaxation and half-shafts, or in place of those the ideal traction control."""
        u = self.rng.uniform
        self.maybe(probability, "drive.time_constant", u(0.003, 0.15))
        self.maybe(probability, "tire.relaxation_length", u(0.03, 0.5))
        if self.chance(probability):
            stiffness = self.grip_torque * u(2, 15)
            damping = stiffness * u(0.001, 0.01)
            self.car["drive.shaft"] = {"stiffness": stiffness, "damping": damping}
        else:
            self.maybe(0.3, "drive.traction_control", {"slip": u(0.04, 0.2), "band": u(0.02, 0.1)})

    def controller(self):
        u, period = self.rng.uniform, self.rng.choice([0.005, 0.01, 0.02, 0.05])
        gain = self.inertia / self.ratio / period * u(0.05, 0.4)
        traction = {"target": u(0.05, 0.15), "kp": gain}
        brake = {"target": u(0.05, 0.15), "most": self.grip_torque, "begin": u(0, self.duration)}
        cruise = {"cruise": u(3, 25), "most": self.peak / 2, "strongest": self.grip_torque / 5}
        self.car["controller"] = {"period": period} | [
            {"law": TRACTION_LAW, "parameters": traction, "memory": {"filtered": 0, "integral": 0}},
            {"law": BRAKE_LAW, "parameters": brake, "memory": {"level": 0}},
            {"law": CRUISE_LAW, "parameters": cruise},
        ][self.rng.integers(3)]

    def driver(self):
        u, count = self.rng.uniform, self.rng.integers(3, 9)
        speeds = u(0, 1.5 * self.top_speed, count) * (u(size=count) < 0.7)
        times = np.sort([0, *u(0, self.duration, count - 1)])
        target = {"time": times, "value": speeds}
        self.car["driver.speed"] = target if self.chance(0.9) else speeds[0]
        self.maybe(0.5, "initial.speed", speeds[0])
        self.maybe(0.6, "driver.regen", self.rng.choice([1, u(0, 1)]))
        self.maybe(0.3, "driver.preview", u(0.1, 1))
        self.maybe(0.3, "driver.front_brake_share", u(0, 1))
        self.maybe(0.2, "tire", {"model": "constant", "surface": "ice"})

    def battery(self):
        u, most = self.rng.uniform, self.peak * self.last
        self.car["battery"] = {"capacity": most * u(500, 3000)}
        grid = {
            "speed": self.last * np.array([0, 0.2, 0.5, 0.9]),
            "speed_unit": "rad/s",
            "torque": self.peak * np.array([0, 0.3, 0.9]),
            "value": u(0.7, 0.97, (3, 4)),
        }
        self.car["battery.motor_efficiency"] = grid if self.chance(0.5) else u(0.7, 1)
        self.maybe(0.5, "battery.auxiliary_power", most * u(0, 0.02))
        self.maybe(0.5, "battery.power_limit", most * u(0.2, 0.9))

    def transmission(self, *, sets_shift_speed):
        kind = self.rng.choice(["gearbox", "clutch", "direct"], p=[0.45, 0.1, 0.45])
        if kind == "gearbox":
            self.gearbox(sets_shift_speed=sets_shift_speed)
        elif kind == "clutch":
            self.clutch()


def geared_car(seed):
    """With hills, braking, wheelspin and starts at speed."""
    builder = _Builder(1, seed, duration=(2, 15))
    builder.pedals()
    builder.gearbox()
    builder.compliance(0)
    return builder.car


def mixed_car(seed):
    """With any allowed mix of the options."""
    builder = _Builder(2, seed, duration=(1, 8))
    driven = builder.chance(0.2)
    builder.driver() if driven else builder.pedals()
    builder.transmission(sets_shift_speed=driven)
    builder.compliance(0.5)
    if builder.chance(0.5):
        builder.controller()
    if builder.chance(0.3):
        builder.battery()
    return builder.car


def driven_car(seed):
    """With a driver, on hills and on ice, geared or not."""
    builder = _Builder(3, seed, duration=(10, 60))
    builder.driver()
    builder.transmission(sets_shift_speed=True)
    builder.compliance(0.1)
    if builder.chance(0.7):
        builder.battery()
    return builder.car


FAMILIES = {"core": random_car, "geared": geared_car, "mixed": mixed_car, "driven": driven_car}
