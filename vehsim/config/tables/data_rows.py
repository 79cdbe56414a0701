"""The rows under a header. None that may hold a sample is passed over."""

import re
from collections.abc import Iterator

from ...errors import InputError
from .block import Shape
from .cells import VALUE, WORD, Row, filled_width, is_gap, kind, kinds
from .header import Header
from .source import Source

DECIMAL_COMMAS = "With decimal commas, separate the columns by semicolons."
_SUMMARY = re.compile(r"max|min|mean|av(?:era)?g|total|sum|peak|median|std", re.I)
_DIGITS = frozenset("0123456789")


def _is_prose(cells: list[str], shape: Shape, set_apart: bool) -> bool:
    """Whether a row is a remark or a summary, as `Max` is under a dyno's speeds."""
    place, lead = next(((i, c.strip()) for i, c in enumerate(cells) if not is_gap(c)), (-1, ""))
    if place not in shape.numeric:
        return lead.lower() in ("total", "totals")
    if kind(lead) != WORD or lead.lstrip("+-.")[:1].isdigit():
        return False
    return set_apart or bool(_SUMMARY.match(lead)) or VALUE not in kinds(cells)


def data_rows(
    source: Source, header: Header, shape: Shape, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Each with its line, and with a cell for every column."""
    repeats, shortest = [heading.row.cells for heading in header.headings], shape.shortest
    footer = blank = 0
    for line, cells in source.rows():
        if line < header.first_data_line:
            continue
        if len(cells) != width or cells[0][:1] not in _DIGITS:
            filled = filled_width(cells)
            blank = blank if filled else line
            if not filled or Row(line, cells).is_comment or cells in repeats:
                continue
            set_apart = bool(footer) or blank == line - 1 > header.first_data_line
            if _is_prose(cells, shape, set_apart):
                # The data may go on after a lone remark, but not after what may be a new header.
                footer = footer or (line if sum(map(bool, cells)) > 1 else 0)
                continue
            if len(cells) < shortest and source.is_cut_off():
                cells = []
            elif len(cells) < shortest or filled > width:
                split_numbers = filled > width and source.delimiter == ","
                remedy = DECIMAL_COMMAS if split_numbers else "Mend or remove the row."
                raise InputError(
                    f"{source.path}:{line}: {len(cells)} cells in a table of {width}. {remedy}"
                )
            cells = cells + [""] * (width - len(cells))
        if footer:
            raise InputError(
                f"{source.path}:{footer}: words among the data. Mend or remove the row."
            )
        yield line, cells
