"""Columns from an ASAM MDF file. Each channel has its own times, and no sample at the others'."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from ...container import damage_explained
from ...declarations.block import Array
from ...errors import InputError
from .columns import Column, column_from
from .sheet import Sheet

TIME = column_from(1, "time", "s")


class MdfSheet(Sheet):
    def __init__(self, path: Path, content: bytes) -> None:
        try:
            from asammdf import MDF
        except ImportError:
            raise InputError(f"to read {path}, install vehsim with its extra `mdf`") from None
        self._file = cast(Any, MDF(io.BytesIO(content)))
        self._places, columns, times = list[tuple[int, int]](), [TIME], {}
        for group, content_of in enumerate(self._file.groups):
            for index, channel in enumerate(content_of.channels):
                if index == self._file.masters_db.get(group):
                    times[channel.name] = column_from(1, channel.name, "s")
                    continue
                self._places.append((group, index))
                unit = self._file.get_channel_unit(group=group, index=index)
                columns.append(column_from(len(columns) + 1, channel.name, unit))
        super().__init__(path, [tuple(columns), tuple(times.values())])

    def _signal(self, column: Column) -> Any:
        group, index = self._places[column.number - 2]
        with damage_explained(self.path):
            signal = self._file.get(group=group, index=index)
        if signal.samples.ndim != 1 or signal.samples.dtype.kind not in "fiub":
            raise InputError(f"{self.path}: {column.label} does not hold plain numbers")
        return signal

    def numbers(self, columns: Sequence[Column]) -> list[Array]:
        signals = {column.number: self._signal(column) for column in columns if column.number > 1}
        clocks = [signal.timestamps for signal in signals.values()] or [
            self._file.get_master(group) for group in range(len(self._file.groups))
        ]
        shared = all(np.array_equal(clock, clocks[0]) for clock in clocks)
        times = clocks[0] if clocks and shared else np.unique(np.concatenate([[], *clocks]))
        found = {TIME.number: np.array(times, float)}
        for number, signal in signals.items():
            rows = slice(None) if shared else np.searchsorted(times, signal.timestamps)
            found[number] = np.full(len(times), np.nan)
            found[number][rows] = signal.samples
        return [found[column.number] for column in columns]
