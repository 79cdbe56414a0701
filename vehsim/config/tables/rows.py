"""A sheet from rows of text, which a text file and a workbook both give."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...declarations.block import Array
from ...errors import InputError
from .block import Shape, find_block
from .cells import (
    THOUSANDS,
    bare_numbers,
    decimal_marks,
    filled_width,
    is_gap,
    shared_unit,
)
from .clocks import CLOCK, clock_seconds
from .columns import Column
from .data_rows import DECIMAL_COMMAS, data_rows
from .header import Header, find_header, header_with
from .sheet import Sheet
from .source import NameTest, Source

CELLS_AT_ONCE = 100_000


class NoDataError(InputError):
    """A file, or one sheet of a workbook, holds no table."""


def _layout(source: Source, is_name: NameTest | None) -> tuple[Header, Shape]:
    if is_name and (header := header_with(source, is_name)):
        width = filled_width(header.headings[0].cells)
        return header, Shape(width, width, frozenset())
    if block := find_block(source.head):
        return find_header(source, block), block.shape
    within = f" in its first {len(source.head):,} lines" if len(source.head) > 100 else ""
    raise NoDataError(f"{source.path} has no rows of data{within}")


class RowSheet(Sheet):
    """With `is_name`, the header is the row of such names, and the data need hold no number."""

    def __init__(self, source: Source, is_name: NameTest | None = None) -> None:
        self.source = source
        self.header, self.shape = header, shape = _layout(source, is_name)
        rows = (row for row in source.head if row.line >= header.first_data_line)
        self._sample = [[cell.strip() for cell in row.cells] for row in rows if not row.is_comment]
        widths = [filled_width(heading.cells) for heading in header.headings]
        width = max(shape.filled, *(widths or [shape.length, *(i + 1 for i in shape.numeric)]))
        namings = [tuple(map(self._as_seen, columns)) for columns in header.namings(width)]
        why_unnamed = "" if header.headings else "It has no header."
        if header.unsplit:
            why_unnamed = (
                f"Line {header.unsplit.line} does not have a name for each of the {width} cells "
                f"in a row. {DECIMAL_COMMAS if source.delimiter == ',' else ''}"
            )
        super().__init__(source.path, namings, why_unnamed.strip())
        self.header_line = header.headings[0].row.line if header.headings else 1
        self._cells: dict[int, Any] = {}
        self._lines = array("q")

    def _as_seen(self, column: Column) -> Column:
        """With what its first cells tell of it."""
        i = column.number - 1
        cells = [row[i] for row in self._sample[:50] if i < len(row) and not is_gap(row[i])]
        if cells and CLOCK.fullmatch(cells[len(cells) // 2]):
            return replace(column, unit="s", is_clock=True)
        if i in self.shape.numeric and not column.unit:
            return replace(column, unit=shared_unit(cells))
        return column

    def preload(self, columns: Sequence[Column]) -> None:
        places = sorted({column.number - 1 for column in columns} - self._cells.keys())
        if not places:
            return
        lines, blocks, picked = array("q"), [], list[str]()
        for line, cells in data_rows(self.source, self.header, self.shape, len(self.columns)):
            lines.append(line)
            picked += [cells[i].strip() for i in places]
            # NumPy's strings take a quarter of the memory of Python's.
            if len(picked) >= CELLS_AT_ONCE:
                blocks.append(np.array(picked, "T"))
                picked = []
        if not lines:
            raise NoDataError(f"{self.path} has no rows of data")
        table = np.concatenate([*blocks, np.array(picked, "T")]).reshape(-1, len(places))
        self._lines, self._cells = lines, self._cells | dict(zip(places, table.T, strict=True))

    def words(self, columns: Sequence[Column]) -> list[list[str]]:
        self.preload(columns)
        return [self._cells[column.number - 1].tolist() for column in columns]

    def line(self, row: int) -> int:
        return self._lines[row]

    def error(self, row: int, column: Column, problem: str) -> InputError:
        cell = self._cells[column.number - 1][row][:40]
        return InputError(f"{self.path}:{self.line(row)}: {column.label} = '{cell}' {problem}")

    def with_points(self, column: Column) -> list[str]:
        (cells,) = self.words([column])
        has_commas = any("," in cell for cell in cells)
        if has_commas or self.source.delimiter != ",":
            self._check_thousands(column, cells)
        return [cell.replace(",", ".") for cell in cells] if has_commas else cells

    def _check_thousands(self, column: Column, cells: list[str]) -> None:
        # The mark that the file shows or its delimiter implies is trusted, if there is only one.
        usual = self._decimal_marks or {"," if self.source.delimiter == ";" else "."}
        for mark in {".", ","} - (usual if len(usual) == 1 and self.source.delimiter else set()):
            marked = [cell for cell in cells if mark in cell]
            if mark not in decimal_marks(marked) and (doubtful := _grouped(marked, mark)):
                raise self.error(
                    cells.index(doubtful),
                    column,
                    f"is ambiguous: its '{mark}' may mark decimals or thousands. "
                    "Save the file without thousands marks.",
                )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(cell for row in self._sample for cell in row)

    def numbers(self, columns: Sequence[Column]) -> list[Array]:
        self.preload(columns)
        return [self._numbers(column) for column in columns]

    def _clock(self, cells: list[str]) -> Array:
        return clock_seconds(cells)

    def _numbers(self, column: Column) -> Array:
        if column.is_clock:
            (cells,) = self.words([column])
            values, expected = self._clock(cells), "a time such as 10:14:57 or 14:57.25"
        else:
            cells = self.with_points(column)
            bare = [cell.removesuffix(column.unit) or cell for cell in cells]
            values, expected = bare_numbers(bare), "a number"
        for row in np.flatnonzero(~np.isfinite(values)).tolist():
            if cells[row] and not is_gap(cells[row]):
                raise self.error(row, column, f"is not {expected}. Mend or remove the row.")
        return values


def _grouped(cells: list[str], mark: str) -> str:
    """The first cell in which a mark may stand between thousands."""
    return next((cell for cell in cells if (m := THOUSANDS.match(cell)) and m[1] == mark), "")
