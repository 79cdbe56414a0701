"""The sections that say what a run gives back: `output`, `report` and `measured`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..declarations.block import Array, Quantity
from ..declarations.keys import Values
from ..declarations.options import signals_of
from ..declarations.outputs import SIGNALS, memory_signal
from ..declarations.ranges import NOT_NEGATIVE, POSITIVE, SIGNED
from ..errors import InputError
from . import limits
from .car.inputs import Table, read_table
from .frozen import ReadOnlyArrays
from .text.entry import Entry

REPORTS = {
    "distances": Quantity("m", "Positions to time", **SIGNED),
    "speeds": Quantity("m/s", "Speeds to time", **SIGNED),
}
INTERVAL = Quantity("s", "Time between rows", 0.01, **POSITIVE)
TIMES = Quantity("s", "Times of the rows", **NOT_NEGATIVE)


def rows_before(times: Array, end: float) -> int:
    """How many sorted times come before an end, and not by mere rounding."""
    return int(np.searchsorted(times, end * (1 - 1e-12)))


@dataclass(frozen=True, eq=False)
class Output(ReadOnlyArrays):
    """Which rows a run has: one every `interval`, or at `times`, or at the solver's own steps."""

    interval: float | None = None
    times: Array | None = None

    @property
    def steps(self) -> bool:
        return self.interval is None and self.times is None

    def grid(self, end: float) -> Array:
        """The times before `end`, and then `end`."""
        times = np.empty(0) if self.times is None else self.times
        if self.interval and end > 0:
            if end / self.interval > limits.OUTPUT_ROWS:
                raise InputError(
                    f"stop.time = {end:g} with output.interval = {self.interval:g} gives over "
                    f"{limits.OUTPUT_ROWS:,} rows. Lengthen the interval, or use `steps: true`."
                )
            times = np.arange(end // self.interval + 1, dtype=float) * self.interval
            # Rounded, so that 3 × 0.1 is the same 0.3 as a knot's.
            times = times.round(14 - math.ceil(math.log10(end)))
        return np.append(times[: rows_before(times, end)], end)


def read_output(entry: Entry) -> Output:
    given = entry.children(("interval", "times", "steps"))
    if "steps" in given and given["steps"].word(("true", "false")) == "false":
        del given["steps"]
    if len(given) > 1:
        raise entry.error("give only one of interval, times and steps")
    if "times" in given:
        return Output(times=np.unique(given["times"].numbers(TIMES)))
    if "steps" in given:
        return Output()
    return Output(given["interval"].number(INTERVAL) if given else INTERVAL.default)


def read_report(entry: Entry) -> dict[str, tuple[float, ...]]:
    report = {}
    for name, levels in entry.children(REPORTS).items():
        report[name] = tuple(levels.as_list().numbers(REPORTS[name]).tolist())
        if len(report[name]) > limits.MILESTONES:
            raise levels.error(f"has more than the limit of {limits.MILESTONES:,}")
    return report


def read_log(entry: Entry, signal: str) -> Table:
    return read_table(entry, replace(SIGNALS.get(signal) or memory_signal(signal), **SIGNED))


def read_measured(entry: Entry, values: Values) -> dict[str, Table]:
    logs, end = {}, values["stop.time"]
    for name, log in entry.children(signals_of(values)).items():
        logs[name] = table = read_log(log, name)
        if table.axis == "time" and not ((table.knots >= 0) & (table.knots <= end)).any():
            raise log.error("has no time within the run. Give `start`: its time at the start.")
    return logs
