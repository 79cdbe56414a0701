"""The plain model's car: its equations one after another, with no care for speed."""

import math
from types import SimpleNamespace

from plain_inputs import TIRES, Where
from plain_powertrain import (
    Clutch,
    Controller,
    Driver,
    Gearbox,
    Held,
    Motor,
    Shaft,
    SlipLimiter,
    against,
    clip,
    fade,
    sense,
    sign,
    smax,
    smin,
)
from scipy.optimize import brentq

CORE_STATES = ["position", "speed", "wheel_angle", "wheel_speed"]


class Car:
    def __init__(self, case):
        take, has = case.take, case.has
        self.m, self.r = take("vehicle.mass"), take("vehicle.wheel_radius")
        self.transfer = take("vehicle.com_height") / take("vehicle.wheelbase")
        self.inertia = take("vehicle.wheel_inertia")
        self.front_inertia = take("vehicle.front_inertia", 0)
        self.rear_weight = take("vehicle.rear_weight_fraction", 0.5)
        self.rear_downforce = take("vehicle.rear_downforce_fraction", 0.5)
        self.drag_area = take("vehicle.drag_area", 0)
        self.downforce_area = take("vehicle.downforce_area", 0)
        self.rolling = take("vehicle.rolling_resistance", 0)
        self.a, self.b, self.c = (take(f"vehicle.road_load.{name}", 0) for name in "ABC")
        self.g = take("environment.gravity", 9.80665)
        self.air_density = take("environment.air_density", 1.225)
        self.grade, self.grip = case.signal("road.grade", 0), case.signal("road.friction", 1)

        self.tire, self.count = TIRES[take("tire.model")](case), take("tire.count", 2)
        self.relaxation = take("tire.relaxation_length", 0)
        self.damping_time = take("tire.damping_time", 0.003)
        self.vxlow, self.w = take("slip.vxlow", 0.005), take("slip.smoothing", 0.01)
        self.min_slip = take("slip.min", -self.tire.slip_limit)
        self.max_slip = take("slip.max", self.tire.slip_limit)

        self.front_brake = case.signal("brakes.front_torque", 0)
        self.rear_brake = case.signal("brakes.rear_torque", 0)
        self.anti_lock = SlipLimiter(case, "brakes.anti_lock")
        self.traction_control = SlipLimiter(case, "drive.traction_control")
        self.efficiency, self.motor = take("drive.efficiency", 1), Motor(case)
        clutched = has("drive.clutch") or has("drive.gearbox")
        self.clutch = Clutch(case, self.motor) if clutched else None
        self.gearbox = Gearbox(case, self.motor)
        self.shaft = Shaft(case, self.inertia) if has("drive.shaft") else None
        self.driver = Driver(case) if has("driver") else None
        self.controller = Controller(case) if has("controller") else None
        self.start, self.first_held = self._starting_values(case)

    def _starting_values(self, case):
        v = case.take("initial.speed", 0)
        omega = case.take("initial.wheel_speed", v / self.r)
        held = Held(case.take("initial.gear", self.gearbox.first_gear(v / self.r)))
        start = dict(zip(CORE_STATES, [-case.take("initial.rollout", 0), v, 0, omega], strict=True))
        if self.relaxation:
            start["carcass_slip"] = 0
        if self.motor.lag:
            start["lagged_torque"] = 0
        if self.clutch:
            locked, launch = self.gearbox.ratios[held.gear - 1] * omega, self.clutch.launch_speed
            default = max(locked, launch) if launch else locked
            start["motor_speed"] = case.take("initial.motor_speed", default)
        if self.shaft:
            start |= {"output_speed": omega, "twist": 0}
        if self.controller:
            held.outputs, held.memory = self.controller.outputs, self.controller.memory
        return start, held

    def evaluate(self, time, y, held):
        """Everything about the car at one moment, by name. `rates` holds the derivatives."""
        s = SimpleNamespace(**dict(zip(self.start, map(float, y), strict=True)))
        s.time, s.gear, s.at = time, held.gear, Where(time, held.since, s.position)
        s.rates = {"position": s.speed, "wheel_angle": s.wheel_speed}
        self._surroundings(s)
        self._slip(s)
        self._request(s, held)
        self._drive(s, held)
        self._brakes(s, held)
        self._loads(s)
        self._motion(s)
        return s

    def _surroundings(self, s):
        v, slope = s.speed, math.atan(self.grade(s.at))
        pressure = self.air_density * v * abs(v) / 2
        weight, downforce = self.m * self.g * math.cos(slope), abs(pressure) * self.downforce_area
        s.moving = fade(1 - abs(v) / 0.1)
        s.total_load = weight + downforce
        s.static_load = weight * self.rear_weight + downforce * self.rear_downforce
        s.drag = pressure * self.drag_area + self.b * v + self.c * v * abs(v)
        s.climb = self.m * self.g * math.sin(slope)
        rolling = (self.a + self.rolling * s.total_load) * s.moving * sign(v)
        s.resistance = s.drag + s.climb + rolling

    def _slip(self, s):
        sliding, speed = s.wheel_speed * self.r - s.speed, smax(abs(s.speed), self.vxlow, self.w)
        s.slip = s.sensed_slip = seen = sliding / speed
        if len(self.start) > len(CORE_STATES):
            s.sensed_slip = sliding / smax(abs(s.speed), max(0.1, self.vxlow), self.w)
        if self.relaxation:
            length = self.relaxation / (1 + (s.carcass_slip / 0.1) ** 2)
            rate = speed * (s.slip - s.carcass_slip) / (length + speed * self.damping_time)
            s.rates["carcass_slip"], seen = rate, s.carcass_slip + self.damping_time * rate
        s.tire_slip = smin(smax(seen, self.min_slip, self.w), self.max_slip, self.w)

    def _request(self, s, held):
        s.ratio = self.gearbox.ratios[held.gear - 1]
        if not self.shaft:
            s.output_speed = s.wheel_speed
        if not self.clutch:
            s.motor_speed = s.ratio * s.output_speed
        s.limit = self.motor.limit(s.motor_speed)
        if not self.driver:
            s.demand = self.motor.demand(s.limit, s.at)
            return
        turning = self.front_inertia + self.inertia + s.ratio**2 * self.motor.inertia
        mass = self.m + (turning + (self.shaft.inertia if self.shaft else 0)) / self.r**2
        acceleration = (self.driver.speed_ahead(s.at) - s.speed) / self.driver.preview
        s.wanted = self.r * (mass * acceleration + s.resistance)
        if s.wanted >= 0:
            demand = s.wanted / (s.ratio * self.efficiency)
        else:
            regen = self.driver.regen * fade(1 - s.output_speed * self.r / 0.1)
            demand = regen * s.wanted * self.efficiency / s.ratio
        s.demand = clip(demand, -s.limit, s.limit)

    def _drive(self, s, held):
        def allowed(direction):
            return 0 if held.shifting else self.traction_control(s.sensed_slip * sign(direction))

        motor, clutch, eta = self.motor, self.clutch, self.efficiency
        geared_speed = s.ratio * s.output_speed
        bite = clutch.bite(held.gear, max(s.motor_speed, geared_speed)) if clutch else 1
        request = clip(held.outputs.get("torque", s.demand), -s.limit, s.limit)
        s.command = request * allowed(request)
        if clutch and request < 0:
            s.command *= bite * (1 - fade(s.motor_speed / 20))
        if held.shifting:
            coming = s.lagged_torque * motor.lag if motor.lag else 0
            blip = (motor.inertia * (geared_speed - s.motor_speed) - coming) / 0.02
            s.command = clip(blip, 0, s.limit)
        s.motor_torque = s.command
        if motor.lag:
            s.motor_torque = clip(s.lagged_torque, -s.limit, s.limit)
            s.rates["lagged_torque"] = (s.command - s.lagged_torque) / motor.lag
        torque = s.motor_torque
        if clutch:
            slipping = s.motor_speed - geared_speed
            grip = clutch.capacity * clutch.engagement(s.at) * bite * allowed(slipping)
            torque = grip * math.tanh(slipping / 0.5)
            s.rates["motor_speed"] = (s.motor_torque - torque) / motor.inertia
        backwards = against(s.output_speed * self.r * sign(torque))
        s.drive_torque = s.ratio * torque * (eta + (1 / eta - eta) * backwards)
        s.battery_power = motor.battery.power(s.motor_torque, s.motor_speed)

    def _brakes(self, s, held):
        s.front_brake, rear = self.front_brake(s.at), self.rear_brake(s.at)
        if self.driver:
            friction = max(0, -s.wanted + min(s.command, 0) * s.ratio / self.efficiency)
            s.front_brake = friction * self.driver.front_brake_share
            rear = friction - s.front_brake
        rear = max(held.outputs.get("rear_brake", rear), 0)
        s.rear_brake = rear * (1 - s.moving * (1 - self.anti_lock(-s.slip * sign(s.speed))))

    def _loads(self, s):
        n, grip, reversing = self.count, self.grip(s.at), against(s.speed)

        def rear_force(load):
            if load <= 0 or grip == 0:
                return 0.0
            return n * self.tire.force(s.tire_slip, load / n, grip, s.at, s.moving, reversing)

        def front_force(load):
            peak = n * abs(self.tire.peak(load / n, grip, s.at))
            return min(s.front_brake / self.r + self.rolling * load, peak) * sense(s.speed)

        def residual(load):
            pull = rear_force(load) - front_force(s.total_load - load)
            return s.static_load + pull * self.transfer - load

        s.front_lift, s.rear_lift = residual(s.total_load), -residual(0)
        if s.front_lift >= 0 or s.rear_lift >= 0:
            s.rear_load = s.total_load if s.front_lift >= 0 else 0
        else:
            s.rear_load = brentq(residual, 0, s.total_load, xtol=1e-12)
        s.tire_force = rear_force(s.rear_load)
        s.front_force = front_force(s.total_load - s.rear_load)

    def _motion(self, s):
        push = s.tire_force - s.front_force - s.drag - self.a * sense(s.speed) - s.climb
        s.acceleration = s.rates["speed"] = push / (self.m + self.front_inertia / self.r**2)
        friction = s.rear_brake + self.rolling * self.r * s.rear_load
        holding = friction * sense(s.wheel_speed * self.r) + self.r * s.tire_force
        reflected = 0 if self.clutch else s.ratio**2 * self.motor.inertia
        if self.shaft:
            winding = s.rates["twist"] = s.output_speed - s.wheel_speed
            torque = self.shaft.stiffness * s.twist + self.shaft.damping * winding
            s.rates["output_speed"] = (s.drive_torque - torque) / (reflected + self.shaft.inertia)
            s.rates["wheel_speed"] = (torque - holding) / self.inertia
        else:
            s.rates["wheel_speed"] = (s.drive_torque - holding) / (self.inertia + reflected)

    def upshift_conditions(self, s, held):
        """Each must be 0 or more: for the wheel's speed, the car's, and the next gear's pull."""
        box = self.gearbox
        next_ratio, lost = box.ratios[held.gear], box.shift_time * max(s.resistance, 0) / self.m
        torque = self.motor.limit(next_ratio * (s.speed - lost) / self.r)
        if not self.driver and "torque" not in held.outputs:
            torque = self.motor.demand(torque, s.at)
        return (
            s.ratio * s.wheel_speed - box.shift_speeds[held.gear - 1],
            s.ratio * 1.25 * s.speed / self.r - box.shift_speeds[held.gear - 1],
            next_ratio * self.efficiency * torque - self.r * s.resistance,
        )

    def upshift(self, s, held):
        """A level: the shift is due wherever it is 0 or more."""
        over_revving = s.ratio * s.speed / self.r - self.motor.top_speed
        return max(min(self.upshift_conditions(s, held)), over_revving)

    def downshift(self, s, held):
        return self.gearbox.downshift_speed - s.ratio * s.speed / self.r
