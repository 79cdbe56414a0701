"""What a cell of text holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...declarations.block import Array
from .clocks import CLOCK, DATE
from .columns import UNIT

VALUE, WORD, GAP = "v", "w", " "
LONGEST_VALUE = 80

_NUMBER = r"[-+−]?(?:\d+(?:[.,']\d+)*\.?|[.,]\d+)(?:e[-+]?\d+)?"
_WITH_UNIT = re.compile(rf"{_NUMBER}\s*(?!\d|-$)({UNIT})", re.I)
# A spreadsheet's error stands where a number should, so it must not pass for a heading.
_VALUE = re.compile(
    rf"{_NUMBER}|{_WITH_UNIT.pattern}|{DATE}|{CLOCK.pattern}|#[a-z/0]+[!?]|[-+]?inf(?:inity)?", re.I
)
_GAP = re.compile(r"[-–—=]*|[-+]?nan|#?n/?a|null|none", re.I)
_COMMENT = re.compile(r"(?:#+|%+|//)(?:\s|$)|```")
_MARKED = re.compile(r"[-+−]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}(?![\deE])")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        """With its space, a comment is not a spreadsheet's #DIV/0! or a label such as #1."""
        return bool(self.cells and _COMMENT.match(self.cells[0]))


def is_gap(cell: str) -> bool:
    return bool(_GAP.fullmatch(cell.strip()))


def kind(cell: str) -> str:
    if len(cell := cell.strip()) <= LONGEST_VALUE and _VALUE.fullmatch(cell):
        return VALUE
    return GAP if is_gap(cell) else WORD


def kinds(cells: Iterable[str]) -> str:
    return "".join(map(kind, cells))


def weight(row_kinds: str) -> int:
    """How much a row looks like data. `Rate,100` has a value too, but no more than it has words."""
    values = row_kinds.count(VALUE)
    return values + 4 * max(values - row_kinds.count(WORD), 0)


def filled_width(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def shared_unit(cells: list[str]) -> str:
    """The unit that is typed beside every number, as in `92%`."""
    units = {match[1] if (match := _WITH_UNIT.fullmatch(cell)) else "" for cell in cells}
    return units.pop() if len(units) == 1 else ""


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some number shows to be decimal ones. 1,500 shows nothing."""
    marked = filter(None, map(_MARKED.fullmatch, cells))
    return {match[1] for match in marked if not THOUSANDS.match(match[0])}


def _number(cell: str) -> float:
    try:
        return float(cell.replace("−", "-"))
    except ValueError:
        return np.nan


def bare_numbers(cells: list[str]) -> Array:
    """NaN for each cell that is anything else."""
    return np.fromiter(map(_number, cells), float, len(cells))
