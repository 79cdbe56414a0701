"""Tables as CSV."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TextIO

import numpy as np
import orjson

ROWS_AT_ONCE = 20_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEEDING_QUOTES = frozenset(',"\r\n')

Block = Mapping[str, Any]
"""Some consecutive rows of a table, by column."""


def in_blocks(columns: Block) -> Iterator[Block]:
    for start in range(0, max(map(len, columns.values())), ROWS_AT_ONCE):
        yield {name: column[start : start + ROWS_AT_ONCE] for name, column in columns.items()}


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    return text if _NEEDING_QUOTES.isdisjoint(text) else '"' + text.replace('"', '""') + '"'


def _shortest_digits(column: Any) -> list[str]:
    """orjson finds them several times as fast as Python does, but has no NaN or infinity."""
    numbers = np.ascontiguousarray(column, float)
    cells = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode().split(",")
    for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
        cells[row] = str(numbers[row])
    return cells[: len(numbers)]


def _cells(column: Any) -> Iterable[str]:
    if column.dtype.kind == "f":
        return _shortest_digits(column)
    if column.dtype.kind in "iu":
        return map(str, column.tolist())
    return map(cache(_as_text), map(str, column.tolist()))


def write_csv(stream: TextIO, blocks: Iterable[Block]) -> None:
    """The csv module would take three times as long, looking through every number for commas."""
    for i, block in enumerate(blocks):
        if i == 0:
            stream.write(",".join(map(_as_text, block)) + "\n")
        rows = zip(*map(_cells, block.values()), strict=True)
        stream.write("".join([",".join(row) + "\n" for row in rows]))
