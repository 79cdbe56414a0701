"""Tables as CSV."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

ROWS_AT_ONCE = 20_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Block = Mapping[str, Any]
"""Some consecutive rows of a table, by column."""


def in_blocks(columns: Block) -> Iterator[Block]:
    for start in range(0, max(map(len, columns.values())), ROWS_AT_ONCE):
        yield {name: column[start : start + ROWS_AT_ONCE] for name, column in columns.items()}


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def _cells(column: Any) -> list[Any]:
    cells: list[Any] = column.tolist()
    return list(map(_as_text, cells)) if column.dtype.kind == "U" else cells


def write_csv(stream: TextIO, blocks: Iterable[Block]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    for i, block in enumerate(blocks):
        if i == 0:
            writer.writerow(map(_as_text, block))
        writer.writerows(zip(*map(_cells, block.values()), strict=True))
