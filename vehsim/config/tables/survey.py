"""What each column of a file holds."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import InputError
from .cells import VALUE, WORD, kinds
from .columns import Column, is_unit
from .files import open_sheet
from .sheet import Sheet


@dataclass(frozen=True)
class Summary:
    number: int
    name: str
    unit: str
    samples: int
    min: float | None = None
    """In the column's own unit, as `max` is."""
    max: float | None = None
    problem: str = ""
    """Why a column that is mostly numbers cannot be read."""


def _summary(sheet: Sheet, column: Column) -> Summary:
    # `Engine RPM` and `G(x)` are better known by their whole headings.
    bracketed = column.title.endswith((")", "]")) and is_unit(column.unit)
    known = (
        column.number,
        column.name if bracketed or "|" in column.title else column.title,
        column.unit,
    )
    try:
        (values,) = sheet.numbers([column])
    except InputError as error:
        found = ""
        with suppress(InputError):
            found = kinds(sheet.words([column])[0])
        numbers, words = found.count(VALUE), found.count(WORD)
        return Summary(*known, numbers + words, problem="" if words > numbers else str(error))
    samples = values[~np.isnan(values)]
    if not len(samples):
        return Summary(*known, 0)
    return Summary(*known, len(samples), float(samples.min()), float(samples.max()))


def survey(path: Path) -> list[Summary]:
    sheet = open_sheet(path)
    sheet.preload(sheet.columns)
    return [_summary(sheet, column) for column in sheet.columns]
