"""A sweep's cases from a file, one in each row."""

import re
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from ...declarations.block import Array
from ..car.keys import NUMERIC
from ..frozen import read_only
from ..tables.cells import VALUE, WORD, bare_numbers, kinds
from ..tables.columns import Column, column_from, split_heading
from ..tables.entries import in_unit
from ..tables.files import open_sheet
from ..tables.sheet import Sheet
from ..text.entry import Entry, canonical
from ..text.units import out_of_range
from . import design
from .keys import SWEEPABLE, can_be_swept, check_key

_SECTIONS = {key.partition(".")[0] for key in SWEEPABLE}


def _key_of(column: Column) -> str:
    """With what looks like a unit, if that is part of the key, as a name of the user's may be."""
    whole = canonical(column.title)
    return (
        whole if re.fullmatch(r"[\w.]+", whole) and can_be_swept(whole) else canonical(column.name)
    )


def names_a_key(heading: str) -> bool:
    return "." in heading and can_be_swept(_key_of(column_from(1, heading)))


def _meant_key(name: str) -> str | None:
    """The key that a heading may be a slip for. Any other heads a column of notes."""
    plain = re.sub(r"[\s_./-]+", "_", name.lower())
    spellings = {key.lower().replace(".", "_"): key for key in SWEEPABLE}
    spellings |= {key.lower().rpartition(".")[2]: key for key in SWEEPABLE}
    nearest = get_close_matches(plain, spellings, n=1, cutoff=0.82)
    return spellings[nearest[0]] if nearest else None


def _check_is_notes(sheet: Sheet, column: Column, place: Entry) -> None:
    found = kinds(sheet.words([column])[0][:100])
    in_a_section = re.split(r"[\s_./-]", place.key)[0] in _SECTIONS
    if re.fullmatch(r"\w{2,}(\.\w+)+", place.key) or (
        in_a_section and WORD not in found and VALUE in found
    ):
        check_key(place.key, place)
    if meant := _meant_key(place.key):
        raise place.error(
            f"is not a key that can be swept. Did you mean {meant}? For notes, use another name."
        )


def _numbers(sheet: Sheet, column: Column, key: str, entry: Entry) -> Array:
    quantity = NUMERIC[key]
    if key == canonical(column.title) and column.unit == split_heading(column.title)[1]:
        column = replace(column, unit="", possible_units=())
    with entry.blamed():
        cells = sheet.with_points(column)
        convert = column.converter(quantity.unit, remedy="another in its heading")
    values = np.array(convert(bare_numbers(cells)))
    # The rest have units, or are wrong.
    for row in np.flatnonzero(~quantity.allows(values)).tolist():
        cell = Entry(key, cells[row], sheet.path, sheet.line(row))
        values[row] = in_unit(cell, convert, quantity)
        if not quantity.allows(values[row]):
            raise cell.error(out_of_range(values[row], quantity))
    return read_only(values)


def read_case_file(entry: Entry) -> dict[str, design.Column]:
    path = entry.path()
    with entry.blamed():
        sheet = open_sheet(path, names_a_key)
        named = [column for column in sheet.columns if column.title]
        sheet.preload(named)
    table: dict[str, design.Column] = {}
    for column in named:
        key = _key_of(column)
        place = Entry(key, None, path, sheet.header_line)
        if not can_be_swept(key):
            _check_is_notes(sheet, column, place)
            continue
        check_key(key, place)
        if key in table:
            raise place.error("two columns have this name")
        (cells,) = sheet.words([column])
        if "" in cells:
            raise sheet.error(cells.index(""), column, "is blank")
        if key in NUMERIC:
            table[key] = _numbers(sheet, column, key, entry)
        else:
            folder = path.parent.absolute()
            paths = key.endswith(".file")
            table[key] = design.Options.of([str(folder / c) for c in cells] if paths else cells)
    if not table:
        raise entry.error("has no column that is named for a key, such as vehicle.mass")
    return table
