"""Rows from a spreadsheet's workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import InputError, suggestion
from .. import limits
from .cells import THOUSANDS, Row
from .columns import fold
from .rows import NoDataError, RowSheet
from .source import HEAD_CHARACTERS, HEAD_LINES, NameTest, Source


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if type(cell) is date:
        return f"{cell} 00:00:00"
    if not isinstance(cell, float):
        return str(cell)
    # Unlike text, the number 1.125 leaves no doubt what its point means.
    return f"{cell}0" if THOUSANDS.match(str(cell)) else str(cell).removesuffix(".0")


class _Worksheet(Source):
    def __init__(self, path: Path, cells: list[list[Any]]) -> None:
        self.path, self._cells = path, cells
        count = min(HEAD_LINES, HEAD_CHARACTERS // (5 * len(cells[0]) + 1)) if cells else 0
        self.head = [Row(*row) for row in islice(self.rows(), count)]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((line, list(map(_text, row))) for line, row in enumerate(self._cells, 1))


def _is_a_table(sheet: RowSheet, is_name: NameTest | None) -> bool:
    """Not a page of notes, with a number here and there."""
    if is_name:
        return any(is_name(column.title) for column in sheet.columns)
    return len(sheet.shape.numeric) > 1


def read_workbook(path: Path, content: bytes, page: str, is_name: NameTest | None) -> RowSheet:
    """The sheet named `page`, or else the only one that holds a table."""
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(io.BytesIO(content)):
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > limits.TABLE_BYTES:
            raise InputError(f"{path} unpacks to over {limits.TABLE_BYTES / 1e6:g} MB, the limit")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [name for name in book.sheet_names if fold(page) in ("", fold(name))]
    if not names:
        raise InputError(f"{path} has no sheet '{page}'. {suggestion(page, book.sheet_names)}")
    sheets = {}
    for name in names:
        with suppress(NoDataError), warnings.catch_warnings(action="ignore"):
            cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            sheets[name] = RowSheet(_Worksheet(path, cells), is_name)
    tables = [name for name in sheets if _is_a_table(sheets[name], is_name)] or list(sheets)
    if len(tables) > 1:
        raise InputError(
            f"{path} has tables on the sheets {', '.join(tables)}. "
            f"Name one, as in '{path.name}#{tables[0]}'."
        )
    if not tables:
        raise NoDataError(f"{path} has no rows of data")
    return sheets[tables[0]]
