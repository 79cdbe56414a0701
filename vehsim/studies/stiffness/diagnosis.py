"""The Jacobian's eigenvalues along a run, and what makes them large."""

from dataclasses import replace

import numpy as np

from ...config.config import Config
from ...declarations.block import Array
from ...declarations.methods import COMPILED
from ...declarations.outputs import FAILED
from ...declarations.states import SPEED, WHEEL_SPEED
from ...errors import InputError, SolverError
from ...results.stiffness_parts import STABILITY_LIMITS, Diagnosis
from ...simulation.job import Job
from ...simulation.model import Model
from ...simulation.trace import trace

MOST_MOMENTS = 20_000
# From these ratios of explicit to implicit steps on.
LEVELS = {"very stiff": 30, "stiff": 10, "mildly stiff": 0.5, "not stiff": 0}
# An unstable stretch counts if a disturbance grows by this many e-folds over it.
NOTABLE_GROWTH = 0.05
LOW_SPEED, AT_REST = 5.0, 0.01


def tuned(config: Config, rtol: float, atol: float) -> Config:
    values = {key: value for key, value in config.values.items() if not key.startswith("solver.")}
    return replace(config, values=values | {"solver.rtol": rtol, "solver.atol": atol})


def _moments(model: Model) -> tuple[Array, Array]:
    """Times and states at a tight solver's own steps, which crowd where things change."""
    traced = trace(Job(tuned(model.config, 1e-10, 1e-12), COMPILED), np.empty(0), each_step=True)
    if traced.results["status"] == FAILED:
        raise SolverError(f"the reference run failed at t = {traced.results['end_time']:.6g} s")
    if traced.results["end_time"] == 0:
        raise InputError("an axle lifts at the very start, so there is no run to study")
    rows = traced.steps
    rows = rows[:, np.unique(np.linspace(0, rows.shape[1] - 1, MOST_MOMENTS).astype(int))]
    return rows[0], rows[1:]


def _unstable_stretches(time: Array, eigenvalues: Array) -> list[tuple[float, float]]:
    growth = eigenvalues.real.max(axis=1)
    # The zero eigenvalues carry rounding from the largest.
    growing = growth > 1e-5 * abs(eigenvalues).max(axis=1) + 1e-9
    edges = np.flatnonzero(np.diff(growing, prepend=False, append=False)).reshape(-1, 2)
    return [
        (float(time[first]), float(time[stop - 1]))
        for first, stop in edges
        if np.trapezoid(growth[first:stop], time[first:stop]) > NOTABLE_GROWTH
    ]


def _cause(model: Model, time: Array, states: Array, jacobians: Array) -> str:
    """The force whose share of the Jacobian's trace, summed over the run, damps most."""
    config, base, slopes = model.config, model.outputs(time, states), {}
    for state in (SPEED, WHEEL_SPEED):
        nudge = 1e-7 * (abs(states[state]) + 1e-3)
        moved = model.outputs(time, states + np.eye(4)[:, [state]] * nudge)
        slopes[state] = {name: (moved[name] - base[name]) / nudge for name in base}
    radius, by_speed, by_wheel = config["vehicle.wheel_radius"], slopes[SPEED], slopes[WHEEL_SPEED]
    mass = config["vehicle.mass"] + config["vehicle.front_inertia"] / radius**2
    inertia = (
        config["vehicle.wheel_inertia"]
        + config["drive.gear_ratio"] ** 2 * config["drive.motor_inertia"]
    )

    tire = radius * by_wheel["tire_force"] / inertia - by_speed["tire_force"] / mass
    drive, rear_brake = -by_wheel["drive_torque"] / inertia, by_wheel["rear_brake_torque"] / inertia
    front, drag = by_speed["front_force"] / mass, by_speed["drag_force"] / mass
    rolling = -np.trace(jacobians, axis1=1, axis2=2) - tire - drive - rear_brake - front - drag
    slow, wheel_still = abs(states[SPEED]) < LOW_SPEED, abs(states[WHEEL_SPEED]) * radius < AT_REST
    front_braked = config["brakes.front_torque"] != 0
    controlled = abs(by_speed["drive_torque"]) > 1e-3 * abs(by_wheel["drive_torque"])
    shares = {
        "slip stiffness at low speed": tire * slow,
        "the tire's slip stiffness": tire * ~slow,
        "a brake at rest": rear_brake * wheel_still + front * front_braked,
        "the anti-lock brake": rear_brake * ~wheel_still,
        "rolling resistance at rest": rolling + front * (not front_braked),
        "the traction control": drive * controlled,
        "the motor's torque falling with speed": drive * ~controlled,
        "drag": drag,
    }
    return max(shares, key=lambda cause: float(np.trapezoid(np.maximum(shares[cause], 0), time)))


def diagnose(config: Config) -> Diagnosis:
    model = Model(config)
    time, states = _moments(model)
    jacobians = np.array([model.jacobian(t, y) for t, y in zip(time, states.T, strict=True)])
    eigenvalues = np.sort_complex(np.linalg.eigvals(jacobians))
    decay = np.where(eigenvalues.real < 0, abs(eigenvalues), 0).max(axis=1)
    integral = float(np.trapezoid(decay, time))
    implicit = trace(Job(tuned(config, 1e-6, 1e-8), COMPILED), np.empty(0)).results["steps"]
    ratio = integral / STABILITY_LIMITS["RK45"] / max(implicit, 1)
    level = next(name for name, least in LEVELS.items() if ratio >= least)
    cause = _cause(model, time, states, jacobians)
    return Diagnosis(
        time,
        eigenvalues,
        integral,
        int(implicit),
        level,
        cause,
        _unstable_stretches(time, eigenvalues),
    )
