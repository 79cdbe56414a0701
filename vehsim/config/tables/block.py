"""Finding the block of data among the first rows of a file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, zip_longest

from .cells import VALUE, WORD, Row, filled_width, kinds, weight


def _commonest(numbers: Iterable[int]) -> int:
    return Counter(numbers).most_common(1)[0][0]


@dataclass(frozen=True)
class Shape:
    """What most rows of a block look like."""

    length: int
    """In cells."""
    filled: int
    """The same, without empty ones at the end."""
    numeric: frozenset[int]

    @property
    def shortest(self) -> int:
        """A row may leave out notes at its end, but no number."""
        return min(self.length, max(self.numeric, default=-1) + 1)

    def fits(self, row: Row) -> bool:
        found = kinds(row.cells)
        worded = any(found[i : i + 1] == WORD for i in self.numeric)
        return VALUE in found and len(found) >= self.shortest and not worded


@dataclass(frozen=True)
class Block:
    rows: list[Row]
    shape: Shape
    weight: int


def _shape(rows: list[Row], row_kinds: dict[int, str]) -> Shape:
    columns = zip_longest(*(row_kinds[row.line] for row in rows))
    return Shape(
        _commonest(len(row.cells) for row in rows),
        _commonest(filled_width(row.cells) for row in rows),
        frozenset(
            i for i, column in enumerate(columns) if column.count(VALUE) > column.count(WORD)
        ),
    )


def find_block(head: list[Row]) -> Block | None:
    """The unbroken run of rows with values that looks most like data."""
    row_kinds = {row.line: kinds(row.cells) for row in head if not row.is_comment}
    rows = [row for row in head if row_kinds.get(row.line, "").strip()]
    runs = [list(run) for _, run in groupby(rows, lambda row: VALUE in row_kinds[row.line])]
    weights = [sum(weight(row_kinds[row.line]) for row in run) for run in runs]
    if not any(weights):
        return None
    best = weights.index(max(weights))
    block, shape = runs[best], _shape(runs[best], row_kinds)
    # Runs of values and of words take turns. A remark or a repeated header does not end the data.
    while best >= 2:
        earlier, between = runs[best - 2 : best]
        seen = {tuple(row.cells) for row in rows if row.line < earlier[0].line}
        new = (row for row in between if tuple(row.cells) not in seen)
        if any(_is_header_of(row, shape) for row in new) or not shape.fits(earlier[-1]):
            break
        block, best = earlier + block, best - 2
    return Block(block, shape, max(weights))


def _is_header_of(row: Row, shape: Shape) -> bool:
    return kinds(row.cells).count(WORD) > max(1, shape.filled / 2)
