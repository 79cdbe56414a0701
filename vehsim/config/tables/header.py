"""The names and units of columns, from the rows above their data."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

from .block import Block, Shape
from .cells import VALUE, WORD, Row, is_gap, kinds
from .columns import Column, column_from, fold, is_unit, split_heading, units_in
from .sheet import Columns
from .source import NameTest, Source

MOST_HEADER_ROWS = 6
MOST_TITLE_ROWS = 300
_SECTION = re.compile(r"\[[\w ]{4,}\]")


@dataclass(frozen=True)
class Heading:
    """One row of a header, with a cell for each column."""

    row: Row
    cells: list[str]

    @property
    def is_plain(self) -> bool:
        """Written as the data is, and so less likely to be a title or a remark."""
        return self.cells == self.row.cells and not self.row.is_comment

    @property
    def unit_share(self) -> float:
        # RPM is as often a name, and 1 a value.
        cells = [cell for cell in self.cells if cell.strip() and fold(cell) not in ("rpm", "1")]
        return sum(map(is_unit, cells)) / max(len(cells), 1)

    @property
    def holds_units(self) -> bool:
        found = kinds(set(self.cells) - {"1"})
        return self.unit_share >= 0.5 and WORD in found and VALUE not in found


@dataclass(frozen=True)
class Header:
    first_data_line: int
    headings: list[Heading] = field(default_factory=list)
    unsplit: Row | None = None
    """The row over the data, if it could not be shared out among the columns."""

    def _named_by(self, index: int, width: int) -> Columns:
        """What stands under a name is its unit, whether or not it is understood."""
        below = [
            row for row in self.headings[index + 1 :] if row.unit_share or not row.row.is_comment
        ]
        above = [row for row in self.headings[:index][-1:] if row.unit_share > 0.5]
        units = max(below or above, key=lambda row: row.unit_share, default=None)
        pairs = zip_longest(range(width), self.headings[index].cells, units.cells if units else ())
        return tuple(
            column_from(i + 1, title or "", unit or "") for i, title, unit in pairs if i is not None
        )

    def namings(self, width: int) -> list[Columns]:
        """The columns by each row, beginning with the row most like one of names."""
        if not self.headings:
            units = tuple(units_in(" ".join(self.unsplit.cells))) if self.unsplit else ()
            return [tuple(Column(i + 1, possible_units=units) for i in range(width))]

        def likeness(index: int) -> tuple[int, ...]:
            row = self.headings[index]
            with_units = any(is_unit(split_heading(cell)[1]) for cell in row.cells)
            names = set(map(fold, row.cells)) - {""}
            return not row.holds_units, row.is_plain or with_units, len(names), index

        order = sorted(range(len(self.headings)), key=likeness, reverse=True)
        return [self._named_by(index, width) for index in order]


def _headings_above(line: int, source: Source, shape: Shape) -> Header:
    headings: list[Heading] = []
    nearest = None
    for row in reversed([row for row in source.head if row.line < line]):
        named = not all(heading.holds_units for heading in headings)
        if all(map(is_gap, row.cells)) or _SECTION.fullmatch(" ".join(row.cells).strip()):
            if named:
                break
            continue
        cells = source.headings(row, shape) or []
        # A row of units may stop at the last column that has one.
        if not cells and source.delimiter != " " and len(row.cells) > 1:
            cells = row.cells if Heading(row, row.cells).holds_units else []
        if row.is_comment and not (named or _heads(cells, shape.filled)):
            continue
        nearest = nearest or row
        if not _heads(cells, shape.filled) or (named and VALUE in kinds(cells)):
            break
        headings.insert(0, Heading(row, cells))
    if any(len(heading.cells) >= shape.filled for heading in headings):
        return Header(line, headings[-MOST_HEADER_ROWS:])
    return Header(line, unsplit=nearest)


def _heads(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    enough = len(filled) >= min(width, 2) or any(map(is_unit, filled))
    return enough and WORD in kinds(filled)


def find_header(source: Source, block: Block) -> Header:
    """Rows at the top of a block that are unlike the rest are its header, or else faulty data."""
    rows, width = block.rows, block.shape.filled
    regular = next((row for row in rows if block.shape.fits(row)), rows[0])
    odd = (row for row in rows if row is regular or not Heading(row, row.cells).holds_units)
    header = _headings_above(next(odd).line, source, block.shape)
    if any(
        len(heading.row.cells) >= width or heading.row.is_comment for heading in header.headings
    ):
        return header
    return _headings_above(regular.line, source, block.shape)


def header_with(source: Source, is_name: NameTest) -> Header | None:
    """The row with most of the names that are looked for, and any units under it."""

    def count(heading: Heading) -> int:
        return sum(map(is_name, heading.cells))

    ways = (Heading(row, source.headings(row) or []) for row in source.head[:MOST_TITLE_ROWS])
    names = max(ways, key=count, default=None)
    if names is None or not count(names):
        return None
    under = next(
        (Heading(row, row.cells) for row in source.head if row.line > names.row.line), names
    )
    headings = [names, under] if under.holds_units else [names]
    return Header(headings[-1].row.line + 1, headings)
