"""What a reader of a run's numbers should also know."""

import math

import numpy as np

from ..config.car.inputs import bounds
from ..declarations.keys import COEFFICIENT
from ..declarations.outputs import LIFTS
from .display import speed_text, value_text
from .names import LEAST_SAMPLES, milestone_level
from .run import Run

# Beyond any tire's peak; nearly a stopped wheel; more than a braked car's creep.
SPINNING, LOCKED, MOVING = 0.5, 0.95, 0.01
# m/s: 2 mph, the band about a cycle that the US EPA allows a driver.
OFF_TARGET = 0.894


def _outside_tire_ranges(run: Run) -> list[str]:
    config, count = run.config, run.config["tire.count"]
    limits = config.values.get("slip.min", -math.inf), config.values.get("slip.max", math.inf)
    pressure = config.values.get("tire.pressure")
    reached = {
        "FZ": ("load", " N", run["min_rear_load"] / count, run["max_rear_load"] / count),
        "KPU": ("slip", "", max(run["min_slip"], limits[0]), min(run["max_slip"], limits[1])),
        "ALP": ("slip angle", " rad", *bounds(config["tire.slip_angle"])),
        **({"PRES": ("pressure", " Pa", pressure, pressure)} if pressure else {}),
    }
    remarks = []
    for stem, (what, unit, least, most) in reached.items():
        for end, value, sign in (("MIN", least, -1), ("MAX", most, 1)):
            limit = config.values.get(COEFFICIENT + stem + end)
            if limit is not None and sign * (value - limit) > 1e-6:
                reach = f"its {what} reached {value:.4g}{unit}, and {stem}{end} is {limit:g}"
                remarks.append(f"The tire left its file's range: {reach}.")
    return remarks


def _logs_missed(run: Run) -> list[str]:
    remarks = []
    for name, log in run.config.measured.items():
        if (count := run.metrics.get(f"samples_{name}", LEAST_SAMPLES)) < LEAST_SAMPLES:
            end, unit = ("end_time", "s") if log.axis == "time" else ("end_position", "m")
            remarks.append(
                f"There is no rmse_{name}: the run ended at {run[end]:.4g} {unit} and met {count} "
                f"of the log's samples, which lie from {log.knots[0]:.4g} to "
                f"{log.knots[-1]:.4g} {unit}. It needs {LEAST_SAMPLES}."
            )
    return remarks


def _milestones_missed(run: Run) -> list[str]:
    missed = [
        n for n, value in run.metrics.items() if n.startswith("time_to_") and math.isnan(value)
    ]
    rollout = run.config["initial.rollout"]
    if missed and rollout and max(run["position"].max(), run["end_position"]) < 0:
        return [
            f"The car never crossed the timing line, {rollout:g} m ahead, so nothing was timed."
        ]
    return [
        f"The car never reached {speed_text(level) if section == 'speeds' else f'{level:g} m'}."
        for section, level in filter(None, map(milestone_level, missed))
    ]


def _target_missed(run: Run) -> list[str]:
    if run.metrics.get("peak_speed_error", 0.0) <= OFF_TARGET:
        return []
    error = run["speed"] - run["target_speed"]
    worst = abs(error).argmax()
    gap = value_text("speed", run["peak_speed_error"], 3)
    return [
        f"The car could not keep to its target: it was up to {gap} too "
        f"{'slow' if error[worst] < 0 else 'fast'}, near {run.time[worst]:.4g} s."
    ]


def _wheelspin(run: Run) -> list[str]:
    if not run["peak_spin"] > SPINNING:
        return []
    tread, speed = run["wheel_speed"] * run.config["vehicle.wheel_radius"], run["speed"]
    lead = abs(tread) - abs(speed)
    spinning = lead > SPINNING * np.maximum(abs(speed), 1.0)
    if not spinning.any():  # It spun between two rows, or at a crawl.
        return ["The rear wheel spun."]
    worst = np.where(spinning, lead, 0).argmax()
    of_tread, of_car = (value_text("speed", row[worst], 3) for row in (tread, speed))
    remarks = [
        f"The rear wheel spun: at {run.time[worst]:.3g} s its tread ran at {of_tread}, "
        f"and the car at {of_car}."
    ]
    curve = run.config["drive.torque_curve"]
    if "gear" in run and curve and (run["motor_speed"][spinning] >= curve.knots[-1]).any():
        remarks.append(
            "That put the engine on its limiter, since an upshift waits for the car's own speed. "
            "Try a lower drive.gear_ratio or drive.clutch.launch_speed, less throttle, or "
            "drive.traction_control."
        )
    return remarks


def remarks_on(run: Run) -> list[str]:
    remarks = []
    if run.status in LIFTS:
        axle = run.status.removesuffix("_lift")
        remarks.append(
            f"The {axle} axle lifted at {run['end_time']:.4g} s. The model does not hold past that."
        )
    if not run.can_be_rerun:
        remarks.append("Its controller was a Python function, so it cannot be rerun alone.")
    if (period := run.config.values.get("controller.period", 0)) >= run.config["stop.time"]:
        remarks.append(
            f"The controller acted only at the start, since its period is {period:g} s. "
            f"If you meant ms, write `{period:g} ms`."
        )
    remarks += _wheelspin(run)
    if run["peak_skid"] > 2 - LOCKED:
        remarks.append("The rear wheel spun against the car's motion.")
    elif run["peak_skid"] > LOCKED:
        remarks.append("The rear wheel locked.")
    if run["min_speed"] < -MOVING and (run["speed"][0] >= 0 or run["max_speed"] > MOVING):
        least = value_text("speed", run["min_speed"], 3)
        remarks.append(f"The car reversed: its speed went down to {least}.")
    if run.status != "failed":
        remarks += _milestones_missed(run) + _target_missed(run)
        remarks += _logs_missed(run)
    return remarks + _outside_tire_ranges(run)
