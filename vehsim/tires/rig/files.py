"""One rig file, or one mapping of arrays, as quantities in SI."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...config.tables.columns import Column, fold
from ...config.tables.files import open_sheet
from ...declarations.block import Array
from ...errors import InputError, suggestion
from .quantities import ALIASES, FORCES, UNITS, Rows, as_arrays, take
from .where import Where

Source = str | PathLike[str] | Mapping[str, Any]


class _Arrays:
    """A mapping of arrays, which answers as a table's sheet does."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = [arrays[name] for name in arrays]
        self.columns = [Column(i, str(name), str(name)) for i, name in enumerate(arrays, 1)]

    def find(self, name: str) -> Column | None:
        return next((column for column in self.columns if fold(column.name) == fold(name)), None)

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        names = [column.name for column in self.columns]
        raise InputError(f"the data has no column {name}. {suggestion(name, names)}")

    def numbers(self, columns: Sequence[Column]) -> list[Array]:
        arrays = as_arrays({c.name: self._arrays[c.number - 1] for c in columns}, gaps=True)
        return [arrays[column.name] for column in columns]


@dataclass(frozen=True)
class RigFile:
    name: str
    rows: Rows
    """With `row`, each row's number among the file's data, from 1."""
    headings: dict[str, str]
    """Each quantity's name in the file."""
    unitless: set[str]
    """The quantities whose unit neither the file nor the user gave."""
    in_degrees: bool
    """Whether an angle is stated to be."""
    unmatched: dict[str, InputError]
    """The names given for quantities that this file does not have."""


def _columns(sheet: Any, wanted: list[str], names: Mapping[str, str]) -> dict[str, Column]:
    """The wanted quantities that the data has, under the names given or the usual ones."""
    columns = {}
    for quantity in wanted:
        usual = [quantity, *ALIASES.get(quantity, ())]
        # A name given for one file need not be in the others.
        spellings = [names[quantity], *usual] if quantity in names else usual
        if column := next(filter(None, map(sheet.find, spellings)), None):
            columns[quantity] = column
    return columns


def _unmatched(sheet: Any, names: Mapping[str, str]) -> dict[str, InputError]:
    errors = {}
    for quantity, name in names.items():
        try:
            sheet.column(name)
        except InputError as error:
            errors[quantity] = error
    return errors


def read_rig_file(
    source: Source,
    name: str,
    wanted: list[str],
    units: Mapping[str, str],
    names: Mapping[str, str],
    where: list[Where],
) -> RigFile:
    """The rows that meet every condition. Only a force may be NaN. `name` is for arrays."""
    if isinstance(source, str | PathLike):
        name, sheet = Path(source).name, open_sheet(Path(source))
    else:
        sheet = _Arrays(source)  # type: ignore[assignment]
    columns, unmatched = _columns(sheet, wanted, names), _unmatched(sheet, names)
    if not columns.keys() & set(FORCES):
        for force in unmatched.keys() & set(FORCES):
            raise unmatched[force]
        found = ", ".join(column.label for column in sheet.columns[:30])
        forces = " or ".join(force for force in wanted if force in FORCES)
        raise InputError(
            f"{name} has no column {forces}. It has: {found}. Name one, as in `--column fx=NAME`."
        )
    tested = [columns.get(fold(test.name)) or sheet.column(test.name) for test in where]
    numbers = sheet.numbers([*columns.values(), *tested])
    rows = as_arrays(dict(zip(columns, numbers, strict=False)), gaps=True)
    kept: Any = np.isfinite([rows[force] for force in FORCES if force in rows]).any(axis=0)
    given = {columns[quantity].number: units[quantity] for quantity in units.keys() & columns}
    for test, column, values in zip(where, tested, numbers[len(columns) :], strict=True):
        kept &= test.holds(values, given.get(column.number, column.unit))
    for quantity, column in list(columns.items()):
        if np.isnan(rows[quantity]).all():
            del rows[quantity], columns[quantity]
            continue
        if quantity not in FORCES:
            kept &= np.isfinite(rows[quantity])
        # The speed only tells standing from rolling, so it may be in any unit.
        if quantity != "speed":
            remedy = f"`--unit {quantity}=UNIT`"
            to_si = column.converter(UNITS[quantity], units.get(quantity), remedy)
            rows[quantity] = to_si(rows[quantity])
    rows["row"] = np.arange(1.0, len(kept) + 1)
    headings = {quantity: column.name for quantity, column in columns.items()}
    unitless = {quantity for quantity, column in columns.items() if not column.unit} - set(units)
    stated = (units.get(n, columns[n].unit) for n in ("alpha", "gamma") if n in columns)
    in_degrees = any(unit.lower().startswith(("deg", "°")) for unit in stated)
    return RigFile(name, take(rows, kept), headings, unitless, in_degrees, unmatched)
