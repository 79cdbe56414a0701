"""A result as an Excel workbook."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from ...config.car.inputs import AXES
from ...config.output_sections import INTERVAL, REPORTS, TIMES
from ...config.resolved import LONGEST_INLINE, as_mapping
from ...declarations.block import Quantity
from ...declarations.keys import QUANTITIES
from ...errors import InputError
from ...interruption import partial_files
from ..names import describe
from ..run import Run
from .tables import Result, Table, heading, notes_on

# Excel's own limit, less the header.
MOST_ROWS = 1_048_575
NARROWEST, WIDEST, ROWS_THAT_SET_WIDTHS = 12, 60, 200

_KEYS = {
    **QUANTITIES,
    **{f"report.{name}": quantity for name, quantity in REPORTS.items()},
    "output.interval": INTERVAL,
    "output.times": TIMES,
    "battery.motor_efficiency.torque": Quantity("N m", "Motor torques of the map"),
}
# A log, a table's values and the bounds of a sweep have the unit of the key inside.
_AROUND_A_KEY = re.compile(
    r"^(measured|sweep\.(table|grid|sample\.parameters))\.|\.(value|from|to|uniform|normal|min|max)$"
)

Rows = Iterable[Sequence[Any]]


def _check_length(name: str, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"the {name} need {rows:,} rows, and a sheet holds {MOST_ROWS:,}. Export to .csv or "
            ".mat, or run again with fewer cases or a longer output.interval."
        )


def _table_rows(table: Table) -> Iterator[Sequence[Any]]:
    for i, block in enumerate(table.with_units()):
        if i == 0:
            yield list(block)
        yield from zip(*(column.tolist() for column in block.values()), strict=True)


def _quantity_of(key: str) -> Quantity:
    inner, last = _AROUND_A_KEY.sub("", key), key.rpartition(".")[2]
    for name in (key, inner):
        if (quantity := _KEYS.get(name) or describe(name)).meaning != name:
            return quantity
    return AXES.get(last, Quantity("1", ""))


def _described(name: str, value: Any, quantity: Quantity) -> Sequence[Any]:
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return name, plain, None if quantity.unit == "1" else quantity.unit, quantity.meaning or None


def _settings(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _config_sheets(result: Result) -> dict[str, Rows]:
    """One row a key. A long list is a column of a second sheet."""
    rows: list[Sequence[Any]] = [("key", "value", "unit", "meaning")]
    lists = {}
    for key, value in _settings(as_mapping(result.config)):
        quantity = _quantity_of(key)
        if isinstance(value, list | np.ndarray) and len(value) > LONGEST_INLINE:
            _check_length(f"values of {key}", len(value))
            lists[heading(key, quantity.unit)], value = value, "in the sheet `tables`"
        rows.append(_described(key, value, quantity))
    tables = chain([list(lists)], zip_longest(*lists.values()))
    return {"config": rows, "tables": tables} if lists else {"config": rows}


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    """Text is never taken for a formula or a link. A missing number is an empty cell."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float | int) and math.isfinite(value):
        sheet.write_number(row, column, value)
    elif value is not None and not (isinstance(value, float) and math.isnan(value)):
        sheet.write_string(row, column, str(value))


def _write_sheet(book: Any, name: str, rows: Rows) -> None:
    sheet, bold, rows = book.add_worksheet(name), book.add_format({"bold": True}), iter(rows)
    header, *first = islice(rows, ROWS_THAT_SET_WIDTHS)
    sheet.freeze_panes(1, 1)
    for column, title in enumerate(header):
        texts = [title, *(row[column] for row in first if isinstance(row[column], str))]
        sheet.set_column(column, column, min(WIDEST, max(NARROWEST, *map(len, texts)) + 2))
        sheet.write_string(0, column, title, bold)
    for row, values in enumerate(chain(first, rows), 1):
        for column, value in enumerate(values):
            _write_cell(sheet, row, column, value)


def write_workbook(path: Path, result: Result, tables: list[Table]) -> None:
    sheets: dict[str, Rows] = {}
    for table in tables:
        _check_length(table.name, table.rows)
        sheets[table.name] = _table_rows(table)
    if isinstance(result, Run):
        metrics = (
            _described(name, value, describe(name)) for name, value in result.metrics.items()
        )
        sheets["metrics"] = [("metric", "value", "unit", "meaning"), *metrics]
        if shifts := result.gear_change_columns():
            sheets["gear_changes"] = _table_rows(Table("shifts", len(shifts["time"]), [shifts]))
    sheets |= _config_sheets(result)
    sheets["notes"] = [("note", "value"), *notes_on(result).items()]
    # Rows wait in files, so that memory does not grow with them.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        partial_files.add(Path(scratch))
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": scratch}) as book:
                book.use_zip64()
                for name, rows in sheets.items():
                    _write_sheet(book, name, rows)
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            partial_files.remove(Path(scratch))
