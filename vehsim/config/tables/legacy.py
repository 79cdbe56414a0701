"""The one reader of CSV files, as spreadsheets and loggers save them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from ...declarations.block import Array
from ...errors import InputError, suggestion
from .. import limits

MOST_TITLE_LINES = 100
# With one column the delimiter is the first of these, which leaves a decimal comma whole.
DELIMITERS = "\t;, "
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}(?!\d)")


def fold(name: object) -> str:
    return str(name).strip().lower()


@dataclass(frozen=True)
class Sheet:
    """Columns of text by their folded names, and the line of each row."""

    path: Path
    delimiter: str
    header_line: int
    columns: dict[str, list[str]]
    lines: list[int]

    def error(self, row: int, name: str, problem: str) -> InputError:
        cell = self.columns[fold(name)][row][:40]
        return InputError(f"{self.path}:{self.lines[row]}: {name} = '{cell}' {problem}")

    def with_points(self, name: str) -> list[str]:
        """A column with its decimal commas turned into points."""
        cells, marks = self.columns[fold(name)], self._marked_numbers
        # Semicolons go with decimal commas. The other mark might be there for thousands.
        unusual = "." if self.delimiter == ";" else ","
        doubt = None
        if marks[","] and marks["."]:
            doubt = "the file's numbers have both points and commas"
        elif marks[unusual] and all(map(_THOUSANDS.match, marks[unusual])):
            doubt = f"its '{unusual}' may mark decimals or thousands"
        for row, cell in enumerate(cells if doubt else ()):
            if unusual in cell:
                raise self.error(
                    row, name, f"is ambiguous: {doubt}. Save it without thousands marks."
                )
        return [cell.replace(",", ".") for cell in cells] if marks[","] else cells

    @cached_property
    def _marked_numbers(self) -> dict[str, list[str]]:
        """The numbers that have each mark in them."""
        columns = self.columns.values()
        return {
            mark: [c for cells in columns for c in cells if mark in c and c[0] in "0123456789+-−.,"]
            for mark in ".,"
        }

    def numbers(self, name: str) -> Array:
        values = bare_numbers(self.with_points(name))
        if not (finite := np.isfinite(values)).all():
            row = int(finite.argmin())
            worded = row == 0 and all(np.isnan(_number(c[0])) for c in self.columns.values())
            remedy = (
                "If this is a row of units, remove it." if worded else "Mend or remove the row."
            )
            raise self.error(row, name, f"is not a number. {remedy}")
        return values


def _number(cell: str) -> float:
    try:
        return float(cell.replace("−", "-"))
    except ValueError:
        return np.nan


def bare_numbers(cells: list[str]) -> Array:
    """NaN for each cell that is anything else."""
    return np.fromiter(map(_number, cells), float, len(cells))


def _lines(text: str) -> Iterator[str]:
    """One at a time, where `StringIO` would copy the text at four bytes a character."""
    return (line[0] for line in re.finditer(r".*\n?", text))


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with its line."""
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if "".join(cells).strip():
            yield reader.line_num, cells


def _header_names(cells: list[str]) -> list[str]:
    return [fold(cell.lstrip("# ")) for cell in cells]


def _find_header(text: str, wanted: Callable[[str], bool]) -> tuple[str, int, list[str]]:
    """The delimiter, line and names of the row that holds most of the wanted names."""
    best, found = (0, False, 0), (",", 0, [""])
    top = "".join(islice(_lines(text), MOST_TITLE_LINES))
    for delimiter in DELIMITERS:
        for line, cells in _rows(top, delimiter):
            names = _header_names(cells)
            words = sum(bool(name) and np.isnan(_number(name.replace(",", "."))) for name in names)
            score = (len(set(filter(wanted, names))), delimiter != " ", words)
            if score > best:
                best, found = score, (delimiter, line, names)
    return found


def read_sheet(
    path: Path,
    required: Sequence[str] = (),
    also: Callable[[str], bool] | None = None,
    *,
    whole: bool = False,
) -> Sheet:
    """Read the required columns and those that `also` picks; with `whole`, every named column."""
    text, needed = limits.read_text(path, limits.TABLE_BYTES), list(map(fold, required))

    def wanted(name: str) -> bool:
        return name in needed or (also is not None and also(name))

    try:
        delimiter, header_line, names = _find_header(text, wanted)
        for name in needed:
            if name not in names:
                hint = suggestion(name, filter(None, names)) if any(names) else "It has no header."
                raise InputError(f"{path} has no column '{name}'. {hint}")
        places = {name: i for i, name in enumerate(names) if wanted(name) or (whole and name)}
        if twice := [name for name, i in places.items() if names.index(name) != i]:
            raise InputError(f"{path}:{header_line}: two columns are named '{twice[0]}'")
        sheet = Sheet(path, delimiter, header_line, {name: [] for name in places}, [])
        width = max((i + 1 for i, name in enumerate(names) if name), default=0)
        for line, cells in _rows(text, delimiter):
            # With its space, a comment is not a spreadsheet's #DIV/0! or a label such as #1.
            if line <= header_line or cells[0].startswith("# "):
                continue
            if len(cells) > width and "".join(cells[width:]).strip():
                raise InputError(
                    f"{path}:{line}: {len(cells)} cells under a header of {width}. "
                    "With decimal commas, separate the columns by semicolons."
                )
            sheet.lines.append(line)
            for name, i in places.items():
                sheet.columns[name].append(cells[i].strip() if i < len(cells) else "")
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}") from None
    if not sheet.lines or not places:
        raise InputError(f"{path} has no rows of data under a header")
    return sheet
