"""What the terminal says about a run or a sweep."""

import math
from typing import Any

from ..declarations.outputs import LEDGER
from ..results.batch import Batch
from ..results.names import KMH, describe, labelled, milestone_level, unit_of
from ..results.ranking import best_cases, headline
from ..results.remarks import remarks_on
from ..results.run import Run
from .text import print_json, print_table

GRAVITY = 9.80665
BEST_CASES = 5
# A second opinion that differs by more than this is worth a look.
DISAGREEMENT = 1e-3
ENDINGS = {
    "time": "Ran to its stop time,",
    "distance": "Reached its stop distance at",
    "speed": "Reached its stop speed at",
    "front_lift": "Ended with front_lift at",
    "rear_lift": "Ended with rear_lift at",
    "failed": "The solver failed at",
}


def _speed(value: float) -> str:
    return f"{KMH * value:.5g} km/h ({value:.5g} m/s)"


def _answer(name: str, value: float) -> tuple[str, str]:
    label, unit = describe(name).meaning, unit_of(name)
    section, level = milestone_level(name) or ("", 0)
    if section == "speeds":
        label = f"{label.split()[0]} to " + (f"{KMH * level:.5g} km/h" if level else "rest")
    if math.isnan(value):
        return label, "not reached"
    return label, _speed(value) if unit == "m/s" else f"{value:.5g} {unit}"


def _log_error(run: Run, signal: str) -> tuple[str, str]:
    name, total = f"rmse_{signal}", len(run.config.measured[signal].knots)
    error = "none" if math.isnan(run[name]) else f"{run[name]:.5g} {unit_of(name)}".strip()
    if (samples := f"samples_{signal}") in run:  # A file of format 1 has no count.
        error += f", from {run[samples]:,} of {total:,} samples"
    return describe(name).meaning, error


def _energy(run: Run) -> str:
    terms = {name.split("_")[0]: run[name] for name in LEDGER if name != "driveline_loss"}
    largest = max(map(abs, terms.values()))
    scale, unit = (1e3, "kJ") if largest >= 1e3 else (1, "J")
    shown = [
        f"{name} {value / scale:.4g}"
        for name, value in terms.items()
        if abs(value) > 1e-4 * largest
    ]
    return f"{', '.join(shown) or 0} {unit}"


def print_run(run: Run, as_json: bool) -> None:
    remarks, peak = remarks_on(run), run["peak_acceleration"]
    if as_json:
        print_json(status=run.status, method=run.method, metrics=run.metrics, remarks=remarks)
        return
    asked_for = [_answer(name, run[name]) for name in run.metrics if milestone_level(name)]
    asked_for += [_log_error(run, signal) for signal in run.config.measured]
    if asked_for and run.status != "failed":
        print_table(asked_for)
        print()
    print(f"{ENDINGS[run.status]} {run['end_time']:.6g} s.")
    front, rear = run["min_front_load"], run["min_rear_load"]
    facts = {
        "End speed": _speed(run["end_speed"]),
        "End position": f"{run['end_position']:.5g} m",
        "Peak acceleration": f"{peak / GRAVITY:.3g} g ({peak:.4g} m/s²)",
        "Peak slip": f"{run['peak_slip']:.1%}",
        "Least axle loads": f"front {front:.0f} N, rear {rear:.0f} N",
        "Energy": _energy(run),
        "Solver": f"{run.method}, rtol {run.rtol:g}, {run['steps']:,} steps",
    }
    print_table((f"  {name}", fact) for name, fact in facts.items())
    for remark in remarks:
        print(remark)


def _print_second_opinion(notes: dict[str, Any]) -> None:
    difference, case = notes["largest_difference"], notes["most_different_case"]
    print(f"\nSecond opinion: {notes['checked_cases']} cases ran again on Radau.", end=" ")
    print(f"The largest difference is {difference:.1e}, in case {case}.")
    if difference > DISAGREEMENT:
        print("That is large: the case may be on a knife edge, or solver.rtol too loose.")


def print_sweep(batch: Batch, as_json: bool) -> None:
    (metric, sign), counts, notes = headline(batch), batch.counts(), batch.attributes
    cases, lacking = best_cases(batch, metric, sign, BEST_CASES)
    samples = [name for name in batch.metrics if name == metric.replace("rmse_", "samples_")]
    names = list(dict.fromkeys([metric, *samples, *batch.design.keys, *batch.design.metrics]))
    best = {i: {name: batch.part(name, slice(i, i + 1)).item() for name in names} for i in cases}
    if as_json:
        ranked = [{"case": i} | values for i, values in best.items()]
        print_json(cases=len(batch), method=batch.method, outcomes=counts, best=ranked, **notes)
        return
    outcomes = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    print(f"{len(batch):,} cases on {batch.method}. They ended by: {outcomes}.")
    if lacking:
        why = ", or ended too early for it to compare" if metric.startswith("rmse_") else ""
        print(f"{lacking:,} ran without lifting but have no {metric}{why}.")
    if best:
        print(f"\n{'Least' if sign > 0 else 'Most'} {metric}:")
        rows = ([str(i), *values.values()] for i, values in best.items())
        print_table(rows, ["case", *map(labelled, names)])
    if notes.get("checked_cases"):
        _print_second_opinion(notes)
