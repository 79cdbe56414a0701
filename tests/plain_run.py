"""Solve a case on the plain model, and write its reference trajectory beside it."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from plain_car import CORE_STATES, Car
from plain_inputs import Case
from scipy.integrate import solve_ivp

RTOL, ATOL = 1e-11, 1e-13
# Times and positions that differ by rounding alone are the same.
NEAR = 1e-10
CORE_COLUMNS = ["time", *CORE_STATES, "slip", "tire_force", "rear_load"]
POWERTRAIN_COLUMNS = ["motor_speed", "motor_torque", "drive_torque", "gear"]
LAW_INPUTS = [
    *("time", "position", "speed", "wheel_speed", "slip", "acceleration"),
    *("motor_speed", "motor_torque", "gear", "demand"),
]


class Run:
    """LSODA from each knot, sample or event to the next. A watch is a level that rises to 0."""

    def __init__(self, path):
        self.case = case = Case(path)
        has_battery = case.has("battery")
        self.car = car = Car(case)
        self.stops = self._stops()
        self.interval = case.take("output.interval")
        if case.left_over():
            raise ValueError(f"the plain model has no {', '.join(case.left_over())}")
        self.columns = list(CORE_COLUMNS)
        if has_battery or car.driver or car.controller or len(car.start) > len(CORE_STATES):
            self.columns += POWERTRAIN_COLUMNS + ["battery_power"] * has_battery
        self.time, self.y, self.held = 0.0, list(car.start.values()), car.first_held
        self.next_sample, self.rows = 0.0 if car.controller else math.inf, []

    def _stops(self):
        start = self.car.start
        stops = {"front_lift": lambda s, _: s.front_lift, "rear_lift": lambda s, _: s.rear_lift}
        distance, speed = self.case.take("stop.distance", None), self.case.take("stop.speed", None)
        if distance is not None:
            ahead = math.copysign(1, distance - start["position"])
            stops["distance"] = lambda s, _: ahead * (s.position - distance)
        if speed == 0:
            stops["speed"] = lambda s, _: max(0.01, self.car.vxlow / 10) - abs(s.speed)
        elif speed is not None:
            faster = math.copysign(1, speed - start["speed"])
            stops["speed"] = lambda s, _: faster * (s.speed - speed)
        return stops

    def _shifts(self):
        shifts, gear = {}, self.held.gear
        if not self.held.shifting and gear < len(self.car.gearbox.ratios):
            shifts["up"] = self.car.upshift
        if not self.held.shifting and gear > 1:
            shifts["down"] = self.car.downshift
        return shifts

    def _distance_knots(self):
        knots, position = self.case.distance_knots, self.y[0]
        ahead = min((knot for knot in knots if knot > position + NEAR), default=math.inf)
        behind = max((knot for knot in knots if knot < position - NEAR), default=-math.inf)
        return {
            "knot_ahead": lambda s, _: s.position - ahead,
            "knot_behind": lambda s, _: behind - s.position,
        }

    def _now(self):
        return self.car.evaluate(self.time, self.y, self.held)

    def _act(self, crossed):
        """A shift is decided first, and then the controller samples."""
        self.held = held = replace(self.held, since=self.time + NEAR)
        for name, level in self._shifts().items():
            if name == crossed or level(self._now(), held) >= 0:
                held.gear += 1 if name == "up" else -1
                held.shift_end = self.time + self.car.gearbox.shift_time
                break
        if self.next_sample <= held.since:
            controller, now = self.car.controller, vars(self._now())
            inputs = {name: now[name] for name in LAW_INPUTS} | {"wheel_radius": self.car.r}
            controller.sample(held, inputs)
            self.next_sample = (round(self.time / controller.period) + 1) * controller.period

    def _advance(self):
        """Go to the next knot, or to the watch that is crossed first, and name that."""
        car, held = self.car, self.held
        watches = self.stops | self._shifts() | self._distance_knots()
        knots = [*self.case.time_knots, held.shift_end, self.next_sample, self.case.end]

        def rates(time, y):
            found = car.evaluate(time, y, held).rates
            return [found[name] for name in car.start]

        def event_of(level, terminal=True):
            def event(time, y):
                return level(car.evaluate(time, y, held), held)

            event.terminal, event.direction = terminal, 1
            return event

        def condition(index):
            return event_of(lambda s, _: car.upshift_conditions(s, held)[index], terminal=False)

        span = self.time, min(knot for knot in knots if knot > held.since)
        events = [event_of(level) for level in watches.values()]
        events += [condition(index) for index in range(3) if "up" in watches]
        piece = solve_ivp(
            rates, span, self.y, "LSODA", rtol=RTOL, atol=ATOL, events=events, dense_output=True
        )
        if not piece.success:
            raise RuntimeError(f"LSODA failed at {piece.t[-1]} s: {piece.message}")
        end = piece.t[-1]
        crossed = next((n for n, t in zip(watches, piece.t_events, strict=False) if len(t)), None)
        # An upshift may be due for less than a step, so try each moment when a condition is met.
        for time in sorted(t for times in piece.t_events[len(watches) :] for t in times):
            if car.upshift(car.evaluate(time, piece.sol(time), held), held) > -1e-7:
                end, crossed = time, "up"
                break
        while (time := len(self.rows) * self.interval) < end - NEAR:
            y = self.y if time <= held.since else piece.sol(time)
            self.rows.append(car.evaluate(time, y, held))
        self.time, self.y = end, piece.sol(end)
        return crossed

    def solve(self):
        """How the run ended, and its columns."""
        crossed = None
        while crossed not in self.stops and self.time < self.case.end - NEAR:
            self._act(crossed)
            lifted = [lift for lift in ("front_lift", "rear_lift") if vars(self._now())[lift] >= 0]
            crossed = lifted[0] if lifted else self._advance()
        rows = [*self.rows, self._now()]
        columns = {name: np.array([vars(row)[name] for row in rows]) for name in self.columns}
        return crossed if crossed in self.stops else "time", columns


def write_reference(path):
    ending, columns = Run(path).solve()
    table, header = np.column_stack(list(columns.values())) + 0.0, ",".join(columns)
    np.savetxt(path.with_suffix(".csv"), table, "%.11g", ",", header=header, comments="")
    print(f"{path.stem} ends by {ending} at {columns['time'][-1]:.8g} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE.yaml")
    for case_path in parser.parse_args().cases:
        write_reference(case_path)
