"""What every kind of file gives: columns, found by name or number, and their values."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from ...declarations.block import Array
from ...errors import InputError, suggestion
from .columns import Column, fold, split_heading

Columns = tuple[Column, ...]


def _matches(columns: Columns, wanted: str) -> list[Column]:
    name, unit = split_heading(wanted)
    return (
        [column for column in columns if fold(column.title) == wanted]
        or [column for column in columns if fold(column.name) == wanted]
        or [column for column in columns if (fold(column.name), fold(column.unit)) == (name, unit)]
    )


class Sheet(ABC):
    header_line = 1

    def __init__(self, path: Path, namings: Sequence[Columns], why_unnamed: str = "") -> None:
        """A header of several rows names the columns in several ways, the likeliest first."""
        self.path, self.columns = path, namings[0]
        self._namings, self._why_unnamed = namings, why_unnamed

    @abstractmethod
    def numbers(self, columns: Sequence[Column]) -> list[Array]:
        """Of one length, in the file's units, with NaN for no sample."""

    def words(self, columns: Sequence[Column]) -> list[list[str]]:
        """The cells as they are written."""
        return [list(map(str, values.tolist())) for values in self.numbers(columns)]

    def with_points(self, column: Column) -> list[str]:
        """A column's cells with decimal commas turned into points."""
        return self.words([column])[0]

    def preload(self, columns: Sequence[Column]) -> None:  # noqa: B027
        """Say which columns will be asked for, so that one pass over the file gets them all."""

    def line(self, row: int) -> int:
        return row + 1

    def error(self, row: int, column: Column, problem: str) -> InputError:
        return InputError(f"{self.path}: sample {row + 1} of {column.label} {problem}")

    def find(self, name: object) -> Column | None:
        """By its name, with or without its unit, or by its number from 1."""
        wanted = fold(name)
        for columns in self._namings if wanted else ():
            found = _matches(columns, wanted)
            if len(found) > 1:
                numbers = ", ".join(
                    f"{column.number} ({column.unit})" if column.unit else str(column.number)
                    for column in found
                )
                raise InputError(
                    f"{self.path} has {len(found)} columns named '{name}'. "
                    f"Give the number of one: {numbers}."
                )
            if found:
                return found[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        return None

    def column(self, name: object) -> Column:
        if column := self.find(name):
            return column
        names = [column.label for column in self.columns if column.title]
        if names and not fold(name).isdecimal():
            hint = suggestion(str(name), names)
        else:
            hint = f"{self._why_unnamed} Give a number from 1 to {len(self.columns)}.".lstrip()
        raise InputError(f"{self.path} has no column '{name}'. {hint} See `vehsim columns`.")
