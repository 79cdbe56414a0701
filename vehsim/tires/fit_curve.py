"""Fitting the general curve to one force or moment, with no start given."""

from dataclasses import fields
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..errors import InputError
from .curve import Curve, peak_slip_of
from .fit import Bounds, CurveFit, Fixed, Series, bound_notes
from .problem import Unknown
from .regression import by_known_name, constrained, estimate
from .rig.data import Data, read_rig
from .rig.quantities import OTHER_SLIP, SLIP_OF, as_arrays, check_varies, take
from .rig.set_points import is_varied
from .rig.sweeps import PURE

SCOUTED_POINTS = 500
# B times the largest slip.
_REACHES = np.geomspace(0.3, 300, 40)
CURVATURES = (-3, -1, 0, 0.5, 0.9)
# The share of their mean by which the loads under one curve may differ, besides their noise.
LOAD_SCATTER = 0.3


def scout(slip: Array, force: Array, c: float, curvatures: tuple[float, ...] = CURVATURES) -> Curve:
    """For one C, the best of a grid of B and E, scaled to the data's reach and height."""
    chosen = np.argsort(slip)[:: 1 + len(slip) // SCOUTED_POINTS]
    slip, force = slip[chosen], force[chosen]
    b, e = np.reshape(np.meshgrid(_REACHES / abs(slip).max(), curvatures), (2, -1, 1))
    unit_curves = Curve(b, c, 1.0, e)(slip)
    d = unit_curves @ force / (unit_curves**2).sum(axis=1)
    best = ((unit_curves * d[:, None] - force) ** 2).sum(axis=1).argmin()
    return Curve(np.copysign(b[best, 0], d[best]), c, abs(d[best]), e[best, 0])


def _unknowns(start: Curve) -> dict[str, Unknown]:
    return {
        "B": Unknown(start.B, abs(start.B) / 2),
        "C": Unknown(start.C, 0.4, 0.5, 3.5),
        "D": Unknown(start.D, start.D / 2, 0),
        "E": Unknown(start.E, 1, -20, 1),
        "Sh": Unknown(0, 0.2 / abs(start.B)),
        "Sv": Unknown(0, 0.1 * start.D),
    }


def fit_curve(
    slip: Any, force: Any, *, fixed: Fixed = None, bounds: Bounds = None, name: str = "force"
) -> CurveFit:
    """Fit B, C, D, E, Sh and Sv to one force or moment, in the data's own units.

    `fixed` maps coefficients to values, and `bounds` to (low, high). `name` is the force's key in
    the result's `series`.
    """
    slip, force = as_arrays({"slip": slip, name: force}).values()
    check_varies("slip", slip)
    check_varies(name, force)
    known = [part.name for part in fields(Curve)]
    held, limits = by_known_name(fixed, known), by_known_name(bounds, known)
    curves = [scout(slip, force, c) for c in (1.2, 1.5, 1.9, 2.4)]
    starts = [constrained(_unknowns(curve), held, limits) for curve in curves]
    found = estimate(lambda free, rows: Curve(**free, **held)(slip[rows]), force, starts)
    curve, notes = Curve(**found.values, **held), bound_notes(found.on_bound)
    if all(peak_slip_of(curve, end) == end for end in (slip.min(), slip.max()) if end):
        notes.insert(0, "The data never reach a peak, so D is a guess from the curve's shape.")
    series = {name: Series(slip, force, curve(slip))}
    return CurveFit(
        vars(curve), found.uncertainty, found.undetermined, series, list(found.on_bound), notes
    )


def fit_curve_to(
    data: Data, force: str, *, fixed: Fixed = None, bounds: Bounds = None, **reading: Any
) -> CurveFit:
    """Fit the general curve to "fx", "fy" or "mz" in rig data at one load."""
    if force not in SLIP_OF:
        raise InputError(f"{force} is not a force. Choose from: {', '.join(SLIP_OF)}.")
    rows, slip = read_rig(data, [force], in_si=False, **reading).rows, SLIP_OF[force]
    if slip not in rows:
        raise InputError(f"the data has no column {slip}. Name it: `--column {slip}=NAME`.")
    other = rows.get(OTHER_SLIP[slip], np.zeros(1))
    rows = take(rows, np.isfinite(rows[force]) & (abs(other) <= PURE))
    load = rows.get("fz", np.empty(0))
    if len(load) and np.ptp(load) > LOAD_SCATTER * load.mean() and is_varied("fz", load):
        raise InputError(
            f"the general curve is for one load, not {load.min():g} to {load.max():g} N. "
            "Choose one with `--where`."
        )
    return fit_curve(rows[slip], rows[force], fixed=fixed, bounds=bounds, name=force)
