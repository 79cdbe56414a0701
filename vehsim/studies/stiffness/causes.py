"""Which force makes a run stiff.

An eigenvalue is w·J·u, for its left and right eigenvectors with w·u = 1. The Jacobian J is a sum
over the forces, so each has a share: how it changes along u, times its effect on the mode along w.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...declarations.block import Array
from ...declarations.states import ALL_STATES, POSITION
from ...results.stiffness_modes import forced_rates
from ...simulation.job import Job
from ...simulation.signals import derive, parts_of

LOW_SPEED, AT_REST = 5.0, 0.01
NUDGE = 1e-7
# These are read from the kernels, so that the inertias are those of the gear in use.
_CELLS = (
    *("tire_force", "front_force", "drag_force", "coasting_friction", "rear_brake_torque"),
    *("motor_torque", "clutch_torque", "drive_torque", "shaft_torque"),
    *("rate.carcass_slip", "rate.lagged_torque", "rate.twist"),
    *("inverse_mass", "inverse_inertia", "inverse_gearing_inertia", "inverse_motor_inertia"),
    *("slip", "controlled_slip", "rear_load", "front_load", "rear_sign", "front_brake_force"),
    "held.shifting",
)


def _ratio(top: Any, bottom: Any) -> Any:
    return np.where(bottom != 0, top, 0) / np.where(bottom != 0, bottom, 1)


class _Mode:
    """At each moment, the mode that most limits RK45's step."""

    def __init__(self, job: Job, time: Array, kept: Array, jacobians: Array) -> None:
        self.config, self.has_driver = job.config, "target_speed" in job.signals
        moments = np.arange(len(time))
        values, rights = np.linalg.eig(jacobians)
        rates = forced_rates(values, "RK45")
        chosen = rates.argmax(axis=1)
        self.eigenvalue, self.forced = values[moments, chosen], rates[moments, chosen]
        values, lefts = np.linalg.eig(jacobians.mT)
        left = lefts[moments, :, abs(values - self.eigenvalue[:, None]).argmin(axis=1)].T
        right = rights[moments, :, chosen].T
        left = _ratio(left, (left * right).sum(axis=0))
        self.by_position = (left * jacobians[:, :, POSITION].T).sum(axis=0) * right[POSITION]

        absent = dict.fromkeys(ALL_STATES, np.zeros(len(time)))
        self.left, self.right, self.state = (
            absent | dict(zip(job.states, rows, strict=False)) for rows in (left, right, kept)
        )
        self.states, self.now = job.states, derive(job, _CELLS, time, parts_of(kept))
        self.slopes: dict[str, Mapping[str, Array]] = {
            state: dict.fromkeys(_CELLS, absent[state]) for state in ALL_STATES
        }
        for n, state in enumerate(job.states):
            if n != POSITION:
                nudged, nudge = kept.copy(), NUDGE * (abs(kept[n]) + 1e-3)
                nudged[n] += nudge
                moved = derive(job, _CELLS, time, parts_of(nudged))
                self.slopes[state] = {
                    name: (moved[name] - self.now[name]) / nudge for name in moved
                }

    def through(self, state: str, name: str) -> Any:
        """How a cell changes along the mode because one state does."""
        return self.slopes[state][name] * self.right[state]

    def change(self, name: str) -> Any:
        return sum(self.through(state, name) for state in self.states)

    def through_control(self, name: str) -> Any:
        """The part of a torque's change that the traction control makes."""
        threshold = self.config.values.get("drive.traction_control.slip", np.inf)
        by_speed, acting = self.slopes["speed"], abs(self.now["controlled_slip"]) > threshold
        gain = _ratio(by_speed[name], by_speed["controlled_slip"])
        return acting * gain * self.change("controlled_slip")

    @property
    def on_body(self) -> Any:
        """How a unit of force on the body drives the mode."""
        return self.left["speed"] * self.now["inverse_mass"]

    @property
    def on_wheel(self) -> Any:
        return self.left["wheel_speed"] * self.now["inverse_inertia"]


Shares = list[tuple[str, Any]]


def _tire_shares(mode: _Mode) -> Shares:
    on_road = mode.on_body - mode.config["vehicle.wheel_radius"] * mode.on_wheel
    carcass = mode.through("carcass_slip", "tire_force")
    slip = on_road * (mode.change("tire_force") - carcass)
    slow = abs(mode.state["speed"]) < LOW_SPEED
    return [
        ("slip stiffness at low speed", slip * slow),
        ("the tire's slip stiffness", slip * ~slow),
        ("tire relaxation", on_road * carcass),
        ("tire relaxation", mode.left["carcass_slip"] * mode.change("rate.carcass_slip")),
    ]


def _resistance_shares(mode: _Mode) -> Shares:
    now, config = mode.now, mode.config
    radius, rolling = config["vehicle.wheel_radius"], config["vehicle.rolling_resistance"]
    front = -mode.on_body * mode.change("front_force")
    rear = -mode.on_wheel * mode.change("rear_brake_torque")
    rear_rolling = -mode.on_wheel * rolling * radius * now["rear_load"] * mode.change("rear_sign")
    still = abs(mode.state["speed"]) < AT_REST
    wheel_still = abs(mode.state["wheel_speed"]) * radius < AT_REST
    braked = now["front_brake_force"] > rolling * now["front_load"]
    skidding = abs(now["slip"]) > config.values.get("brakes.anti_lock.slip", np.inf)
    return [
        ("a brake at rest", rear * wheel_still + front * (still & braked)),
        ("the anti-lock brake", rear * (skidding & ~wheel_still)),
        ("the driver", mode.has_driver * (rear * ~(skidding | wheel_still) + front * ~still)),
        ("rolling resistance at rest", rear_rolling + front * (still & ~braked)),
        ("rolling resistance at rest", -mode.on_body * mode.change("coasting_friction")),
        ("drag", -mode.on_body * mode.change("drag_force")),
    ]


def _command_shares(mode: _Mode, name: str, effect: Any) -> Shares:
    """Whoever makes the motor's torque, or the request for it, follow the car's motion."""
    control = mode.through_control(name)
    rest = effect * (mode.change(name) - mode.through("lagged_torque", name) - control)
    shifting = mode.now["held.shifting"] > 0
    driven = mode.has_driver & (mode.slopes["speed"][name] != 0)
    return [
        ("the traction control", effect * control),
        ("matching the engine's speed in a shift", rest * shifting),
        ("the driver", rest * (driven & ~shifting)),
        ("the motor's torque falling with speed", rest * ~(driven | shifting)),
    ]


def _drive_shares(mode: _Mode) -> Shares:
    now, left, clutched = mode.now, mode.left, "motor_speed" in mode.states
    on_gearing = mode.on_wheel
    if "twist" in mode.states:
        on_gearing = left["gearing_speed"] * now["inverse_gearing_inertia"]
    given = "clutch_torque" if clutched else "motor_torque"
    gain = _ratio(now["drive_torque"], now[given])
    friction = mode.change("drive_torque") - gain * mode.change(given)
    on_motor = left["motor_speed"] * now["inverse_motor_inertia"] if clutched else gain * on_gearing
    across_clutch, control = gain * on_gearing - on_motor, mode.through_control("clutch_torque")
    return [
        *_command_shares(mode, "motor_torque", on_motor),
        *_command_shares(mode, "rate.lagged_torque", left["lagged_torque"]),
        ("motor lag", left["lagged_torque"] * mode.through("lagged_torque", "rate.lagged_torque")),
        ("the clutch", across_clutch * (mode.change("clutch_torque") - control)),
        ("the traction control", across_clutch * control),
        ("the gearing's friction at rest", on_gearing * friction * (gain != 0)),
        ("the half-shafts", (mode.on_wheel - on_gearing) * mode.change("shaft_torque")),
        ("the half-shafts", left["twist"] * mode.change("rate.twist")),
    ]


def main_cause(job: Job, time: Array, kept: Array, jacobians: Array) -> str:
    """The force that accounts for the most of the steps that stability forces on RK45."""
    mode, steps = _Mode(job, time, kept, jacobians), dict[str, Any]()
    shares = [*_tire_shares(mode), *_resistance_shares(mode), *_drive_shares(mode)]
    for cause, share in [*shares, ("an input that changes with distance", mode.by_position)]:
        steps[cause] = steps.get(cause, 0) + mode.forced * _ratio(share, mode.eigenvalue).real
    return max(steps, key=lambda cause: float(np.trapezoid(np.maximum(steps[cause], 0), time)))
