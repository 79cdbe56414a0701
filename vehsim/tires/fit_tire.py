"""Fitting the Magic Formula to rig data, with no start given."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from .fit import Bounds, Fixed, LeftOut, Series, TireFit, bound_notes
from .fit_setup import Setup
from .notes import coverage_notes, lag_notes, misfit_notes, peak_notes
from .regression import Estimate
from .rig.data import Data, Rig, read_rig
from .rig.quantities import FORCE_OF, FORCES, SLIP_OF, Rows, check_varies
from .rig.sweeps import Sweep, find_sweeps, without
from .screening import disagreeing, felt_slips, suspects
from .stages import Stage, forces_at, plan_stages

_RANGE_OF = {"fz": "FZ", "kappa": "KPU", "alpha": "ALP", "gamma": "CAM", "pressure": "PRES"}


def _complete(rows: Rows) -> None:
    """Check that there is something to fit, and give the rows both slips and a camber."""
    if not any({"fz", slip, force} <= rows.keys() for slip, force in FORCE_OF.items()):
        found = ", ".join(name for name in rows if name not in ("file", "row"))
        raise InputError(f"the data needs fz, with kappa and fx or alpha and fy. It has: {found}.")
    if not len(rows["fz"]):
        raise InputError("the tire has no load in any row of the data")
    for name in ("kappa", "alpha", "gamma"):
        rows.setdefault(name, np.zeros(len(rows["fz"])))


def _stages(rows: Rows, sweeps: list[Sweep], rejected: list[Sweep]) -> list[Stage]:
    if stages := plan_stages(rows, sweeps, without(rejected, rows)):
        return stages
    for slip, force in FORCE_OF.items():
        if force in rows and rows[slip].any():
            check_varies(f"slip ({slip})", rows[slip])
            check_varies(force, rows[force][np.isfinite(rows[force])])
    raise InputError("the data sweep neither the slip, with Fx, nor the slip angle, with Fy")


def _screen(rig: Rig, sweeps: list[Sweep], setup: Setup) -> tuple[Rows, list[tuple[Sweep, float]]]:
    """By a rough fit: the rows with the slips that the tire felt, and the sweeps to leave out."""
    rows, known, is_pure = rig.rows, dict(setup.held), {}
    trusted = without(suspects(rows, sweeps), rows)
    for stage in plan_stages(rows, sweeps, trusted):
        own = [sweep for sweep in sweeps if FORCE_OF[sweep.slip] == stage.force]
        if any(stage.fits_curve or not sweep.is_pure for sweep in own):
            known |= setup.rough(stage, known)
            is_pure[stage.force] = not stage.fits_weighting

    def predict(force: str, at: Rows) -> Any:
        return forces_at(force, known, setup.version, at, is_pure[force])

    sweeps = [sweep for sweep in sweeps if FORCE_OF[sweep.slip] in is_pure]
    sweeps = [s for s in sweeps if np.isfinite(rows[FORCE_OF[s.slip]][s.rows]).any()]
    felt, lags = felt_slips(rows, [s for s in sweeps if trusted[s.rows.start]], predict)
    rig.notes.extend(lag_notes(rig.files, lags))
    return felt, disagreeing(felt, sweeps, predict) if sweeps else []


def _estimates(stages: list[Stage], setup: Setup) -> list[Estimate]:
    known, found = dict(setup.held), {}
    order = {stage.name: stage for stage in stages}
    if "mz_combined" in order:
        # Fx's arm makes a moment even in free rolling, so it must be known before the pure Mz.
        order["mz"] = order.pop("mz")
    for name, stage in order.items():
        if name == "mz_combined":
            known |= setup.rough(order["mz"], known)
        found[name] = setup.estimate(stage, known)
        known |= found[name].values
    return [found[stage.name] for stage in stages]


def _ranges(stages: list[Stage]) -> dict[str, float]:
    """Where the fit was made."""
    ranges: dict[str, float] = {}
    for name, stem in _RANGE_OF.items():
        own = [s for s in stages if name in s.varied or name in ("fz", SLIP_OF[s.force])]
        if own:
            values = np.concatenate([stage.as_measured[name] for stage in own])
            ranges |= {f"{stem}MIN": float(values.min()), f"{stem}MAX": float(values.max())}
    return ranges


def _left_out(rig: Rig, sweep: Sweep, grip: float) -> LeftOut:
    file, numbers = rig.files[int(rig.rows["file"][sweep.rows.start])], rig.rows["row"][sweep.rows]
    return LeftOut(file, int(numbers[0]), int(numbers[-1]), sweep.held, grip)


def fit_tire(
    data: Data,
    *,
    fixed: Fixed = None,
    bounds: Bounds = None,
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    where: str | Sequence[str] | None = None,
) -> TireFit:
    """Fit Fx, Fy and Mz, pure and combined, to a rig file, a mapping of arrays, or a list of them.

    The data has `fz`, with `kappa` and `fx`, or `alpha` and `fy`, or both; `gamma`, `pressure` and
    `mz` are optional. The slip `kappa` is (ω·r − v) / |v|. `columns` gives other names for these,
    `units` their units, `axes` is "iso" or "sae", and `where` keeps rows, as in "TSTC>40".
    `fixed` maps coefficients to values, and `bounds` to (low, high).
    """
    rig = read_rig(data, FORCES, axes, units, columns, where)
    _complete(rig.rows)
    sweeps = find_sweeps(rig.rows)
    setup = Setup.of(_stages(rig.rows, sweeps, []), fixed, bounds)
    felt, rejected = _screen(rig, sweeps, setup)
    stages = _stages(felt, sweeps, [sweep for sweep, _ in rejected])
    estimates = _estimates(stages, setup)

    values = setup.held | {name: v for found in estimates for name, v in found.values.items()}
    on_bound = {name: bound for found in estimates for name, bound in found.on_bound.items()}
    series, notes = {}, []
    for stage in stages:
        at, force_at = stage.as_measured, partial(forces_at, stage.force, values, setup.version)
        fitted = force_at(at, not stage.fits_weighting)
        series[stage.name] = Series(at[SLIP_OF[stage.force]], at[stage.force], fitted, at["fz"], at)
        if stage.fits_curve and stage.force != "mz":
            notes += peak_notes(stage, partial(force_at, pure=True))
    notes += bound_notes(on_bound) + misfit_notes(series)
    notes += coverage_notes(stages, [force for force in FORCES if force in rig.rows])
    return TireFit(
        coefficients=values | _ranges(stages),
        uncertainty={name: v for found in estimates for name, v in found.uncertainty.items()},
        undetermined=[name for found in estimates for name in found.undetermined],
        series=series,
        on_bound=list(on_bound),
        notes=notes + setup.notes + rig.notes,
        version=setup.version,
        left_out=[_left_out(rig, sweep, grip) for sweep, grip in rejected],
        unfitted=[name for found in estimates for name in found.unfitted],
    )
