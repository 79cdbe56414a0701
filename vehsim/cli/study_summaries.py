"""What the terminal says about an optimisation, a calibration or a sensitivity study."""

import math
from collections.abc import Mapping

from ..config.text.entry import canonical
from ..config.text.units import GRADE, converter, split_unit
from ..results.display import Unit, display_unit, value_text
from ..results.names import describe, labelled, unit_of
from ..studies.calibration.study import Calibration
from ..studies.calibration.uncertainty import CONFIDENCE as CALIBRATION_CONFIDENCE
from ..studies.calibration.uncertainty import Estimate
from ..studies.optimisation.conditions import described
from ..studies.optimisation.confirmation import DIGITS
from ..studies.optimisation.study import Optimum
from ..studies.search import GENERATIONS
from ..studies.sensitivity import CONFIDENCE, Sensitivity
from .text import attributes, print_json, print_table

Bounds = Mapping[str, list[str]]


def _typed_unit(key: str, ends: list[str]) -> Unit:
    """The unit of a key's bounds, or SI if they are bare or no factor converts it."""
    symbol, si_unit = split_unit(ends[-1])[1], describe(key).unit
    if not symbol or key.startswith("controller") or (si_unit == GRADE and symbol != "%"):
        return Unit(unit_of(key))
    return Unit(symbol, 1 / converter(symbol, si_unit)(1.0))


def _print_conditions(optimum: Optimum, units: Mapping[str, Unit]) -> None:
    judged_by = "worst" if optimum.worst else "mean"
    print(f"\n{optimum.objective} is the {judged_by} of {len(optimum.conditions)} conditions:\n")
    rows = (
        [
            described(condition.settings),
            units[optimum.objective].convert(condition.start[optimum.objective]),
            *(units[name].convert(value) for name, value in condition.best.items()),
        ]
        for condition in optimum.conditions
    )
    titles = (units[name].after(name) for name in optimum.conditions[0].best)
    print_table(rows, ["", "start", *titles], DIGITS)


def print_optimum(optimum: Optimum, vary: Bounds, as_json: bool) -> None:
    if as_json:
        names = "feasible converged objective value parameters limited active start cases reason"
        print_json(**attributes(optimum, f"{names} worst conditions samples remarks"))
        return
    if optimum.parameters is None:
        print(f"There is no winner: {optimum.reason}")
        return
    limited = {name: x for name, x in optimum.limited.items() if name != optimum.objective}
    best = {optimum.objective: optimum.value} | optimum.parameters | limited
    typed = {canonical(key): _typed_unit(canonical(key), ends) for key, ends in vary.items()}
    units = {name: display_unit(name) for name in best} | typed
    rows = (
        [units[name].after(name), *map(units[name].convert, (optimum.start[name], value))]
        for name, value in best.items()
    )
    print_table(rows, ["", "start", "best"], DIGITS)
    if optimum.conditions:
        _print_conditions(optimum, units)
    overrides = (f"{key}={value:.{DIGITS}g}" for key, value in optimum.parameters.items())
    print(f"\nAs overrides, in SI: {' '.join(overrides)}")
    print(f"\nThe best of {optimum.cases:,} cases, confirmed on Radau.", end=" ")
    print(
        "The search converged."
        if optimum.converged
        else f"The search did not converge: it was still gaining after {GENERATIONS} generations. "
        "Narrow the bounds, or vary fewer keys."
    )
    print(f"Active bounds and limits: {'; '.join(optimum.active) or 'none'}.")
    for name, count in optimum.samples.items():
        print(f"Every case's {name} rests on the same {count:,} samples. For intervals, calibrate.")
    for remark in optimum.remarks:
        print(remark)


def print_calibration(calibration: Calibration, vary: Bounds, as_json: bool) -> None:
    if as_json:
        names = "converged estimates parameters confounded undetermined at_bound remarks"
        of_log = "run signal rmse samples samples_in_log pattern"
        logs = [attributes(log, of_log) for log in calibration.logs]
        print_json(**attributes(calibration, names), logs=logs)
        return
    rows, bounds = [], {canonical(written): ends for written, ends in vary.items()}
    for unknown, in_si in zip(calibration.unknowns, calibration.estimates.values(), strict=True):
        unit, estimate = Unit(unknown.unit), in_si
        if unknown.name in bounds and not unknown.moves:
            unit = _typed_unit(unknown.key, bounds[unknown.name])
        if unit.per_si != 1:
            numbers = calibration.parameters[unknown.name], in_si.low, in_si.high
            estimate = Estimate.rounded(*(number * unit.per_si for number in numbers))
        value = "not fixed" if unknown.name in calibration.undetermined else estimate.value_text
        given = "-" if math.isnan(unknown.given) else f"{unknown.given * unit.per_si:.10g}"
        rows.append([unit.after(unknown.name), given, value, estimate.interval_text])
    print_table(rows, ["", "start", "fitted", f"{CALIBRATION_CONFIDENCE:.0%} interval"])
    print()
    for log in calibration.logs:
        run = f" in run {log.run}" if len(calibration.configs) > 1 else ""
        error = value_text(log.signal, log.rmse, 3)
        samples = f"{log.samples:,} of {log.samples_in_log:,} samples"
        print(f"RMS error of {log.signal}{run}: {error}, from {samples}.")
    if calibration.converged:
        print("The fit converged.")
    for remark in calibration.remarks:
        print(remark)


def _print_gaps(study: Sensitivity) -> None:
    print(
        f"\n{study.missing:,} of {study.cases:,} cases failed, lifted or missed the milestone, and "
        f"have no value.\nThe indices rest on {study.samples_used:,} complete samples, and say "
        "nothing of where those cases lie:\n"
    )
    rows = [
        [labelled(key), gap.low, gap.high, " ".join(map("{:4.0%}".format, gap.share_by_quarter))]
        for key, gap in study.gaps.items()
    ]
    print_table(rows, ["key", "from", "to", "share lost in each quarter of its range"], digits=4)


def print_sensitivity(study: Sensitivity, as_json: bool) -> None:
    if as_json:
        print_json(**vars(study))
        return
    mean = value_text(study.metric, study.mean)
    spread = f"mean {mean}, standard deviation {value_text(study.metric, study.deviation, 3)}"
    print(f"{study.metric} over {study.cases:,} cases: {spread}.\n")
    shown = "{:.3f} ({:.3f} to {:.3f})".format
    rows = [
        [key, shown(i.first_order, *i.first_order_interval), shown(i.total, *i.total_interval)]
        for key, i in study.indices.items()
    ]
    print_table(rows, ["key", f"first order ({CONFIDENCE:.0%})", f"total ({CONFIDENCE:.0%})"])
    if study.missing:
        _print_gaps(study)
