"""Fitting MF5.2's pure Fx and Fy over several loads, with no start given."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..declarations.block import Array
from ..declarations.coefficients import PURE_FX, PURE_FY
from ..declarations.keys import COEFFICIENT
from ..errors import InputError
from ..kernels.tire.cells import interpreted_tire
from ..kernels.tire.magic_formula import curve_force, lateral_curve, prepare_magic_formula, pure_fx
from .curve import Curve
from .fit import Bounds, Fixed, Series, TireFit
from .fit_curve import scout
from .regression import Estimate, Unknown, by_known_name, constrained, estimate
from .rig_data import SLIP_OF, Data, check_slip_units, check_varies, pure_rows, read_rig_data

Rows = dict[str, Array]

# Data that spans less than this share of its mean load, or this angle or slip, has only one.
ONE_LOAD, ONE_CAMBER, ONE_SLIP = 0.1, 0.01, 0.01
_RANGE_OF = {"fx": "KPU", "fy": "ALP"}


class _Unknowns(NamedTuple):
    at_one_load: dict[str, Unknown]
    over_loads: dict[str, Unknown]
    over_camber: dict[str, Unknown]


def _basic_unknowns(start: Curve, axis: str) -> dict[str, Unknown]:
    return {
        # C up to 2 keeps the force's sign at any slip, so that the tire runs in a car.
        f"PC{axis}1": Unknown(start.C, 0.4, 1, 2),
        f"PD{axis}1": Unknown(start.D, 0.5, 0),
        f"PE{axis}1": Unknown(start.E, 1, -20, 1),
        f"PH{axis}1": Unknown(0, 0.01),
        f"PV{axis}1": Unknown(0, 0.1),
    }


def _from_zero(**sizes: float) -> dict[str, Unknown]:
    return {name: Unknown(0, size) for name, size in sizes.items()}


def _longitudinal_unknowns(start: Curve) -> _Unknowns:
    stiffness = start.B * start.C * start.D
    if stiffness < 0:
        raise InputError("Fx falls as slip rises, but both are positive when driving. Check signs.")
    own = {"PKX1": Unknown(stiffness, stiffness / 2, 0), "PEX4": Unknown(0, 0.5, -1, 1)}
    return _Unknowns(
        _basic_unknowns(start, "X") | own,
        _from_zero(PDX2=0.3, PEX2=1, PEX3=0.5, PKX2=stiffness / 4, PKX3=0.5, PHX2=0.01, PVX2=0.1),
        _from_zero(PDX3=10),
    )


def _lateral_unknowns(start: Curve) -> _Unknowns:
    # With PKY2 = 2, the stiffness at the nominal load is 0.8·PKY1 times that load.
    stiffness = start.B * start.C * start.D / 0.8
    own = {"PKY1": Unknown(stiffness, abs(stiffness) / 2), "PEY3": Unknown(0, 0.5, -1, 1)}
    return _Unknowns(
        _basic_unknowns(start, "Y") | own,
        _from_zero(PDY2=0.3, PEY2=1, PHY2=0.01, PVY2=0.1) | {"PKY2": Unknown(2, 1.5, 0.1, 50)},
        _from_zero(PDY3=10, PEY4=10, PKY3=2, PHY3=0.1, PVY3=1, PVY4=1),
    )


def _pure_force(force: str, rows: Mapping[str, Any], coefficients: dict[str, Any]) -> Any:
    values = {COEFFICIENT + name: value for name, value in coefficients.items()}
    tire = interpreted_tire(values | {"tire.model": "mf52"})
    tire.camber = rows.get("gamma", 0.0)
    prepare_magic_formula(tire)
    if force == "fx":
        return pure_fx(tire, rows["fz"], rows["kappa"])
    return curve_force(lateral_curve(tire, rows["fz"], rows["alpha"], tire.camber))


def _fit_force(force: str, rows: Rows, held: dict[str, float], limits: dict[str, Any]) -> Estimate:
    unknowns_from = _longitudinal_unknowns if force == "fx" else _lateral_unknowns
    load, starts, unseen = rows["fz"], [], {}
    for curve in scout(rows[SLIP_OF[force]], rows[force] / load, (1.25, 1.55, 1.85)):
        free, over_loads, over_camber = unknowns_from(curve)
        if np.ptp(load) > ONE_LOAD * load.mean():
            free |= over_loads
        else:
            unseen = {name: float(u.start) for name, u in over_loads.items() if name not in held}
        if np.ptp(rows.get("gamma", 0.0)) > ONE_CAMBER:
            free |= over_camber
        starts.append(constrained(free, held, limits))

    def model(free: dict[str, Any], chosen: Any) -> Any:
        part = {name: column[chosen] for name, column in rows.items()}
        return _pure_force(force, part, unseen | held | free)

    found = estimate(model, rows[force], starts)
    uncertainty = found.uncertainty | dict.fromkeys(unseen, np.inf)
    undetermined = [*found.undetermined, *unseen]
    return Estimate(found.values | unseen, uncertainty, undetermined, found.fitted)


def _sweeps_in(table: Rows) -> dict[str, Rows]:
    """The pure-slip rows of each force whose slip the data sweeps."""
    forces = [force for force in _RANGE_OF if {"fz", force, SLIP_OF[force]} <= table.keys()]
    if not forces:
        found = ", ".join(table) or "none of these"
        raise InputError(f"the data needs fz, with kappa and fx or alpha and fy. It has: {found}.")
    sweeps = {force: pure_rows(table, force) for force in forces}
    slips = {force: rows[SLIP_OF[force]] for force, rows in sweeps.items()}
    swept = [force for force, slip in slips.items() if len(slip) and np.ptp(slip) > ONE_SLIP]
    for force in swept or forces:
        check_varies(f"slip ({SLIP_OF[force]})", slips[force])
        check_varies(force, sweeps[force][force])
    return {force: sweeps[force] for force in swept or forces}


def _range(stem: str, values: Array) -> dict[str, float]:
    return {f"{stem}MIN": float(values.min()), f"{stem}MAX": float(values.max())}


def fit_tire(
    data: Data,
    *,
    fixed: Fixed = None,
    bounds: Bounds = None,
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> TireFit:
    """Fit MF5.2's pure Fx and Fy to a CSV file or a mapping of arrays.

    The data has `fz`, with `kappa` and `fx`, or `alpha` and `fy`, or both; `gamma` is optional.
    `columns` gives other names for these, `units` their units, and `axes` is "iso" or "sae".
    """
    table = read_rig_data(data, list(_RANGE_OF), axes, units, columns)
    check_slip_units(table, units)
    sweeps, limits = _sweeps_in(table), by_known_name(bounds, PURE_FX + PURE_FY)
    loads = np.concatenate([rows["fz"] for rows in sweeps.values()])
    held = {"FNOMIN": float(f"{loads.mean():.3g}")} | by_known_name(
        fixed, ["FNOMIN", *PURE_FX, *PURE_FY]
    )
    if not held["FNOMIN"] > 0:
        raise InputError("FNOMIN must be above 0")

    fit = TireFit({name: float(value) for name, value in held.items()}, {}, [], {})
    for force, rows in sweeps.items():
        found, slip = _fit_force(force, rows, dict(fit.coefficients), limits), rows[SLIP_OF[force]]
        fit.coefficients.update(found.values | _range(_RANGE_OF[force], slip))
        fit.uncertainty.update(found.uncertainty)
        fit.undetermined.extend(found.undetermined)
        fit.series[force] = Series(slip, rows[force], found.fitted, rows["fz"])
    fit.coefficients.update(_range("FZ", loads))
    return fit
