"""What a rig measures, and the names that it goes by."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...declarations.block import Array
from ...errors import InputError, suggestion

Rows = dict[str, Array]
"""Columns of one length, by quantity."""

UNITS = {
    "fz": "N",
    "kappa": "1",
    "alpha": "rad",
    "gamma": "rad",
    "pressure": "Pa",
    "fx": "N",
    "fy": "N",
    "mz": "N m",
    "speed": "m/s",
}
# In order of preference. The short ones are the Formula SAE Tire Test Consortium's.
ALIASES = {
    "fz": ("load",),
    "kappa": ("slip", "slip_ratio", "slip ratio", "sl", "sr"),
    "alpha": ("slip_angle", "slip angle", "sa"),
    "gamma": ("camber", "inclination", "ia"),
    "pressure": ("p",),
    "speed": ("v",),
}
WORD_OF = {
    "fz": "load",
    "pressure": "pressure",
    "gamma": "camber",
    "kappa": "slip",
    "alpha": "slip angle",
}
CONDITIONS = ("fz", "pressure", "gamma")
FORCES = ("fx", "fy", "mz")
SLIP_OF = {"fx": "kappa", "fy": "alpha", "mz": "alpha"}
OTHER_SLIP = {"kappa": "alpha", "alpha": "kappa"}
FORCE_OF = {"kappa": "fx", "alpha": "fy"}


def check_quantities(names: Any, what: str) -> None:
    for name in names:
        if name not in UNITS:
            raise InputError(f"{what}: {name} is not a quantity. {suggestion(name, UNITS)}")


def take(rows: Mapping[str, Array], chosen: Any) -> Rows:
    return {name: column[chosen] for name, column in rows.items()}


def as_arrays(columns: Mapping[str, Any], *, gaps: bool = False) -> Rows:
    """Flat arrays of one length. With `gaps`, NaN stands for no sample."""
    try:
        arrays = np.broadcast_arrays(*(np.asarray(column, float) for column in columns.values()))
    except (ValueError, TypeError) as error:
        raise InputError(f"the data must be numbers, in arrays of one length: {error}") from None
    for name, array in zip(columns, arrays, strict=True):
        if not (usable := (abs(array) < 1e12) | (gaps & np.isnan(array))).all():
            raise InputError(f"{name} is not a usable number at index {int(usable.argmin())}")
    return {name: array.ravel() for name, array in zip(columns, arrays, strict=True)}


def check_varies(name: str, values: Array) -> None:
    if not len(values):
        raise InputError(f"{name} must vary to fit a curve, but no row is in pure slip under load")
    if len(np.unique(values)) < 4 or np.ptp(values) <= 0.05 * abs(values).max():
        found = f"from {values.min():g} to {values.max():g}"
        raise InputError(f"{name} must vary to fit a curve, but its range is {found}")


def rounded(quantity: str, value: float) -> str:
    """A set point, as a test plan gives it."""
    if quantity == "fz":
        return f"{float(f'{value:.{2 if value < 1000 else 3}g}'):,.0f} N"
    if quantity == "pressure":
        return f"{value / 1e3:.0f} kPa"
    if quantity == "kappa":
        return f"{round(value, 2) + 0.0:g}"
    return f"{round(np.degrees(value), 1) + 0.0:g}°"


def in_words(quantity: str, value: float) -> str:
    """Named, unless its unit says what it is."""
    name = "" if quantity in ("fz", "pressure") else f"{WORD_OF[quantity]} "
    return name + rounded(quantity, value)
