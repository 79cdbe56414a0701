"""A file that holds a grid: one axis along its first row, the other down its first column."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from .cells import VALUE, is_gap, kind, kinds
from .files import open_sheet


@dataclass(frozen=True)
class Grid:
    corner: str
    captions: str
    """The words in its corner and over its columns."""
    across: list[str]
    down: list[str]
    cells: list[list[str | None]]
    """A row for each of `down`, with None for a blank."""


def read_grid(path: Path) -> Grid:
    sheet = open_sheet(path)
    sheet.preload(sheet.columns)
    columns = [[column.title, *sheet.with_points(column)] for column in sheet.columns]
    rows = list(zip(*(cells for cells in columns if not all(map(is_gap, cells))), strict=True))
    captions = " ".join(rows[0]) if rows else ""
    # With a number or nothing in its corner, the first row passes for data.
    if rows and set(kinds(rows[0][1:])) != {VALUE}:
        del rows[0]
    if len(rows) < 2 or set(kinds(rows[0][1:])) != {VALUE} or _is_an_axis_value(rows[0][0]):
        raise InputError(
            f"{path} is not a grid, with an axis along its first row. Or name its columns."
        )
    (corner, *across), *rest = rows
    cells = [[None if is_gap(cell) else cell for cell in row[1:]] for row in rest]
    return Grid(corner, f"{corner} {captions}", across, [row[0] for row in rest], cells)


def _is_an_axis_value(corner: str) -> bool:
    return kind(corner) == VALUE and bool(corner.strip("0.,"))
