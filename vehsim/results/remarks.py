"""What a reader of a run's numbers should also know."""

import math

from ..config.car.inputs import bounds
from ..declarations.keys import COEFFICIENT
from ..declarations.outputs import LIFTS
from .names import LEAST_SAMPLES, describe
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
        f"The car never reached {describe(n).meaning.removeprefix('Time to ')}." for n in missed
    ]


def _target_missed(run: Run) -> list[str]:
    if run.metrics.get("peak_speed_error", 0.0) <= OFF_TARGET:
        return []
    error = run["speed"] - run["target_speed"]
    worst = abs(error).argmax()
    return [
        f"The car could not keep to its target: it was up to {run['peak_speed_error']:.3g} m/s too "
        f"{'slow' if error[worst] < 0 else 'fast'}, near {run.time[worst]:.4g} s."
    ]


def remarks_on(run: Run) -> list[str]:
    remarks = []
    if run.status in LIFTS:
        axle = run.status.removesuffix("_lift")
        remarks.append(
            f"The {axle} axle lifted at {run['end_time']:.4g} s. The model does not hold past that."
        )
    if not run.can_be_rerun:
        remarks.append("Its controller was a Python function, so it cannot be rerun alone.")
    if run["peak_spin"] > SPINNING:
        remarks.append(f"The rear wheel spun: its slip reached {run['peak_spin']:.0%}.")
    if run["peak_skid"] > 2 - LOCKED:
        remarks.append("The rear wheel spun against the car's motion.")
    elif run["peak_skid"] > LOCKED:
        remarks.append("The rear wheel locked.")
    if run["min_speed"] < -MOVING and (run["speed"][0] >= 0 or run["max_speed"] > MOVING):
        remarks.append(f"The car reversed: its speed went down to {run['min_speed']:.3g} m/s.")
    if run.status != "failed":
        remarks += _milestones_missed(run) + _target_missed(run)
        remarks += _logs_missed(run)
    return remarks + _outside_tire_ranges(run)
