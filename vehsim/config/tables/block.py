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
        """A word may follow the first number, as the gear N does, but not take its place."""
        found = kinds(row.cells)
        numeric = "".join(kind for i, kind in enumerate(found) if i in self.numeric)
        return VALUE in found and len(found) >= self.shortest and numeric.lstrip()[:1] != WORD


@dataclass(frozen=True)
class Block:
    rows: list[Row]
    shape: Shape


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
    # Runs of values and of words take turns.
    while best >= 2:
        earlier, between = runs[best - 2 : best]
        if not _goes_on(
            earlier, between, [row for row in rows if row.line < earlier[0].line], shape
        ):
            break
        block, best = earlier + block, best - 2
        shape = shape if shape.fits(earlier[-1]) else _shape(earlier, row_kinds)
    return Block(block, shape)


def _goes_on(earlier: list[Row], between: list[Row], above: list[Row], shape: Shape) -> bool:
    """Whether data goes on after some words: a remark, or a header that is written again."""
    headers = [
        row.cells for row in between if kinds(row.cells).count(WORD) > max(1, shape.filled / 2)
    ]
    if all(cells in (row.cells for row in above) for cells in headers):
        return shape.fits(earlier[-1])
    # With other columns it cannot be read, but its first part must not be lost unsaid.
    earlier_names = {cell for row in above[-2:] for cell in row.cells if cell}
    has_numbers = kinds(earlier[-1].cells).count(VALUE) > 1
    return len(earlier) > 2 and has_numbers and bool(earlier_names & set(headers[0]))
