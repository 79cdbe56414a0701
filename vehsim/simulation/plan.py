"""A batch before it is solved: its cases, its columns, and how to solve any run of its cases."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..config.config import Config
from ..config.load import load_resolved
from ..config.stored import variants_of
from ..config.sweep.design import Design
from ..container import encoded
from ..declarations.block import Array
from ..declarations.methods import COMPILED
from ..declarations.options import KEY_OF_OPTION, metrics_of, signals_of
from ..declarations.outputs import ECONOMY, METRICS, SIGNALS, TOTALS
from ..declarations.states import STATES
from ..errors import InputError, suggestion
from ..kernels.lanes.primitives import LANES
from .grouping import groups
from .job import Job
from .logs import log_errors, log_metrics, logged_signals, with_logged_times
from .milestones import levels_of
from .readout import type_of
from .signals import derive
from .trace import trace_all

Columns = dict[str, Any]

# Cases in one call: enough to keep the lanes full, and few enough that their trajectories fit.
MOST_CASES, MOST_SAMPLES, MOST_SCIPY_CASES = 32_768, 1_000_000, 16
# A worker with fewer would leave its lanes idle for much of the time.
FEWEST_CASES = 2 * LANES
USUAL_STEPS = 100
_NOT_KEPT = np.empty(0)
_ONE_STEP = Design({"solver.max_steps": np.ones(1)})


def spans(start: int, stop: int, length: int) -> list[tuple[int, int]]:
    return [(first, min(first + length, stop)) for first in range(start, stop, length)]


def sliced(columns: Columns, start: int, stop: int) -> Columns:
    return {name: column[start:stop] for name, column in columns.items()}


def _check_names(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            option = getattr((SIGNALS if kind == "signal" else METRICS).get(name), "option", "")
            hint = f"It needs a {KEY_OF_OPTION[option]}." if option else suggestion(name, known)
            raise InputError(f"there is no {kind} named {name}. {hint}")


def _shared(names: Iterable[Collection[str]]) -> list[str]:
    first, *others = names
    everywhere = set(first).intersection(*others)
    return [name for name in first if name in everywhere]


class Plan:
    """Cases that differ only in numbers are solved together. Each set of words is a variant."""

    def __init__(self, config: Config, design: Design) -> None:
        config.check_can_be_rerun()
        self.design = design
        self.variants = tuple(v.with_default_method(COMPILED) for v in variants_of(config, design))
        stored = self.variants if design.options else ()
        self.config = replace(
            config.with_default_method(COMPILED), design=design, stored_variants=stored
        )
        self.method: str = self.config["solver.method"]
        self._labels = {key: encoded(np.array(o.labels)) for key, o in design.options.items()}
        self._numeric = [key for key in design.keys if key not in self._labels]

        answers = [*self._milestones(), *log_metrics(config.measured)]
        signals = _shared(signals_of(variant.values) for variant in self.variants)
        metrics = _shared(metrics_of(variant.values) for variant in self.variants)
        _check_names("signal", design.signals, signals)
        _check_names("metric", design.metrics, [*metrics, *answers])
        self._signals = list(dict.fromkeys(design.signals))
        usual = ECONOMY if "driver.preview" in config.values else ()
        asked = dict.fromkeys([*TOTALS, *usual, *design.metrics])
        self._metrics = [name for name in asked if name in metrics]
        self._outcomes = [*self._metrics, *answers]

        if self._signals and config.output.steps:
            raise InputError("cases do not share their steps. Give output.interval or times.")
        end = design.most("stop.time") or max(variant["stop.time"] for variant in self.variants)
        self.time = config.output.grid(end) if self._signals else _NOT_KEPT
        self._traced_times = with_logged_times(self.time, config.measured, end)

    def _milestones(self) -> list[str]:
        """Those that every case has."""
        swept = dict.fromkeys(self._numeric, _NOT_KEPT)
        return _shared(
            [name for level in levels_of(variant, variant.values | swept) for name in level.names]
            for variant in self.variants
        )

    @property
    def rough_steps(self) -> int:
        """A guess at one case's steps, by which to share out work."""
        return USUAL_STEPS + self.variants[0].knot_count

    @property
    def cases_at_once(self) -> int:
        if self.method != COMPILED:
            return MOST_SCIPY_CASES
        return max(LANES, min(MOST_CASES, MOST_SAMPLES // max(1, len(self._traced_times))))

    def _empty_results(self, count: int) -> Columns:
        columns: Columns = {"status": np.empty(count, np.int8)}
        types = {name: type_of(name) for name in self._outcomes} | log_metrics(self.config.measured)
        columns |= {name: np.empty(count, kind) for name, kind in types.items()}
        # In one piece, which is large enough to get huge pages and so far fewer page faults.
        trajectories = np.empty((len(self._signals), count, len(self.time)))
        return columns | dict(zip(self._signals, trajectories, strict=True))

    def empty(self, count: int) -> Columns:
        """Unfilled columns for some cases."""
        types = {key: labels.dtype for key, labels in self._labels.items()}
        swept = {key: np.empty(count, types.get(key, float)) for key in self.design.keys}
        return swept | self._empty_results(count)

    def _groups(self, swept: Columns) -> Iterator[tuple[Config, Any, dict[str, Array]]]:
        for variant, cases, numbers in groups(self.design, swept):
            yield self.variants[variant], cases, numbers

    def check(self) -> None:
        """Refuse the design if any case is impossible."""
        for span in spans(0, self.design.size, MOST_CASES):
            for variant, _, numbers in self._groups(self.design.columns(*span)):
                variant.case_values(numbers)

    def warm(self) -> None:
        """Compile now what the cases will need, so that workers find it ready."""
        for index in {0, self.design.size - 1}:
            Plan(self.case(index), replace(_ONE_STEP, signals=self.design.signals)).solve(0, 1)

    def case(self, index: int) -> Config:
        """The config of one case, to run on its own."""
        if not 0 <= index < self.design.size:
            raise InputError(f"there is no case {index}: they run from 0 to {self.design.size - 1}")
        variant, _, numbers = next(self._groups(self.design.columns(index, index + 1)))
        overrides = {key: float(column[0]) for key, column in numbers.items()}
        return load_resolved(replace(variant, design=None), overrides)

    def solve(self, start: int, stop: int) -> Columns:
        columns = self.empty(stop - start)
        for first, last in spans(start, stop, self.cases_at_once):
            self.fill(first, last, sliced(columns, first - start, last - start))
        return columns

    def fill(self, start: int, stop: int, out: Columns) -> None:
        """Solve up to `cases_at_once` cases into columns of that length."""
        swept = self.design.columns(start, stop)
        for key, column in swept.items():
            out[key][:] = self._labels[key][column] if key in self._labels else column
        for variant, cases, numbers in self._groups(swept):
            job = Job(variant, self.method, self._metrics, numbers)
            if isinstance(cases, slice):
                self._solve_job(job, out)
            else:
                self._solve_job(job, results := self._empty_results(len(cases)))
                for name, column in results.items():
                    out[name][cases] = column

    def _solve_job(self, job: Job, out: Columns) -> None:
        count, times, logs = len(out["status"]), self._traced_times, self.config.measured
        wanted = {*self._signals, *logged_signals(logs)}
        derived = tuple(name for name in job.signals if name in wanted and name not in STATES)
        # States that are kept on the traced times go straight to where they stay.
        signals = {name: out[name] for name in self._signals if name in STATES and not logs}
        for name in STATES:
            if name not in signals and (derived or name in wanted):
                signals[name] = np.empty((count, len(times)))
        states = [signals.get(name, _NOT_KEPT) for name in STATES]
        states.append(np.empty((count, len(job.kept) - len(STATES), len(times) * bool(derived))))
        found = trace_all(job, count, times, states)
        if derived:
            signals |= derive(job, derived, times, states)
        found |= log_errors(logs, times, signals, found["status"])
        for name in ("status", *self._outcomes):
            out[name][:] = found[name]
        rows = np.searchsorted(times, self.time) if logs else slice(None)
        for name in self._signals:
            if signals[name] is not out[name]:
                out[name][:] = signals[name][:, rows]
