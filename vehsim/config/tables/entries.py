"""The columns that a config gives: as lists, or as the names of a file's columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...declarations.block import Array, Quantity
from ...errors import InputError
from ..text.entry import Entry
from ..text.units import converter, out_of_range, split_unit, to_si

if TYPE_CHECKING:
    from .columns import Column


def unit_key(name: str) -> str:
    return "unit" if name == "value" else f"{name}_unit"


def carries_unit(item: object) -> bool:
    return isinstance(item, str) and bool(split_unit(item)[1])


def in_unit(entry: Entry, convert: Callable[[Any], Any], quantity: Quantity) -> float:
    """A bare number is in its table's unit, and one with its own unit is in that."""
    with entry.blamed():
        value = to_si(entry.value, quantity.unit)
    if not np.isfinite(value):
        raise entry.error("must be a finite number")
    return value if carries_unit(entry.value) else float(convert(value))


def to_si_of(
    entry: Entry, name: str, quantity: Quantity, column: "Column | None" = None
) -> Callable[[Any], Any]:
    """From the unit that a table gives for one of its columns, or else its file's, or else SI."""
    key = unit_key(name)
    unit = entry.find(key)
    given = None if unit.value is None else str(unit.value)
    with (entry if given is None else unit).blamed():
        if column:
            return column.converter(quantity.unit, given, f"`{key}`")
        return converter(quantity.unit if given is None else given, quantity.unit)


def listed_numbers(entry: Entry, convert: Callable[[Any], Any], quantity: Quantity) -> Array:
    if entry.is_array_of_numbers:
        return np.asarray(convert(entry.numbers(Quantity(quantity.unit))))
    return np.array([in_unit(replace(entry, value=i), convert, quantity) for i in entry.items()])


class Columns:
    """Of one length. A file's rows are those with a sample in every one of the columns."""

    def __init__(self, entry: Entry, names: Sequence[str], words: str | None = None) -> None:
        self.entry, self.given = entry, {name: entry.required(name) for name in names}
        self._in_file: dict[str, Column] = {}
        if (file := entry.find("file")).value is None:
            self._rows = np.arange(self._listed_length())
        else:
            self._rows = self._read(file, words)

    def _listed_length(self) -> int:
        lengths = {name: len(column.items()) for name, column in self.given.items()}
        if len(set(lengths.values())) > 1 or not max(lengths.values()):
            counts = " and ".join(f"{length} of `{name}`" for name, length in lengths.items())
            raise self.entry.error(f"has {counts}")
        return max(lengths.values())

    def _read(self, file: Entry, words: str | None) -> NDArray[np.intp]:
        from .cells import is_gap
        from .files import open_sheet

        path = file.path()
        with file.blamed():
            self._sheet = sheet = open_sheet(path)
            self._in_file = {name: sheet.column(given.value) for name, given in self.given.items()}
        numeric = {name: column for name, column in self._in_file.items() if name != words}
        with self.entry.blamed():
            sheet.preload(list(self._in_file.values()))
            self._raw = dict(zip(numeric, sheet.numbers(list(numeric.values())), strict=True))
            gaps = [np.isnan(values) for values in self._raw.values()]
            if words:
                gaps.append(np.array(list(map(is_gap, sheet.words([self._in_file[words]])[0]))))
        if not len(rows := np.flatnonzero(~np.any(gaps, axis=0))):
            labels = " and ".join(column.label for column in self._in_file.values())
            raise file.error(f"has no row with a sample of {labels}")
        return rows

    def keep(self, rows: NDArray[np.intp]) -> None:
        self._rows = self._rows[rows]

    def error(self, name: str, row: int, problem: str) -> InputError:
        given, place = self.given[name], int(self._rows[row])
        if self._in_file:
            return self.entry.error(self._sheet.error(place, self._in_file[name], problem))
        return replace(given, value=given.items()[place]).error(problem)

    def has_unit(self, name: str) -> bool:
        if self.entry.find(unit_key(name)).value is not None:
            return True
        if self._in_file:
            return bool(self._in_file[name].unit)
        return carries_unit(self.given[name].items()[self._rows[-1]])

    def _to_si(self, name: str, quantity: Quantity) -> Callable[[Any], Any]:
        return to_si_of(self.entry, name, quantity, self._in_file.get(name))

    def in_unit_of(self, name: str, entry: Entry, quantity: Quantity) -> float:
        return in_unit(entry, self._to_si(name, quantity), quantity)

    def numbers(self, name: str, quantity: Quantity) -> Array:
        """In SI, and within the quantity's range."""
        convert = self._to_si(name, quantity)
        if self._in_file:
            values = np.asarray(convert(self._raw[name][self._rows]))
        else:
            values = listed_numbers(self.given[name], convert, quantity)[self._rows]
        if not (allowed := quantity.allows(values)).all():
            row = int(allowed.argmin())
            hint = "" if self.has_unit(name) else f" Or give `{unit_key(name)}`."
            raise self.error(name, row, out_of_range(values[row], quantity) + hint)
        return values

    def words(self, name: str) -> list[Any]:
        column = self._in_file.get(name)
        items = self._sheet.words([column])[0] if column else self.given[name].items()
        return [items[row] for row in self._rows]
