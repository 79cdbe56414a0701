"""Racelogic's .vbo files, whose clock is a plain number and whose units are listed apart."""

from dataclasses import replace

import numpy as np

from ...declarations.block import Array
from .cells import bare_numbers
from .clocks import DAY, HOUR, from_first
from .columns import Column, column_from, fold
from .rows import RowSheet
from .text import TextSource


def sections(source: TextSource) -> dict[str, list[str]]:
    """The lines under each `[name]`."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in filter(None, map(str.strip, source.lines)):
        if line.startswith("[") and line.endswith("]"):
            lines = found.setdefault(fold(line[1:-1]), [])
        else:
            lines.append(line)
    return found


class VboxSheet(RowSheet):
    def __init__(self, source: TextSource) -> None:
        self._sections = sections(source)
        super().__init__(source)

    def _as_seen(self, column: Column) -> Column:
        channels, units = (self._sections.get(name, []) for name in ("header", "channel units"))
        described = next(
            (line for line in channels if fold(line).split()[0] == fold(column.name)), ""
        )
        if len(channels) == self.shape.filled >= column.number:
            described = channels[column.number - 1]
        if "time" in (fold(column.name), fold(described)):
            return replace(column, unit="s", is_clock=True)
        # Units are listed only for the channels that follow the standard ones.
        place = column.number - 1 - (self.shape.filled - len(units))
        listed = units[place] if 0 <= place < len(units) else ""
        standard = "km/h" if fold(column.name) == "velocity" else ""
        candidates = column_from(0, described).unit, standard, column_from(0, "", listed).unit
        return replace(column, unit=column.unit or next(filter(None, candidates), ""))

    def _clock(self, cells: list[str]) -> Array:
        """From HHMMSS.SS."""
        clock = bare_numbers(cells)
        hours, rest = divmod(np.where(abs(clock) <= 240_000, clock, np.nan), 10_000)
        minutes, seconds = divmod(rest, 100)
        valid = (minutes < 60) & (seconds <= 60)
        return from_first(np.where(valid, HOUR * hours + 60 * minutes + seconds, np.nan), DAY)
