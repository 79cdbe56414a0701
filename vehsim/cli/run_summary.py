"""What the terminal says about one run."""

import math
from collections.abc import Mapping

from ..results.display import title_of, value_text
from ..results.highlights import NO_SLIP, result_text
from ..results.names import milestone_level
from ..results.remarks import remarks_on
from ..results.run import Run
from .text import print_json, print_table

GRAVITY = 9.80665
MOST_SHIFTS_SHOWN = 10
ENDINGS = {
    "time": "Ran to its stop time,",
    "distance": "Reached its stop distance at",
    "speed": "Reached its stop speed at",
    "front_lift": "Ended with front_lift at",
    "rear_lift": "Ended with rear_lift at",
    "failed": "The solver failed at",
}
_DURATIONS = {
    "Clutch slipping": "clutch_slip_time",
    "On the rev limiter": "limiter_time",
    "Tire past its peak": "past_peak_time",
}
_ELECTRIC_LOSSES = {"auxiliaries": "auxiliary_energy", "motor and inverter": "motor_loss"}
_SINKS = {
    "gearing": "driveline_loss",
    "clutch": "clutch_loss",
    "shafts": "shaft_loss",
    "slip": "slip_loss",
    "brakes": "brake_loss",
    "rolling": "rolling_loss",
    "drag": "drag_loss",
    "potential": "potential_energy",
    "kinetic": "kinetic_energy",
}

Fact = tuple[str, str]


def _fact(run: Run, name: str, digits: int | None = None) -> Fact:
    return title_of(name), result_text(run, name, digits)


def _log_error(run: Run, signal: str) -> Fact:
    title, error = _fact(run, f"rmse_{signal}")
    if (samples := f"samples_{signal}") in run:  # An older file has no count.
        error += f", from {run[samples]:,} of {len(run.config.measured[signal].knots):,} samples"
    return title, error


def _answers(run: Run) -> list[Fact]:
    """What the config asks for. Consumption leads where a driver follows a target."""
    economy = [
        _fact(run, name)
        for name in ("energy_per_distance", "range")
        if not math.isnan(run.metrics.get(name, math.nan))
    ]
    asked = [_fact(run, name) for name in run.metrics if milestone_level(name)]
    asked += [_log_error(run, signal) for signal in run.config.measured]
    return economy + asked if "target_speed" in run else asked + economy


def _timing_line(run: Run) -> list[Fact]:
    if not (rollout := run.config["initial.rollout"]):
        return []
    return [("Timing line", f"{rollout:g} m from the start; only milestones are timed from it")]


def _motion(run: Run) -> list[Fact]:
    peak, front, rear = run["peak_acceleration"], run["min_front_load"], run["min_rear_load"]
    speed = round(run["end_speed"], 9) + 0.0  # A parked car's is only rounding.
    facts = [
        ("End speed", f"{result_text(run, 'end_speed')} ({speed:.5g} m/s)"),
        ("End position", result_text(run, "end_position")),
        ("Peak acceleration", f"{peak / GRAVITY:.3g} g ({peak:.4g} m/s²)"),
    ]
    # Slip itself spikes in the last centimetre of a stop. These two fade out at rest.
    facts += [_fact(run, name, 3) for name in ("peak_spin", "peak_skid") if run[name] > NO_SLIP]
    if "peak_speed_error" in run:
        facts.append(_fact(run, "peak_speed_error", 2))
    facts.append(("Least axle loads", f"front {front:.0f} N, rear {rear:.0f} N"))
    times = {title: run.metrics.get(name, 0.0) for title, name in _DURATIONS.items()}
    return facts + [(title, f"{time:.3g} s") for title, time in times.items() if time > 0]


def _shifts(run: Run) -> list[Fact]:
    changes = run.gear_changes
    shown = changes if len(changes) <= MOST_SHIFTS_SHOWN else changes[: MOST_SHIFTS_SHOWN // 2]
    facts = [
        (f"Into gear {c.gear}", f"at {c.time:.4g} s and {value_text('speed', c.speed, 4)}")
        for c in shown
    ]
    if more := len(changes) - len(shown):
        facts.append(("Further shifts", f"{more:,}, which --json lists"))
    return facts


def _energy(run: Run) -> list[Fact]:
    """From the battery to the road. What the first line nets, the last shares out."""
    joules = run.metrics
    if "driving_work" in run:
        motor = {"driving": joules["driving_work"], "braking": joules["regenerating_work"]}
    else:  # An older file has only their difference.
        motor = {"net": joules["drive_work"] + joules["driveline_loss"]}
    lines = {"Motor's work": motor}
    if "battery_energy" in run:
        net, returned = joules["battery_energy"], joules["regenerated_energy"]
        lines = {"Battery": {"drawn": net + returned, "returned": returned, "net": net}} | lines
    lines["Energy went to"] = {
        title: joules[name] for title, name in (_ELECTRIC_LOSSES | _SINKS).items() if name in run
    }
    largest = max(abs(value) for terms in lines.values() for value in terms.values())
    scale, unit = (1e3, "kJ") if largest >= 1e3 else (1.0, "J")
    if "battery_energy" in run and largest >= 3.6e3:
        scale, unit = (3.6e6, "kWh") if largest >= 3.6e6 else (3.6e3, "Wh")

    def listed(terms: Mapping[str, float]) -> str:
        notable = {name: value for name, value in terms.items() if abs(value) > 1e-4 * largest}
        return ", ".join(f"{name} {value / scale:.4g}" for name, value in notable.items())

    return [(title, f"{text} {unit}") for title, terms in lines.items() if (text := listed(terms))]


def print_run(run: Run, as_json: bool) -> None:
    remarks = remarks_on(run)
    if as_json:
        changes = {"gear_changes": [c._asdict() for c in run.gear_changes]} if "gear" in run else {}
        print_json(
            status=run.status, method=run.method, metrics=run.metrics, remarks=remarks, **changes
        )
        return
    if (answers := _answers(run)) and run.status != "failed":
        print_table(answers)
        print()
    print(f"{ENDINGS[run.status]} {run['end_time']:.6g} s.")
    solver = ("Solver", f"{run.method}, rtol {run.rtol:g}, {run['steps']:,} steps")
    facts = [*_timing_line(run), *_motion(run), *_shifts(run), *_energy(run), solver]
    print_table((f"  {name}", fact) for name, fact in facts)
    for remark in remarks:
        print(remark)
