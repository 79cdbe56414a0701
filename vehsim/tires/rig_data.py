"""Measured tire forces, from a CSV file or arrays, in ISO axes and SI."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..config.tables.sheet import fold, read_sheet
from ..config.text.units import converter
from ..declarations.block import Array
from ..errors import InputError, suggestion

Data = str | PathLike[str] | Mapping[str, Any]

UNITS = {"fz": "N", "kappa": "1", "alpha": "rad", "gamma": "rad", "fx": "N", "fy": "N", "mz": "N m"}
SLIP_OF = {"fx": "kappa", "fy": "alpha", "mz": "alpha"}
_ALIASES = {
    **dict.fromkeys(("slip", "slip_ratio", "sl", "sr"), "kappa"),
    **dict.fromkeys(("slip_angle", "sa"), "alpha"),
    **dict.fromkeys(("camber", "ia"), "gamma"),
    "load": "fz",
}
_FLIPPED_IN_SAE = ("fz", "alpha", "fy", "mz")
# A row is in pure slip if the other slip is within this.
PURE = 0.005


def _check_names(names: Any, what: str) -> None:
    for name in names:
        if name not in UNITS:
            raise InputError(f"{what}: {name} is not a quantity. {suggestion(name, UNITS)}")


def _columns(data: Data, wanted: list[str], names: Mapping[str, str]) -> dict[str, Any]:
    """The wanted quantities that the data has, under their own names or the usual ones."""
    if isinstance(data, str | PathLike):
        sheet = read_sheet(
            Path(data), list(names.values()), lambda name: name in UNITS or name in _ALIASES
        )
        found: dict[str, Any] = dict.fromkeys(sheet.columns)
    else:
        sheet, found = None, {fold(name): data[name] for name in data}
    columns = {}
    for quantity in wanted:
        aliases = [alias for alias, meaning in _ALIASES.items() if meaning == quantity]
        spellings = [fold(names[quantity])] if quantity in names else [quantity, *aliases]
        if name := next((name for name in spellings if name in found), None):
            columns[quantity] = sheet.numbers(name) if sheet else found[name]
    return columns


def finite_arrays(columns: Mapping[str, Any]) -> dict[str, Array]:
    try:
        arrays = np.broadcast_arrays(*(np.asarray(column, float) for column in columns.values()))
    except (ValueError, TypeError) as error:
        raise InputError(f"the data must be numbers, in arrays of one length: {error}") from None
    for name, array in zip(columns, arrays, strict=True):
        if not (usable := abs(array) < 1e12).all():
            raise InputError(f"{name} is not a usable number at index {int(usable.argmin())}")
    return {name: array.ravel() for name, array in zip(columns, arrays, strict=True)}


def read_rig_data(
    data: Data,
    forces: list[str],
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> dict[str, Array]:
    units, names = units or {}, columns or {}
    _check_names(units, "units")
    _check_names(names, "columns")
    table = finite_arrays(_columns(data, ["fz", "kappa", "alpha", "gamma", *forces], names))
    for quantity in units.keys() & table.keys():
        table[quantity] = converter(units[quantity], UNITS[quantity])(table[quantity])
    if axes is not None and axes.lower() not in ("iso", "sae"):
        raise InputError(f"axes = {axes}: must be iso or sae")
    if axes and axes.lower() == "sae":
        table |= {name: -table[name] for name in _FLIPPED_IN_SAE if name in table}
    if "fz" in table and (table["fz"] < 0).any():
        raise InputError(
            f"Fz reaches {table['fz'].min():g} N, but a load is positive in ISO axes. Which axis "
            "convention is the data in? Give `--axes sae` if z points down, `--axes iso` if up."
        )
    return table


def check_slip_units(columns: Mapping[str, Array], units: Mapping[str, str] | None) -> None:
    for name, most, unit in (("kappa", 3, "%"), ("alpha", 1.6, "deg"), ("gamma", 0.9, "deg")):
        if (
            name in columns
            and name not in (units or {})
            and (largest := abs(columns[name]).max()) > most
        ):
            raise InputError(
                f"{name} reaches {largest:g}. Give its unit, as in `--unit {name}={unit}`."
            )


def check_varies(name: str, values: Array) -> None:
    if not len(values):
        raise InputError(f"{name} must vary to fit a curve, but no row is in pure slip under load")
    if len(np.unique(values)) < 4 or np.ptp(values) <= 0.05 * abs(values).max():
        found = f"from {values.min():g} to {values.max():g}"
        raise InputError(f"{name} must vary to fit a curve, but its range is {found}")


def pure_rows(columns: Mapping[str, Array], force: str) -> dict[str, Array]:
    """The loaded rows in which only this force's own slip acts."""
    kept = np.ones(len(columns[force]), bool)
    if (other := "alpha" if force == "fx" else "kappa") in columns:
        kept &= abs(columns[other]) <= PURE
    if "fz" in columns:
        kept &= columns["fz"] > 0
    return {name: column[kept] for name, column in columns.items()}
